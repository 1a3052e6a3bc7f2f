// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/program/plan.h"

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <utility>

namespace gangway::runtime {
namespace {

using image::PlanOp;
using Signed = std::int64_t;

constexpr unsigned word_bits = 64;

Word signed_quotient(Signed a, Signed b) {
  return b == 0 ? 0 : b == -1 ? -static_cast<Word>(a) : a / b;
}

Word signed_remainder(Signed a, Signed b) { return b == 0 || b == -1 ? 0 : a % b; }
Word shift_left(Word value, Word bits) { return bits < word_bits ? value << bits : 0; }
Word shift_right(Signed value, Word bits) { return value >> std::min<Word>(bits, word_bits - 1); }

Word sign_extend(Word value, Word bits) {
  return shift_right(static_cast<Signed>(shift_left(value, word_bits - bits)), word_bits - bits);
}

// An address with an integer added or taken away keeps its origin, wherever it now points.
DeviceAddress origin_of_sum(DeviceAddress a, DeviceAddress b) {
  return a == 0 ? b : b == 0 ? a : 0;
}

void append(std::vector<Word>& registers, std::span<const Word> arguments, std::size_t count) {
  if (arguments.size() < count)
    throw std::runtime_error("the region's launch plan needs more arguments than it was given");
  registers.insert(registers.end(), arguments.data(), arguments.data() + count);
}

// A launch waits here until the plan needs it done, since only then is it known to be the last.
class PendingLaunch {
 public:
  PendingLaunch(PlanTarget* target, PlanRegisters& registers)
      : target_(target), registers_(registers) {}

  void replace(std::size_t kernel, std::span<const std::uint32_t> operands) {
    issue();
    const Word* const values = registers_.values.data();
    const DeviceAddress* const origins = registers_.origins.data();
    const std::size_t axes = launch_.geometry.grid.size();
    for (std::size_t axis = 0; axis < axes; ++axis) {
      launch_.geometry.grid.at(axis) = values[operands[axis]];
      launch_.geometry.block.at(axis) = values[operands[axes + axis]];
    }
    operands = operands.subspan(2 * axes);
    const std::size_t count = operands.size();
    if (registers_.parameters.size() < 2 * count) registers_.parameters.resize(2 * count);
    const std::span room(registers_.parameters);
    for (std::size_t index = 0; index < count; ++index) {
      room[index] = values[operands[index]];
      room[count + index] = origins[operands[index]];
    }
    launch_.kernel = kernel;
    launch_.parameters = room.first(count);
    launch_.origins = room.subspan(count, count);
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

bool has_step(const image::Plan& plan, PlanOp op) {
  return std::ranges::count(plan.steps, op, &image::PlanStep::op) != 0;
}

PreparedPlan::PreparedPlan(const image::Plan& plan) : initial_values_(plan.registers) {
  // Steps that have no result name one all the same, which only makes this cautious.
  std::vector<unsigned> writers(plan.registers);
  for (const image::PlanStep& step : plan.steps)
    if (step.result < writers.size()) ++writers[step.result];

  std::vector<std::uint32_t> new_register(plan.registers);
  std::iota(new_register.begin(), new_register.end(), 0);
  std::vector<Word> new_index;
  for (const image::PlanStep& step : plan.steps) {
    new_index.push_back(steps_.size());
    const auto n = static_cast<Word>(step.immediate);
    if (step.op == PlanOp::slot) slots_ = std::max(slots_, n + 1);
    if (step.op == PlanOp::constant && writers.at(step.result) == 1)
      initial_values_[step.result] = n;
    else if (step.op == PlanOp::slot && writers.at(step.result) == 1)
      new_register[step.result] = plan.registers + n;
    else
      steps_.push_back({step.op, step.result, {}, n, step.operands});
  }
  new_index.push_back(steps_.size());
  steps_.emplace_back();

  for (Step& step : steps_) {
    if (step.op == PlanOp::jump || step.op == PlanOp::branch)
      step.immediate = new_index.at(step.immediate);
    for (std::uint32_t& operand : step.operands) operand = new_register.at(operand);
    std::copy_n(step.operands.begin(), std::min(step.operands.size(), step.first.size()),
                step.first.begin());
  }
}

void PreparedPlan::evaluate(const Arguments& arguments, PlanTarget* target,
                            PlanRegisters& registers) const {
  registers.values = initial_values_;
  registers.origins.assign(initial_values_.size(), 0);
  append(registers.values, arguments.slots, slots_);
  append(registers.origins, arguments.origins, slots_);
  Word* const values = registers.values.data();
  DeviceAddress* const origins = registers.origins.data();
  PendingLaunch launch(target, registers);
  for (const Step* next = steps_.data();;) {
    const Step& step = *next++;
    const auto operand = [&](std::size_t index) { return values[step.operands[index]]; };
    const auto origin = [&](std::size_t index) { return origins[step.first[index]]; };
    const auto set = [&](Word value, DeviceAddress allocation = 0) {
      values[step.result] = value;
      origins[step.result] = allocation;
    };
    const auto copy = [&](std::size_t index) { set(values[step.first[index]], origin(index)); };
    const auto set_allocation = [&](DeviceAddress address) { set(address, address); };
    const Word& a = values[step.first[0]];
    const Word& b = values[step.first[1]];
    const auto& signed_a = reinterpret_cast<const Signed&>(a);
    const auto& signed_b = reinterpret_cast<const Signed&>(b);
    const Word& n = step.immediate;
    switch (step.op) {
      case PlanOp::constant: set(n); break;
      case PlanOp::move: copy(0); break;
      case PlanOp::add: set(a + b, origin_of_sum(origin(0), origin(1))); break;
      case PlanOp::sub: set(a - b, origin(1) == 0 ? origin(0) : 0); break;
      case PlanOp::mul: set(a * b); break;
      case PlanOp::sdiv: set(signed_quotient(signed_a, signed_b)); break;
      case PlanOp::udiv: set(b == 0 ? 0 : a / b); break;
      case PlanOp::srem: set(signed_remainder(signed_a, signed_b)); break;
      case PlanOp::urem: set(b == 0 ? 0 : a % b); break;
      case PlanOp::bit_and: set(a & b); break;
      case PlanOp::bit_or: set(a | b); break;
      case PlanOp::bit_xor: set(a ^ b); break;
      case PlanOp::shl: set(shift_left(a, b)); break;
      case PlanOp::lshr: set(b < word_bits ? a >> b : 0); break;
      case PlanOp::ashr: set(shift_right(signed_a, b)); break;
      case PlanOp::smin: set(std::min(signed_a, signed_b)); break;
      case PlanOp::smax: set(std::max(signed_a, signed_b)); break;
      case PlanOp::umin: set(std::min(a, b)); break;
      case PlanOp::umax: set(std::max(a, b)); break;
      case PlanOp::eq: set(a == b); break;
      case PlanOp::ne: set(a != b); break;
      case PlanOp::slt: set(signed_a < signed_b); break;
      case PlanOp::sle: set(signed_a <= signed_b); break;
      case PlanOp::ult: set(a < b); break;
      case PlanOp::ule: set(a <= b); break;
      case PlanOp::sign_extend: set(sign_extend(a, n)); break;
      case PlanOp::select: copy(a != 0 ? 1 : 2); break;
      case PlanOp::slot: set(arguments.slots[n], arguments.origins[n]); break;
      case PlanOp::requested: set(arguments.requested.at(n)); break;
      case PlanOp::default_size: set(target->default_size(n)); break;
      case PlanOp::adjusted:
        if (a != b) target->adjusted(n, a, b);
        break;
      case PlanOp::multiprocessors: set(target->properties().multiprocessors); break;
      case PlanOp::compute_capability: set(target->properties().compute_capability); break;
      case PlanOp::load:
        launch.issue();
        set(target->load({a, std::min(n, sizeof(Word))}));
        break;
      case PlanOp::scratch:
        launch.issue();
        set_allocation(target ? target->scratch(n, a) : 0);
        break;
      case PlanOp::counter: set_allocation(target->counter()); break;
      case PlanOp::jump: next = &steps_[n]; break;
      case PlanOp::branch:
        if (a != 0) next = &steps_[n];
        break;
      case PlanOp::launch: launch.replace(n, step.operands); break;
      case PlanOp::finish: return launch.issue(true);
      case PlanOp::host_load:
        set(b == 0 ? 0 : arguments.host->host_load({a, std::min(n, sizeof(Word))}));
        break;
      case PlanOp::accept: set(arguments.host->accept(signed_a)); break;
      case PlanOp::upload: arguments.host->upload({a, operand(2)}, b, operand(3)); break;
      case PlanOp::download:
        launch.issue();
        arguments.host->download({a, operand(2)}, b, operand(3));
        break;
      default: throw std::runtime_error("the region's launch plan has an unknown step");
    }
  }
}

}  // namespace gangway::runtime
