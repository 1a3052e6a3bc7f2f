// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/gimple/emitter.h"

#include "gcc-plugin/trees.h"

// The C++ front end's.
[[gnu::weak]] void retrofit_lang_decl(tree decl);

namespace gangway::plugin {

Temporaries::Temporaries(gbind* scope) : scope_(scope), first_(vec_safe_length(cfun->local_decls)) {
  push_gimplify_context();
}

// The gimplifier's nested contexts all end by handing their temporaries to the function.
Temporaries::~Temporaries() {
  pop_gimplify_context(nullptr);
  for (unsigned i = vec_safe_length(cfun->local_decls); i-- > first_;) {
    tree variable = (*cfun->local_decls)[i];
    if (is_global_var(variable)) continue;
    cfun->local_decls->unordered_remove(i);
    DECL_CHAIN(variable) = gimple_bind_vars(scope_);
    gimple_bind_set_vars(scope_, variable);
  }
}

void Emitter::add(gimple* statement) {
  if (!gimple_has_location(statement)) gimple_set_location(statement, location_);
  gimple_seq_add_stmt_without_update(&sequence_, statement);
}

void Emitter::append(gimple_seq sequence) {
  gimple_seq_add_seq_without_update(&sequence_, sequence);
}

void Emitter::run(tree expression) {
  if (!expression) return;
  const Override here(input_location, location_);
  gimplify_and_add(unshare_expr(expression), &sequence_);
}

void Emitter::assign(tree place, tree expression) {
  tree type = TREE_TYPE(place);
  if (is_gimple_reg_type(type)) expression = fold_convert(type, expression);
  run(build2(MODIFY_EXPR, type, place, expression));
}

tree Emitter::value(tree expression) {
  if (CONSTANT_CLASS_P(expression)) {
    return TREE_OVERFLOW_P(expression) ? drop_tree_overflow(expression) : expression;
  }
  tree temporary = create_tmp_var(TYPE_MAIN_VARIANT(TREE_TYPE(expression)));
  assign(temporary, expression);
  return temporary;
}

tree Emitter::address(tree place) {
  tree pointer = build_fold_addr_expr(place);
  if (!DECL_P(place)) return value(pointer);
  tree temporary = create_tmp_var(TREE_TYPE(pointer));
  add(gimple_build_assign(temporary, pointer));
  return temporary;
}

tree Emitter::call(tree function, const std::vector<tree>& arguments) {
  auto_vec<tree> operands;
  for (tree argument : arguments) {
    const bool ready = is_gimple_val(argument) && !CONSTANT_CLASS_P(argument);
    operands.safe_push(ready ? unshare_expr(argument) : value(argument));
  }
  gcall* statement = gimple_build_call_vec(function, operands);
  tree type = TREE_TYPE(TREE_TYPE(function));
  tree result = VOID_TYPE_P(type) ? NULL_TREE : create_tmp_var(type);
  gimple_call_set_lhs(statement, result);
  add(statement);
  return result;
}

tree Emitter::marker(Marker marker, tree type, const std::vector<tree>& arguments) {
  return call(marker_function(marker, type), arguments);
}

tree Emitter::storage_for(tree type, tree named_after) {
  const unsigned align =
      std::max(TYPE_ALIGN_UNIT(type), DECL_USER_ALIGN(named_after) * DECL_ALIGN_UNIT(named_after));
  return value(
      fold_convert(build_pointer_type(type), storage(TYPE_SIZE_UNIT(type), named_after, align)));
}

tree Emitter::storage(tree bytes, tree named_after, unsigned align) {
  const char* name = DECL_NAME(named_after) ? IDENTIFIER_POINTER(DECL_NAME(named_after)) : "";
  return marker(Marker::storage, ptr_type_node,
                {fold_convert(size_type_node, bytes), int_constant(align),
                 build_string_literal(strlen(name) + 1, name)});
}

void Emitter::with_own_stack(const std::function<void()>& emit) {
  tree stack = call(builtin_decl_explicit(BUILT_IN_STACK_SAVE), {});
  emit();
  call(builtin_decl_explicit(BUILT_IN_STACK_RESTORE), {stack});
}

ggoto* Emitter::jump(tree label) {
  ggoto* statement = gimple_build_goto(label);
  add(statement);
  return statement;
}

void Emitter::branch(tree condition, tree if_true, tree if_false) {
  add(gimple_build_cond(NE_EXPR, is_gimple_reg(condition) ? condition : value(condition),
                        boolean_false_node, if_true, if_false));
}

void Emitter::when(tree condition, const std::function<void()>& emit) {
  tree taken = new_label();
  tree end = new_label();
  branch(condition, taken, end);
  label(taken);
  emit();
  label(end);
}

void Emitter::count_up_to(tree end, tree step, const std::function<void(tree)>& emit) {
  tree counter = create_tmp_var(sizetype);
  tree again = new_label();
  assign(counter, size_zero_node);
  label(again);
  when(compare(LT_EXPR, counter, end), [&] {
    emit(counter);
    assign(counter, size_binop(PLUS_EXPR, counter, step));
    jump(again);
  });
}

// The host's half stands first: types in the device's copy may name its variables, and GCC's
// lowering has to meet their declarations before that.
void Emitter::guard(gimple_seq device, gimple_seq host) {
  tree device_half = new_label();
  tree host_half = new_label();
  tree end = new_label();
  branch(marker(Marker::on_device, boolean_type_node, {}), device_half, host_half);
  label(host_half);
  append(host);
  jump(end);
  label(device_half);
  append(device);
  label(end);
}

void emit_before_directives(gimple_seq* statements,
                            const std::function<void(Emitter&, gomp_target*)>& emit) {
  walk(statements, [&](gimple_stmt_iterator& at) {
    auto* directive = dyn_cast<gomp_target*>(gsi_stmt(at));
    if (!directive) return true;
    gbind* around = make_bind();
    Emitter out(gimple_location(directive));
    {
      const Temporaries temporaries(around);
      emit(out, directive);
    }
    if (!is_offloaded(directive)) emit_before_directives(gimple_omp_body_ptr(directive), emit);
    if (gimple_seq before = out.take()) {
      gsi_replace(&at, around, false);
      gimple_bind_set_body(around, before);
      gimple_bind_add_stmt(around, directive);
    }
    return false;
  });
}

tree long_constant(std::int64_t number) { return build_int_cst(long_integer_type_node, number); }

tree in_long(tree_code code, tree left, tree right) {
  tree type = long_integer_type_node;
  return fold_build2(code, TREE_CODE_CLASS(code) == tcc_comparison ? boolean_type_node : type,
                     fold_convert(type, unshare_expr(left)),
                     fold_convert(type, unshare_expr(right)));
}

tree compare(tree_code code, tree left, tree right) {
  return fold_build2(code, boolean_type_node, left, fold_convert(TREE_TYPE(left), right));
}

tree both(tree first, tree second) {
  return fold_build2(TRUTH_ANDIF_EXPR, boolean_type_node, first, second);
}

tree either(tree first, tree second) {
  return fold_build2(TRUTH_ORIF_EXPR, boolean_type_node, first, second);
}

tree null_unless(tree condition, tree pointer) {
  tree type = TREE_TYPE(pointer);
  return fold_build3(COND_EXPR, type, condition, pointer, build_zero_cst(type));
}

tree bits_type(tree type) {
  return build_nonstandard_integer_type(tree_to_uhwi(TYPE_SIZE(type)), /*unsignedp=*/1);
}

tree to_bits(tree value) {
  tree type = TREE_TYPE(value);
  if (INTEGRAL_TYPE_P(type) || POINTER_TYPE_P(type)) return fold_convert(bits_type(type), value);
  return fold_build1(VIEW_CONVERT_EXPR, bits_type(type), value);
}

tree from_bits(tree type, tree bits) {
  if (INTEGRAL_TYPE_P(type) || POINTER_TYPE_P(type)) return fold_convert(type, bits);
  return fold_build1(VIEW_CONVERT_EXPR, type, fold_convert(bits_type(type), bits));
}

tree library_call(const char* name, tree result, std::vector<tree> arguments) {
  const int count = static_cast<int>(arguments.size());
  std::vector<tree> types;
  for (tree argument : arguments) types.push_back(TREE_TYPE(argument));
  tree function = build_fn_decl(name, build_function_type_array(result, count, types.data()));
  SET_DECL_ASSEMBLER_NAME(function, DECL_NAME(function));
  // For C++20, GCC 14 asks whether a callee is a special member.
  if (lang_GNU_CXX()) retrofit_lang_decl(function);
  return build_call_expr_loc_array(UNKNOWN_LOCATION, function, count, arguments.data());
}

tree fortran_error(location_t location, const std::string& message) {
  const auto literal = [](const std::string& text) {
    return build_string_literal(text.size() + 1, text.c_str());
  };
  tree function = build_fn_decl(
      "_gfortran_runtime_error_at",
      build_varargs_function_type_list(void_type_node, ptr_type_node, ptr_type_node, NULL_TREE));
  TREE_THIS_VOLATILE(function) = 1;
  const std::string place =
      "At line " + std::to_string(LOCATION_LINE(location)) + " of file " + LOCATION_FILE(location);
  return build_call_expr_loc(location, function, 2, literal(place), literal(message));
}

}  // namespace gangway::plugin
