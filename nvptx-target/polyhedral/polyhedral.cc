// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/polyhedral/polyhedral.h"

#include <algorithm>

#include "nvptx-target/analysis/aliasing.h"
#include "nvptx-target/ir/edit.h"
#include "nvptx-target/passes/passes.h"
#include "nvptx-target/polyhedral/automatic.h"
#include "nvptx-target/polyhedral/editing.h"
#include "nvptx-target/reorg/reorg.h"

namespace gangway::polyhedral {
namespace {

using namespace ir;

std::vector<Value*> dispatches_of(const Function& plan) {
  std::vector<Value*> result = plan.instructions();
  std::erase_if(result, [](const Value* value) { return value->op != Op::dispatch; });
  return result;
}

std::ptrdiff_t parallel_loops(const Function& function) {
  return std::ranges::count(function.instructions(), LoopAttributes::Order::independent,
                            [](const Value* value) { return value->loop.order; });
}

// A `parallel` region that is one gang loop, whose gangs own nothing, around a plain loop that
// stores.  Programs written for other compilers count on lanes for that one.
bool has_only_outer_directive(const Function& body) {
  const analysis::Loops loops(body);
  if (body.construct != Construct::parallel || body.sizes != decltype(body.sizes){} ||
      parallel_loops(body) != 1 || !loops.all().front()->is_parallel())
    return false;
  const analysis::Loop& outer = *loops.all().front();
  const LoopAttributes& directive = outer.counted()->loop;
  const std::vector<Value*> all = body.instructions();
  const auto is_in_the_way = [&](const Value* value) {
    return value->op == Op::alloca || value->is(OpInfo::effect) ||
           (analysis::writes_memory(*value) &&
            (!analysis::is_plain(*value) || !loops.contains(outer, value)));
  };
  const auto is_inner_store = [&](const Value* value) {
    return value->op == Op::store && loops.around(value->block()) != &outer;
  };
  return directive.levels & level(gang) && !directive.gang_chunk && directive.tile.empty() &&
         outer.header->phis().empty() && std::ranges::none_of(all, is_in_the_way) &&
         std::ranges::any_of(all, is_inner_store);
}

// A `parallel` region with no work for a second gang runs once, as a `kernels` region does.
bool leaves_choice_to_us(const Unit& unit, Function& body, bool only_adds_lanes) {
  const std::vector<Value*> all = body.instructions();
  const auto has_loop = [&](auto wanted) {
    return std::ranges::any_of(all,
                               [&](const Value* v) { return v->op == Op::loop && wanted(*v); });
  };
  if (body.construct == Construct::automatic) return true;
  if (reorg::reads_position(unit.module, body)) {
    if (body.construct == Construct::kernels)
      unit.remark(body.location, "region is not analyzed as a whole: it asks which thread runs it");
    return false;
  }
  if (body.construct == Construct::kernels || only_adds_lanes) return true;
  return body.construct == Construct::parallel && body.sizes[gang] == size_unspecified &&
         has_loop([](const Value& v) { return v.loop.order == LoopAttributes::Order::unknown; }) &&
         !has_loop([](const Value& v) { return v.loop.levels & level(gang); }) &&
         !calls_parallel_routine(body, unit.module);
}

void leave_to_host(Unit& unit, Value& dispatch, const std::string& reason) {
  unit.remark(dispatch.location, "loop stays on the host: " + reason);
  dispatch.erase();
  unit.remove_unused();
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
  const bool only_adds_lanes = has_only_outer_directive(body);
  if (!leaves_choice_to_us(unit, body, only_adds_lanes)) return settle_auto_loops(unit, body);
  const Construct construct = body.construct;
  const Regrouping regrouping =
      construct == Construct::kernels ? Regrouping::allowed : Regrouping::forbidden;
  const auto step = [&](std::string_view name, const std::function<void()>& work) {
    unit.run(
        name, [&](Function&) { work(); }, body);
  };

  step("prepare", [&] {
    take_temporaries_off_heap(body);
    prepare(body);
  });
  Transfers transfers;
  if (construct == Construct::automatic) {
    step("transfers", [&] { transfers = add_transfers(unit, body); });
    if (!transfers.accept) return leave_to_host(unit, *whole.front(), transfers.obstacle);
  }
  step("nests", [&] { transform_nests(unit, body, regrouping); });
  if (only_adds_lanes && parallel_loops(body) == 1) return;
  plan.construct = body.construct = Construct::kernels;
  bool has_grid = false;
  step("placement", [&] { has_grid = place_loops(body); });
  if (transfers.accept) {
    if (parallel_loops(body) == 0)
      return leave_to_host(unit, *whole.front(), "no loop is parallel");
    step("gain", [&] { estimate_gain(*transfers.accept); });
    unit.remark(body.location, "loop is offloaded, behind a guard");
  }
  if (has_grid || transfers.accept) {
    move_into_plan(body, *whole.front());
    unit.run("split", [&](Unit&) { split_into_kernels(unit, plan); });
  }
  for (Value* dispatch : dispatches_of(plan)) map_kernel(unit, *dispatch);
  unit.remove_unused();
}

}  // namespace gangway::polyhedral
