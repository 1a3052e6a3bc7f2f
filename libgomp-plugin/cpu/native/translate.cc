// SPDX-License-Identifier: GPL-3.0-or-later
// Native code runs one group of lanes.  It follows a loop or an `if` that lanes leave at different
// times; at any other split, a barrier or a call, it returns to the warp's scheduler, which can
// enter it again at any block.  So values stay in vector registers within a block, and in their
// rows between blocks.  Whatever is rare is left to the interpreter's handlers.
#include "libgomp-plugin/cpu/native/translate.h"

#include <cstddef>
#include <map>
#include <unordered_map>

#include "libgomp-plugin/cpu/engine/access.h"
#include "libgomp-plugin/cpu/engine/context.h"
#include "libgomp-plugin/cpu/native/access.h"
#include "libgomp-plugin/cpu/native/analysis.h"

namespace gangway::runtime::cpu {
namespace {

class Translator {
 public:
  Translator(gccjit::context context, const Program& program, const Function& function, bool avx512)
      : program_(program),
        function_(function),
        lasting_(find_lasting_results(function)),
        varying_(guess_varying_rows(function)),
        builder_(context),
        simd_(builder_, avx512),
        operations_(simd_),
        accesses_(builder_, simd_, operations_),
        rows_(builder_.keep(builder_.field(8, offsetof(Context, rows)))),
        constants_(builder_.keep(builder_.field(8, offsetof(Context, constants)))),
        active_(builder_.variable(builder_.integer(4))) {}

  void run() {
    builder_.assign(active_, word(offsetof(Context, group)));
    dispatch();
    bool falls_through = false;
    for (pc_ = 0; pc_ < function_.code.size(); ++pc_) {
      if (instruction().starts_block) {
        if (falls_through) builder_.jump(blocks_.at(pc_));
        begin_block();
      }
      falls_through = instruction().op < Op::branch;
      if (falls_through) {
        translate_instruction();
      } else {
        end_block();
      }
    }
  }

 private:
  // A register's value in the current block.
  struct Held {
    Value value;
    bool in_row = false;
    std::optional<Addresses> addresses{};
  };

  [[nodiscard]] const Instruction& instruction() const { return function_.code[pc_]; }

  gccjit::block returning(std::uint32_t pc) {
    gccjit::block block = builder_.new_block();
    block.end_with_return(builder_.u32(pc));
    return block;
  }

  void dispatch() {
    std::vector<gccjit::case_> cases;
    for (std::uint32_t pc = 0; pc < function_.code.size(); ++pc) {
      if (!function_.code[pc].starts_block) continue;
      blocks_[pc] = builder_.new_block();
      if (pc != 0)
        cases.push_back(
            builder_.context().new_case(builder_.u32(pc), builder_.u32(pc), blocks_[pc]));
    }
    builder_.current().end_with_switch(builder_.parameter(2), blocks_[0], cases);
  }

  gccjit::lvalue word(std::size_t offset) { return builder_.field(4, offset); }

  void set_group(rvalue lanes) {
    builder_.assign(active_, lanes);
    builder_.assign(word(offsetof(Context, group)), active_);
  }

  void begin_block() {
    const gccjit::lvalue meeting_point = word(offsetof(Context, meeting_point));
    const gccjit::lvalue parked = word(offsetof(Context, parked));
    const gccjit::block meet = builder_.new_block();
    const gccjit::block schedule = returning(pc_);
    builder_.continue_in(meet);
    builder_.expect(parked != builder_.u32(0), schedule);
    builder_.expect(meeting_point == builder_.u32(pc_), schedule);
    set_group(active_ | parked);
    builder_.assign(parked, builder_.u32(0));
    builder_.assign(meeting_point, word(offsetof(Context, outer_meeting_point)));
    builder_.jump(blocks_.at(pc_));

    builder_.continue_in(blocks_.at(pc_));
    builder_.expect(builder_.u32(pc_) < meeting_point, meet);
    held_.clear();
  }

  // Leaves `lanes` to wait at `pc`, if that needs no further level of meeting points.
  void park(rvalue lanes, std::uint32_t pc, gccjit::block otherwise) {
    const gccjit::lvalue meeting_point = word(offsetof(Context, meeting_point));
    const gccjit::lvalue parked = word(offsetof(Context, parked));
    const gccjit::block others_wait = builder_.new_block();
    const gccjit::block done = builder_.new_block();
    builder_.expect(parked == builder_.u32(0), others_wait);
    builder_.expect(builder_.u32(pc) <= meeting_point, otherwise);
    builder_.assign(word(offsetof(Context, outer_meeting_point)), meeting_point);
    builder_.assign(meeting_point, builder_.u32(pc));
    builder_.jump(done);
    builder_.continue_in(others_wait);
    builder_.expect(meeting_point == builder_.u32(pc), otherwise);
    builder_.jump(done);
    builder_.continue_in(done);
    builder_.assign(parked, parked | lanes);
    set_group(active_ & ~lanes);
  }

  Value load_row(Operand row) {
    if (row.width != 0) return simd_.load(row.width, rows_, row.offset)[0];
    return simd_.splat(0, builder_.memory(builder_.integer(4), rows_, row.offset));
  }

  // A load soon after a masked store would have to wait for the cache, so this rewrites all lanes.
  void store_row(Operand row, const Value& value) {
    const Value merged = simd_.select(Simd::predicate(active_), value, load_row(row));
    if (row.width != 0) return simd_.store({&merged, 1}, rows_ + builder_.u64(row.offset));
    builder_.assign(builder_.memory(builder_.integer(4), rows_, row.offset), merged.bits);
  }

  Value read(Operand operand) {
    if (operand.kind == Operand::Kind::literal) {
      return simd_.literal(operand.width,
                           program_.constants[operand.offset / sizeof(std::uint64_t)]);
    }
    if (operand.is_constant()) {
      const gccjit::type type = builder_.integer(operand.width == 8 ? 8 : 4);
      return simd_.splat(operand.width, builder_.memory(type, constants_, operand.offset));
    }
    if (!held_.contains(operand.offset)) held_[operand.offset] = {load_row(operand), true};
    return held_[operand.offset].value;
  }

  std::vector<Value> read_sources(std::size_t first = 0) {
    std::vector<Value> values;
    for (const Operand source : std::span(instruction().sources).subspan(first)) {
      if (source) values.push_back(read(source));
    }
    return values;
  }

  // The lanes that run the instruction.
  rvalue guarded_lanes() {
    if (!instruction().guard) return active_;
    rvalue truths = read(instruction().guard).bits;
    return builder_.keep(active_ & (instruction().guard_negated ? ~truths : truths));
  }

  void write(unsigned index, Value value, rvalue lanes) {
    const Operand result = instruction().results[index];
    if (!overwrites(instruction(), result)) {
      value = simd_.select(Simd::predicate(lanes), value, read(result));
    }
    const bool lasts = (lasting_[pc_] & bit(index)) != 0;
    if (lasts) store_row(result, value);
    held_[result.offset] = {std::move(value), lasts};
  }

  // This may be on a side path, so it leaves `held_` as it is.
  void flush(Operand operand) {
    if (!operand || operand.is_constant()) return;
    const auto held = held_.find(operand.offset);
    if (held != held_.end() && !held->second.in_row) store_row(operand, held->second.value);
  }

  void call_handler(rvalue lanes) {
    for (const Operand source : instruction().sources) flush(source);
    const gccjit::block done = builder_.new_block();
    builder_.expect(lanes != builder_.u32(0), done);
    builder_.assign(word(offsetof(Context, active)), lanes);
    const rvalue address = builder_.parameter(1) + builder_.u64(pc_ * sizeof(Instruction));
    builder_.call(builder_.memory(builder_.integer(8), address, offsetof(Instruction, handler)),
                  address, builder_.parameter(0));
    builder_.jump(done);
    builder_.continue_in(done);
  }

  void interpret(rvalue lanes) {
    if (instruction().guard) {
      for (const Operand result : instruction().results) flush(result);
    }
    call_handler(lanes);
    for_each_written(function_, instruction(), [&](Operand row) { held_.erase(row.offset); });
    if (instruction().op == Op::allocate) held_.erase(Function::stack_top.offset);
  }

  Value special() {
    const auto which = instruction().mode_as<Special>();
    if (which == Special::lane) return simd_.ramp(4, 1);
    if (which >= Special::block_size) {
      return simd_.splat(4, builder_.field(4, offsetof(Context, specials) +
                                                  instruction().mode * sizeof(std::uint32_t)));
    }
    return simd_.load(4, builder_.field(8, offsetof(Context, thread)),
                      std::size_t{instruction().mode} * row_bytes(4))[0];
  }

  // Several accesses often share a register, and so the work of examining it.
  Addresses examine_addresses() {
    const Operand base = instruction().sources[0];
    const Value lanes = read(base);
    if (base.is_constant())
      return accesses_.examine(lanes,
                               instruction().op == Op::load ? 0 : access_bytes(instruction()));
    const bool same = instruction().op == Op::load && base.kind == Operand::Kind::reg &&
                      !varying_.contains(base.offset);
    const std::uint64_t step = same ? 0 : access_bytes(instruction());
    std::optional<Addresses>& known = held_[base.offset].addresses;
    if (!known || known->step != step) known = accesses_.examine(lanes, step);
    return *known;
  }

  // Each way goes to its argument if it doesn't fit the addresses.  The handler is the last resort.
  using Way = std::function<void(gccjit::block)>;
  void try_in_turn(const std::vector<Way>& ways, const Addresses& addresses, rvalue lanes,
                   const std::function<void()>& after_handler) {
    const gccjit::block done = builder_.new_block();
    const gccjit::block handler = builder_.new_block();
    for (const Way& way : ways) {
      if (&way == ways.data() + 1) builder_.expect(accesses_.is_direct(instruction()), handler);
      const gccjit::block otherwise = builder_.new_block();
      way(otherwise);
      builder_.jump(done);
      builder_.continue_in(otherwise);
    }
    builder_.jump(handler);
    builder_.continue_in(handler);
    const gccjit::lvalue pattern = word(offsetof(Context, pattern));
    if (instruction().space != Space::local) {
      const Pattern expected = addresses.step == 0 ? Pattern::same : Pattern::consecutive;
      rvalue holds = (lanes & addresses.in_step) == builder_.u32(all_lanes);
      builder_.assign(pattern, holds.cast_to(builder_.integer(4)) *
                                   builder_.u32(static_cast<std::uint32_t>(expected)));
    }
    call_handler(lanes);
    builder_.assign(pattern, builder_.u32(0));
    after_handler();
    builder_.jump(done);
    builder_.continue_in(done);
  }

  void load(rvalue lanes) {
    const Instruction& access = instruction();
    const Addresses addresses = examine_addresses();
    std::vector<Value> results;
    for (unsigned i = 0; i < access.count; ++i) {
      if (!overwrites(access, access.results[i])) read(access.results[i]);
      results.push_back(simd_.variable(size_of(access.type)));
    }
    const auto keep = [&](const std::vector<Value>& values) {
      for (unsigned i = 0; i < access.count; ++i) simd_.assign(results[i], values[i]);
    };
    std::vector<Way> ways;
    if (access.space != Space::local) {
      ways.emplace_back([&](auto otherwise) {
        keep(accesses_.load_in_step(access, addresses, lanes, otherwise));
      });
      if (addresses.step != 0 && access.count == 1) {
        ways.emplace_back([&](auto otherwise) {
          keep({accesses_.load_clustered(access, addresses.lanes, lanes, otherwise)});
        });
      }
    }
    ways.emplace_back(
        [&](auto otherwise) { keep(accesses_.gather(access, addresses.lanes, lanes, otherwise)); });
    try_in_turn(ways, addresses, lanes, [&] {
      for (unsigned i = 0; i < access.count; ++i)
        simd_.assign(results[i], load_row(access.results[i]));
    });
    for (unsigned i = 0; i < access.count; ++i) write(i, results[i], lanes);
  }

  void store(rvalue lanes) {
    const Instruction& access = instruction();
    const Addresses addresses = examine_addresses();
    const std::vector<Value> values = read_sources(1);
    std::vector<Way> ways;
    if (access.space != Space::local) {
      ways.emplace_back([&](auto otherwise) {
        accesses_.store_in_step(access, addresses, values, lanes, otherwise);
      });
    }
    if (simd_.has_avx512()) {
      ways.emplace_back([&](auto otherwise) {
        accesses_.scatter(access, addresses.lanes, values, lanes, otherwise);
      });
    }
    try_in_turn(ways, addresses, lanes, [] {});
  }

  // Runs here only when no lane has to wait for a lane of another group.
  void collective(rvalue lanes) {
    const Op op = instruction().op;
    const gccjit::block wait = returning(pc_);
    if (op != Op::shuffle && op != Op::warp_barrier && op != Op::mma) {
      builder_.jump(wait);
      return builder_.continue_in(builder_.new_block());
    }
    const std::vector<Value> sources = read_sources();
    if (op == Op::mma) {
      if (instruction().starts_block) builder_.expect(lanes == builder_.u32(all_lanes), wait);
      for (unsigned half = 0; half < 2; ++half) {
        write(half, operations_.multiply_matrices(half, sources[1], sources[2], sources[3 + half]),
              lanes);
      }
      return;
    }
    if (instruction().starts_block) {
      const Value absent = simd_.splat(4, word(offsetof(Context, live)) & ~lanes);
      const Value awaited = operations_.bit_and(sources[0], absent);
      builder_.expect_among(
          lanes, simd_.compare(Type::u32, equal, awaited, simd_.literal(4, 0)).bits, wait);
    }
    if (op == Op::warp_barrier) {
      return builder_.expect(builder_.field(8, offsetof(Context, observer)) == builder_.u64(0),
                             wait);
    }
    const auto results =
        operations_.shuffle(instruction().mode_as<Shuffle>(), sources[1], sources[2], sources[3]);
    write(0, results[0], lanes);
    if (instruction().results[1]) write(1, results[1], lanes);
  }

  void translate_instruction() {
    const Op op = instruction().op;
    const rvalue lanes = guarded_lanes();
    if (is_collective(op)) return collective(lanes);
    if (op == Op::special) return write(0, special(), lanes);
    if (op == Op::load && AccessWriter::can_write(instruction())) return load(lanes);
    if (op == Op::store && AccessWriter::can_write(instruction())) return store(lanes);
    if (op <= Op::select) {
      if (const auto value = operations_.compute(instruction(), read_sources()))
        return write(0, *value, lanes);
    }
    interpret(lanes);
  }

  void end_block() {
    const Instruction& last = instruction();
    const gccjit::block schedule = builder_.new_block();
    if (last.guard) {
      const rvalue lanes = guarded_lanes();
      const gccjit::block taken = builder_.new_block();
      builder_.current().end_with_conditional(lanes == builder_.u32(0), blocks_.at(pc_ + 1), taken);
      builder_.continue_in(taken);
      const gccjit::block split = last.op == Op::branch ? builder_.new_block() : schedule;
      builder_.expect(lanes == active_, split);
      if (last.op == Op::branch) {
        const gccjit::block whole = builder_.current();
        const bool backward = last.target <= pc_;
        builder_.continue_in(split);
        park(backward ? builder_.keep(active_ & ~lanes) : lanes, std::max(last.target, pc_ + 1),
             schedule);
        builder_.jump(backward ? whole : blocks_.at(pc_ + 1));
        builder_.continue_in(whole);
      }
    }
    if (last.op == Op::branch && last.target <= pc_) {
      const gccjit::type counter = builder_.context().get_int_type<std::int32_t>();
      const gccjit::lvalue budget =
          builder_.memory(counter, builder_.parameter(0), offsetof(Context, budget));
      builder_.expect(budget > counter.get_context().zero(counter), schedule);
      builder_.assign(budget, budget - builder_.context().one(counter));
    }
    builder_.jump(last.op == Op::branch ? blocks_.at(last.target) : schedule);
    builder_.continue_in(schedule);
    flush(last.guard);
    builder_.current().end_with_return(builder_.u32(pc_));
  }

  const Program& program_;
  const Function& function_;
  std::vector<Mask> lasting_;
  RowSet varying_;
  Builder builder_;
  Simd simd_;
  Operations operations_;
  AccessWriter accesses_;
  rvalue rows_;
  rvalue constants_;
  gccjit::lvalue active_;
  std::map<std::uint32_t, gccjit::block> blocks_;
  std::unordered_map<std::uint32_t, Held> held_;  // by the row's offset
  std::uint32_t pc_ = 0;
};

}  // namespace

void translate(gccjit::context context, const Program& program, const Function& function,
               bool avx512) {
  Translator(context, program, function, avx512).run();
}

}  // namespace gangway::runtime::cpu
