// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/reorg/reorg.h"

#include <algorithm>
#include <span>

#include "nvptx-target/analysis/aliasing.h"
#include "nvptx-target/analysis/call-graph.h"
#include "nvptx-target/ir/edit.h"
#include "nvptx-target/ir/structure.h"
#include "nvptx-target/passes/passes.h"
#include "nvptx-target/reorg/describe.h"
#include "nvptx-target/reorg/private-atomics.h"

namespace gangway::reorg {
namespace {

using namespace ir;

void make_kernel(Unit& unit, const Layout& layout, HostView host) {
  const Function& body = *layout.source;
  Launch launch(unit, clone_function(body, unit.module, unit.module.unused_name(body.name)),
                std::move(host));
  const std::vector<Function*> functions = record_axes(launch, layout);
  const auto step = [&](std::string_view name, const std::function<void(Function&)>& pass) {
    for (Function* function : functions) unit.run(name, pass, *function);
  };
  step("axes", [](Function&) {});
  place_storage(launch, functions);
  step("storage", [](Function&) {});
  step("neuter", [&](Function& function) { neuter(function, unit.module); });
  step("combines", [&](Function& function) { lower_combines(launch, function, layout); });
  std::optional<PrivateAtomics> atomics;
  if (layout.is_flat && unit.is_enabled("private-atomics")) atomics.emplace(launch);
  step("partition", [&](Function& function) {
    partition_loops(launch, function, layout);
    if (atomics) atomics->rewrite();
  });
  passes::simplify(launch.kernel);
  launch.emit();
  passes::promote_slots(launch.kernel);
  unit.compact(launch.kernel);
}

void launch_one_of(Unit& unit, std::span<const Layout> layouts, HostView& host) {
  // A value that one branch of the plan computes is not there in the other.
  const auto launch_first = [&] {
    make_kernel(unit, layouts.front(), {host.plan(), host.arguments()});
  };
  if (layouts.size() == 1) return launch_first();
  if_then(host.plan(), layouts.front().condition, launch_first,
          [&] { launch_one_of(unit, layouts.subspan(1), host); });
}

void find_results(Unit& unit, const Value& dispatch, const Function& body) {
  for (const Value* parameter : body.parameters) {
    const Value* slot = dispatch.operand(parameter->immediate + 1);
    if (slot->op == Op::parameter && slot->users().size() == 1 && is_result_parameter(*parameter))
      unit.results.push_back({static_cast<std::uint32_t>(slot->immediate),
                              analysis::bytes_accessed(*parameter->users()[0])});
  }
}

// A program that asks for these has a pinned layout, in which each axis is the hardware's.
void read_hardware_positions(Function& function) {
  static constexpr std::array positions{Special::ctaid_x, Special::tid_y, Special::tid_x};
  static constexpr std::array extents{Special::nctaid_x, Special::ntid_y, Special::ntid_x};
  std::vector<Value*> found = function.instructions();
  std::erase_if(found, [](const Value* value) {
    return value->op != Op::position && value->op != Op::extent;
  });
  for (Value* value : found)
    value->replace_with(Builder(value).special(
        (value->op == Op::position ? positions : extents).at(value->immediate)));
}

}  // namespace

void reorganize(Unit& unit) {
  if (!unit.root) return;
  std::vector<Value*> dispatches = unit.root->instructions();
  std::erase_if(dispatches, [](const Value* value) { return value->op != Op::dispatch; });
  for (Value* dispatch : dispatches) {
    Function& body = *unit.module.callee(*dispatch);
    if (dispatches.size() == 1) find_results(unit, *dispatch, body);
    if (!reads_position(unit.module, body)) unit.run_optional("collapse", collapse_nests, body);
    unit.run_optional("predicate-branches", passes::predicate_branches, body);

    Builder plan(dispatch);
    HostView host(plan, {dispatch->operands().begin() + 1, dispatch->operands().end()});
    const std::vector<Layout> layouts = choose_layouts(unit, body, host);
    if (unit.options.remarks) describe_layouts(unit, layouts);
    launch_one_of(unit, layouts, host);
    dispatch->erase();
  }
  unit.remove_unused();
  for (Function* function : unit.functions()) read_hardware_positions(*function);
}

}  // namespace gangway::reorg
