// SPDX-License-Identifier: GPL-3.0-or-later
// The choice is GCC's, since a program that reads its own position can see it.  For all others the
// layout treats it only as a statement of what may be parallel.
#include <algorithm>
#include <bit>
#include <utility>

#include "nvptx-target/analysis/aliasing.h"
#include "nvptx-target/reorg/reorg.h"

namespace gangway::reorg {
namespace {

using namespace ir;
using analysis::Loop;

Levels outermost(Levels levels) { return levels & -levels; }
Levels innermost(Levels levels) { return std::bit_floor(levels); }
// The levels that may hold loops of these.
Levels outside_of(Levels levels) { return (outermost(levels) - 1) & all_levels; }

class Assigner {
 public:
  Assigner(const Function& function, const Module& module) : loops_(function), module_(module) {}

  void run(Levels allowed) {
    for (const Loop* loop : loops_.all())
      if (!loop->parent) assign(*loop, allowed);
  }

 private:
  // The levels that are taken inside a loop, and whether a loop there is still open.
  std::pair<Levels, bool> survey(const Loop& loop) const {
    std::pair<Levels, bool> inside;
    for (const Value* value : loop.instructions()) {
      if (const Function* callee = module_.callee(*value)) inside.first |= callee->routine_levels;
      if (value == loop.counted() || value->loop.order != LoopAttributes::Order::independent)
        continue;
      inside.first |= value->loop.levels;
      inside.second |= value->loop.levels == 0;
    }
    return inside;
  }

  void assign(const Loop& loop, Levels free, bool is_in_open_loop = false) {
    const auto assign_children = [&](Levels left) {
      for (const Loop* child : loop.children) assign(*child, left, is_in_open_loop);
    };
    if (!loop.is_parallel()) return assign_children(free);
    Levels& levels = loop.counted()->loop.levels;
    if (levels) return assign_children(free & inside_of(levels));

    // Gangs cannot see each other's partial results.
    const auto is_read = [&](const Value* reduce) { return !is_only_combined(*reduce, loops_); };
    if (std::ranges::any_of(loop.header->phis(), is_read)) free &= ~gangs;
    const auto [taken, has_open_child] = survey(loop);
    // The innermost of several open loops takes one level, and leaves the rest to those around it.
    if (!std::exchange(is_in_open_loop, true) || has_open_child || taken)
      levels = outermost(free & outside_of(taken) & ~(has_open_child ? lanes : 0));
    assign_children(free & inside_of(levels));
    const Levels left = free & outside_of(survey(loop).first);
    // A tiled loop is two for GCC, which between them take every level.
    levels |= loop.counted()->loop.tile.empty() ? innermost(left) : left;
  }

  analysis::Loops loops_;
  const Module& module_;
};

}  // namespace

Levels inside_of(Levels levels) {
  return levels ? all_levels & ~(2 * innermost(levels) - 1) : all_levels;
}

bool is_only_combined(const Value& reduce, const analysis::Loops& loops) {
  const Loop& loop = *loops.around(reduce.block());
  std::set<const Value*> seen;
  std::vector<const Value*> work;
  std::ranges::copy_if(reduce.users(), std::back_inserter(work),
                       [&](const Value* user) { return !loops.contains(loop, user); });
  while (!work.empty()) {
    const Value* user = work.back();
    work.pop_back();
    if (user->op == Op::combine || !seen.insert(user).second) continue;
    if (!user->is(OpInfo::pure) && !user->is_phi()) return false;
    work.insert(work.end(), user->users().begin(), user->users().end());
  }
  return true;
}

bool starts_at_identity(const Value& reduce, const Loop& loop) {
  const Value* start = reduce.incoming(loop.entries.front());
  const Op op = reduce.combiner;
  if (op != Op::add && op != Op::mul && op != Op::fadd && op != Op::fmul && op != Op::bit_xor)
    return true;
  const bool wants_one = (op == Op::mul || op == Op::fmul) && !reduce.has(imaginary);
  if (!start->is_constant() || start->type == Type::f16) return false;
  return is_float(start->type) ? float_value(*start) == wants_one : start->immediate == wants_one;
}

bool writes_shared_variable(const Loop& loop, const analysis::Loops& loops) {
  for (Value* slot : loop.header->function.instructions()) {
    if (!slot->is_slot() || loops.contains(loop, slot)) continue;
    if (loop.encloses(analysis::owner_of(*slot, loops))) continue;
    const analysis::PointerUses uses(slot);
    if (uses.escapes || std::ranges::any_of(uses.writes, [&](const Value* write) {
          return loops.contains(loop, write);
        }))
      return true;
  }
  return false;
}

void assign_levels(Unit& unit) {
  for (const Function* function : unit.functions())
    Assigner(*function, unit.module)
        .run(function->role == Role::function ? function->routine_levels : all_levels);
}

}  // namespace gangway::reorg
