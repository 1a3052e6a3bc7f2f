// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// A warp and its scheduler.  Lanes that are at the same instruction of the same call form a group
// and run together.  The deepest call, then the lowest instruction, runs first, so that groups
// which a branch has split meet again; a group that polls memory lets the others pass it.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "libgomp-plugin/cpu/engine/native-tier.h"

namespace gangway::runtime::cpu {

// Storage for rows, aligned for vector instructions.
class Rows {
 public:
  // The old contents are lost.
  void reserve(std::size_t bytes);
  [[nodiscard]] std::byte* data() const { return reinterpret_cast<std::byte*>(lines_.get()); }

 private:
  struct alignas(row_alignment) Line {
    std::array<std::byte, row_alignment> bytes;
  };

  std::unique_ptr<Line[]> lines_;
  std::size_t bytes_ = 0;
};

class Warp {
 public:
  // How a warp has arrived at a barrier.
  struct Arrival {
    Barrier kind = Barrier::sync;
    unsigned number = 0;
    unsigned threads = 0;  // 0 for the whole block
    unsigned voters = 0;
    unsigned ayes = 0;
  };

  enum class Turn : std::uint8_t {
    exited,
    arrived,  // every live lane is at the barrier that arrival() describes
    yielded,  // it can go on
  };

  // Once for a launch, and then once for each block.
  void prepare(const Launch& launch, Mask lanes);
  void start() {
    live_ = root_.lanes;
    groups_.resize(1);
    groups_[0] = {&root_, 0, live_, State::ready};
    if (uses_stack_pointers_) reset_stack();
  }
  // `context` must already describe this warp's position and stacks.  `native` is the kernel's
  // code, if it has any.
  Turn run(Context& context, NativeCode native);

  [[nodiscard]] const Arrival& arrival() const { return arrival_; }
  // Ends the wait at a barrier, which `ayes` of `voters` threads reached with a true predicate.
  void release(unsigned voters, unsigned ayes);
  // Reports that the warp would wait for ever.
  [[noreturn]] void report_deadlock(const Context& context, const std::string& reason) const;

 private:
  struct Frame {
    const Function* function = nullptr;
    Frame* caller = nullptr;
    std::uint32_t call_pc = 0;
    std::uint32_t depth = 0;
    Mask lanes = 0;  // those that are in this call, or in a deeper one
    Rows rows;
  };

  enum class State : std::uint8_t { ready, resting, at_collective, at_barrier };

  struct Group {
    Frame* frame = nullptr;
    std::uint32_t pc = 0;
    Mask lanes = 0;
    State state = State::ready;

    [[nodiscard]] const Instruction& instruction() const { return frame->function->code[pc]; }
  };

  void reset_stack();
  void add(const Group& group);
  void unpark(Context& context, Frame* frame);
  Turn schedule(Context& context);
  std::optional<Group> take_next(Context& context);
  void execute(Context& context, Group group);
  bool transfer(Context& context, Group& group, const Instruction& instruction);
  void call(Context& context, const Group& group, const Instruction& instruction);
  void leave(Context& context, const Group& group);
  void retire(Frame* frame, Mask lanes);
  bool wake_collectives(Context& context);
  void arrive(Context& context);

  std::vector<Group> groups_;
  Mask live_ = 0;
  bool uses_stack_pointers_ = false;
  Arrival arrival_;
  Frame root_;
  std::vector<std::unique_ptr<Frame>> frames_;
  std::vector<Frame*> free_frames_;
};

// Most turns are those of a whole warp, whose kernel's code runs to a barrier of the whole block or
// to its end.  They are short, and need no scheduler.
inline Warp::Turn Warp::run(Context& context, NativeCode native) {
  context.live = live_;
  Group& whole = groups_[0];
  const Instruction* const code = root_.function->code.data();
  if (!native || groups_.size() != 1 || whole.frame != &root_ || !code[whole.pc].starts_block) {
    return schedule(context);
  }
  context.rows = root_.rows.data();
  context.meeting_point = UINT32_MAX;
  context.group = live_;
  whole.pc = native(&context, code, whole.pc);
  const Instruction& next = code[whole.pc];
  if (context.parked != 0) {
    whole.lanes = context.group;
    unpark(context, &root_);
  } else if (next.op == Op::exit && !next.guard) {
    return Turn::exited;
  } else if (next.is_plain_barrier) {
    whole.state = State::at_barrier;
    arrival_ = {};
    return Turn::arrived;
  }
  return schedule(context);
}

inline void Warp::release(unsigned voters, unsigned ayes) {
  for (Group& group : groups_) {
    const Instruction& instruction = group.instruction();
    if (const Operand result = instruction.results[0]) {
      const bool all = instruction.mode_as<Barrier>() == Barrier::all;
      for (const unsigned lane : Bits{group.lanes}) {
        set_bits(group.frame->rows.data(), result, lane, all ? unsigned{ayes == voters} : ayes);
      }
    }
    ++group.pc;
    group.state = State::ready;
  }
}

}  // namespace gangway::runtime::cpu
