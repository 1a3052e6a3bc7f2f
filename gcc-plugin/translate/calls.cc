// SPDX-License-Identifier: GPL-3.0-or-later
// The device's calling convention.  The arguments are, in order: the address for a result that is
// no scalar; the named arguments, each a scalar or the address of a copy; a nested function's
// static chain; and for a variadic function the address of the other arguments, packed as vprintf
// wants.
#include "gcc-plugin/translate/context.h"

#include "tree-dfa.h"

namespace gangway::plugin {
namespace {

using ir::Op;
using ir::Type;
using ir::Value;

Type argument_type(tree type) { return is_scalar(type) ? passed_type(type) : Type::ptr; }

Type result_type(tree function_type) {
  return is_scalar(TREE_TYPE(function_type)) ? passed_type(TREE_TYPE(function_type)) : Type::none;
}

Value* pass(Context& context, tree operand) {
  tree type = TREE_TYPE(operand);
  if (is_scalar(type)) {
    Value* value = read_scalar(context, operand);
    return context.builder.resize(value, passed_type(type), !TYPE_UNSIGNED(type));
  }
  const MemoryAccess slot = temporary(context, type);
  store_operand(context, slot, operand);
  return slot.address;
}

Value* receive(Context& context, Value* passed, tree type) {
  return context.builder.resize(passed, register_type(type), false);
}

Value* pack_extra_arguments(Context& context, gcall* call, unsigned first) {
  ir::Builder& builder = context.builder;
  if (first >= gimple_call_num_args(call)) return builder.constant(Type::ptr, 0);
  Value* buffer = builder.stack_slot(0, 8);
  for (unsigned i = first; i < gimple_call_num_args(call); i++) {
    tree argument = gimple_call_arg(call, i);
    const unsigned align = TYPE_ALIGN_UNIT(TYPE_MAIN_VARIANT(TREE_TYPE(argument)));
    const std::int64_t offset = ROUND_UP(buffer->immediate, std::int64_t{align});
    store_operand(context, {builder.offset(buffer, offset), align}, argument);
    buffer->immediate = offset + int_size_in_bytes(TREE_TYPE(argument));
    buffer->align = std::max(buffer->align, align);
  }
  return buffer;
}

// The C library's functions of numbers alone count as constant, since the device has no errno.
bool depends_on_arguments_alone(gcall* call) {
  const bool is_library = gimple_call_builtin_p(call, BUILT_IN_NORMAL);
  bool has_float = SCALAR_FLOAT_TYPE_P(gimple_call_return_type(call));
  bool has_pointer = false;
  for (unsigned i = 0; i < gimple_call_num_args(call); i++) {
    tree type = TREE_TYPE(gimple_call_arg(call, i));
    if (!is_scalar(type)) return false;
    has_float |= SCALAR_FLOAT_TYPE_P(type);
    has_pointer |= POINTER_TYPE_P(type);
  }
  const int flags = gimple_call_flags(call) & (ECF_CONST | ECF_LOOPING_CONST_OR_PURE);
  return is_scalar(gimple_call_return_type(call)) &&
         (flags == ECF_CONST || (is_library && has_float && !has_pointer));
}

// gfortran stores the flags that describe an I/O statement shortly before its first call.
bool starts_list_directed_output(gcall* call) {
  constexpr std::int64_t list_directed = 1 << 7;
  constexpr std::int64_t internal_unit = 1 << 14;
  for (gimple_stmt_iterator at = gsi_for_stmt(call); !gsi_end_p(at); gsi_prev(&at)) {
    const gimple* statement = gsi_stmt(at);
    if (!gimple_assign_single_p(statement)) continue;
    tree target = gimple_assign_lhs(statement);
    tree value = gimple_assign_rhs1(statement);
    if (TREE_CODE(target) != COMPONENT_REF || TREE_CODE(value) != INTEGER_CST) continue;
    if (DECL_NAME(TREE_OPERAND(target, 1)) == get_identifier("flags"))
      return (int_cst_value(value) & (list_directed | internal_unit)) == list_directed;
  }
  return false;
}

void refuse_host_only(gcall* call) {
  tree callee = gimple_call_fndecl(call);
  if (!callee || definition_of(callee)) return;
  const std::string name = symbol_name(callee);
  if (name == "__cxa_allocate_exception" || name == "__cxa_throw" || name == "__cxa_rethrow")
    throw Unsupported("the device cannot throw an exception");
  if (name.starts_with("_gfortran_st_") && name != "_gfortran_st_write_done" &&
      !(name == "_gfortran_st_write" && starts_list_directed_output(call)))
    throw Unsupported("the device's only Fortran I/O is list-directed 'print' and 'write'");
  if (name.starts_with("__builtin_")) throw Unsupported("the device has no '" + name + "'");
  if (!fndecl_built_in_p(callee)) return;
  require_arithmetic(shape_of(gimple_call_return_type(call)).part);
  for (unsigned i = 0; i < gimple_call_num_args(call) && !stdarg_p(TREE_TYPE(callee)); i++)
    require_arithmetic(shape_of(TREE_TYPE(gimple_call_arg(call, i))).part);
}

// Fortran declares a procedure without an interface as variadic, whatever its definition is.
unsigned named_argument_count(gcall* call) {
  tree callee = gimple_call_fndecl(call);
  const cgraph_node* definition = callee ? definition_of(callee) : nullptr;
  tree type = definition ? TREE_TYPE(definition->decl) : gimple_call_fntype(call);
  return stdarg_p(type) ? type_num_arguments(type) : UINT_MAX;
}

// The result may go straight to its target only if GCC knows that the callee cannot see that.
bool builds_result_in_place(gcall* call) {
  tree target = gimple_call_lhs(call);
  return target && !is_gimple_reg(target) &&
         (gimple_call_return_slot_opt_p(call) || TREE_ADDRESSABLE(TREE_TYPE(target)));
}

bool may_lack_device_code(tree callee) {
  return !definition_of(callee) && !has_attribute(callee, "omp declare target block");
}

// Fortran may pass an internal procedure as an argument.  The host's trampoline becomes a closure
// here: the procedure and its static chain.  This bit tells a closure's address from a procedure's.
constexpr std::int64_t closure_tag = INT64_MIN;
constexpr std::int64_t chain_in_closure = 8;

Value* toggle_closure_tag(ir::Builder& builder, Value* pointer) {
  Value* bits = builder.bitcast(pointer, Type::i64);
  return builder.bitcast(builder.binary_constant(Op::bit_xor, bits, closure_tag), Type::ptr);
}

// The result, or the last call if there is none.
Value* call_procedure_or_closure(Context& context, Type type, Parts operands) {
  ir::Builder& builder = context.builder;
  ir::Block* direct = context.function.add_block();
  ir::Block* closed = context.function.add_block();
  ir::Block* join = context.function.add_block();
  Value* bits = builder.bitcast(operands.front(), Type::i64);
  builder.branch(builder.binary_constant(Op::slt, bits, 0), closed, direct);
  builder.move_to(direct);
  Value* direct_result = builder.emit(Op::call, type, operands);
  builder.jump(join);

  builder.move_to(closed);
  Value* closure = toggle_closure_tag(builder, operands.front());
  operands.front() = load(context, {closure}, ptr_type_node).front();
  operands.push_back(
      load(context, {builder.offset(closure, chain_in_closure)}, ptr_type_node).front());
  Value* closed_result = builder.emit(Op::call, type, operands);
  builder.jump(join);

  builder.move_to(join);
  if (type == Type::none) return closed_result;
  Value* result = builder.phi(type);
  result->add_incoming(direct_result, direct);
  result->add_incoming(closed_result, closed);
  return result;
}

void receive_parameter(Context& context, tree parameter, Value* passed) {
  tree type = TREE_TYPE(parameter);
  if (POINTER_TYPE_P(type) && TYPE_RESTRICT(type) && !DECL_ARTIFICIAL(parameter))
    passed->flags |= ir::is_restrict;
  if (!is_gimple_reg(parameter)) {
    if (is_scalar(type))
      write(context, parameter, {receive(context, passed, type)});
    else
      context.homes[parameter] = passed;
  } else if (tree name = ssa_default_def(cfun, parameter)) {
    write(context, name,
          is_scalar(type) ? Parts{receive(context, passed, type)}
                          : load(context, {passed, TYPE_ALIGN_UNIT(type)}, type));
  }
}

}  // namespace

bool returns_in_memory(tree function_type) {
  return !VOID_TYPE_P(TREE_TYPE(function_type)) && !is_scalar(TREE_TYPE(function_type));
}

void declare_signature(tree decl, ir::Function& function) {
  function.result = result_type(TREE_TYPE(decl));
  if (returns_in_memory(TREE_TYPE(decl))) function.add_parameter(Type::ptr);
  for (tree parameter = DECL_ARGUMENTS(decl); parameter; parameter = DECL_CHAIN(parameter)) {
    // A float parameter without a prototype arrives as a double.
    const bool is_promoted = SCALAR_FLOAT_TYPE_P(TREE_TYPE(parameter)) && DECL_ARG_TYPE(parameter);
    function.add_parameter(
        argument_type(is_promoted ? DECL_ARG_TYPE(parameter) : TREE_TYPE(parameter)));
  }
  if (DECL_STATIC_CHAIN(decl)) function.add_parameter(Type::ptr);
  if (stdarg_p(TREE_TYPE(decl))) function.add_parameter(Type::ptr);
}

void receive_parameters(Context& context) {
  tree decl = current_function_decl;
  auto next = context.function.parameters.begin();
  if (returns_in_memory(TREE_TYPE(decl))) {
    tree result = DECL_RESULT(decl);
    context.result_address = *next++;
    if (DECL_BY_REFERENCE(result))
      receive_parameter(context, result, context.result_address);
    else
      context.homes[result] = context.result_address;
  }
  for (tree parameter = DECL_ARGUMENTS(decl); parameter; parameter = DECL_CHAIN(parameter)) {
    Value* passed = *next++;
    if (ir::is_float(passed->type))
      passed = convert(context, passed,
                       DECL_ARG_TYPE(parameter) ? DECL_ARG_TYPE(parameter) : TREE_TYPE(parameter),
                       TREE_TYPE(parameter));
    receive_parameter(context, parameter, passed);
  }
  if (cfun->static_chain_decl) receive_parameter(context, cfun->static_chain_decl, *next);
  if (stdarg_p(TREE_TYPE(decl))) context.extra_arguments = context.function.parameters.back();
}

void translate_call(Context& context, gcall* call) {
  refuse_host_only(call);
  tree type = gimple_call_fntype(call);
  tree target = gimple_call_lhs(call);
  tree callee = gimple_call_fndecl(call);
  Parts operands = {callee ? context.function.symbol(context.unit.require(callee))
                           : read_scalar(context, gimple_call_fn(call))};
  std::optional<MemoryAccess> result_slot;
  if (returns_in_memory(type)) {
    if (!builds_result_in_place(call)) result_slot = temporary(context, TREE_TYPE(type));
    operands.push_back(result_slot ? result_slot->address : address_of(context, target));
  }
  const unsigned named = named_argument_count(call);
  for (unsigned i = 0; i < std::min(named, gimple_call_num_args(call)); i++)
    operands.push_back(pass(context, gimple_call_arg(call, i)));
  if (gimple_call_chain(call)) operands.push_back(read_scalar(context, gimple_call_chain(call)));
  if (named != UINT_MAX) operands.push_back(pack_extra_arguments(context, call, named));

  const bool may_be_closure = lang_GNU_Fortran() && !callee;
  Value* result = may_be_closure ? call_procedure_or_closure(context, result_type(type), operands)
                                 : context.builder.emit(Op::call, result_type(type), operands);
  if (!may_be_closure && depends_on_arguments_alone(call)) {
    result->flags = ir::no_memory;
    if (ir::is_float(result->type)) result->flags |= float_flags() & ir::fast;
  } else if (callee && may_lack_device_code(callee)) {
    result->text = inlining_notes(gimple_location(call));
  }
  if (target && result_slot) assign_from(context, target, *result_slot);
  if (target && result->type != Type::none) set_result(context, call, result);
}

void set_result(Context& context, gcall* call, Value* value) {
  tree target = gimple_call_lhs(call);
  if (!target) return;
  tree type = TREE_TYPE(target);
  if (!SCALAR_FLOAT_TYPE_P(type))
    value = to_register(context, value, type, value->type != Type::i1);
  write(context, target, {value});
}

void translate_return(Context& context, greturn* statement) {
  tree value = gimple_return_retval(statement);
  tree result = DECL_RESULT(current_function_decl);
  const Type type = context.function.result;
  Parts operands;
  if (type != Type::none)
    operands = {value ? pass(context, value) : context.function.undefined(type)};
  else if (value && value != result && context.result_address && !DECL_BY_REFERENCE(result))
    store_operand(context, {context.result_address, TYPE_ALIGN_UNIT(TREE_TYPE(value))}, value);
  context.builder.emit(Op::ret, Type::none, operands);
}

Value* translate_trampoline(Context& context, gcall* call) {
  if (!lang_GNU_Fortran()) throw Unsupported("a nested function has no address on the device");
  ir::Builder& builder = context.builder;
  Value* closure = read_scalar(context, gimple_call_arg(call, 0));
  if (gimple_call_builtin_p(call, BUILT_IN_ADJUST_TRAMPOLINE))
    return toggle_closure_tag(builder, closure);
  store_operand(context, {closure}, gimple_call_arg(call, 1));
  store_operand(context, {builder.offset(closure, chain_in_closure)}, gimple_call_arg(call, 2));
  return closure;
}

// The first word of a va_list points to the next of the packed arguments.
void translate_va_arg(Context& context, gcall* call) {
  ir::Builder& builder = context.builder;
  tree type = TREE_TYPE(TREE_TYPE(gimple_call_arg(call, 1)));
  const unsigned align = TYPE_ALIGN_UNIT(TYPE_MAIN_VARIANT(type));
  Value* list = read_scalar(context, gimple_call_arg(call, 0));
  Value* next = builder.load(Type::ptr, list);
  Value* padding = builder.binary(Op::sub, builder.i64(0), builder.bitcast(next, Type::i64));
  Value* argument = builder.offset(next, builder.binary_constant(Op::bit_and, padding, align - 1));
  builder.store(list, builder.offset(argument, int_size_in_bytes(type)));
  if (tree target = gimple_call_lhs(call)) assign_from(context, target, {argument, align});
}

}  // namespace gangway::plugin
