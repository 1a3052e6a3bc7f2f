// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// A warp and its scheduler.  Lanes that are at the same instruction of the same call form a group
// and run together.  The deepest call, then the lowest instruction, runs first, so that groups
// which a branch has split meet again; a group that polls memory lets the others pass it.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "libgomp-plugin/cpu/engine/context.h"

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

  void start(const Launch& launch, Mask lanes);
  // `context` must already describe this warp's position and stacks.
  Turn run(Context& context);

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

  void add(const Group& group);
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
  Arrival arrival_;
  Frame root_;
  std::vector<std::unique_ptr<Frame>> frames_;
  std::vector<Frame*> free_frames_;
};

}  // namespace gangway::runtime::cpu
