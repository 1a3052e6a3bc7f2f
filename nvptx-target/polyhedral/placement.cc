// SPDX-License-Identifier: GPL-3.0-or-later
// A launch costs several times as much as a barrier, and one gang has a hundredth of the device.
// So a sequential loop around short parallel loops stays in one gang, and where only the run can
// tell how long they are, it exists in both forms.
#include <algorithm>

#include "nvptx-target/ir/edit.h"
#include "nvptx-target/passes/passes.h"
#include "nvptx-target/polyhedral/editing.h"
#include "nvptx-target/polyhedral/polyhedral.h"
#include "nvptx-target/polyhedral/tuning.h"

namespace gangway::polyhedral {
namespace {

using namespace ir;
using analysis::Loop;

bool is_flat(const Loop& loop) {
  return loop.children.empty() && dimensions_of(*loop.counted()).size() == 1;
}

Value* trips_of(const Loop& loop) { return dimensions_of(*loop.counted()).front().trips; }

bool has_at_most(const Loop& loop, std::uint64_t trips) {
  return dimensions_of(*loop.counted()).size() == 1 && trips_of(loop)->is_constant() &&
         unsigned_value(*trips_of(loop)) <= trips;
}

bool depends_on_load(const Value& value, const Loop& loop, const analysis::Loops& loops,
                     unsigned depth = 0) {
  if (!loops.contains(loop, &value) || depth > cost::max_searched_depth) return false;
  return value.op == Op::load || std::ranges::any_of(value.operands(), [&](const Value* operand) {
           return depends_on_load(*operand, loop, loops, depth + 1);
         });
}

void collect_parallel(const Loop& loop, std::vector<const Loop*>& found) {
  if (loop.is_parallel()) return found.push_back(&loop);
  for (const Loop* child : loop.children) collect_parallel(*child, found);
}

class Placer {
 public:
  explicit Placer(Function& function) : function_(function), loops_(function) {}

  void run() {
    for (Value* value : function_.instructions()) value->loop.levels &= ~level(gang);
    descend(nullptr);
    while (!waiting_.empty()) {
      Block* header = waiting_.back();
      waiting_.pop_back();
      const Loop& loop = *loops_.around(header);
      loop.is_parallel() ? place_parallel(loop) : place_sequential(loop);
    }
  }

 private:
  void descend(const Loop* parent) {
    for (const Loop* loop : parent ? parent->children : loops_.all())
      if (loop->parent == parent) waiting_.push_back(loop->header);
  }

  // Gangs cannot multiply complex partial results but through a `combine` of the user's.
  bool can_span_gangs(const Loop& loop) {
    return std::ranges::all_of(loop.header->phis(), [&](const Value* reduce) {
      return (!reduce->has(real) && !reduce->has(imaginary)) ||
             is_combined_at_once(*reduce, loops_);
    });
  }

  // Its iterations alone are too few for the grid, and it cannot be collapsed.
  static bool should_yield_to_inner_loops(const Loop& loop) {
    std::vector<const Loop*> inner;
    for (const Loop* child : loop.children) collect_parallel(*child, inner);
    return has_at_most(loop, cost::max_trips_left_to_plan) && !inner.empty() &&
           (loop.children.size() > 1 || !inner.front()->header->phis().empty() ||
            inner.front()->parent != &loop);
  }

  void place_parallel(const Loop& loop) {
    Value& instruction = *loop.counted();
    if (!can_span_gangs(loop) || (is_flat(loop) && has_at_most(loop, cost::lone_gang_threads)))
      return;
    if (should_yield_to_inner_loops(loop)) {
      make_sequential(instruction);
      return descend(&loop);
    }
    // Across gangs, a reduction takes further launches to start and to read.
    const auto is_read = [&](const Value* reduce) { return !is_combined_at_once(*reduce, loops_); };
    if (loop.parent && is_flat(loop) && std::ranges::any_of(loop.header->phis(), is_read)) {
      Builder builder(add_preheader(loop));
      add_twin(loop, builder.before(), is_long(trips_of(loop), builder));
    }
    instruction.loop.levels |= level(gang);
  }

  static Value* is_long(Value* trips, Builder& builder) {
    return builder.binary(Op::ult, builder.constant(trips->type, cost::max_trips_for_lone_gang),
                          trips);
  }

  void place_sequential(const Loop& loop) {
    std::vector<const Loop*> inner;
    collect_parallel(loop, inner);
    const auto is_read_from_memory = [&](const Loop* row) {
      return depends_on_load(*trips_of(*row), loop, loops_);
    };
    if (!std::ranges::all_of(inner, [](const Loop* row) { return is_flat(*row); }))
      return descend(&loop);
    if (std::ranges::all_of(inner, is_read_from_memory)) return;
    descend(&loop);
    if (!loop.counted()) return;

    // A length that changes is that of a triangle's rows if there are many, else of a tree's
    // levels.
    Builder builder(add_preheader(loop));
    Value* needs_grid = builder.constant(Type::i1, 0);
    for (const Loop* row : inner) {
      Value* trips = compute_before(loop, loops_, trips_of(*row), builder);
      needs_grid = builder.binary(
          Op::bit_or, needs_grid,
          trips ? is_long(trips, builder)
                : builder.binary_constant(Op::ule, trips_of(loop), cost::max_tree_levels));
    }
    add_twin(loop, builder.before(), needs_grid);
  }

  Function& function_;
  // A twin leaves the blocks of the loops that wait as they are.
  const analysis::Loops loops_;
  std::vector<Block*> waiting_;
};

}  // namespace

bool place_loops(Function& function) {
  if (!analysis::Loops(function).is_irreducible()) Placer(function).run();
  passes::simplify(function);
  return std::ranges::any_of(function.instructions(),
                             [](const Value* value) { return value->loop.levels & level(gang); });
}

}  // namespace gangway::polyhedral
