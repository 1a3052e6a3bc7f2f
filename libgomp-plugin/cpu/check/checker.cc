// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/cpu/check/checker.h"

#include <algorithm>
#include <cstring>

#include "libgomp-plugin/cpu/check/findings.h"
#include "libgomp-plugin/cpu/check/ordinary.h"
#include "libgomp-plugin/cpu/check/uses.h"
#include "libgomp-plugin/cpu/engine/observer.h"

namespace gangway::runtime::cpu {
namespace {

constexpr auto relaxed = std::memory_order_relaxed;

// Both must have passed without progress: the time, in case the thread that could make some has
// lost its core, and the polls, in case the process was stopped.
constexpr std::chrono::seconds stall_time{2};
constexpr unsigned stall_questions = 16;
constexpr unsigned polls_per_question = 1024;

constexpr std::uint32_t max_stamped_place = 0xffff;

// An atomic on a byte or two works on their whole word, and leaves the others as they are.
bool can_race(Stamp a, Stamp b) {
  if (a.atomic == b.atomic) return a.atomic == 0;
  return a.atomic != 0 ? a.bytes != whole_word || b.bytes == whole_word : can_race(b, a);
}

// The device library copies whole blocks, and padding follows something that has been written.
bool may_read_unwritten(const Suspect& suspect, const Shadow& shadow, std::uint64_t offset) {
  constexpr std::uint64_t reach = 64;
  const Instruction& instruction = suspect.instruction;
  if (instruction.op != Op::load) return false;
  if (const Use use = use_of_loaded_value(instruction); use != Use::copy)
    return use == Use::optional;
  // On a stack the compiler makes copies of its own.
  if (space_of(instruction, suspect.address) == Space::local) return true;
  const Place& place = suspect.context.launch->module.program().places[instruction.place];
  if (place.file.starts_with("nvptx-target/device-lib/")) return true;
  for (std::uint64_t near = offset - std::min(offset, reach); near < offset; ++near) {
    if (shadow.is_written(near)) return true;
  }
  return false;
}

}  // namespace

bool Watchdog::has_stalled() {
  const std::lock_guard lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  if (progress_.exchange(false)) {
    last_progress_ = now;
    questions_ = 0;
  }
  return ++questions_ > stall_questions && now - last_progress_ > stall_time;
}

class Checker::BlockChecker final : public Observer {
 public:
  explicit BlockChecker(Checker& checker) : checker_(checker), timeline_(checker.intervals_) {}

  void begin_block(const Context& context) override {
    if (blank_shared_states_.empty()) lay_out_shared(context);
    std::memcpy(static_cast<void*>(shared_states_.data()), blank_shared_states_.data(),
                blank_shared_states_.size());
    stacks_.begin_block(*context.launch);
    timeline_.begin_block(block_number(context));
  }

  void access(const Context& context, const Instruction& instruction,
              const WarpAddresses& addresses) override {
    const Ordering ordering = instruction.ordering;
    if (ordering == Ordering::release || ordering == Ordering::acquire_release) timeline_.release();
    Stamp stamp{timeline_.now(),
                0,
                0,
                instruction.op != Op::load,
                ordering >= Ordering::relaxed,
                instruction.place <= max_stamped_place ? instruction.place & max_stamped_place : 0};
    if (stamp.atomic != 0 && instruction.op != Op::store) timeline_.acquire();
    stamp.thread = context.thread_of(0);
    Mask lanes = lanes_to_check(context, instruction, addresses);
    Suspect suspect{context, instruction,   checker_.memory_,
                    stacks_, lowest(lanes), addresses[lowest(lanes)]};
    const Space space = space_of(instruction, suspect.address);
    if (space == Space::local) {
      lanes = stacks_.pass_ordinary(context, instruction, addresses, lanes);
    } else if (space != Space::param) {
      lanes =
          pass_ordinary(memory_in(context, space), context, instruction, addresses, lanes, stamp);
    }
    for (const unsigned lane : Bits{lanes}) {
      suspect.lane = lane;
      suspect.address = addresses[lane];
      check(suspect, of_lane(stamp, lane));
    }
    watch(suspect, stamp);
  }

  void frame_begun(const Context& context, unsigned lane, const Function& callee,
                   std::uint64_t base) override {
    stacks_.enter(context.thread_of(lane), {&callee, base});
  }

  void allocated(const Context& context, unsigned lane, const Extent& local) override {
    stacks_.allocate(context.thread_of(lane), local);
  }

  void fence() override {
    timeline_.release();
    timeline_.acquire();
  }

  void lanes_met(const Context& context, Mask lanes) override {
    timeline_.lanes_met(context.warp(), lanes, context.live);
  }

  void warps_met(Mask arrived, Mask waited) override { timeline_.warps_met(arrived, waited); }
  void warp_worked() override { checker_.watchdog_.note_progress(); }

 private:
  [[nodiscard]] WatchedMemory memory_in(const Context& context, Space space) const {
    if (space == Space::shared)
      return {shared_window, context.shared_bytes, context.shared, shared_,
              timeline_.oldest_unknown()};
    return {context.memory_base, context.launch->arena.extent(), host_pointer(context.memory_base),
            checker_.memory_.shadow(), checker_.intervals_.launch_start()};
  }

  void lay_out_shared(const Context& context) {
    // A vector access that starts inside may end outside.
    const std::size_t words = align_up(context.shared_bytes + 1, row_alignment) / word_bytes;
    shared_states_ = std::vector<WordState>(words);
    shared_histories_ = std::vector<WordHistory>(words);
    shared_ = {shared_states_.data(), shared_histories_.data()};
    const Program& program = context.launch->module.program();
    for (const Variable& variable : program.shared_variables) {
      shared_.mark(variable.offset, variable.bytes, valid_bits(whole_word));
    }
    shared_.mark(program.shared_bytes, context.shared_bytes - program.shared_bytes,
                 valid_bits(whole_word));
    blank_shared_states_.assign(shared_states_.begin(), shared_states_.end());
  }

  // A word's history has room for two readers, so two stand for a whole warp.
  static Mask lanes_to_check(const Context& context, const Instruction& instruction,
                             const WarpAddresses& addresses) {
    const Mask lanes = context.active;
    if (instruction.op != Op::load ||
        space_of(instruction, addresses[lowest(lanes)]) == Space::local)
      return lanes;
    for (const unsigned lane : Bits{context.pattern == Pattern::same ? 0 : lanes}) {
      if (addresses[lane] != addresses[lowest(lanes)]) return lanes;
    }
    return bit(lowest(lanes)) | std::bit_floor(lanes);
  }

  static bool store_values(const Suspect& suspect, std::byte* place) {
    const Instruction& instruction = suspect.instruction;
    const unsigned size = size_of(instruction.type);
    bool changed = false;
    for (unsigned i = 0; i < instruction.count; ++i, place += size) {
      const std::uint64_t value =
          get_bits(suspect.context, instruction.sources[1 + i], suspect.lane);
      if (size == 8) changed |= store_early(place, value);
      if (size == 4) changed |= store_early<std::uint32_t>(place, value);
      if (size == 2) changed |= store_early<std::uint16_t>(place, value);
      if (size == 1) changed |= store_early<std::uint8_t>(place, value);
    }
    return changed;
  }

  [[gnu::always_inline]] void check(const Suspect& suspect, Stamp stamp) {
    const Context& context = suspect.context;
    const Instruction& instruction = suspect.instruction;
    const Space space = space_of(instruction, suspect.address);
    if (space == Space::param) return;
    const WatchedMemory memory = space != Space::local
                                     ? memory_in(context, space)
                                     : WatchedMemory{local_window, context.stack_bytes, nullptr,
                                                     stacks_.shadow(stamp.thread)};
    const std::uint64_t offset = suspect.address - memory.start;
    const unsigned bytes = access_bytes(instruction);
    if (offset >= memory.bytes) suspect.report_bad_address();
    if ((offset & (bytes - 1)) != 0) suspect.report_misaligned();

    const Shadow& shadow = memory.shadow;
    const std::size_t first = offset / word_bytes;
    const std::size_t end = first + (bytes + word_bytes - 1) / word_bytes;
    const unsigned part =
        bytes < word_bytes ? first_bits(bytes) << offset % word_bytes : whole_word;
    unsigned in_any = 0;
    unsigned in_all = ~0U;
    for (std::size_t word = first; word < end; ++word) {
      const unsigned state = shadow.states[word].load(relaxed);
      in_any |= state;
      in_all &= state;
    }
    // An atomic's word may hold just the last bytes of a variable.
    const unsigned needed = stamp.atomic != 0 && bytes == word_bytes ? 1 : part;
    if ((in_all & valid_bits(needed)) != valid_bits(needed)) suspect.report_bad_address();
    const bool overwrites =
        instruction.op == Op::store ||
        (instruction.op == Op::atomic && instruction.mode_as<Atomic>() == Atomic::exch);
    if (!overwrites && (in_any & written_bits(part)) == 0 &&
        !may_read_unwritten(suspect, shadow, offset))
      suspect.report_unwritten();
    if (instruction.ordering == Ordering::read_only) return;
    if (stamp.writes != 0 && (in_all & written_bits(part)) != written_bits(part)) {
      mark_written(shadow, first, end, part & in_all >> word_bytes);
    }
    if (space == Space::local) return;

    const bool silent =
        stamp.writes != 0 && stamp.atomic == 0 && !store_values(suspect, memory.data + offset);
    stamp.bytes = part;
    // An element's first word stands for it.
    const unsigned step = std::max(size_of(instruction.type) / word_bytes, 1U);
    for (std::size_t word = first; word < end; word += step) {
      record(suspect, shadow.histories[word], stamp, silent, memory.oldest);
    }
  }

  static void mark_written(const Shadow& shadow, std::size_t first, std::size_t end,
                           unsigned part) {
    if (part != whole_word) {
      shadow.states[first] |= written_bits(part);
      return;
    }
    for (std::size_t word = first; word < end; ++word) {
      shadow.states[word].store(ready_word, relaxed);
    }
  }

  // A silent store leaves memory as it was.  Threads may all store the same value.
  [[gnu::always_inline]] void record(const Suspect& suspect, WordHistory& history, Stamp stamp,
                                     bool silent, std::uint32_t oldest) {
    const Stamp write = history.write.load(std::memory_order_acquire);
    const Stamp read = history.read.load(std::memory_order_acquire);
    const auto is_concurrent = [&](Stamp other) {
      return other.interval >= oldest && !is_same_turn(other, stamp) &&
             (other.bytes & stamp.bytes) != 0 && !timeline_.precedes(other, stamp.thread) &&
             !checker_.intervals_.exhausted();
    };
    const auto check_against = [&](Stamp other) {
      if (can_race(stamp, other) && is_concurrent(other)) {
        suspect.report_race(other, checker_.intervals_.chunk(other.interval).block);
      }
    };
    if (silent) {
      if (write.writes != 0 && is_concurrent(write)) history.write.store({}, relaxed);
    } else if (stamp.writes != 0) {
      check_against(write);
      check_against(read);
      history.write.store(stamp, std::memory_order_release);
    } else {
      if (write.writes != 0 && write.interval >= oldest) {
        check_against(write);
      } else if (read.interval >= oldest && !is_same_turn(read, stamp)) {
        history.write.store(read, std::memory_order_release);
      }
      history.read.store(stamp, std::memory_order_release);
    }
  }

  void watch(const Suspect& suspect, Stamp stamp) {
    const Instruction& instruction = suspect.instruction;
    const bool polls =
        stamp.atomic != 0 &&
        (instruction.op == Op::load ||
         (instruction.op == Op::atomic && instruction.mode_as<Atomic>() >= Atomic::exch));
    if (!polls) {
      if (stamp.writes != 0) checker_.watchdog_.note_progress();
    } else if (++polls_ % polls_per_question == 0) {
      // The host may answer at any time, and so may the threads of a core that is compiling.
      if (checker_.memory_.is_pinned(suspect.address) ||
          suspect.context.launch->module.native_tier().is_compiling())
        checker_.watchdog_.note_progress();
      if (checker_.watchdog_.has_stalled()) suspect.report_endless_wait();
    }
  }

  Checker& checker_;
  Timeline timeline_;
  Stacks stacks_;
  unsigned polls_ = 0;
  std::vector<WordState> shared_states_;
  std::vector<std::uint8_t> blank_shared_states_;
  std::vector<WordHistory> shared_histories_;
  Shadow shared_;
};

void Checker::run(Launcher& launcher, Launch& launch) {
  const std::lock_guard lock(mutex_);
  if (intervals_.begin_launch()) memory_.forget_histories();
  watchdog_.note_progress();
  launch.make_observer = [this] { return std::make_unique<BlockChecker>(*this); };
  launcher.run(launch);
}

}  // namespace gangway::runtime::cpu
