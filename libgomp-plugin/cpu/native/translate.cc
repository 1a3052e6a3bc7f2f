// SPDX-License-Identifier: GPL-3.0-or-later
// The active lanes never change inside native code: at a branch that would split them, and at a
// barrier or a call, it returns to the warp's scheduler, which can enter it again at any block.
// So values stay in vector registers within a block, and in their rows between blocks.  Whatever is
// rare is left to the interpreter's handlers.
#include "libgomp-plugin/cpu/native/translate.h"

#include <cstddef>
#include <map>
#include <unordered_map>

#include "libgomp-plugin/cpu/engine/access.h"
#include "libgomp-plugin/cpu/engine/context.h"
#include "libgomp-plugin/cpu/native/liveness.h"
#include "libgomp-plugin/cpu/native/operations.h"

namespace gangway::runtime::cpu {
namespace {

class Translator {
 public:
  Translator(gccjit::context context, const Program& program, const Function& function, bool avx512)
      : program_(program),
        function_(function),
        lasting_(find_lasting_results(function)),
        builder_(context),
        simd_(builder_, avx512),
        operations_(simd_),
        rows_(builder_.keep(field(8, offsetof(Context, rows)))),
        constants_(builder_.keep(field(8, offsetof(Context, constants)))),
        active_(builder_.keep(field(4, offsetof(Context, active)))) {}

  void run() {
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
  };

  [[nodiscard]] const Instruction& instruction() const { return function_.code[pc_]; }

  gccjit::lvalue field(unsigned bytes, std::size_t offset) {
    return builder_.memory(builder_.integer(bytes), builder_.parameter(0), offset);
  }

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

  void begin_block() {
    builder_.continue_in(blocks_.at(pc_));
    held_.clear();
    builder_.expect(builder_.u32(pc_) < field(4, offsetof(Context, meeting_point)), returning(pc_));
  }

  Value load_row(Operand row) {
    if (row.width != 0) return simd_.load(row.width, rows_, row.offset)[0];
    return simd_.splat(0, builder_.memory(builder_.integer(4), rows_, row.offset));
  }

  void store_row(Operand row, const Value& value, rvalue lanes) {
    if (row.width != 0) return simd_.store_lanes(value, rows_, row.offset, lanes);
    builder_.assign(builder_.memory(builder_.integer(4), rows_, row.offset),
                    simd_.select(Simd::predicate(lanes), value, load_row(row)).bits);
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
    if (instruction().guard && result.kind == Operand::Kind::reg) {
      value = simd_.select(Simd::predicate(lanes), value, read(result));
    }
    const bool lasts = (lasting_[pc_] & bit(index)) != 0;
    if (lasts) store_row(result, value, active_);
    held_[result.offset] = {std::move(value), lasts};
  }

  // This may be on a side path, so it leaves `held_` as it is.
  void flush(Operand operand) {
    if (!operand || operand.is_constant()) return;
    const auto held = held_.find(operand.offset);
    if (held != held_.end() && !held->second.in_row)
      store_row(operand, held->second.value, active_);
  }

  void call_handler(rvalue lanes) {
    for (const Operand source : instruction().sources) flush(source);
    const gccjit::block done = builder_.new_block();
    builder_.expect(lanes != builder_.u32(0), done);
    builder_.assign(field(4, offsetof(Context, active)), lanes);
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
      return simd_.splat(
          4, field(4, offsetof(Context, specials) + instruction().mode * sizeof(std::uint32_t)));
    }
    return simd_.load(4, field(8, offsetof(Context, thread)),
                      std::size_t{instruction().mode} * row_bytes(4))[0];
  }

  // The host's view of lane 0's access, and whether there is room for a whole warp's from there.
  struct FirstLane {
    rvalue address;
    rvalue has_room;
  };

  // Goes to `otherwise` if the access is bad, or has to be observed.
  FirstLane locate_first_lane(const Value& addresses, gccjit::block otherwise) {
    const bool shared = instruction().space == Space::shared;
    const std::uint64_t bytes = access_bytes(instruction());
    rvalue offset =
        simd_.first_lane(addresses) + builder_.constant(addresses.width, instruction().offset);
    offset = offset.cast_to(builder_.integer(8));
    const rvalue start =
        field(8, shared ? offsetof(Context, shared) : offsetof(Context, memory_base));
    offset = builder_.keep(shared ? offset : offset - start);
    const rvalue limit = field(8, shared ? offsetof(Context, direct_shared_bytes)
                                         : offsetof(Context, direct_memory_bytes));
    builder_.expect(offset < limit, otherwise);
    builder_.expect((offset & builder_.u64(bytes - 1)) == builder_.u64(0), otherwise);
    return {builder_.keep(start + offset), offset + builder_.u64(warp_size * bytes) <= limit};
  }

  // Whether each lane's address is lane 0's plus `step` for each lane before it.
  rvalue has_step(const Value& addresses, std::uint64_t step, rvalue lanes) {
    Value expected = simd_.splat(addresses.width, simd_.first_lane(addresses));
    if (step != 0) expected = operations_.add(expected, simd_.ramp(addresses.width, step));
    rvalue same = simd_.compare(integer_type(addresses.width), equal, addresses, expected).bits;
    return (lanes & ~same) == builder_.u32(0);
  }

  // Neighbouring addresses are one vector access, and equal ones are one scalar load.
  void load(rvalue lanes) {
    const unsigned width = size_of(instruction().type);
    const unsigned count = instruction().count;
    const Value addresses = read(instruction().sources[0]);
    std::vector<Value> results;
    for (unsigned i = 0; i < count; ++i) {
      const Operand result = instruction().results[i];
      if (instruction().guard && result.kind == Operand::Kind::reg) read(result);
      results.push_back(simd_.variable(width));
    }
    const gccjit::block not_neighbouring = builder_.new_block();
    const gccjit::block scattered = builder_.new_block();
    const gccjit::block done = builder_.new_block();
    const auto finish = [&](auto element) {
      for (unsigned i = 0; i < count; ++i) simd_.assign(results[i], element(i));
      builder_.jump(done);
    };

    const auto [first, has_room] = locate_first_lane(addresses, scattered);
    builder_.expect(has_step(addresses, access_bytes(instruction()), lanes), not_neighbouring);
    builder_.expect(has_room, scattered);
    const std::vector<Value> vectors = simd_.load(width, first, 0, count);
    finish([&](unsigned i) { return vectors[i]; });

    builder_.continue_in(not_neighbouring);
    builder_.expect(has_step(addresses, 0, lanes), scattered);
    finish([&, first = first](unsigned i) {
      return simd_.splat(width,
                         builder_.memory(builder_.integer(width), first, std::uint64_t{i} * width));
    });

    builder_.continue_in(scattered);
    call_handler(lanes);
    finish([&](unsigned i) { return load_row(instruction().results[i]); });

    builder_.continue_in(done);
    for (unsigned i = 0; i < count; ++i) write(i, results[i], lanes);
  }

  void store(rvalue lanes) {
    const Value addresses = read(instruction().sources[0]);
    const std::vector<Value> values = read_sources(1);
    const gccjit::block scattered = builder_.new_block();
    const gccjit::block done = builder_.new_block();
    builder_.expect(lanes == builder_.u32(all_lanes), scattered);
    const auto [first, has_room] = locate_first_lane(addresses, scattered);
    builder_.expect(has_step(addresses, access_bytes(instruction()), lanes), scattered);
    builder_.expect(has_room, scattered);
    simd_.store(values, first);
    builder_.jump(done);
    builder_.continue_in(scattered);
    call_handler(lanes);
    builder_.jump(done);
    builder_.continue_in(done);
  }

  [[nodiscard]] bool is_plain_access() const {
    const Instruction& access = instruction();
    return size_of(access.type) >= 4 && access.ordering <= Ordering::read_only &&
           access.space != Space::local && access.space != Space::param;
  }

  // Runs here only when no lane has to wait for a lane of another group.
  void collective(rvalue lanes) {
    const Op op = instruction().op;
    const gccjit::block wait = returning(pc_);
    if (op != Op::shuffle && op != Op::warp_barrier) {
      builder_.jump(wait);
      return builder_.continue_in(builder_.new_block());
    }
    const std::vector<Value> sources = read_sources();
    const Value absent = simd_.splat(4, field(4, offsetof(Context, live)) & ~lanes);
    rvalue content =
        simd_
            .compare(Type::u32, equal, operations_.bit_and(sources[0], absent), simd_.literal(4, 0))
            .bits;
    builder_.expect((lanes & ~content) == builder_.u32(0), wait);
    if (op == Op::warp_barrier) {
      return builder_.expect(field(8, offsetof(Context, observer)) == builder_.u64(0), wait);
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
    if (op == Op::load && is_plain_access()) return load(lanes);
    if (op == Op::store && is_plain_access()) return store(lanes);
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
      builder_.expect(lanes == active_, schedule);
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
  Builder builder_;
  Simd simd_;
  Operations operations_;
  rvalue rows_;
  rvalue constants_;
  rvalue active_;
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
