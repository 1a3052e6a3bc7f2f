// SPDX-License-Identifier: GPL-3.0-or-later
// OpenMP lets another thread reach a variable only through a construct that its owner starts while
// the variable lives.  So a variable moves if its address escapes and its function can lead to one.
//
// One that only the initial thread has goes to shared memory, while that lasts.  Others of a fixed
// size, and all that are too large for a stack, go to the block's scratch memory: first the initial
// thread's part, then one for each thread.  Recursion and variable sizes need the heap.
#include <algorithm>

#include "nvptx-target/analysis/aliasing.h"
#include "nvptx-target/analysis/call-graph.h"
#include "nvptx-target/cost-model.h"
#include "nvptx-target/ir/edit.h"
#include "nvptx-target/ir/structure.h"
#include "nvptx-target/openmp/library.h"
#include "nvptx-target/openmp/passes.h"
#include "nvptx-target/passes/heap-frame.h"

namespace gangway::openmp {
namespace {

using namespace ir;

std::int64_t aligned(std::int64_t bytes, std::int64_t alignment) {
  return (bytes + alignment - 1) / alignment * alignment;
}

std::set<const Function*> functions_that_share(Unit& unit) {
  std::multimap<const Function*, const Function*> callers;
  for (const Function* function : unit.functions())
    for (const Value* value : function->instructions())
      if (value->op == Op::call) callers.emplace(unit.module.callee(*value), function);
  std::vector<const Function*> work;
  for (Value* call : hook_calls(unit, "shares_stack")) {
    work.push_back(&call->block()->function);
    call->erase();
  }
  std::set<const Function*> found;
  while (!work.empty()) {
    const Function* function = work.back();
    work.pop_back();
    if (!found.insert(function).second) continue;
    for (auto [at, end] = callers.equal_range(function); at != end; ++at)
      work.push_back(at->second);
  }
  return found;
}

// OpenMP leaves it undefined to follow such a pointer from another thread, but it works on a host.
bool is_published(Value* slot, const analysis::PointerUses& uses) {
  const auto is_stored_outside = [](const Value* pointer) {
    return std::ranges::any_of(pointer->users(), [&](Value* store) {
      if (store->op != Op::store || store->operand(1) != pointer) return false;
      const Value* place = analysis::origin(store->operand(0));
      return place->op != Op::alloca && place->text != tasks_variable;
    });
  };
  return is_stored_outside(slot) || std::ranges::any_of(uses.derived, is_stored_outside);
}

class Scratch {
 public:
  void add(Value* slot, bool for_each_thread) {
    std::int64_t& used = for_each_thread ? thread_bytes_ : initial_bytes_;
    used = aligned(used, slot->align);
    places_.push_back({slot, used, for_each_thread});
    used += slot->immediate;
    thread_alignment_ = std::max<std::int64_t>(thread_alignment_, slot->align);
  }

  void finish(Unit& unit) {
    if (places_.empty()) return;
    initial_bytes_ = aligned(initial_bytes_, scratch_alignment);
    thread_bytes_ = aligned(thread_bytes_, thread_alignment_);
    const std::string base = add_shared_pointer(unit, "scratch.shared");
    for (const auto& [slot, offset, for_each_thread] : places_) {
      Builder builder(slot);
      Value* place = builder.offset(builder.load(Type::ptr, builder.function().symbol(base)),
                                    offset + (for_each_thread ? initial_bytes_ : 0));
      if (for_each_thread) {
        Value* thread = builder.resize(builder.special(Special::tid_x), Type::i64, false);
        place = builder.offset(place, builder.binary_constant(Op::mul, thread, thread_bytes_));
      }
      slot->replace_with(place);
    }
    // Every thread stores the same address, so none waits for another.
    Builder builder(unit.root->entry()->first());
    builder.store(unit.root->symbol(base),
                  call_hook(builder, "scratch", Type::ptr,
                            {builder.i64(initial_bytes_), builder.i64(thread_bytes_)}));
  }

 private:
  struct Place {
    Value* slot;
    std::int64_t offset;
    bool for_each_thread;
  };

  std::vector<Place> places_;
  std::int64_t initial_bytes_ = 0;
  std::int64_t thread_bytes_ = 0;
  std::int64_t thread_alignment_ = 1;
};

}  // namespace

void share_stacks(Unit& unit) {
  if (!is_general(unit)) return;
  const std::set<const Function*> sharing = functions_that_share(unit);
  const analysis::CallGraph graph(unit.module, {unit.root});
  std::set<const Function*> of_members;
  if (Function* first = unit.module.function(members_function))
    for (const analysis::CallGraph part(unit.module, {first}); Function * f : part.bottom_up())
      of_members.insert(f);

  Scratch scratch;
  std::int64_t shared_bytes = 0;
  for (Function* function : graph.bottom_up()) {
    std::optional<passes::HeapFrame> heap;
    for (Value* slot : function->instructions()) {
      const bool is_fixed = slot->op == Op::alloca;
      if (!is_fixed && slot->op != Op::dynamic_alloca) continue;
      slot->flags &= ~scoped;
      const analysis::PointerUses uses(slot);
      const bool is_shared = sharing.contains(function)
                                 ? uses.escapes
                                 : of_members.contains(function) && is_published(slot, uses);
      if (!is_fixed && !is_shared) continue;
      if (is_fixed && !is_shared && slot->immediate <= cost::max_local_bytes) {
        // Ahead of any call, where inlining would cut the block.
        if (Value* first = function->entry()->first(); slot != first) slot->move_before(first);
      } else if (!is_fixed || graph.is_recursive(function) || slot->align > scratch_alignment) {
        if (!heap) heap.emplace(unit, *function);
        Builder builder(slot);
        slot->replace_with(heap->allocate(builder, *slot));
      } else if (const std::int64_t end = aligned(shared_bytes, slot->align) + slot->immediate;
                 !of_members.contains(function) && end <= cost::shared_storage_bytes) {
        shared_bytes = end;
        slot->replace_with(add_shared_variable(
            unit.module, *function, (slot->text.empty() ? "variable" : slot->text) + ".shared",
            slot->immediate, slot->align));
      } else {
        scratch.add(slot, of_members.contains(function));
      }
    }
  }
  scratch.finish(unit);
}

}  // namespace gangway::openmp
