// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/plan.h"

#include <algorithm>
#include <stdexcept>

namespace gangway::runtime {
namespace {

using image::PlanOp;
using Signed = std::int64_t;

constexpr unsigned word_bits = 64;

Word binary(PlanOp op, Word a, Word b) {
  const auto sa = static_cast<Signed>(a);
  const auto sb = static_cast<Signed>(b);
  switch (op) {
    case PlanOp::add: return a + b;
    case PlanOp::sub: return a - b;
    case PlanOp::mul: return a * b;
    case PlanOp::sdiv: return b == 0 ? 0 : sb == -1 ? -a : sa / sb;
    case PlanOp::udiv: return b == 0 ? 0 : a / b;
    case PlanOp::srem: return b == 0 || sb == -1 ? 0 : sa % sb;
    case PlanOp::urem: return b == 0 ? 0 : a % b;
    case PlanOp::bit_and: return a & b;
    case PlanOp::bit_or: return a | b;
    case PlanOp::bit_xor: return a ^ b;
    case PlanOp::shl: return b < word_bits ? a << b : 0;
    case PlanOp::lshr: return b < word_bits ? a >> b : 0;
    case PlanOp::ashr: return sa >> std::min<Word>(b, word_bits - 1);
    case PlanOp::smin: return std::min(sa, sb);
    case PlanOp::smax: return std::max(sa, sb);
    case PlanOp::umin: return std::min(a, b);
    case PlanOp::umax: return std::max(a, b);
    case PlanOp::eq: return a == b;
    case PlanOp::ne: return a != b;
    case PlanOp::slt: return sa < sb;
    case PlanOp::sle: return sa <= sb;
    case PlanOp::ult: return a < b;
    case PlanOp::ule: return a <= b;
    default: throw std::runtime_error("the region's launch plan has an unknown step");
  }
}

Word sign_extend(Word value, Word bits) {
  const Word shift = word_bits - bits;
  return binary(PlanOp::ashr, binary(PlanOp::shl, value, shift), shift);
}

bool finishes_at(const image::Plan& plan, std::size_t index) {
  while (index < plan.steps.size() && plan.steps[index].op == PlanOp::jump)
    index = plan.steps[index].immediate;
  return index >= plan.steps.size() || plan.steps[index].op == PlanOp::finish;
}

// `values` are a launch step's operands.  An empty grid has nothing to run.
void launch(PlanTarget& target, std::size_t kernel, std::span<const Word> values, bool is_last) {
  Geometry geometry;
  const std::size_t axes = geometry.grid.size();
  std::copy_n(values.begin(), axes, geometry.grid.begin());
  std::copy_n(values.subspan(axes).begin(), axes, geometry.block.begin());
  if (geometry.gangs() != 0) target.launch({kernel, geometry, values.subspan(2 * axes), is_last});
}

}  // namespace

void evaluate(const image::Plan& plan, const Arguments& arguments, PlanTarget& target,
              std::vector<Word>& workspace) {
  std::vector<Word>& registers = workspace;
  registers.assign(plan.registers, 0);
  for (std::size_t next = 0; next < plan.steps.size();) {
    const image::PlanStep& step = plan.steps[next++];
    const auto operand = [&](std::size_t index) { return registers[step.operands[index]]; };
    const auto set = [&](Word value) { registers[step.result] = value; };
    const auto n = static_cast<Word>(step.immediate);
    switch (step.op) {
      case PlanOp::constant: set(n); break;
      case PlanOp::move: set(operand(0)); break;
      case PlanOp::sign_extend: set(sign_extend(operand(0), n)); break;
      case PlanOp::select: set(operand(operand(0) != 0 ? 1 : 2)); break;
      case PlanOp::slot: set(arguments.slots.at(n)); break;
      case PlanOp::requested: set(arguments.requested.at(n)); break;
      case PlanOp::default_size: set(target.default_size(n)); break;
      case PlanOp::adjusted:
        if (operand(0) != operand(1)) target.adjusted(n, operand(0), operand(1));
        break;
      case PlanOp::multiprocessors: set(target.properties().multiprocessors); break;
      case PlanOp::compute_capability: set(target.properties().compute_capability); break;
      case PlanOp::resident_blocks: set(target.resident_blocks(n, operand(0))); break;
      case PlanOp::load: set(target.load({operand(0), std::min(n, sizeof(Word))})); break;
      case PlanOp::scratch: set(target.scratch(operand(0))); break;
      case PlanOp::counter: set(target.counter()); break;
      case PlanOp::jump: next = n; break;
      case PlanOp::branch:
        if (operand(0) != 0) next = n;
        break;
      case PlanOp::launch:
        // The operands are gathered after the registers.
        for (const std::uint32_t index : step.operands) registers.push_back(registers[index]);
        launch(target, n, std::span(registers).subspan(plan.registers), finishes_at(plan, next));
        registers.resize(plan.registers);
        break;
      case PlanOp::finish: return;
      default: set(binary(step.op, operand(0), operand(1)));
    }
  }
}

}  // namespace gangway::runtime
