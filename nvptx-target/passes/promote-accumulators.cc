// SPDX-License-Identifier: GPL-3.0-or-later
// In `for (k...) c[i] += a[k]`, the loads of c[i] can go if no other store may write it, and the
// stores too if no other load may read it, and no store give it another type.
#include <algorithm>

#include "nvptx-target/analysis/aliasing.h"
#include "nvptx-target/cost-model.h"
#include "nvptx-target/ir/edit.h"
#include "nvptx-target/ir/structure.h"
#include "nvptx-target/passes/passes.h"

namespace gangway::passes {
namespace {

using namespace ir;
using analysis::Loop;

// `touches` are the loop's instructions that touch memory.  Returns whether it changed anything.
bool promote(Value* store, const Loop& loop, const std::vector<Value*>& touches,
             analysis::Aliasing& aliasing) {
  Value* address = store->operand(0);
  const Type type = store->operand(1)->type;
  std::vector<Value*> own;
  bool must_stay = false;
  for (Value* other : touches) {
    if (!other->block()) continue;
    const bool is_own = analysis::is_plain(*other) && other->operand(0) == address &&
                        !predicate_of(*other) && other->type_accessed() == type;
    if (is_own)
      own.push_back(other);
    else if (!aliasing.may_overlap(store, other))
      must_stay |= other->op == Op::store && other->alias != store->alias &&
                   aliasing.may_overlap_at(store, other, /*in_other_iterations=*/false);
    else if (analysis::writes_memory(*other))
      return false;
    else
      must_stay = true;
  }
  const bool is_read = std::ranges::count(own, Op::load, &Value::op) != 0;
  if (must_stay && !is_read) return false;

  Builder before(loop.entries.front()->last());
  Value* runs = runs_at_all(before, *loop.counted());
  const auto guarded_like_store = [&](Value* access) {
    access->align = store->align;
    access->alias = store->alias;
    access->location = store->location;
    access->add_operand(runs);
    return access;
  };
  const Variable word(before, is_read ? guarded_like_store(before.load(type, address))
                                      : before.function().undefined(type));
  Builder after(loop.header->successors()[1]->first_ordinary());
  if (!must_stay) guarded_like_store(after.store(address, word.get(after)));
  for (Value* access : own) {
    Builder here(access);
    if (access->op == Op::load) {
      access->replace_with(word.get(here));
    } else {
      word.set(here, access->operand(1));
      if (!must_stay) access->erase();
    }
  }
  return true;
}

}  // namespace

void promote_accumulators(Function& function) {
  const analysis::Loops loops(function);
  analysis::Aliasing aliasing(function);
  bool changed = false;
  for (const Loop* loop : loops.all()) {
    if (!loop->counted() || loop->is_parallel() || !loop->children.empty()) continue;
    std::vector<Value*> touches = loop->instructions();
    std::erase_if(touches, [](const Value* value) {
      return !analysis::reads_memory(*value) && !analysis::writes_memory(*value);
    });
    if (touches.size() > cost::max_compared_accesses) continue;
    std::set<const Value*> tried;
    for (Value* store : touches)
      if (store->block() && store->op == Op::store && analysis::is_plain(*store) &&
          !predicate_of(*store) && !loops.contains(*loop, store->operand(0)) &&
          loops.dominators().dominates(store->block(), loop->latches.front()) &&
          tried.insert(store->operand(0)).second)
        changed |= promote(store, *loop, touches, aliasing);
  }
  if (changed) promote_slots(function);
}

}  // namespace gangway::passes
