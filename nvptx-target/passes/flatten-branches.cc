// SPDX-License-Identifier: GPL-3.0-or-later
#include <algorithm>
#include <utility>

#include "nvptx-target/analysis/aliasing.h"
#include "nvptx-target/analysis/dominators.h"
#include "nvptx-target/cost-model.h"
#include "nvptx-target/ir/edit.h"
#include "nvptx-target/passes/passes.h"

namespace gangway::passes {
namespace {

using namespace ir;

class Flattener {
 public:
  Flattener(Function& function, bool with_accesses)
      : predecessors_(analysis::predecessors(function)), with_accesses_(with_accesses) {}

  // Flattens a triangle or diamond that starts at `block`.
  bool flatten(Block* block) {
    Value* branch = block->last();
    if (branch->op != Op::branch || branch->blocks[0] == branch->blocks[1]) return false;
    std::array<Block*, 2> arms{};
    std::array<Block*, 2> joins{};
    for (unsigned side = 0; side < 2; side++) {
      Block* next = branch->blocks[side];
      arms[side] = is_arm(*next) ? next : block;
      joins[side] = arms[side] != block ? next->successors()[0] : next;
    }
    Block* join = joins[0];
    if (join != joins[1] || join->last()->op == Op::loop) return false;
    // A select between pointers would hide which variable each one is.
    for (const Value* phi : join->phis())
      for (const Block* arm : arms)
        if (phi->type == Type::ptr && analysis::origin(phi->incoming(arm))->op == Op::alloca)
          return false;

    Builder builder(branch);
    Value* condition = branch->operand(0);
    if (arms[0] != block) speculate(*arms[0], builder, condition);
    if (arms[1] != block) speculate(*arms[1], builder, builder.logical_not(condition));
    for (Value* phi : join->phis()) {
      Value* chosen = builder.select(condition, phi->incoming(arms[0]), phi->incoming(arms[1]));
      phi->remove_incoming(block);
      phi->add_incoming(chosen, block);
    }
    builder.jump(join);
    branch->erase();
    return true;
  }

 private:
  [[nodiscard]] bool is_arm(const Block& block) const {
    if (predecessors_[&block].size() != 1 || block.last()->op != Op::jump) return false;
    std::size_t size = 0;
    for (const Value* value = block.first(); value != block.last(); value = value->next()) {
      const bool can_be_predicated = with_accesses_ && analysis::is_plain(*value) &&
                                     analysis::origin(value->operand(0))->op != Op::alloca;
      size += cost::size_of(*value);
      if (!(value->is(OpInfo::pure) || can_be_predicated) ||
          size > (with_accesses_ ? cost::max_predicated_size : cost::max_speculated_size))
        return false;
    }
    return true;
  }

  static void speculate(const Block& arm, Builder& builder, Value* condition) {
    for (Value* value : arm) {
      if (value == arm.last()) break;
      value->move_before(builder.before());
      if (analysis::is_plain(*value)) add_predicate(value, condition);
    }
  }

  analysis::BlockLists predecessors_;
  bool with_accesses_;
};

void flatten_all(Function& function, bool with_accesses) {
  while (true) {
    Flattener flattener(function, with_accesses);
    bool changed = false;
    for (Block* block : function.blocks) changed |= flattener.flatten(block);
    if (!changed) break;
    simplify(function);
  }
}

}  // namespace

void flatten_branches(Function& function) { flatten_all(function, false); }
void predicate_branches(Function& function) { flatten_all(function, true); }

}  // namespace gangway::passes
