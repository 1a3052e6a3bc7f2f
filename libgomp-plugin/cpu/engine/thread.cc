// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// What a thread asks about itself, and does to itself.
#include <atomic>
#include <chrono>

#include "libgomp-plugin/cpu/engine/observer.h"

namespace gangway::runtime::cpu {
namespace {

void fill(const Instruction& instruction, Context& context, std::uint64_t value) {
  for (const unsigned lane : Bits{context.active}) {
    set_bits(context.rows, instruction.results[0], lane, value);
  }
}

void special(const Instruction& instruction, Context& context) {
  const auto which = instruction.mode_as<Special>();
  if (which >= Special::block_size && which != Special::lane) {
    return fill(instruction, context, context.special(which));
  }
  for (const unsigned lane : Bits{context.active}) {
    set(context.rows + instruction.results[0].offset, lane,
        which == Special::lane ? lane : context.thread[instruction.mode][lane]);
  }
}

void clock(const Instruction& instruction, Context& context) {
  const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
  fill(instruction, context, now.count());
}

void active_mask(const Instruction& instruction, Context& context) {
  fill(instruction, context, context.active);
}

void fence(const Instruction& /*instruction*/, Context& context) {
  std::atomic_thread_fence(std::memory_order_seq_cst);
  if (context.observer) context.observer->fence();
}

void sleep(const Instruction& /*instruction*/, Context& context) { context.poll(); }

void allocate(const Instruction& instruction, Context& context) {
  for (const unsigned lane : Bits{context.active}) {
    const std::uint64_t bytes = get_bits(context, instruction.sources[0], lane);
    const std::uint64_t start =
        align_up(get_bits(context, Function::stack_top, lane), instruction.offset);
    if (bytes > context.stack_bytes || start + bytes > context.stack_bytes) {
      fault(context, instruction, lane, DriverError::Cause::stack_overflow,
            "an allocation of " + std::to_string(bytes) + " bytes overflows the stack of " +
                std::to_string(context.stack_bytes));
    }
    if (context.observer) context.observer->allocated(context, lane, {start, align_up(bytes, 4)});
    set_bits(context.rows, Function::stack_top, lane, start + bytes);
    set_bits(context.rows, instruction.results[0], lane, start);
  }
}

void trap(const Instruction& instruction, Context& context) {
  fault(context, instruction, lowest(context.active), DriverError::Cause::trap, "trap");
}

}  // namespace

Handler thread_handler(const Instruction& instruction) {
  switch (instruction.op) {
    case Op::special: return special;
    case Op::clock: return clock;
    case Op::active_mask: return active_mask;
    case Op::fence: return fence;
    case Op::sleep: return sleep;
    case Op::allocate: return allocate;
    case Op::trap: return trap;
    default: return nullptr;
  }
}

}  // namespace gangway::runtime::cpu
