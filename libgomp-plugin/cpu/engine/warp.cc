// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/cpu/engine/warp.h"

#include <algorithm>
#include <utility>

#include "libgomp-plugin/cpu/engine/collective.h"
#include "libgomp-plugin/cpu/engine/launch.h"
#include "libgomp-plugin/cpu/engine/observer.h"

namespace gangway::runtime::cpu {
namespace {

constexpr unsigned barrier_count = 16;

void copy_rows(const Context& from, const std::vector<Operand>& sources, std::byte* to,
               const std::vector<Operand>& destinations, Mask lanes) {
  for (std::size_t i = 0; i < destinations.size(); ++i) {
    if (lanes == all_lanes && !sources[i].is_constant()) {
      std::memcpy(to + destinations[i].offset, from.row(sources[i]).bytes,
                  row_bytes(sources[i].width));
      continue;
    }
    for (const unsigned lane : Bits{lanes}) {
      set_bits(to, destinations[i], lane, get_bits(from, sources[i], lane));
    }
  }
}

Mask guarded(const Context& context, const Instruction& instruction, Mask lanes) {
  if (!instruction.guard) return lanes;
  const Mask truths = get<Mask>(context.row(instruction.guard), 0);
  return lanes & (instruction.guard_negated ? ~truths : truths);
}

}  // namespace

void Rows::reserve(std::size_t bytes) {
  if (bytes <= bytes_) return;
  lines_ = std::make_unique_for_overwrite<Line[]>(align_up(bytes, row_alignment) / row_alignment);
  bytes_ = bytes;
}

void Warp::prepare(const Launch& launch, Mask lanes) {
  root_.function = &launch.kernel;
  root_.lanes = lanes;
  root_.rows.reserve(launch.kernel.frame_bytes);
  uses_stack_pointers_ = launch.module.uses_stack_pointers();
}

void Warp::reset_stack() {
  for (const unsigned lane : Bits{live_}) {
    set_bits(root_.rows.data(), Function::stack_top, lane, root_.function->local_bytes);
  }
}

void Warp::add(const Group& group) {
  for (Group& other : groups_) {
    if (other.frame == group.frame && other.pc == group.pc && other.state == group.state) {
      other.lanes |= group.lanes;
      return;
    }
  }
  groups_.push_back(group);
}

// Takes over the lanes that native code has left waiting.
void Warp::unpark(Context& context, Frame* frame) {
  add({frame, context.meeting_point, std::exchange(context.parked, 0), State::ready});
}

std::optional<Warp::Group> Warp::take_next(Context& context) {
  context.meeting_point = UINT32_MAX;
  if (groups_.size() == 1 && groups_[0].state == State::ready) {
    const Group only = groups_[0];
    groups_.clear();
    return only;
  }
  Group* best = nullptr;
  for (Group& group : groups_) {
    if (group.state != State::ready) continue;
    if (!best || group.frame->depth > best->frame->depth ||
        (group.frame->depth == best->frame->depth && group.pc < best->pc)) {
      best = &group;
    }
  }
  if (!best) return std::nullopt;
  Group next = std::exchange(*best, groups_.back());
  groups_.pop_back();

  std::erase_if(groups_, [&](const Group& other) {
    if (other.state != State::ready || other.frame != next.frame) return false;
    if (other.pc == next.pc) {
      next.lanes |= other.lanes;
      return true;
    }
    context.meeting_point = std::min(context.meeting_point, other.pc);
    return false;
  });
  return next;
}

// Runs a group until it splits, waits, changes its frame, meets another, or has used its turn.
void Warp::execute(Context& context, Group group) {
  const Function& function = *group.frame->function;
  const Instruction* const code = function.code.data();
  NativeTier& tier = context.launch->module.native_tier();
  for (; context.interpreted >= NativeTier::sample_length;
       context.interpreted -= NativeTier::sample_length) {
    tier.sample(function);
  }
  const NativeCode native = tier.code(function);
  context.rows = group.frame->rows.data();
  while (group.pc < context.meeting_point) {
    if (native && code[group.pc].starts_block) {
      context.group = group.lanes;
      group.pc = native(&context, code, group.pc);
      group.lanes = context.group;
      if (context.parked != 0) unpark(context, group.frame);
      if (group.pc >= context.meeting_point) break;
    } else {
      ++context.interpreted;
    }
    const Instruction& instruction = code[group.pc];
    context.active = guarded(context, instruction, group.lanes);
    if (context.active == 0) {
      ++group.pc;
    } else if (instruction.handler) {
      instruction.handler(instruction, context);
      ++group.pc;
    } else if (!transfer(context, group, instruction)) {
      return;
    }
  }
  add(group);
}

// Runs an instruction that has no handler.  Returns whether the group goes on as it is; if not,
// its lanes are back among the groups, or have exited.
bool Warp::transfer(Context& context, Group& group, const Instruction& instruction) {
  const bool whole = context.active == group.lanes;
  if (!whole) add({group.frame, group.pc + 1, group.lanes & ~context.active, State::ready});
  group.lanes = context.active;

  switch (instruction.op) {
    case Op::branch: {
      const bool tired = instruction.target <= group.pc && --context.budget < 0;
      group.pc = instruction.target;
      if (whole && !tired) return true;
      if (tired && context.polled) group.state = State::resting;
      break;
    }
    case Op::call: call(context, group, instruction); return false;
    case Op::ret: leave(context, group); return false;
    case Op::exit:
      context.live = live_ &= ~group.lanes;
      for (Frame* frame = group.frame; frame != &root_; frame = frame->caller) {
        retire(frame, group.lanes);
      }
      return false;
    case Op::barrier: group.state = State::at_barrier; break;
    default: {
      const Party party{&instruction, context.rows, group.lanes};
      const Mask complete = complete_collectives(context, {&party, 1});
      if (complete == group.lanes && whole) {
        ++group.pc;
        return true;
      }
      if (complete != 0) add({group.frame, group.pc + 1, complete, State::ready});
      group.lanes &= ~complete;
      group.state = State::at_collective;
    }
  }
  if (group.lanes != 0) add(group);
  return false;
}

void Warp::call(Context& context, const Group& group, const Instruction& instruction) {
  const Call& site = group.frame->function->calls[instruction.target];
  const Function& callee = context.launch->module.program().functions[site.callee];
  if (free_frames_.empty()) {
    free_frames_.push_back(frames_.emplace_back(std::make_unique<Frame>()).get());
  }
  Frame& frame = *free_frames_.back();
  free_frames_.pop_back();
  frame.function = &callee;
  frame.caller = group.frame;
  frame.call_pc = group.pc;
  frame.depth = group.frame->depth + 1;
  frame.lanes = group.lanes;
  frame.rows.reserve(callee.frame_bytes);

  for (const unsigned lane : Bits{uses_stack_pointers_ ? group.lanes : 0}) {
    const std::uint64_t base =
        align_up(get_bits(context, Function::stack_top, lane) + call_bytes, callee.local_alignment);
    if (base + callee.local_bytes > context.stack_bytes) {
      fault(context, instruction, lane, DriverError::Cause::stack_overflow,
            "the call of " + callee.name + " overflows the stack of " +
                std::to_string(context.stack_bytes) + " bytes");
    }
    if (context.observer && callee.local_bytes != 0)
      context.observer->frame_begun(context, lane, callee, base);
    set_bits(frame.rows.data(), Function::stack_base, lane, base);
    set_bits(frame.rows.data(), Function::stack_top, lane, base + callee.local_bytes);
  }
  copy_rows(context, site.arguments, frame.rows.data(), callee.parameters, group.lanes);
  add({&frame, 0, group.lanes, State::ready});
}

void Warp::leave(Context& context, const Group& group) {
  Frame& frame = *group.frame;
  const Function& caller = *frame.caller->function;
  const Call& site = caller.calls[caller.code[frame.call_pc].target];
  copy_rows(context, frame.function->results, frame.caller->rows.data(), site.results, group.lanes);
  add({frame.caller, frame.call_pc + 1, group.lanes, State::ready});
  retire(&frame, group.lanes);
}

void Warp::retire(Frame* frame, Mask lanes) {
  frame->lanes &= ~lanes;
  if (frame->lanes == 0) free_frames_.push_back(frame);
}

bool Warp::wake_collectives(Context& context) {
  const auto waits = [](const Group& group) { return group.state == State::at_collective; };
  if (std::ranges::none_of(groups_, waits)) return false;
  PerLane<Party> parties;
  std::size_t count = 0;
  for (const Group& group : groups_) {
    if (waits(group))
      parties[count++] = {&group.instruction(), group.frame->rows.data(), group.lanes};
  }
  const Mask complete = complete_collectives(context, {parties.data(), count});
  for (std::size_t i = 0, end = groups_.size(); i < end; ++i) {
    const Group group = groups_[i];
    if (!waits(group) || (group.lanes & complete) == 0) continue;
    groups_[i].lanes &= ~complete;
    groups_.push_back({group.frame, group.pc + 1, group.lanes & complete, State::ready});
  }
  std::erase_if(groups_, [](const Group& group) { return group.lanes == 0; });
  return complete != 0;
}

// Every live lane waits.  That is an arrival if they all wait at one barrier.
void Warp::arrive(Context& context) {
  for (const Group& group : groups_) {
    if (group.state != State::at_collective) continue;
    context.rows = group.frame->rows.data();
    const Mask members = get_bits(context, group.instruction().sources[0], lowest(group.lanes));
    fault(context, group.instruction(), lowest(group.lanes), DriverError::Cause::other,
          "a barrier can never complete: of the warp's lanes " + hexadecimal(members) +
              ", some wait elsewhere or for others");
  }
  bool first = true;
  for (const Group& group : groups_) {
    const Instruction& instruction = group.instruction();
    const auto& [number_row, threads_row, truths] =
        std::tie(instruction.sources[0], instruction.sources[1], instruction.sources[2]);
    context.rows = group.frame->rows.data();
    const bool varies = !number_row.is_constant() || (threads_row && !threads_row.is_constant());
    for (const unsigned lane : Bits{varies ? group.lanes : bit(lowest(group.lanes))}) {
      const auto number = get<unsigned>(context.row(number_row), lane);
      const unsigned threads = threads_row ? get<unsigned>(context.row(threads_row), lane) : 0;
      if (number >= barrier_count || threads % warp_size != 0) {
        fault(context, instruction, lane, DriverError::Cause::other,
              "there is no barrier " + std::to_string(number) + " for " + std::to_string(threads) +
                  " threads");
      }
      if (std::exchange(first, false)) arrival_ = {instruction.mode_as<Barrier>(), number, threads};
      if (number != arrival_.number || threads != arrival_.threads) {
        fault(context, instruction, lane, DriverError::Cause::other,
              "a barrier can never complete: lanes of one warp wait at different barriers");
      }
    }
    if (instruction.mode_as<Barrier>() != Barrier::arrive)
      arrival_.kind = instruction.mode_as<Barrier>();
    if (!truths) continue;
    arrival_.voters += std::popcount(group.lanes);
    arrival_.ayes += std::popcount(group.lanes & get<Mask>(context.row(truths), 0));
  }
}

void Warp::report_deadlock(const Context& context, const std::string& reason) const {
  const Group& group = groups_.front();
  fault(context, group.instruction(), lowest(group.lanes), DriverError::Cause::other,
        "a barrier can never complete: " + reason);
}

Warp::Turn Warp::schedule(Context& context) {
  do {
    while (const auto group = take_next(context)) {
      execute(context, *group);
      if (live_ == 0) return Turn::exited;
      if (context.budget < 0 && !context.polled) return Turn::yielded;
    }
  } while (wake_collectives(context));

  bool rested = false;
  for (Group& group : groups_) {
    if (group.state != State::resting) continue;
    group.state = State::ready;
    rested = true;
  }
  if (rested) return Turn::yielded;
  arrive(context);
  return Turn::arrived;
}

}  // namespace gangway::runtime::cpu
