// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/reorg/reference-groups.h"

#include <algorithm>

#include "nvptx-target/cost-model.h"
#include "nvptx-target/ir/diagnostic.h"
#include "nvptx-target/ir/edit.h"
#include "nvptx-target/passes/passes.h"
#include "nvptx-target/reorg/partition.h"

namespace gangway::reorg {
namespace {

using namespace ir;
using analysis::Loop;
using analysis::LoopTraffic;
using Access = LoopTraffic::Access;

constexpr unsigned bit(TileAxis axis) { return 1U << axis; }

// A signed comparison of expressions that are linear in the loop's indexes.  Along any one
// dimension it changes at most once, so a rectangle's corners tell where it can hold.
bool is_monotone(Value* condition, const Loop& loop, const analysis::Loops& loops) {
  if (condition->op == Op::bit_xor && condition->operand(1)->is_constant())
    condition = condition->operand(0);
  if (condition->op != Op::slt && condition->op != Op::sle) return false;
  analysis::Polynomials polynomials;
  const analysis::Polynomial difference =
      polynomials.of(condition->operand(0)) - polynomials.of(condition->operand(1));
  return std::ranges::all_of(difference.terms(), [&](const auto& term) {
    const auto is_inside = [&](const Value* atom) { return loops.contains(loop, atom); };
    const Value* atom = term.first.size() == 1 ? term.first.front() : nullptr;
    return std::ranges::none_of(term.first, is_inside) ||
           (atom && atom->op == Op::index && atom->block() == loop.header &&
            (atom->has(nsw) || atom->type == Type::i64));
  });
}

class Finder {
 public:
  Finder(const Loop& loop, const analysis::Loops& loops, const LoopTraffic& traffic, std::size_t x,
         std::size_t y)
      : loop_(loop), loops_(loops), traffic_(traffic), aliasing_(loop.header->function) {
    found_.dimensions = {x, y};
  }

  std::optional<ReferenceGroups> run() {
    if (loop_.children.empty()) {
      find_strided();
    } else {
      const auto is_candidate = [&](const Loop* inner) {
        return inner->counted() && inner->counted()->operands().size() == 3 &&
               inner->children.empty() && always_runs(*inner->header);
      };
      const auto inner = std::ranges::find_if(loop_.children, is_candidate);
      if (inner == loop_.children.end()) return std::nullopt;
      found_.inner = *inner;
      find_reused();
      find_factors();
    }
    if (found_.groups.empty()) return std::nullopt;
    return found_;
  }

 private:
  [[nodiscard]] bool always_runs(const Block& block) const {
    const Loop* around = loops_.around(&block);
    return loops_.dominators().dominates(
        &block, (around->header == &block ? around->parent : around)->latches.front());
  }

  // The axes that a value depends on; nothing unless it can be computed ahead of the whole body.
  std::optional<unsigned> axes_of(Value* value, unsigned depth = 0) {
    if (!loops_.contains(loop_, value)) return 0;
    if (value->op == Op::index) {
      if (value->block() != loop_.header)
        return found_.inner && value->block() == found_.inner->header ? std::optional(bit(k_axis))
                                                                      : std::nullopt;
      const std::size_t dimension = value->immediate;
      return dimension == found_.dimensions[x_axis]   ? bit(x_axis)
             : dimension == found_.dimensions[y_axis] ? bit(y_axis)
                                                      : 0;
    }
    if (depth > cost::max_address_size || !(value->is(OpInfo::pure) || is_unwritten_load(value)))
      return std::nullopt;
    unsigned axes = 0;
    for (Value* operand : value->operands()) {
      if (operand == found_.guard && operand == predicate_of(*value)) continue;
      const std::optional<unsigned> more = axes_of(operand, depth + 1);
      if (!more) return std::nullopt;
      axes |= *more;
    }
    return axes;
  }

  // Only the iteration's own earlier writes could reach it; another iteration's would be a race.
  bool is_unwritten_load(Value* load) {
    if (load->op != Op::load || !analysis::is_plain(*load) || !always_runs(*load->block()))
      return false;
    for (const Access& access : traffic_.accesses()) {
      if (access.instruction == load && access.depth == 0) break;
      if (access.instruction->op != Op::load &&
          aliasing_.may_overlap(load, access.instruction, true))
        return false;
    }
    return true;
  }

  void add(std::vector<ReferenceGroup>& groups, Value* value, TileAxis first,
           TileAxis second) const {
    if (groups.size() < cost::max_tiles && bytes_of(value->type) >= 4 && bytes_of(value->type) <= 8)
      groups.push_back({value, {first, second}});
  }

  void find_strided() {
    for (const Access& access : traffic_.accesses()) {
      const bool is_across = access.is_contiguous_in(found_.dimensions[y_axis]) &&
                             !access.is_contiguous_in(found_.dimensions[x_axis]);
      if (is_across && axes_of(access.instruction) == (bit(x_axis) | bit(y_axis)))
        add(found_.groups, access.instruction, y_axis, x_axis);
    }
  }

  void find_reused() {
    for (const Access& access : traffic_.accesses()) {
      if (loops_.around(access.instruction->block()) != found_.inner) continue;
      Value* predicate = predicate_of(*access.instruction);
      if (found_.groups.empty())
        found_.guard = predicate && is_monotone(predicate, loop_, loops_) ? predicate : nullptr;
      if (predicate != found_.guard) continue;
      for (const TileAxis axis : {x_axis, y_axis}) {
        if (axes_of(access.instruction) != (bit(axis) | bit(k_axis))) continue;
        const bool goes_across = access.is_contiguous_in(found_.dimensions[axis]);
        add(found_.groups, access.instruction, goes_across ? axis : k_axis,
            goes_across ? k_axis : axis);
      }
    }
  }

  void find_factors() {
    const Loop& inner = *found_.inner;
    const std::vector<Value*> phis = inner.header->phis();
    const auto has_effect = [](const Value* value) { return analysis::writes_memory(*value); };
    if (phis.size() != 1 || phis[0]->type != Type::f64 ||
        std::ranges::any_of(inner.instructions(), has_effect))
      return;
    const Value* sum = phis[0]->incoming(inner.latches.front());
    if (sum->op != Op::fma || sum->operand(2) != phis[0]) return;
    for (const TileAxis axis : {y_axis, x_axis}) {
      const auto loaded = std::ranges::find_if(
          found_.groups, [&](const ReferenceGroup& group) { return group.has(axis); });
      for (Value* factor : {sum->operand(0), sum->operand(1)})
        if (loaded != found_.groups.end() && axes_of(factor) == (bit(axis) | bit(k_axis)))
          found_.factors.push_back({factor, loaded->axes});
    }
    if (found_.factors.size() != 2 || !found_.factors[0].has(y_axis) ||
        !found_.factors[1].has(x_axis))
      found_.factors.clear();
  }

  const Loop& loop_;
  const analysis::Loops& loops_;
  const LoopTraffic& traffic_;
  analysis::Aliasing aliasing_;
  ReferenceGroups found_;
};

// Turns a body that is `if (guard) {...}` into predicated accesses, so that all threads of a block
// take one path.
void remove_guard(const Loop& loop, const analysis::Loops& loops) {
  Block* first = loop.header->successors()[0];
  const Value* branch = first->last();
  if (branch->op != Op::branch || !is_monotone(branch->operand(0), loop, loops)) return;
  const analysis::Dominators& dominators = loops.dominators();
  const auto is_join = [&](const Block* block) {
    return dominators.predecessors(block).size() == 2 && dominators.parent(block) == first;
  };
  const bool runs_if_true = is_join(branch->blocks[1]);
  Block* join = branch->blocks[runs_if_true];
  Block* guarded = branch->blocks[!runs_if_true];
  if (!is_join(join) || is_join(guarded) || join->last()->op == Op::loop) return;
  std::vector<Value*> inside = loop.instructions();
  std::erase_if(inside,
                [&](const Value* value) { return !dominators.dominates(guarded, value->block()); });
  const auto can_run_anyway = [&](const Value* value) {
    const auto is_outside = [&](const Value* operand) { return !loops.contains(loop, operand); };
    return can_be_turned_off(value) && value->op != Op::branch &&
           (value->op != Op::loop || std::ranges::all_of(value->operands(), is_outside));
  };
  if (!std::ranges::all_of(inside, can_run_anyway)) return;

  Builder builder(first->last());
  Value* guard = runs_if_true ? branch->operand(0) : builder.logical_not(branch->operand(0));
  for (Value* value : inside)
    if (analysis::is_plain(*value)) add_predicate(value, guard);
  for (Value* phi : join->phis()) {
    const std::size_t taken = phi->blocks[0] == first;
    phi->set_operand(taken, Builder(phi->blocks[taken]->last())
                                .select(guard, phi->operand(taken), phi->operand(1 - taken)));
  }
  keep_only_successor(first, guarded);
}

// No iteration may write what another reads.
void mark_loads_that_iterations_share(const Loop& loop, const analysis::Loops& loops) {
  const LoopTraffic traffic(loop, loops);
  const LoopTraffic::Dimensions all =
      (LoopTraffic::Dimensions{1} << dimensions_of(*loop.counted()).size()) - 1;
  for (const Access& access : traffic.accesses())
    if (access.instruction->op == Op::load && analysis::is_plain(*access.instruction) &&
        all & traffic.jammable() & ~traffic.varies(access.instruction))
      access.instruction->flags |= invariant;
}

}  // namespace

void prepare_for_tiles(Function& function) {
  const auto for_the_loop = [&](void (*change)(const Loop&, const analysis::Loops&)) {
    const analysis::Loops loops(function);
    const auto loop = std::ranges::find_if(loops.all(), &Loop::is_parallel);
    if (loop != loops.all().end()) change(**loop, loops);
  };
  for_the_loop(mark_loads_that_iterations_share);
  passes::promote_accumulators(function);
  passes::forward_loads(function);
  for_the_loop(remove_guard);
  passes::simplify(function);
}

std::optional<ReferenceGroups> find_reference_groups(const Loop& loop,
                                                     const analysis::Loops& loops) {
  const std::size_t dimensions = dimensions_of(*loop.counted()).size();
  if (dimensions < 2 || !std::ranges::all_of(loop.instructions(), can_be_turned_off))
    return std::nullopt;
  const LoopTraffic traffic(loop, loops);
  const std::size_t x = lane_dimension(loop, traffic);
  std::optional<ReferenceGroups> best;
  for (std::size_t y = dimensions; y-- > 0;) {
    if (y == x || !(traffic.jammable() >> x & traffic.jammable() >> y & 1)) continue;
    std::optional<ReferenceGroups> found = Finder(loop, loops, traffic, x, y).run();
    if (found && (!best || found->groups.size() > best->groups.size())) best = std::move(found);
  }
  return best;
}

std::string describe(const ReferenceGroups& found, const Loop& loop, const analysis::Loops& loops) {
  static constexpr std::array names{"x", "y", "k"};
  std::string text;
  const LoopTraffic traffic(loop, loops);
  for (const Access& access : traffic.accesses()) {
    const auto group = std::ranges::find(found.groups, access.instruction, &ReferenceGroup::value);
    const std::string place = group == found.groups.end()
                                  ? "no tile"
                                  : std::string("a tile in shared memory along ") +
                                        names.at(group->axes[0]) + " and " +
                                        names.at(group->axes[1]);
    text +=
        diagnostic(access.instruction->location, info(access.instruction->op).text, place) + "\n";
  }
  return text;
}

}  // namespace gangway::reorg
