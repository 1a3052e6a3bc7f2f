// SPDX-License-Identifier: GPL-3.0-or-later
// Among loops whose levels the program gives, an `auto` loop is only told apart as independent or
// not; nothing is reordered.
#include <algorithm>

#include "nvptx-target/ir/edit.h"
#include "nvptx-target/passes/passes.h"
#include "nvptx-target/polyhedral/carried-values.h"
#include "nvptx-target/polyhedral/dependences.h"
#include "nvptx-target/polyhedral/editing.h"
#include "nvptx-target/polyhedral/extremes.h"
#include "nvptx-target/polyhedral/guard.h"
#include "nvptx-target/polyhedral/polyhedral.h"
#include "nvptx-target/polyhedral/tuning.h"
#include "nvptx-target/remarks.h"
#include "nvptx-target/reorg/reorg.h"

namespace gangway::polyhedral {
namespace {

using namespace ir;
using analysis::Loop;

bool is_auto(const Value* value) {
  return value->op == Op::loop && value->loop.order == LoopAttributes::Order::unknown;
}

// Which thread runs an iteration is just what `auto` leaves to us.
bool reads_only_its_position(const Value& value, const Module& module) {
  const Function* callee = module.callee(value);
  const auto touches_memory = [](const Value* v) {
    return analysis::reads_memory(*v) || analysis::writes_memory(*v);
  };
  return value.op == Op::position ||
         (callee && std::ranges::none_of(callee->instructions(), touches_memory));
}

bool has_one_gang(const Function& function) {
  const auto is_for_gangs = [](const Value* value) { return value->loop.levels & level(gang); };
  return function.sizes[gang] == size_unspecified &&
         std::ranges::none_of(function.instructions(), is_for_gangs);
}

void examine(const Unit& unit, const Loop& nest, const analysis::Loops& loops) {
  std::optional<Model> model;
  std::vector<const Loop*> found;
  const bool is_done = within_limit(cost::max_isl_operations, [&] {
    Dependences dependences(model.emplace(nest, loops));
    std::erase_if(model->opaque,
                  [&](const Value* value) { return reads_only_its_position(*value, unit.module); });
    for (const Loop* loop : loops.within(nest)) {
      if (!is_auto(loop->header->last()) || find_recurrence(*loop, loops, Regrouping::forbidden))
        continue;
      const Dependences::Verdict verdict = dependences.examine(*loop, false);
      if (verdict.obstacle.empty() && verdict.privates.empty())
        found.push_back(loop);
      else if (!verdict.obstacle.empty())
        unit.remark(loop->counted()->location,
                    "loop stays sequential: " + verdict.obstacle + advise("acc loop independent"));
    }
  });
  if (!is_done || found.empty()) return;
  Builder builder(add_preheader(nest));
  Value* passes = Guard(*model, builder).build();
  // If only this nest brings further gangs, they must not all run its sequential twin.
  Value* gang_number = passes && has_one_gang(builder.function())
                           ? builder.emit(Op::position, Type::i32, {}, gang)
                           : builder.i32(0);
  Value* trips = nest.counted()->operand(2);
  Value* twins_trips = builder.select(builder.binary_constant(Op::eq, gang_number, 0), trips,
                                      builder.constant(trips->type, 0));
  if (passes) add_twin(nest, builder.before(), passes)->last()->set_operand(2, twins_trips);
  std::vector<Value*> extremes;
  for (const Loop* loop : found) make_independent(*loop, loops, extremes);
  make_extremes_exact(unit, builder.function(), extremes);
}

}  // namespace

void settle_auto_loops(Unit& unit, Function& function) {
  if (std::ranges::none_of(function.instructions(), is_auto)) return;
  // No level was left for these, perhaps in a routine that has since been inlined.
  for (Value* value : function.instructions())
    if (value->loop.order == LoopAttributes::Order::independent && !value->loop.levels)
      make_sequential(*value);
  std::vector<const Block*> headers;
  {
    const analysis::Loops loops(function);
    if (loops.is_irreducible()) return;
    for (const Loop* loop : loops.all())
      if (!loop->parent && loop->counted() && std::ranges::any_of(loop->instructions(), is_auto))
        headers.push_back(loop->header);
    for (const Loop* loop : loops.all())
      if (is_auto(loop->header->last())) reduce_flags(*loop, loops);
  }
  for (const Block* header : headers) {
    const analysis::Loops loops(function);
    examine(unit, *loops.around(header), loops);
  }
  passes::promote_slots(function);
  passes::simplify(function);
  reorg::assign_levels(unit);
}

}  // namespace gangway::polyhedral
