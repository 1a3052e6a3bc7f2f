// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/passes/split-slots.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <span>

#include "nvptx-target/analysis/aliasing.h"
#include "nvptx-target/ir/edit.h"

namespace gangway::passes {
namespace {

using namespace ir;

struct Access {
  Value* instruction;
  std::int64_t begin;
  std::int64_t end;

  [[nodiscard]] bool is_load() const { return instruction->op == Op::load; }
  [[nodiscard]] Type type() const { return instruction->type_accessed(); }
};

// Accesses that overlap one another.
struct Cell {
  std::int64_t begin;
  std::int64_t end;
  std::span<const Access> accesses;

  [[nodiscard]] bool is_whole(const Access& a) const { return a.begin == begin && a.end == end; }
};

std::optional<std::vector<Access>> constant_accesses(const Value* slot,
                                                     const analysis::PointerUses& uses) {
  std::vector<Access> result;
  for (Value* access : uses.accesses) {
    if (!analysis::is_plain(*access)) return std::nullopt;
    std::int64_t begin = 0;
    for (const Value* at = access->operand(0); at != slot; at = at->operand(0)) {
      if (at->op != Op::offset || !at->operand(1)->is_constant()) return std::nullopt;
      begin += at->operand(1)->immediate;
    }
    result.push_back({access, begin, begin + analysis::bytes_accessed(*access)});
  }
  std::ranges::stable_sort(result, {}, &Access::begin);
  return result;
}

std::vector<Cell> cells_of(std::span<const Access> accesses) {
  std::vector<Cell> cells;
  for (const Access& access : accesses) {
    if (cells.empty() || access.begin >= cells.back().end) {
      cells.push_back({access.begin, access.end, {&access, 1}});
    } else {
      Cell& cell = cells.back();
      cell.end = std::max(cell.end, access.end);
      cell.accesses = {cell.accesses.data(), cell.accesses.size() + 1};
    }
  }
  return cells;
}

// Makes an access one of a whole slot of `type`, by shifts and masks if it is of a part.
void retarget(const Access& access, const Cell& cell, Value* slot, Type type) {
  Value* old = access.instruction;
  old->set_operand(0, slot);
  if (access.type() == type) return;
  Builder builder(old);
  const Type bits = integer_type(bytes_of(type) * 8);
  Value* shift = builder.i32((access.begin - cell.begin) * 8);
  if (access.is_load()) {
    Value* whole = builder.reinterpret(builder.load(type, slot), bits);
    old->replace_with(builder.reinterpret(builder.binary(Op::lshr, whole, shift), access.type()));
    return;
  }
  Value* value = builder.binary(Op::shl, builder.reinterpret(old->operand(1), bits), shift);
  if (!cell.is_whole(access)) {
    Value* ones = builder.constant(integer_type((access.end - access.begin) * 8), -1);
    Value* mask = builder.binary(Op::shl, builder.resize(ones, bits, false), shift);
    Value* rest = builder.binary(Op::bit_and, builder.load(type, slot),
                                 builder.binary_constant(Op::bit_xor, mask, -1));
    value = builder.binary(Op::bit_or, rest, value);
  }
  old->set_operand(1, builder.reinterpret(value, type));
  old->align = bytes_of(type);
}

Type type_of(const Cell& cell) {
  const auto is_whole = [&](const Access& access) { return cell.is_whole(access); };
  if (!std::ranges::all_of(cell.accesses, is_whole))
    return integer_type(std::bit_ceil(static_cast<unsigned>(cell.end - cell.begin)) * 8);
  // Copies move integers; a pointer or a float tells what the cell really holds.
  return std::ranges::max(cell.accesses, {}, &Access::type).type();
}

void split(Value* slot) {
  const analysis::PointerUses uses(slot);
  if (uses.escapes) return;
  const auto only_writes = [](const Value* access) {
    return access->op == Op::fill || (access->op == Op::store && analysis::is_plain(*access));
  };
  if (std::ranges::all_of(uses.accesses, only_writes)) {
    for (Value* access : uses.accesses) access->erase();
    return;
  }
  const std::optional<std::vector<Access>> accesses = constant_accesses(slot, uses);
  if (!accesses) return;
  const std::vector<Cell> cells = cells_of(*accesses);
  // Writing part of a cell rewrites the rest, which other threads may own if the slot is scoped.
  const auto is_unfit = [&](const Cell& cell) {
    const auto writes_part = [&](const Access& a) { return !a.is_load() && !cell.is_whole(a); };
    return cell.end - cell.begin > 16 ||
           (slot->has(scoped) && std::ranges::any_of(cell.accesses, writes_part));
  };
  if (std::ranges::any_of(cells, is_unfit)) return;
  for (const Cell& cell : cells) {
    const Type type = type_of(cell);
    Builder builder(slot);
    Value* part = Cloner(builder.function()).copy(*slot, builder);
    part->immediate = part->align = bytes_of(type);
    for (const Access& access : cell.accesses) retarget(access, cell, part, type);
  }
}

}  // namespace

void split_slots(Function& function) {
  for (Value* value : function.instructions())
    if (value->op == Op::alloca) split(value);
}

}  // namespace gangway::passes
