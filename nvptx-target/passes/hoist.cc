// SPDX-License-Identifier: GPL-3.0-or-later
#include <algorithm>

#include "nvptx-target/analysis/aliasing.h"
#include "nvptx-target/analysis/loops.h"
#include "nvptx-target/cost-model.h"
#include "nvptx-target/ir/edit.h"
#include "nvptx-target/passes/passes.h"

namespace gangway::passes {
namespace {

using namespace ir;
using analysis::Loop;

void add_preheaders(Function& function) {
  const analysis::Loops loops(function);
  for (const Loop* loop : loops.all())
    if (loop->entries.size() == 1 && loop->entries.front()->last()->op != Op::jump)
      split_edge(loop->entries.front(), loop->header);
}

// Where an unscoped variable's address is used says whose it is.
bool can_move_freely(const Value& value) {
  const auto is_unscoped = [](Value* operand) {
    const Value* base = operand->type == Type::ptr ? analysis::origin(operand) : operand;
    return base->op == Op::alloca && !base->has(scoped);
  };
  return value.is(OpInfo::pure) &&
         (value.op == Op::offset || std::ranges::none_of(value.operands(), is_unscoped));
}

class Hoister {
 public:
  Hoister(const Loop& loop, const analysis::Loops& loops, analysis::Aliasing& aliasing)
      : loop_(loop), loops_(loops), aliasing_(aliasing), instructions_(loop.instructions()) {
    std::ranges::copy_if(instructions_, std::back_inserter(writes_),
                         [](const Value* value) { return analysis::writes_memory(*value); });
    const auto is_outside = [&](const Block* block) { return !loops.contains(loop, block); };
    Block* last = loop.latches.front();
    for (Block* block : loop.blocks) {
      const bool leaves =
          block->successors().empty() || std::ranges::any_of(block->successors(), is_outside);
      if (std::ranges::count(loop.latches, block) || (leaves && block->last() != loop.counted()))
        last = loops.dominators().common(last, block);
    }
    last_sure_block_ = last;
  }

  void run() {
    Builder builder(loops_.dominators().parent(loop_.header)->last());
    const auto is_inside = [&](const Value* value) { return loops_.contains(loop_, value); };
    for (Value* value : instructions_) {
      if (analysis::writes_memory(*value)) writes_before_++;
      if (std::ranges::any_of(value->operands(), is_inside)) continue;
      if (can_move_freely(*value)) {
        value->move_before(builder.before());
      } else if (value->op == Op::load && analysis::is_plain(*value) && is_sure_to_run(*value) &&
                 is_unchanged(value)) {
        value->move_before(builder.before());
        if (loop_.counted()) require_an_iteration(value);
      }
    }
  }

 private:
  [[nodiscard]] bool is_sure_to_run(const Value& value) const {
    return loop_.entries.size() == 1 &&
           loops_.dominators().dominates(value.block(), last_sure_block_);
  }

  // In a loop that lanes or workers share, a write that comes later in the body cannot reach the
  // load: it would be another iteration's, and a race.
  bool is_unchanged(Value* load) {
    if (load->has(invariant)) return true;
    if (writes_.size() > cost::max_compared_accesses) return false;
    const Value* base = analysis::origin(load->operand(0));
    const bool only_earlier_writes_count = loop_.is_parallel() &&
                                           loop_.counted()->loop.levels != level(gang) &&
                                           loops_.around(load->block()) == &loop_ &&
                                           (base->op == Op::parameter || base->op == Op::symbol);
    for (std::size_t i = 0; i < writes_.size(); i++) {
      Value* write = writes_[i];
      const bool is_later_and_elsewhere = i >= writes_before_ && write->op == Op::store &&
                                          analysis::origin(write->operand(0)) != base;
      if (!(only_earlier_writes_count && is_later_and_elsewhere) &&
          aliasing_.may_overlap(load, write))
        return false;
    }
    return true;
  }

  // The address may be invalid if the loop is empty, unless it is that of a variable.
  void require_an_iteration(Value* load) {
    const analysis::Address address = aliasing_.polynomials().address(load->operand(0));
    const bool is_variable = address.base->op == Op::symbol || address.base->op == Op::alloca;
    if (is_variable && address.offset.as_constant() && !predicate_of(*load)) return;
    Builder builder(load);
    add_predicate(load, runs_at_all(builder, *loop_.counted()));
  }

  const Loop& loop_;
  const analysis::Loops& loops_;
  analysis::Aliasing& aliasing_;
  std::vector<Value*> instructions_;
  std::vector<Value*> writes_;
  std::size_t writes_before_ = 0;
  // Every iteration runs the blocks that dominate this one.
  const Block* last_sure_block_;
};

}  // namespace

void hoist(Function& function) {
  add_preheaders(function);
  const analysis::Loops loops(function);
  analysis::Aliasing aliasing(function);
  for (const Loop* loop : std::vector(loops.all().rbegin(), loops.all().rend()))
    Hoister(*loop, loops, aliasing).run();
  simplify(function);
}

}  // namespace gangway::passes
