// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/program/plan.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace gangway::runtime {
namespace {

using image::PlanOp;
using Signed = std::int64_t;

constexpr unsigned word_bits = 64;

[[gnu::always_inline]] inline Word binary(PlanOp op, Word a, Word b) {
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

// An address with an integer added or taken away keeps its origin, wherever it now points.
DeviceAddress origin_of(PlanOp op, DeviceAddress a, DeviceAddress b) {
  if (op == PlanOp::add && a == 0) return b;
  return (op == PlanOp::add || op == PlanOp::sub) && b == 0 ? a : 0;
}

// A launch waits here until the plan needs it done, since only then is it known to be the last.
class PendingLaunch {
 public:
  PendingLaunch(PlanTarget* target, PlanRegisters& registers)
      : target_(target), registers_(registers) {}

  void replace(const image::PlanStep& step) {
    issue();
    const std::size_t axes = launch_.geometry.grid.size();
    for (std::size_t axis = 0; axis < axes; ++axis) {
      launch_.geometry.grid.at(axis) = registers_.values[step.operands[axis]];
      launch_.geometry.block.at(axis) = registers_.values[step.operands[axes + axis]];
    }
    const std::span operands = std::span(step.operands).subspan(2 * axes);
    registers_.parameters.resize(operands.size());
    registers_.parameter_origins.resize(operands.size());
    for (std::size_t index = 0; index < operands.size(); ++index) {
      registers_.parameters[index] = registers_.values[operands[index]];
      registers_.parameter_origins[index] = registers_.origins[operands[index]];
    }
    launch_.kernel = step.immediate;
    launch_.parameters = registers_.parameters;
    launch_.origins = registers_.parameter_origins;
    is_pending_ = launch_.geometry.gangs() != 0;
  }

  void issue(bool is_last = false) {
    launch_.is_last = is_last;
    if (std::exchange(is_pending_, false)) target_->launch(launch_);
  }

 private:
  PlanTarget* target_;
  PlanRegisters& registers_;
  Launch launch_;
  bool is_pending_ = false;
};

}  // namespace

PreparedPlan::PreparedPlan(const image::Plan& plan) : initial_values_(plan.registers) {
  // Steps that have no result name one all the same, which only makes this cautious.
  std::vector<unsigned> writers(plan.registers);
  for (const image::PlanStep& step : plan.steps)
    if (step.result < writers.size()) ++writers[step.result];

  std::vector<Word> new_index;
  for (const image::PlanStep& source : plan.steps) {
    new_index.push_back(steps_.size());
    Step step{source.op, source.result, {}, static_cast<Word>(source.immediate), &source};
    std::copy_n(source.operands.begin(), std::min(source.operands.size(), step.operands.size()),
                step.operands.begin());
    if (step.op == PlanOp::constant && writers.at(step.result) == 1)
      initial_values_[step.result] = step.immediate;
    else
      steps_.push_back(step);
  }
  new_index.push_back(steps_.size());
  for (Step& step : steps_)
    if (step.op == PlanOp::jump || step.op == PlanOp::branch)
      step.immediate = new_index.at(step.immediate);
}

void PreparedPlan::evaluate(const Arguments& arguments, PlanTarget* target,
                            PlanRegisters& registers) const {
  registers.values = initial_values_;
  registers.origins.assign(initial_values_.size(), 0);
  Word* const values = registers.values.data();
  DeviceAddress* const origins = registers.origins.data();
  PendingLaunch launch(target, registers);
  for (std::size_t next = 0; next < steps_.size();) {
    const Step& step = steps_[next++];
    const auto operand = [&](std::size_t index) { return values[step.operands[index]]; };
    const auto origin = [&](std::size_t index) { return origins[step.operands[index]]; };
    const auto set = [&](Word value, DeviceAddress allocation = 0) {
      values[step.result] = value;
      origins[step.result] = allocation;
    };
    const auto copy = [&](std::size_t index) { set(operand(index), origin(index)); };
    const auto set_allocation = [&](DeviceAddress address) { set(address, address); };
    const Word n = step.immediate;
    switch (step.op) {
      case PlanOp::constant: set(n); break;
      case PlanOp::move: copy(0); break;
      case PlanOp::sign_extend: set(sign_extend(operand(0), n)); break;
      case PlanOp::select: copy(operand(0) != 0 ? 1 : 2); break;
      case PlanOp::slot: set(arguments.slots.at(n), arguments.origins.at(n)); break;
      case PlanOp::requested: set(arguments.requested.at(n)); break;
      case PlanOp::default_size: set(target->default_size(n)); break;
      case PlanOp::adjusted:
        if (operand(0) != operand(1)) target->adjusted(n, operand(0), operand(1));
        break;
      case PlanOp::multiprocessors: set(target->properties().multiprocessors); break;
      case PlanOp::compute_capability: set(target->properties().compute_capability); break;
      case PlanOp::load:
        launch.issue();
        set(target->load({operand(0), std::min(n, sizeof(Word))}));
        break;
      case PlanOp::scratch:
        launch.issue();
        set_allocation(target ? target->scratch(n, operand(0)) : 0);
        break;
      case PlanOp::counter: set_allocation(target->counter()); break;
      case PlanOp::jump: next = n; break;
      case PlanOp::branch:
        if (operand(0) != 0) next = n;
        break;
      case PlanOp::launch: launch.replace(*step.source); break;
      case PlanOp::host_load:
        set(operand(1) == 0 ? 0
                            : arguments.host->host_load({operand(0), std::min(n, sizeof(Word))}));
        break;
      case PlanOp::accept: set(arguments.host->accept(static_cast<Signed>(operand(0)))); break;
      case PlanOp::upload:
        arguments.host->upload({operand(0), operand(2)}, operand(1),
                               values[step.source->operands.back()]);
        break;
      case PlanOp::download:
        launch.issue();
        arguments.host->download({operand(0), operand(2)}, operand(1),
                                 values[step.source->operands.back()]);
        break;
      case PlanOp::finish: next = steps_.size(); break;
      default:
        set(binary(step.op, operand(0), operand(1)), origin_of(step.op, origin(0), origin(1)));
    }
  }
  launch.issue(true);
}

}  // namespace gangway::runtime
