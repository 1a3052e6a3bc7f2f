// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// Branches, calls, barriers, and the instructions in which a warp's lanes exchange values.
#include <algorithm>

#include "libgomp-plugin/cpu/ptx/decoder.h"

namespace gangway::runtime::cpu {
namespace {

using Expression = syntax::Expression;

void branch(Decoder& decoder) {
  decoder.take("uni");
  decoder.branch(decoder.operand(0).name);
}

// Becomes a chain of comparisons.
void indexed_branch(Decoder& decoder) {
  decoder.take("uni");
  decoder.require_one_of({"idx"});
  std::uint32_t index = 0;
  for (const std::string_view label : decoder.branch_targets(decoder.operand(1).name)) {
    const Operand taken = decoder.compare(Type::u32, equal, decoder.read(0, Type::u32),
                                          decoder.literal(Type::u32, index++));
    if (decoder.last().guard) decoder.reject("a guard is not supported here");
    decoder.branch(label);
    decoder.last().guard = taken;
  }
}

// The rows of a call's arguments or results.
std::vector<Operand> call_rows(Decoder& decoder, const Expression& list,
                               const std::vector<syntax::Declaration>& declared) {
  if (list.elements.size() != declared.size()) decoder.reject("the call does not match its callee");
  std::vector<Operand> rows;
  for (std::size_t i = 0; i < declared.size(); ++i) {
    const Expression& element = list.elements[i];
    const Symbol* symbol = element.name.empty() ? nullptr : decoder.find(element.name);
    if (symbol && !symbol->rows.empty()) {
      rows.insert(rows.end(), symbol->rows.begin(), symbol->rows.end());
    } else {
      rows.push_back(decoder.read(element, declared[i].type));
    }
  }
  return rows;
}

void call(Decoder& decoder) {
  decoder.take("uni");
  const std::size_t position = decoder.operand(0).kind == Expression::Kind::list ? 1 : 0;
  const std::string_view name = decoder.operand(position).name;
  const auto index = decoder.module().function_index(name);
  if (!index) decoder.reject(std::string(name) + " has not been defined");
  const syntax::Function& callee = decoder.module().source().functions[*index];
  const bool has_arguments = decoder.operand_count() > position + 1;
  Call site{*index,
            call_rows(decoder, has_arguments ? decoder.operand(position + 1) : Expression{},
                      callee.parameters),
            {}};
  if (position == 1) site.results = call_rows(decoder, decoder.operand(0), callee.results);
  for (const Operand result : site.results) {
    if (result.kind != Operand::Kind::reg) decoder.reject("a result is no variable");
  }
  decoder.add_call(std::move(site));
}

void leave(Decoder& decoder) {
  decoder.take("uni");
  decoder.emit(decoder.in_kernel() ? Op::exit : Op::ret, Type::u32);
}

template <Op op>
void plain(Decoder& decoder) {
  decoder.emit(op, Type::u32);
}

void sleep(Decoder& decoder) { decoder.emit(Op::sleep, decoder.take_type()); }

// A kernel starts only once the last one is complete, so it has nothing to wait for.
void grid_dependence(Decoder& decoder) { decoder.require_one_of({"wait", "launch_dependents"}); }

void active_mask(Decoder& decoder) {
  decoder.require_one_of({"b32"});
  decoder.write(Type::u32, decoder.compute(Op::active_mask, Type::u32, {}));
}

void barrier(Decoder& decoder) {
  decoder.take("cta");
  decoder.take("aligned");
  if (decoder.take("warp")) {
    decoder.require_one_of({"sync"});
    decoder.emit(Op::warp_barrier, Type::u32, {}, {decoder.read(0, Type::u32)});
    return;
  }
  const bool reduces = decoder.take("red");
  const auto kind =
      static_cast<Barrier>(reduces ? decoder.require_one_of({"", "", "popc", "and", "or"})
                                   : decoder.require_one_of({"sync", "arrive"}));
  const Type type = reduces ? decoder.take_type() : Type::u32;
  const std::size_t first = reduces ? 1 : 0;
  const bool counted = decoder.operand_count() == (reduces ? 4 : 2);
  const Operand number = decoder.read(first, Type::u32);
  const Operand threads = counted ? decoder.read(first + 1, Type::u32) : Operand{};
  const Operand truth = reduces ? decoder.read(decoder.operand_count() - 1, Type::pred) : Operand{};
  const Operand result = reduces ? decoder.temporary(type) : Operand{};
  Instruction& instruction = decoder.emit(Op::barrier, type, result, {number, threads, truth});
  instruction.mode = static_cast<std::uint8_t>(kind);
  instruction.is_plain_barrier = kind == Barrier::sync && !counted && !instruction.guard &&
                                 number == decoder.literal(Type::u32, 0);
  if (reduces) decoder.write(type, result);
}

// The member mask is the statement's last operand.  A second destination is a predicate.
void collective(Decoder& decoder, Op op, unsigned mode, Type type, Type result_type,
                Decoder::Sources values) {
  decoder.require_one_of({"sync"});
  const auto destinations = decoder.elements(0);
  const Operand members = decoder.read(decoder.operand_count() - 1, Type::u32);
  const Operand result = decoder.temporary(result_type);
  const Operand flag = destinations.size() > 1 ? decoder.temporary(Type::pred) : Operand{};
  Instruction& instruction = decoder.emit(op, type, result, {members});
  instruction.mode = mode;
  instruction.results[1] = flag;
  std::ranges::copy(values, instruction.sources.begin() + 1);
  decoder.write(destinations[0], result_type, result);
  if (flag) decoder.write(destinations[1], Type::pred, flag);
}

void shuffle(Decoder& decoder) {
  decoder.require_one_of({"b32"});
  collective(decoder, Op::shuffle, decoder.require_one_of({"up", "down", "bfly", "idx"}), Type::u32,
             Type::u32,
             {decoder.read(1, Type::u32), decoder.read(2, Type::u32), decoder.read(3, Type::u32)});
}

void vote(Decoder& decoder) {
  const unsigned mode = decoder.require_one_of({"all", "any", "uni", "ballot"});
  const bool ballot = static_cast<Vote>(mode) == Vote::ballot;
  decoder.require_one_of({ballot ? "b32" : "pred"});
  collective(decoder, Op::vote, mode, Type::pred, ballot ? Type::u32 : Type::pred,
             {decoder.read(1, Type::pred)});
}

void match(Decoder& decoder) {
  const Type type = decoder.require_one_of({"b32", "b64"}) == 0 ? Type::u32 : Type::u64;
  collective(decoder, Op::match, decoder.require_one_of({"all", "any"}), type, Type::u32,
             {decoder.read(1, type)});
}

void reduce(Decoder& decoder) {
  const Type type = decoder.require_one_of({"s32", "u32", "b32"}) == 0 ? Type::s32 : Type::u32;
  collective(decoder, Op::redux, static_cast<unsigned>(take_atomic_operation(decoder)), type, type,
             {decoder.read(1, type)});
}

void matrix_product(Decoder& decoder) {
  for (const char* required : {"sync", "aligned", "m8n8k4", "row", "col", "f64"}) {
    decoder.require_one_of({required});
  }
  decoder.take("rn");
  const auto sums = decoder.elements(3);
  const auto destinations = decoder.elements(0);
  if (sums.size() != 2 || destinations.size() != 2)
    decoder.reject("a fragment has the wrong length");
  const std::array results{decoder.temporary(Type::f64), decoder.temporary(Type::f64)};
  decoder
      .emit(Op::mma, Type::f64, results[0],
            {decoder.literal(Type::u32, all_lanes), decoder.read(decoder.elements(1)[0], Type::f64),
             decoder.read(decoder.elements(2)[0], Type::f64), decoder.read(sums[0], Type::f64),
             decoder.read(sums[1], Type::f64)})
      .results[1] = results[1];
  for (std::size_t i = 0; i < results.size(); ++i) {
    decoder.write(destinations[i], Type::f64, results[i]);
  }
}

}  // namespace

void add_control(Families& families) {
  families.insert({{"bra", branch},
                   {"brx", indexed_branch},
                   {"call", call},
                   {"ret", leave},
                   {"exit", plain<Op::exit>},
                   {"trap", plain<Op::trap>},
                   {"brkpt", plain<Op::trap>},
                   {"nanosleep", sleep},
                   {"griddepcontrol", grid_dependence},
                   {"activemask", active_mask},
                   {"bar", barrier},
                   {"barrier", barrier},
                   {"shfl", shuffle},
                   {"vote", vote},
                   {"match", match},
                   {"redux", reduce},
                   {"mma", matrix_product}});
}

}  // namespace gangway::runtime::cpu
