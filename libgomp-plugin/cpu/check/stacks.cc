// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/cpu/check/stacks.h"

#include "libgomp-plugin/cpu/engine/launch.h"

namespace gangway::runtime::cpu {

void Stacks::begin_block(const Launch& launch) {
  if (frames_.empty()) {
    frames_.resize(launch.block_threads());
    bytes_ = launch.stack_bytes;
    if (bytes_ != 0) states_ = Mapping(frames_.size() * bytes_ / word_bytes);
  }
  if (launch.kernel.local_bytes == 0) return;
  enter(0, {&launch.kernel, 0});
  for (unsigned thread = 1; thread < frames_.size(); ++thread) {
    frames_[thread] = frames_[0];
    std::memcpy(static_cast<void*>(shadow(thread).states), shadow(0).states,
                launch.kernel.local_bytes / word_bytes);
  }
}

void Stacks::enter(unsigned thread, const Frame& frame) {
  std::erase_if(frames_[thread], [&](const Frame& old) { return old.base >= frame.base; });
  frames_[thread].push_back(frame);
  shadow(thread).mark(frame.base, frame.function->local_bytes, 0, ready_word);
  for (const Variable& variable : frame.function->local_variables) {
    allocate(thread, {frame.base + variable.offset, variable.bytes});
  }
}

void Stacks::allocate(unsigned thread, const Extent& local) {
  shadow(thread).mark(local.address, local.bytes, valid_bits(whole_word), written_bits(whole_word));
}

Mask Stacks::pass_ordinary(const Context& context, const Instruction& instruction,
                           const WarpAddresses& addresses, Mask lanes) const {
  const unsigned bytes = access_bytes(instruction);
  if (bytes != word_bytes && bytes != 2 * word_bytes) return lanes;
  const unsigned needed = instruction.op == Op::store ? valid_bits(whole_word) : ready_word;
  for (; lanes != 0; lanes &= lanes - 1) {
    const std::uint64_t offset = addresses[lowest(lanes)] - local_window;
    if (offset >= bytes_ || (offset & (bytes - 1)) != 0) break;
    WordState* const states = shadow(context.thread_of(lowest(lanes))).states;
    WordState& first = states[offset / word_bytes];
    WordState& last = states[(offset + bytes - 1) / word_bytes];
    if ((first & last & needed) != needed) break;
    first.store(ready_word, std::memory_order_relaxed);
    last.store(ready_word, std::memory_order_relaxed);
  }
  return lanes;
}

}  // namespace gangway::runtime::cpu
