// SPDX-License-Identifier: GPL-3.0-or-later
// ptxas makes a 64-bit division a call of about 80 instructions, and makes it again for the
// remainder.  Most such operands are subscripts that fit in 32 bits, which take a quarter of that.
#include <algorithm>

#include "nvptx-target/ir/structure.h"
#include "nvptx-target/passes/passes.h"

namespace gangway::passes {
namespace {

using namespace ir;

bool has_variable_divisor(const Value* value) {
  return value->op >= Op::sdiv && value->op <= Op::urem && !value->operand(1)->is_constant();
}

void take_remainder_from_quotient(Value* remainder) {
  if (remainder->op != Op::srem && remainder->op != Op::urem) return;
  const Op division = remainder->op == Op::srem ? Op::sdiv : Op::udiv;
  Value* dividend = remainder->operand(0);
  Value* divisor = remainder->operand(1);
  const auto is_quotient = [&](const Value* user) {
    return user->op == division && user->operand(0) == dividend && user->operand(1) == divisor;
  };
  if (std::ranges::none_of(dividend->users(), is_quotient)) return;
  Builder builder(remainder);
  Value* whole = builder.binary(Op::mul, builder.binary(division, dividend, divisor), divisor);
  remainder->replace_with(builder.binary(Op::sub, dividend, whole));
}

void try_32_bits_first(Value* division) {
  if (division->type != Type::i64) return;
  Builder builder(division);
  const auto low = [&](std::size_t i) {
    return builder.resize(division->operand(i), Type::i32, false);
  };
  const Op narrow = division->op == Op::sdiv || division->op == Op::udiv ? Op::udiv : Op::urem;
  Value* both = builder.binary(Op::bit_or, division->operand(0), division->operand(1));
  std::array<Value*, 2> results{};
  if_then(
      builder, builder.binary_constant(Op::ule, both, UINT32_MAX),
      [&] {
        Value* dividend = low(0);
        results[0] = builder.resize(builder.binary(narrow, dividend, low(1)), Type::i64, false);
      },
      [&] {
        results[1] = builder.binary(division->op, division->operand(0), division->operand(1));
      });
  Value* merged = builder.phi(Type::i64);
  for (Value* result : results) merged->add_incoming(result, result->block());
  division->replace_with(merged);
}

}  // namespace

void cheapen_variable_divisions(Function& function) {
  for (const auto step : {take_remainder_from_quotient, try_32_bits_first}) {
    std::vector<Value*> divisions = function.instructions();
    std::erase_if(divisions, std::not_fn(has_variable_divisor));
    // From the end, so that cutting a block moves each instruction only once.
    std::for_each(divisions.rbegin(), divisions.rend(), step);
    simplify(function);
  }
}

}  // namespace gangway::passes
