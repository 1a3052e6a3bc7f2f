// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/passes/heap-frame.h"

#include <algorithm>
#include <optional>

#include "nvptx-target/cost-model.h"
#include "nvptx-target/ir/edit.h"
#include "nvptx-target/ir/structure.h"
#include "nvptx-target/passes/passes.h"

namespace gangway::passes {

using namespace ir;

HeapFrame::HeapFrame(Unit& unit, Function& function)
    : push_(unit.require("gangway_push_variable").name),
      top_(Builder(function.entry()).stack_slot(bytes_of(Type::ptr), bytes_of(Type::ptr))) {
  const std::string& pop = unit.require("gangway_pop_variables").name;
  top_->move_before(function.entry()->first());
  Value* null = function.constant(Type::ptr, 0);
  Builder(top_->next()).store(top_, null);
  Builder(unify_returns(function)).call(pop, Type::none, {top_, null});
  for (Value* restore : function.instructions()) {
    if (restore->op != Op::stack_restore || restore->operand(0)->op != Op::stack_save) continue;
    Value* kept = Builder(restore->operand(0)).load(Type::ptr, top_);
    Builder(restore).call(pop, Type::none, {top_, kept});
  }
}

Value* HeapFrame::allocate(Builder& builder, const Value& slot) const {
  Value* bytes = slot.op == Op::alloca ? builder.i64(slot.immediate) : slot.operand(0);
  return builder.call(push_, Type::ptr, {top_, bytes, builder.i64(std::max(slot.align, 16U))});
}

void spill_allocas(Unit& unit) {
  for (Function* function : unit.functions()) {
    std::optional<HeapFrame> heap;
    for (Value* slot : function->instructions()) {
      if (slot->op != Op::dynamic_alloca) continue;
      if (!heap) heap.emplace(unit, *function);
      Builder builder(slot);
      std::array<Value*, 2> places{};
      if_then(
          builder,
          builder.binary_constant(Op::ule, slot->operand(0), cost::max_dynamic_local_bytes),
          [&] { places[0] = Cloner(*function).copy(*slot, builder); },
          [&] { places[1] = heap->allocate(builder, *slot); });
      Value* place = builder.phi(Type::ptr);
      for (Value* choice : places) place->add_incoming(choice, choice->block());
      slot->replace_with(place);
    }
  }
}

}  // namespace gangway::passes
