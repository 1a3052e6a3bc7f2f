// SPDX-License-Identifier: GPL-3.0-or-later
// A variable stays on the stack if one thread owns it, or if every thread of its group can keep an
// equal copy.  Otherwise the group gets one in shared memory; failing that, in scratch memory; and
// if the plan cannot tell its size, on the heap.
#include <algorithm>

#include "nvptx-target/analysis/aliasing.h"
#include "nvptx-target/analysis/call-graph.h"
#include "nvptx-target/cost-model.h"
#include "nvptx-target/ir/diagnostic.h"
#include "nvptx-target/ir/edit.h"
#include "nvptx-target/ir/structure.h"
#include "nvptx-target/reorg/interleave.h"
#include "nvptx-target/reorg/reorg.h"

namespace gangway::reorg {
namespace {

using namespace ir;
using analysis::Loop;

class Placer {
 public:
  Placer(Launch& launch, Function& function, bool is_recursive, std::int64_t& shared_bytes)
      : launch_(launch),
        function_(function),
        return_(unify_returns(function)),
        loops_(function),
        threads_(function.axes, launch.unit.module),
        is_recursive_(is_recursive),
        shared_bytes_(shared_bytes) {}

  void run() {
    const std::vector<Value*> all = function_.instructions();
    restores_stack_ =
        std::ranges::any_of(all, [](const Value* value) { return value->op == Op::stack_restore; });
    for (Value* slot : all)
      if (slot->is_slot()) place(slot);
    for (const PrivateArray& array : private_arrays_) interleave(array, launch_.unit.module);
  }

 private:
  void place(Value* slot) {
    const Loop* owner = analysis::owner_of(*slot, loops_);
    const Levels group = threads_.group_in(owner);
    const bool is_shared = group && !can_be_copied(slot, group);
    const bool is_fixed = slot->op == Op::alloca;
    if (is_fixed && !is_shared && (slot->immediate <= cost::max_local_bytes || !is_kernel())) {
      slot->flags &= ~scoped;
      return slot->move_before(function_.entry()->first());
    }
    if (is_fixed && is_shared && !is_recursive_ && to_shared_memory(slot, group)) return;
    const bool one_at_a_time =
        is_fixed || slot->has(scoped) || restores_stack_ || loops_.around(slot->block()) == owner;
    // The size of a variable that is not reached may be anything.
    const Block* end = owner ? owner->latches.front() : return_->block();
    const bool is_wanted =
        is_fixed || is_shared || loops_.dominators().dominates(slot->block(), end);
    if (one_at_a_time && is_wanted && is_kernel() && to_scratch(slot, group)) return;
    if (!is_shared) return free_after_each_iteration(owner);
    if (!one_at_a_time)
      throw CompileError(
          slot->location,
          "workers or lanes share this memory, so it cannot come from alloca in a loop");
    to_heap(slot);
  }

  [[nodiscard]] bool is_kernel() const { return &function_ == &launch_.kernel; }

  // Copies stay equal if only code that the whole group runs writes them.
  bool can_be_copied(Value* slot, Levels group) const {
    const analysis::PointerUses uses(slot);
    return !uses.escapes && std::ranges::all_of(uses.writes, [&](const Value* write) {
      const bool is_ordinary =
          write->op == Op::store || write->op == Op::copy || write->op == Op::fill;
      return is_ordinary && threads_.group_in(loops_.around(write->block())) == group;
    });
  }

  // Each group of the block has its own instance.
  [[nodiscard]] Levels instance_axes(Levels group) const { return threads_.whole_block() & ~group; }

  [[nodiscard]] std::int64_t instances(Levels group) const {
    const Levels axes = instance_axes(group);
    return axes & lanes ? function_.axes.max_threads : axes ? function_.axes.max_workers : 1;
  }

  bool to_shared_memory(Value* slot, Levels group) {
    const std::int64_t stride = (slot->immediate + slot->align - 1) / slot->align * slot->align;
    const std::int64_t bytes = stride * instances(group);
    if (shared_bytes_ + bytes >
        (is_kernel() ? cost::shared_storage_bytes : cost::shared_storage_bytes_with_routines))
      return false;
    shared_bytes_ += bytes;
    Value* variable = add_shared_variable(
        launch_.unit.module, function_, (slot->text.empty() ? "variable" : slot->text) + ".shared",
        bytes, slot->align);
    Builder builder(slot);
    Value* offset =
        builder.binary_constant(Op::mul, threads_.position(builder, instance_axes(group)), stride);
    slot->replace_with(builder.offset(variable, builder.resize(offset, Type::i64, false)));
    return true;
  }

  bool to_scratch(Value* slot, Levels group) {
    Builder& plan = launch_.host.plan();
    Value* bytes =
        slot->op == Op::alloca ? plan.i64(slot->immediate) : launch_.host(slot->operand(0));
    if (!bytes) return false;
    const std::int64_t align = std::max(slot->align, 16U);
    Value* stride = plan.binary_constant(
        Op::bit_and,
        plan.binary_constant(Op::add, plan.binary_constant(Op::smax, bytes, 0), align - 1), -align);
    launch_.limit_waves(cost::waves_with_storage);
    Value* area = launch_.scratch(plan.binary_constant(Op::mul, stride, instances(group)));
    Builder builder(slot);
    Value* instance = threads_.position(builder, gangs | instance_axes(group));
    Value* apart = launch_.pass(stride);
    Value* start = builder.offset(area, builder.binary(Op::mul, instance, apart));
    slot->replace_with(start);
    if (!group) area->flags |= per_thread;
    if (!group && instances(group) % cost::warp_size == 0)
      private_arrays_.push_back({start, instance, apart});
    return true;
  }

  void to_heap(Value* slot) {
    const std::string& allocate = launch_.unit.require("malloc").name;
    const std::string& release = launch_.unit.require("free").name;
    Builder builder(function_.entry()->first());
    const Variable current(builder, builder.constant(Type::ptr, 0));
    builder = Builder(slot);
    builder.call(release, Type::none, {current.get(builder)});
    Value* memory =
        builder.call(allocate, Type::ptr,
                     {slot->op == Op::alloca ? builder.i64(slot->immediate) : slot->operand(0)});
    current.set(builder, memory);
    slot->replace_with(memory);
    builder = Builder(return_);
    builder.call(release, Type::none, {current.get(builder)});
  }

  void free_after_each_iteration(const Loop* loop) {
    if (!loop || !freed_.insert(loop).second) return;
    Value* stack =
        Builder(loop->header->successors()[0]->first_ordinary()).emit(Op::stack_save, Type::i64);
    Builder(loop->latches.front()->last()).emit(Op::stack_restore, Type::none, {stack});
  }

  Launch& launch_;
  Function& function_;
  Value* return_;
  analysis::Loops loops_;
  Threads threads_;
  bool is_recursive_;
  bool restores_stack_ = false;
  std::int64_t& shared_bytes_;
  std::set<const Loop*> freed_;
  std::vector<PrivateArray> private_arrays_;
};

}  // namespace

void place_storage(Launch& launch, const std::vector<Function*>& functions) {
  const analysis::CallGraph graph(launch.unit.module, {&launch.kernel});
  std::int64_t shared_bytes = 0;
  for (Function* function : functions)
    Placer(launch, *function, graph.is_recursive(function), shared_bytes).run();
}

}  // namespace gangway::reorg
