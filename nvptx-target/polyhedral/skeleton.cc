// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/polyhedral/skeleton.h"

#include <algorithm>
#include <optional>
#include <set>

#include "nvptx-target/ir/edit.h"
#include "nvptx-target/plan.h"
#include "nvptx-target/polyhedral/editing.h"
#include "nvptx-target/polyhedral/reductions.h"

namespace gangway::polyhedral {
namespace {

using namespace ir;

bool heads_grid(const Block* block) { return block->last()->loop.levels & level(gang); }

bool belongs_to_skeleton(const Block& block) {
  for (const Value* value : block)
    if (is_for_host(*value) || value->op == Op::ret) return true;
  return heads_grid(&block);
}

using BlockSet = std::unordered_set<const Block*>;

BlockSet blocks_that_return(const analysis::Dominators& dominators) {
  std::vector<Block*> ends = dominators.order();
  std::erase_if(ends, [](const Block* block) { return block->last()->op != Op::ret; });
  return dominators.leading_to(ends);
}

// The blocks between one block's terminator and the point where all paths from it meet.
struct Span {
  Block* from;
  std::vector<Block*> between;
  Block* to;
  Value* grid = nullptr;
};

class SpanFinder {
 public:
  SpanFinder(Block* from, const analysis::Dominators& dominators, const BlockSet& returns)
      : from_(from), dominators_(dominators), returns_(returns) {}

  // Nothing if they do not meet before a grid loop, a return, or a way in from elsewhere.
  std::optional<Span> run() {
    reach_successors(from_);
    while (!pending_.empty()) {
      // Paths that end in a trap need not meet the others.
      const auto next = pending_.begin();
      Block* block = next->second;
      if (!dominators_.dominates(from_, block) || block == from_) return std::nullopt;
      if (pending_.size() == 1 && returns_.contains(block) && open_edges_ == 0 &&
          edges_from_outside(block) == 0)
        return Span{from_, between_, block};
      if (belongs_to_skeleton(*block)) return std::nullopt;
      pending_.erase(next);
      open_edges_ += edges_from_outside(block);
      between_.push_back(block);
      inside_.insert(block);
      reach_successors(block);
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] std::ptrdiff_t edges_from_outside(const Block* block) const {
    return std::ranges::count_if(dominators_.predecessors(block), [&](const Block* source) {
      return source != from_ && !inside_.contains(source);
    });
  }

  void reach_successors(const Block* block) {
    for (Block* next : std::set(block->successors().begin(), block->successors().end()))
      if (inside_.contains(next))
        open_edges_--;
      else
        pending_.emplace(std::pair(returns_.contains(next), dominators_.rank(next)), next);
  }

  Block* from_;
  const analysis::Dominators& dominators_;
  const BlockSet& returns_;
  std::map<std::pair<bool, unsigned>, Block*> pending_;
  std::vector<Block*> between_;
  std::set<const Block*> inside_;
  std::ptrdiff_t open_edges_ = 0;  // into the blocks so far, from blocks that are yet to come
};

// Integer arithmetic under branches, which the host may need for a bound.
bool suits_host(const Span& span) {
  const auto is_arithmetic = [](const Block* block) {
    for (const Value* value : *block)
      if (!plan_can_compute(*value) && value->op != Op::phi && value->op != Op::jump &&
          value->op != Op::branch)
        return false;
    return true;
  };
  return std::ranges::all_of(span.between, is_arithmetic) &&
         (span.from->last()->op == Op::branch ? plan_can_compute(*span.from->last()->operand(0))
                                              : span.between.empty());
}

// A check of the arguments, which would otherwise cost a launch each time that it passes.
bool only_stops_program(const Span& span, const BlockSet& returns) {
  const Value* end = span.from->last();
  const auto goes_on = [&](const Block* block) { return returns.contains(block); };
  return end->op == Op::branch && is_known_to_plan(end->operands()) &&
         std::ranges::none_of(span.between, goes_on);
}

std::vector<Span> find_spans(Function& plan) {
  {
    const analysis::Loops loops(plan);
    for (const analysis::Loop* loop : loops.all())
      if (loop->entries.size() == 1) add_preheader(*loop);
  }
  const analysis::Loops loops(plan);
  const BlockSet returns = blocks_that_return(loops.dominators());
  std::vector<Span> spans;
  std::set<const Block*> taken;
  for (Block* block : loops.dominators().order()) {
    if (taken.contains(block) || block->successors().empty()) continue;
    Block* next = block->successors().front();
    std::optional<Span> span;
    if (heads_grid(next))
      span = {block, loops.around(next)->blocks, next->successors()[1], next->last()};
    else
      span = SpanFinder(block, loops.dominators(), returns).run();
    if (!span || suits_host(*span) || only_stops_program(*span, returns)) continue;
    taken.insert(span->between.begin(), span->between.end());
    spans.push_back(std::move(*span));
  }
  // The gangs of a grid loop make the user's `combine`s themselves.
  for (const Span& span : spans) {
    if (!span.grid) continue;
    for (const Value* reduce : span.grid->block()->phis()) {
      if (!is_combined_at_once(*reduce, loops)) continue;
      for (Value* user : std::vector<Value*>(reduce->users()))
        if (user->block() == span.to && user != span.to->first())
          user->move_before(span.to->first());
    }
  }
  return spans;
}

}  // namespace

Skeleton::Skeleton(Function& plan) {
  std::vector<Span> spans = find_spans(plan);
  std::vector<Value*> first_after;
  const analysis::Loops loops(plan);
  for (const Span& span : spans) {
    Value* rest = span.to->first_ordinary();
    while (rest->op == Op::combine && span.grid &&
           rest->operand(1)->block() == span.grid->block() &&
           is_combined_at_once(*rest->operand(1), loops))
      rest = rest->next();
    first_after.push_back(rest);
  }
  // One span may start in the block where the one before it ends.
  for (std::size_t i = spans.size(); i-- > 0;) {
    const Span& span = spans[i];
    Value* rest = first_after[i]->block() == span.to ? first_after[i] : span.to->last();
    Block* after = split_before(rest);
    Builder(span.to).jump(after);
    Block* entry = split_before(span.from->last());
    Builder(span.from).jump(entry);

    Island& island = islands_.emplace_front(Island{span.between, span.grid});
    island.blocks.insert(island.blocks.begin(), entry);
    island.blocks.push_back(span.to);
    for (const Block* block : island.blocks) island_of_[block] = &island;
  }
}

const Island* Skeleton::island_of(const Block* block) const {
  const auto found = island_of_.find(block);
  return found == island_of_.end() ? nullptr : found->second;
}

}  // namespace gangway::polyhedral
