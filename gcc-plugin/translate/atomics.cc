// SPDX-License-Identifier: GPL-3.0-or-later
// The __atomic and __sync builtins.
#include "gcc-plugin/translate/context.h"

#include "memmodel.h"

namespace gangway::plugin {
namespace {

using ir::Op;
using ir::Type;
using ir::Value;

enum class Kind {
  load,
  store,
  exchange,
  fetch_old,
  fetch_new,
  compare_exchange,  // the expected value is in memory, and is updated
  swap_succeeded,
  swap_old,
  release,
};

// GCC numbers the builtins of 1, 2, 4, 8 and 16 bytes in a row.
struct Family {
  built_in_function first;
  Kind kind;
  tree_code update = ERROR_MARK;  // BIT_NOT_EXPR stands for nand
};

#define UPDATES(NAME, CODE)                                          \
  Family{BUILT_IN_ATOMIC_FETCH_##NAME##_1, Kind::fetch_old, CODE},   \
      {BUILT_IN_ATOMIC_##NAME##_FETCH_1, Kind::fetch_new, CODE},     \
      {BUILT_IN_SYNC_FETCH_AND_##NAME##_1, Kind::fetch_old, CODE}, { \
    BUILT_IN_SYNC_##NAME##_AND_FETCH_1, Kind::fetch_new, CODE        \
  }

constexpr Family families[] = {
    UPDATES(ADD, PLUS_EXPR),
    UPDATES(SUB, MINUS_EXPR),
    UPDATES(AND, BIT_AND_EXPR),
    UPDATES(OR, BIT_IOR_EXPR),
    UPDATES(XOR, BIT_XOR_EXPR),
    UPDATES(NAND, BIT_NOT_EXPR),
    {BUILT_IN_ATOMIC_LOAD_1, Kind::load},
    {BUILT_IN_ATOMIC_STORE_1, Kind::store},
    {BUILT_IN_ATOMIC_EXCHANGE_1, Kind::exchange},
    {BUILT_IN_ATOMIC_COMPARE_EXCHANGE_1, Kind::compare_exchange},
    {BUILT_IN_SYNC_LOCK_TEST_AND_SET_1, Kind::exchange},
    {BUILT_IN_SYNC_BOOL_COMPARE_AND_SWAP_1, Kind::swap_succeeded},
    {BUILT_IN_SYNC_VAL_COMPARE_AND_SWAP_1, Kind::swap_old},
    {BUILT_IN_SYNC_LOCK_RELEASE_1, Kind::release},
};
constexpr int sizes_in_a_family = 5;

bool is_relaxed(tree order) {
  return tree_fits_uhwi_p(order) && is_mm_relaxed(memmodel_from_int(tree_to_uhwi(order)));
}

class AtomicAccess {
 public:
  AtomicAccess(Context& context, gcall* call, Type type, bool is_ordered)
      : context_(context),
        builder_(context.builder),
        call_(call),
        type_(type),
        flags_(is_ordered ? ir::ordered : std::uint32_t{0}),
        address_(read_scalar(context, gimple_call_arg(call, 0))) {}

  [[nodiscard]] Value* operand(unsigned i) const {
    return read_integer(context_, gimple_call_arg(call_, i), type_);
  }

  [[nodiscard]] Value* load() const {
    return builder_.load(type_, address_, flags_ | ir::is_atomic);
  }
  void store(Value* value) const { builder_.store(address_, value, flags_ | ir::is_atomic); }

  Value* modify(Op op, Parts operands) const {
    operands.insert(operands.begin(), address_);
    if (type_ == Type::i128)
      return builder_.call("__sync_val_compare_and_swap_16", type_, operands);
    Value* old = builder_.emit(op, type_, operands);
    old->flags = flags_;
    old->align = ir::bytes_of(type_);
    return old;
  }

  // The old value and the new one.
  [[nodiscard]] std::pair<Value*, Value*> update(tree_code code) const {
    Value* value = operand(1);
    if (code == BIT_NOT_EXPR) return nand(value);
    if (code == MINUS_EXPR) value = builder_.binary(Op::sub, builder_.constant(type_, 0), value);
    Value* old = modify(Op::atomic, {value});
    old->combiner = code == BIT_AND_EXPR   ? Op::bit_and
                    : code == BIT_IOR_EXPR ? Op::bit_or
                    : code == BIT_XOR_EXPR ? Op::bit_xor
                                           : Op::add;
    return {old, builder_.binary(old->combiner, old, value)};
  }

  // Whether it swapped.  The variable with the expected value is written only if it did not.
  [[nodiscard]] Value* compare_exchange() const {
    Value* variable = read_scalar(context_, gimple_call_arg(call_, 1));
    Value* expected = builder_.load(type_, variable);
    Value* old = modify(Op::compare_swap, {expected, operand(2)});
    Value* swapped = builder_.binary(Op::eq, old, expected);
    ir::Block* failed = context_.function.add_block();
    ir::Block* done = context_.function.add_block();
    builder_.branch(swapped, done, failed);
    builder_.move_to(failed);
    builder_.store(variable, old);
    builder_.jump(done);
    builder_.move_to(done);
    return swapped;
  }

 private:
  std::pair<Value*, Value*> nand(Value* value) const {
    ir::Block* attempt = context_.function.add_block();
    ir::Block* done = context_.function.add_block();
    builder_.jump(attempt);
    builder_.move_to(attempt);
    Value* old = load();
    Value* result =
        builder_.binary_constant(Op::bit_xor, builder_.binary(Op::bit_and, old, value), -1);
    builder_.branch(builder_.binary(Op::eq, modify(Op::compare_swap, {old, result}), old), done,
                    attempt);
    builder_.move_to(done);
    return {old, result};
  }

  Context& context_;
  ir::Builder& builder_;
  gcall* call_;
  Type type_;
  std::uint32_t flags_;
  Value* address_;
};

Value* translate_sized(Context& context, gcall* call, const Family& family, Type type) {
  // An __atomic builtin ends with its memory orders, and a __sync one is always ordered.
  const bool takes_order = symbol_name(gimple_call_fndecl(call)).starts_with("__atomic");
  const unsigned last = gimple_call_num_args(call) - 1;
  const bool is_ordered =
      !takes_order || !is_relaxed(gimple_call_arg(call, last)) ||
      (family.kind == Kind::compare_exchange && !is_relaxed(gimple_call_arg(call, last - 1)));
  const AtomicAccess access(context, call, type, is_ordered);
  switch (family.kind) {
    case Kind::load: return access.load();
    case Kind::store: access.store(access.operand(1)); return nullptr;
    case Kind::release: access.store(context.builder.constant(type, 0)); return nullptr;
    case Kind::exchange: return access.modify(Op::exchange, {access.operand(1)});
    case Kind::fetch_old: return access.update(family.update).first;
    case Kind::fetch_new: return access.update(family.update).second;
    case Kind::compare_exchange: return access.compare_exchange();
    case Kind::swap_old:
    case Kind::swap_succeeded: break;
  }
  Value* expected = access.operand(1);
  Value* old = access.modify(Op::compare_swap, {expected, access.operand(2)});
  return family.kind == Kind::swap_old ? old : context.builder.binary(Op::eq, old, expected);
}

}  // namespace

bool translate_atomic_builtin(Context& context, gcall* call) {
  ir::Builder& builder = context.builder;
  const built_in_function code = DECL_FUNCTION_CODE(gimple_call_fndecl(call));
  switch (code) {
    case BUILT_IN_ATOMIC_SIGNAL_FENCE:
    case BUILT_IN_ATOMIC_FERAISEEXCEPT: return true;
    case BUILT_IN_ATOMIC_THREAD_FENCE:
      if (is_relaxed(gimple_call_arg(call, 0))) return true;
      [[fallthrough]];
    case BUILT_IN_SYNC_SYNCHRONIZE: builder.emit(Op::fence, Type::none); return true;
    case BUILT_IN_ATOMIC_TEST_AND_SET:
      set_result(context, call,
                 AtomicAccess(context, call, Type::i8, true)
                     .modify(Op::exchange, {builder.constant(Type::i8, 1)}));
      return true;
    case BUILT_IN_ATOMIC_CLEAR:
      AtomicAccess(context, call, Type::i8, true).store(builder.constant(Type::i8, 0));
      return true;
    default: break;
  }
  for (const Family& family : families) {
    const int size = code - family.first;
    if (size < 0 || size >= sizes_in_a_family) continue;
    // The device library has those of 16 bytes, and a swap that the others here are made of.
    const bool swaps = family.kind >= Kind::compare_exchange && family.kind <= Kind::swap_old;
    if (size == sizes_in_a_family - 1 && !swaps) return false;
    if (Value* result = translate_sized(context, call, family, ir::integer_type(8U << size)))
      set_result(context, call, result);
    return true;
  }
  return false;
}

// The arguments are the address, the expected and the new value, the size in the low byte of a
// word, and two memory orders.  The result is the old value and whether it swapped.
void translate_internal_compare_exchange(Context& context, gcall* call) {
  const Type type = ir::integer_type(8 * (tree_to_uhwi(gimple_call_arg(call, 3)) & 0xff));
  const AtomicAccess access(
      context, call, type,
      !is_relaxed(gimple_call_arg(call, 4)) || !is_relaxed(gimple_call_arg(call, 5)));
  Value* expected = access.operand(1);
  Value* old = access.modify(Op::compare_swap, {expected, access.operand(2)});
  Value* swapped = context.builder.binary(Op::eq, old, expected);
  if (tree target = gimple_call_lhs(call))
    write(context, target, {old, context.builder.resize(swapped, type, false)});
}

}  // namespace gangway::plugin
