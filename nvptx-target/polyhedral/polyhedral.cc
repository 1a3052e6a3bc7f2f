// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/polyhedral/polyhedral.h"

#include <algorithm>

#include "nvptx-target/ir/edit.h"
#include "nvptx-target/passes/passes.h"
#include "nvptx-target/reorg/reorg.h"

namespace gangway::polyhedral {
namespace {

using namespace ir;

std::vector<Value*> dispatches_of(const Function& plan) {
  std::vector<Value*> result = plan.instructions();
  std::erase_if(result, [](const Value* value) { return value->op != Op::dispatch; });
  return result;
}

// A `parallel` region with no work for a second gang runs once, as a `kernels` region does.
bool leaves_choice_to_us(const Unit& unit, Function& body) {
  const std::vector<Value*> all = body.instructions();
  const auto has_loop = [&](auto wanted) {
    return std::ranges::any_of(all,
                               [&](const Value* v) { return v->op == Op::loop && wanted(*v); });
  };
  const auto calls_parallel_routine = [&](const Value* value) {
    const Function* callee = unit.module.callee(*value);
    return callee && callee->routine_levels;
  };
  if (reorg::reads_position(unit.module, body)) return false;
  if (body.construct == Construct::kernels) return true;
  return body.construct == Construct::parallel && body.sizes[gang] == size_unspecified &&
         has_loop([](const Value& v) { return v.loop.order == LoopAttributes::Order::unknown; }) &&
         !has_loop([](const Value& v) { return v.loop.levels & level(gang); }) &&
         std::ranges::none_of(all, calls_parallel_routine);
}

void move_into_plan(const Function& body, Value& dispatch) {
  Function& plan = dispatch.block()->function;
  Cloner cloner(plan);
  for (const Value* parameter : body.parameters)
    cloner.map(parameter, dispatch.operand(parameter->immediate + 1));
  cloner.copy(body.blocks);
  plan.entry()->last()->erase();
  dispatch.erase();
  Builder(plan.entry()).jump(cloner(body.entry()));
  passes::simplify(plan);
}

}  // namespace

void parallelize(Unit& unit) {
  if (!unit.root || unit.root->role != Role::plan) return;
  Function& plan = *unit.root;
  const std::vector<Value*> whole = dispatches_of(plan);
  if (whole.size() != 1 || plan.blocks.size() != 1) return;
  Function& body = *unit.module.callee(*whole.front());
  if (!leaves_choice_to_us(unit, body)) return settle_auto_loops(unit, body);
  const Regrouping regrouping =
      body.construct == Construct::kernels ? Regrouping::allowed : Regrouping::forbidden;
  plan.construct = body.construct = Construct::kernels;

  unit.run("prepare", prepare, body);
  unit.run(
      "nests", [&](Function&) { transform_nests(unit, body, regrouping); }, body);
  bool has_grid = false;
  unit.run(
      "placement", [&](Function&) { has_grid = place_loops(body); }, body);
  if (has_grid) {
    move_into_plan(body, *whole.front());
    unit.run("split", [&](Unit&) { split_into_kernels(unit, plan); });
  }
  for (Value* dispatch : dispatches_of(plan)) map_kernel(unit, *dispatch);
  unit.remove_unused();
}

}  // namespace gangway::polyhedral
