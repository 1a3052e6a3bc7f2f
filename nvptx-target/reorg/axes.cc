// SPDX-License-Identifier: GPL-3.0-or-later
#include <algorithm>

#include "nvptx-target/cost-model.h"
#include "nvptx-target/ir/edit.h"
#include "nvptx-target/reorg/reorg.h"

namespace gangway::reorg {
namespace {

using namespace ir;
using analysis::Loop;

void set_levels(const Loop& loop, Levels levels) {
  if (!loop.counted()) return;
  LoopAttributes& attributes = loop.counted()->loop;
  attributes.levels = levels;
  attributes.order =
      levels ? LoopAttributes::Order::independent : LoopAttributes::Order::sequential;
}

// Makes a copy of each routine for each mode in which it is called.
class RoutineCopier {
 public:
  explicit RoutineCopier(Unit& unit) : unit_(unit) {}

  std::vector<Function*> functions;

  void visit(Function& caller) {
    const analysis::Loops loops(caller);
    for (Value* call : caller.instructions()) {
      const Function* callee = unit_.module.callee(*call);
      if (!callee || !callee->routine_levels) continue;
      AxisDimensions axes = caller.axes;
      for (const Loop* loop = loops.around(call->block()); loop; loop = loop->parent)
        if (loop->is_parallel()) axes.partitioned |= loop->counted()->loop.levels;
      if (axes.partitioned & lanes) axes.partitioned |= workers;
      call->set_operand(0, caller.symbol(copy_for(*callee, axes).name));
    }
    functions.push_back(&caller);
  }

 private:
  Function& copy_for(const Function& routine, const AxisDimensions& axes) {
    Function*& known = copies_[{&routine, axes.partitioned}];
    if (known) return *known;
    known = &clone_function(routine, unit_.module, unit_.module.unused_name(routine.name));
    known->axes = axes;
    const analysis::Loops loops(*known);
    for (const Loop* loop : loops.all())
      set_levels(*loop, loop->is_parallel()
                            ? loop->counted()->loop.levels & inside_of(axes.partitioned)
                            : 0);
    visit(*known);
    return *known;
  }

  Unit& unit_;
  std::map<std::pair<const Function*, Levels>, Function*> copies_;
};

// What the user asked for on an axis, as an i64 of the plan that is 0 for nothing.
Value* asked_size(Launch& launch, Axis axis) {
  Builder& plan = launch.host.plan();
  const std::int64_t size = launch.kernel.sizes[axis];
  if (size == size_at_run_time) return plan.emit(Op::requested, Type::i64, {}, axis);
  const bool takes_default =
      size == size_unspecified && launch.kernel.construct != Construct::target;
  return takes_default ? plan.emit(Op::default_size, Type::i64, {}, axis) : plan.i64(size);
}

Value* first_nonzero(Builder& plan, Value* a, Value* b) {
  return plan.select(plan.binary_constant(Op::ne, a, 0), a, b);
}

void report_adjustment(Launch& launch, Axis axis, unsigned most, Value* given) {
  Builder& plan = launch.host.plan();
  const std::int64_t size = launch.kernel.sizes[axis];
  if (size == size_at_run_time) {
    plan.emit(Op::adjusted, Type::none,
              {first_nonzero(plan, asked_size(launch, axis), given), given}, axis);
  } else if (size != size_unspecified && size != most) {
    const std::string clause = axis == worker ? "num_workers" : "vector_length";
    launch.unit.warn(launch.kernel.location, "using " + clause + " (" + std::to_string(most) +
                                                 ") in place of " + std::to_string(size) +
                                                 ", which the device cannot give");
  }
}

void shape_block(Launch& launch, const Layout& layout) {
  Builder& plan = launch.host.plan();
  const AxisDimensions& axes = layout.axes;
  launch.vector_length = plan.i64(axes.vector_length);
  if (axes.vector_length_varies) {
    Value* warps = plan.divide_rounding_up(asked_size(launch, vector), plan.i64(cost::warp_size));
    launch.vector_length = plan.binary(
        Op::umin, launch.vector_length,
        plan.binary_constant(Op::mul, plan.binary_constant(Op::umax, warps, 1), cost::warp_size));
  }
  launch.workers = plan.binary_constant(
      Op::umin, plan.binary(Op::udiv, plan.i64(axes.max_threads), launch.vector_length),
      axes.max_workers);
  if (!axes.partitioned)
    launch.workers = plan.binary(Op::umin, launch.workers,
                                 first_nonzero(plan, asked_size(launch, worker), launch.workers));
  // A size for an axis that no loop uses means nothing.
  if (axes.vector_length > 1)
    report_adjustment(launch, vector, axes.vector_length, launch.vector_length);
  if (axes.max_workers > 1 || (axes.vector_length == cost::max_block_threads))
    report_adjustment(launch, worker, axes.max_workers, launch.workers);
  launch.may_have_fewer_blocks = layout.is_lone_loop;
  launch.fixed_blocks = layout.has_one_gang ? plan.i64(1) : asked_size(launch, gang);
}

}  // namespace

void apply_levels(Function& function, const Layout& layout) {
  const analysis::Loops loops(function);
  for (std::size_t i = 0; i < layout.levels.size(); i++)
    set_levels(*loops.all()[i], layout.levels[i]);
}

std::vector<Function*> record_axes(Launch& launch, const Layout& layout) {
  launch.kernel.axes = layout.axes;
  launch.kernel.role = Role::kernel;
  apply_levels(launch.kernel, layout);
  shape_block(launch, layout);

  RoutineCopier copier(launch.unit);
  copier.visit(launch.kernel);
  return copier.functions;
}

}  // namespace gangway::reorg
