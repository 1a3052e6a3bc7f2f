// SPDX-License-Identifier: GPL-3.0-or-later
// Once threads are assigned and bounds are known, many tests have one answer: whether a thread's
// further iterations exist, or whether its loop goes round again.
#include <algorithm>

#include "nvptx-target/analysis/ranges.h"
#include "nvptx-target/ir/builder.h"
#include "nvptx-target/passes/passes.h"

namespace gangway::passes {
namespace {

using namespace ir;
using analysis::Range;

// A loop that turns out to run once may leave more to find.
constexpr unsigned most_rounds = 3;

std::optional<bool> answer(Op op, const Range& a, const Range& b) {
  const bool are_natural = a.is_natural() && b.is_natural();
  if ((op == Op::ult || op == Op::ule) && !are_natural) return std::nullopt;
  switch (op) {
    case Op::eq:
    case Op::ne:
      if (a.most < b.least || b.most < a.least) return op == Op::ne;
      break;
    case Op::slt:
    case Op::ult:
      if (a.most < b.least || a.least >= b.most) return a.most < b.least;
      break;
    case Op::sle:
    case Op::ule:
      if (a.most <= b.least || a.least > b.most) return a.most <= b.least;
      break;
    default: break;
  }
  return std::nullopt;
}

// For two natural numbers.  A narrower division is several times quicker.
Value* unsigned_division(Value* division, const Range& a, const Range& b) {
  const bool is_narrow = division->type == Type::i64 && std::max(a.most, b.most) <= UINT32_MAX;
  if (!is_narrow && (division->op == Op::udiv || division->op == Op::urem)) return nullptr;
  Builder builder(division);
  const Type type = is_narrow ? Type::i32 : division->type;
  const Op op = division->op == Op::sdiv || division->op == Op::udiv ? Op::udiv : Op::urem;
  Value* dividend = builder.resize(division->operand(0), type, false);
  Value* divisor = builder.resize(division->operand(1), type, false);
  return builder.resize(builder.binary(op, dividend, divisor), division->type, false);
}

Value* simpler(Value* value, const analysis::Ranges& ranges) {
  Value* x = value->operand(0);
  Value* y = value->operand(1);
  const Range a = ranges.of(x);
  const Range b = ranges.of(y);
  Function& function = value->block()->function;
  if (const std::optional<bool> truth = answer(value->op, a, b))
    return function.constant(Type::i1, *truth ? 1 : 0);
  const auto pick = [&](Op order, Value* if_less, Value* otherwise) -> Value* {
    if (answer(order, a, b) == true) return if_less;
    return answer(order, b, a) == true ? otherwise : nullptr;
  };
  switch (value->op) {
    case Op::smin: return pick(Op::sle, x, y);
    case Op::smax: return pick(Op::sle, y, x);
    case Op::umin: return pick(Op::ule, x, y);
    case Op::umax: return pick(Op::ule, y, x);
    case Op::sdiv:
    case Op::udiv:
    case Op::srem:
    case Op::urem:
      return a.is_natural() && b.is_natural() ? unsigned_division(value, a, b) : nullptr;
    default: return nullptr;
  }
}

bool fold_once(const Function& function) {
  const analysis::Ranges ranges(function);
  bool changed = false;
  for (Value* value : function.instructions()) {
    if (value->operands().size() != 2 ||
        !std::ranges::all_of(value->operands(), analysis::Ranges::covers))
      continue;
    if (Value* other = simpler(value, ranges)) {
      value->replace_with(other);
      changed = true;
    }
  }
  return changed;
}

}  // namespace

void fold_ranges(Function& function) {
  for (unsigned round = 0; round < most_rounds && fold_once(function); round++) simplify(function);
}

}  // namespace gangway::passes
