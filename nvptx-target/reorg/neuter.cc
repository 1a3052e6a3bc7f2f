// SPDX-License-Identifier: GPL-3.0-or-later
// Outside worker and vector loops, the program means one thread to run.  Here all threads of the
// group run that code, and so hold the same values without any copying; only what has an effect is
// left to the leader, who broadcasts its result.  Barriers keep the group's accesses in the
// program's order.
#include <algorithm>

#include "nvptx-target/analysis/aliasing.h"
#include "nvptx-target/ir/edit.h"
#include "nvptx-target/ir/structure.h"
#include "nvptx-target/reorg/reorg.h"

namespace gangway::reorg {
namespace {

using namespace ir;
using analysis::Loop;

// What threads do to memory that they share.
using Activities = unsigned;
constexpr Activities all_read = 1;
constexpr Activities leader_acts = 2;
constexpr Activities all_write = 4;

bool conflict(Activities pending, Activities next) {
  const Activities both = pending | next;
  return pending && next && both != all_read && both != leader_acts;
}

// After place_storage, each thread has its own copy of whatever is still on the stack.
bool is_on_stack(Value* pointer) { return analysis::origin(pointer)->is_slot(); }

class Neuterer {
 public:
  Neuterer(Function& function, Module& module)
      : function_(function),
        module_(module),
        loops_(function),
        threads_(function.axes, module),
        pending_(function.block_count()) {}

  void run() {
    while (walk(false)) {
    }
    walk(true);
    // From the end, so that cutting a block moves each instruction only once.
    for (const auto& [value, group] : std::vector(guarded_.rbegin(), guarded_.rend()))
      guard(value, group);
  }

 private:
  [[nodiscard]] Activities activities(const Value& value) const {
    if (value.has(invariant) || value.op == Op::position) return 0;
    // No thread may trap before the leader has said why.
    if (value.op == Op::unreachable) return all_read;
    if (const Function* callee = module_.callee(value); callee && callee->axes.vector_length)
      return all_write;
    if (analysis::is_access(value) || value.op == Op::fill || value.op == Op::copy) {
      if (is_on_stack(value.operand(0)))
        return value.op == Op::copy && !is_on_stack(value.operand(1)) ? all_read : 0;
    }
    return analysis::writes_memory(value)  ? leader_acts
           : analysis::reads_memory(value) ? all_read
                                           : 0;
  }

  // What a loop that splits the group does, seen from outside.
  [[nodiscard]] Activities activities(const Loop& loop) const {
    Activities all = 0;
    for (const Value* value : loop.instructions())
      if (value->op != Op::unreachable) all |= activities(*value);
    return all & ~all_read ? all_write : all;
  }

  [[nodiscard]] const Loop* splitting_loop_at(const Block* block) const {
    const Loop* loop = loops_.around(block);
    const bool splits =
        loop && loop->header == block && threads_.group_in(loop) != threads_.group_in(loop->parent);
    return splits ? loop : nullptr;
  }

  // Follows what may be unfinished at each point, and returns whether it learnt anything.
  bool walk(bool is_final) {
    bool changed = false;
    const auto reach = [&](const Block* block, Activities pending) {
      changed |= (pending & ~pending_[block->id]) != 0;
      pending_[block->id] |= pending;
    };
    for (const Block* block : loops_.dominators().order()) {
      Activities pending = pending_[block->id];
      const auto perform = [&](Activities next, Levels group, Value* before) {
        if (!group) return;
        if (conflict(pending, next)) {
          pending = 0;
          Builder builder(before);
          if (is_final) threads_.synchronize(builder, group);
        }
        pending |= next;
      };
      if (const Loop* loop = splitting_loop_at(block)) {
        perform(activities(*loop), threads_.group_in(loop->parent), loop->entries.front()->last());
        reach(block->successors()[1], pending);
        continue;
      }
      const Levels group = threads_.group_in(loops_.around(block));
      for (Value* value : *block) {
        // The one thread that the program means here is the leader.
        if (value->op == Op::position && group & level(static_cast<Axis>(value->immediate))) {
          value->replace_with(function_.constant(Type::i32, 0));
          continue;
        }
        const Activities next = activities(*value);
        perform(next, group, value);
        if (is_final && group && next == leader_acts && value->op != Op::combine)
          guarded_.emplace_back(value, group);
      }
      for (const Block* successor : block->successors()) {
        const Loop* loop = splitting_loop_at(successor);
        reach(loop && loops_.contains(*loop, block) ? successor->successors()[0] : successor,
              pending);
      }
    }
    return changed;
  }

  void guard(Value* value, Levels group) {
    std::vector<Value*> results = value->type == Type::tuple ? value->users() : std::vector{value};
    if (value->type == Type::none || value->users().empty()) results.clear();
    Builder builder(value);
    Value* leads = threads_.is_leader(builder, group);
    if (value->op == Op::store) return add_predicate(value, leads);

    Block* before = value->block();
    Block* inside = nullptr;
    if_then(builder, leads, [&] { inside = builder.block(); });
    Value* next = value->next();
    while (std::ranges::count(results, next)) next = next->next();
    value->move_before(inside->last());
    builder.move_to(next->block(), next);
    for (Value* result : results) {
      if (result != value) result->move_before(inside->last());
      Value* merged = builder.phi(result->type);
      result->replace_uses_with(threads_.broadcast(builder, group, merged));
      merged->add_incoming(result, inside);
      merged->add_incoming(function_.undefined(result->type), before);
    }
  }

  Function& function_;
  Module& module_;
  analysis::Loops loops_;
  Threads threads_;
  // For each block, what may have been done since the last barrier when it is entered.
  std::vector<Activities> pending_;
  std::vector<std::pair<Value*, Levels>> guarded_;
};

}  // namespace

void neuter(Function& function, Module& module) {
  Neuterer(function, module).run();
  remove_unreachable_blocks(function);
}

}  // namespace gangway::reorg
