// SPDX-License-Identifier: GPL-3.0-or-later
// Says which of a kernel's independent loops are worth threads.  The reorg stage does the rest.
#include <algorithm>
#include <bit>
#include <utility>

#include "nvptx-target/analysis/loop-traffic.h"
#include "nvptx-target/ir/edit.h"
#include "nvptx-target/ir/structure.h"
#include "nvptx-target/passes/passes.h"
#include "nvptx-target/polyhedral/editing.h"
#include "nvptx-target/polyhedral/polyhedral.h"
#include "nvptx-target/polyhedral/tuning.h"
#include "nvptx-target/reorg/reorg.h"

namespace gangway::polyhedral {
namespace {

using namespace ir;
using analysis::Loop;
using analysis::LoopTraffic;

bool holds_parallel_loop(const Loop& loop) {
  return std::ranges::any_of(loop.children, [](const Loop* child) {
    return child->is_parallel() || holds_parallel_loop(*child);
  });
}

const Loop* grid_of(const analysis::Loops& loops) {
  const auto found = std::ranges::find_if(loops.all(), [](const Loop* loop) {
    return loop->is_parallel() && loop->counted()->loop.levels & level(gang);
  });
  return found == loops.all().end() ? nullptr : *found;
}

using GridAccesses = std::unordered_map<const Value*, const LoopTraffic::Access*>;

// Whether memory is better served by lanes along an inner loop than along the grid.  An access
// that some dimension of the grid does not move is reused there, and counts for neither.
bool wants_lanes(const LoopTraffic& along, const GridAccesses& across, std::size_t rank) {
  int balance = 0;
  for (const LoopTraffic::Access& access : along.accesses()) {
    const auto found = across.find(access.instruction);
    if (found == across.end()) continue;
    const LoopTraffic::Access* outer = found->second;
    if (std::cmp_less(std::popcount(outer->varies), rank)) continue;
    const auto is_contiguous = [](const LoopTraffic::Access& in) {
      for (std::size_t d = 0; d < in.strides.size(); d++)
        if (in.is_contiguous_in(d)) return true;
      return false;
    };
    // With a stride that is a parameter, the loop that the program put inside is the likelier.
    balance += is_contiguous(access) || (!is_contiguous(*outer) && access.varies) ? 1 : -1;
  }
  return balance > 0;
}

// The inner loops that analysis made independent, and that suit one thread better.
std::vector<Value*> doubtful_loops(const analysis::Loops& loops) {
  const Loop* grid = grid_of(loops);
  std::vector<Loop*> inner = loops.all();
  std::erase_if(inner, [&](const Loop* loop) {
    return loop == grid || !loop->is_parallel() || loop->counted()->loop.levels;
  });
  if (!grid || inner.empty()) return {};
  const LoopTraffic traffic(*grid, loops);
  GridAccesses across;
  for (const LoopTraffic::Access& access : traffic.accesses()) across[access.instruction] = &access;
  std::vector<Value*> result;
  for (const Loop* loop : inner)
    if (!wants_lanes(LoopTraffic(*loop, loops), across, dimensions_of(*grid->counted()).size()))
      result.push_back(loop->counted());
  return result;
}

void add_workers_and_lanes(const Function& kernel) {
  const analysis::Loops loops(kernel);
  for (const Loop* loop : loops.all()) {
    if (!loop->is_parallel()) continue;
    Value& instruction = *loop->counted();
    const Loop* outer = analysis::nearest_parallel(loop->parent);
    const Levels own = instruction.loop.levels & level(gang);
    const bool has_workers = outer && !(outer->counted()->loop.levels & level(gang));
    instruction.flags = 0;
    instruction.loop.levels = own | (!holds_parallel_loop(*loop) ? level(vector)
                                     : own || has_workers        ? 0
                                                                 : level(worker));
  }
}

}  // namespace

void map_kernel(Unit& unit, Value& dispatch) {
  Function& kernel = *unit.module.callee(dispatch);
  // A routine's levels are fixed, and the user's loops have made room for them.
  if (calls_parallel_routine(kernel, unit.module)) return;
  passes::forward_loads(kernel);
  passes::hoist(kernel);
  unit.run_optional("collapse", reorg::collapse_nests, kernel);

  const analysis::Loops loops(kernel);
  const std::vector<Value*> doubtful = doubtful_loops(loops);
  Builder plan(&dispatch);
  reorg::HostView host(plan, {dispatch.operands().begin() + 1, dispatch.operands().end()});
  const bool may_copy = !doubtful.empty() && doubtful.size() <= cost::max_loops_in_second_kernel;
  const Value* grid = may_copy ? grid_of(loops)->counted() : nullptr;
  // With few rows, a thread for each would leave the device idle.
  if (Value* rows = grid && dimensions_of(*grid).size() == 1 ? host.iterations(*grid) : nullptr) {
    Function& wide = clone_function(kernel, unit.module, unit.module.unused_name(kernel.name));
    add_workers_and_lanes(wide);
    const auto dispatch_to = [&](const Function& target) {
      Cloner(plan.function())
          .copy(dispatch, plan)
          ->set_operand(0, plan.function().symbol(target.name));
    };
    if_then(
        plan, plan.binary_constant(Op::ult, rows, cost::threads_to_fill_device),
        [&] { dispatch_to(wide); }, [&] { dispatch_to(kernel); });
    dispatch.erase();
  }
  for (Value* loop : doubtful) make_sequential(*loop);
  add_workers_and_lanes(kernel);
}

}  // namespace gangway::polyhedral
