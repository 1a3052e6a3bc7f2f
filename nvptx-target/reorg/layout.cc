// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/reorg/layout.h"

#include <algorithm>
#include <utility>

#include "nvptx-target/analysis/aliasing.h"
#include "nvptx-target/analysis/call-graph.h"
#include "nvptx-target/cost-model.h"
#include "nvptx-target/ir/edit.h"
#include "nvptx-target/reorg/nest.h"
#include "nvptx-target/reorg/reorg.h"
#include "nvptx-target/reorg/shape.h"
#include "nvptx-target/reorg/tiles.h"

namespace gangway::reorg {
namespace {

using namespace ir;
using analysis::Loop;
using cost::warp_size;

AxisDimensions fixed_axes(unsigned vector_length, unsigned worker_count, Levels partitioned = 0) {
  return {vector_length, false, worker_count, vector_length * worker_count, partitioned};
}

bool is_very_short(const Loop& loop) {
  std::uint64_t product = 1;
  for (const Dimension& dimension : dimensions_of(*loop.counted())) {
    if (!dimension.trips->is_constant() ||
        unsigned_value(*dimension.trips) > cost::max_trips_for_no_vector)
      return false;
    product *= unsigned_value(*dimension.trips);
  }
  return product <= cost::max_trips_for_no_vector;
}

bool depends_on_memory(const Value& value, unsigned depth = 0) {
  const auto does = [&](const Value* operand) { return depends_on_memory(*operand, depth + 1); };
  return value.op == Op::load ||
         (depth < cost::max_searched_depth && std::ranges::any_of(value.operands(), does));
}

class Chooser {
 public:
  Chooser(Unit& unit, Function& function, HostView& host)
      : unit_(unit),
        function_(function),
        host_(host),
        loops_(function),
        nest_(function, loops_),
        tops_(nest_.outermost()),
        is_pinned_(reads_position(unit.module, function)) {
    for (const Value* value : function.instructions())
      if (const Function* callee = unit.module.callee(*value))
        routine_levels_ |= callee->routine_levels;
  }

  std::vector<Layout> run() {
    if (function_.construct == Construct::serial) return {finish(nest_, fixed_axes(1, 1))};
    if (!may_change_levels()) return {as_written()};
    is_lone_ = nest_.is_lone_loop();
    if (is_lone_ && (is_free(gang) || function_.construct == Construct::kernels))
      nest_.add_levels(tops_[0], gangs);
    if (!is_free(worker) || function_.sizes[vector] == size_at_run_time || tops_.empty())
      return {as_written()};
    if (is_free(gang) && is_free(vector)) keep_short_loops_in_one_thread();

    const unsigned depth = nest_.depth();
    std::vector<Layout> layouts;
    if (is_lone_ && gangs_can_be_small() && (depth == 1 || is_free(vector))) {
      Layout whole_grid = flat();
      layouts = tiled_layouts(unit_, function_, whole_grid, host_);
      if (depth > 1) whole_grid.condition = outer_loop_is_better_for_lanes();
      if (depth == 1 || whole_grid.condition) layouts.push_back(whole_grid);
      if (depth == 1) return layouts;
    }
    if (depth == 2)
      std::ranges::move(with_inner_loops(), std::back_inserter(layouts));
    else
      layouts.push_back(depth == 1 ? without_inner_loops() : as_written());
    return layouts;
  }

 private:
  [[nodiscard]] bool is_free(Axis axis) const { return function_.sizes[axis] == size_unspecified; }
  [[nodiscard]] bool may_change_levels() const { return !is_pinned_ && !routine_levels_; }

  // Smaller gangs mean more of them, so all parallel work must be split among gangs.
  [[nodiscard]] bool gangs_can_be_small() const {
    const auto is_split = [&](const Loop* loop) {
      return nest_.levels(loop) & gangs && !loop->counted()->loop.gang_chunk;
    };
    return is_free(gang) && std::ranges::all_of(tops_, is_split);
  }

  void keep_short_loops_in_one_thread() {
    for (const Loop* loop : nest_.innermost())
      if (!std::ranges::count(tops_, loop) && is_very_short(*loop)) nest_.set_levels(loop, 0);
  }

  // The vector length that the user gave, rounded to one that the hardware has, or `otherwise`.
  [[nodiscard]] unsigned vector_length_or(unsigned otherwise) const {
    const std::int64_t asked = function_.sizes[vector];
    if (asked == size_unspecified) return otherwise;
    if (asked == size_at_run_time) return cost::max_block_threads;
    return std::min<std::int64_t>((asked + warp_size - 1) / warp_size * warp_size,
                                  cost::max_block_threads);
  }

  [[nodiscard]] unsigned block_size() const {
    return (nest_.all_used() | routine_levels_) & gangs ? cost::block_threads
                                                        : cost::lone_gang_threads;
  }

  // A gang runs its own iterations in order, so they may share its variables.
  [[nodiscard]] Nest with_lanes_for_innermost_loops() const {
    const bool counts_on_gangs = !is_free(gang) && function_.construct != Construct::target;
    Nest nest = nest_;
    for (const Loop* loop : nest.innermost())
      if (nest.levels(loop) != gangs || !(counts_on_gangs || writes_shared_variable(*loop, loops_)))
        nest.add_levels(loop, lanes);
    return nest;
  }

  // Each thread runs any inner loops by itself.
  [[nodiscard]] Layout gang_per_thread(unsigned threads) const {
    Nest nest = nest_;
    for (const Loop* loop : loops_.all())
      nest.set_levels(loop, std::ranges::count(tops_, loop) ? all_levels : 0);
    return finish(nest, fixed_axes(vector_length_or(threads), 1, workers | lanes));
  }

  // If threads run long, smaller blocks spread them more evenly over the multiprocessors.
  [[nodiscard]] Layout flat() const {
    std::size_t size = 0;
    for (const Value* value : tops_[0]->instructions()) size += cost::size_of(*value);
    const bool is_short = tops_[0]->children.empty() && size <= cost::max_size_for_large_blocks;
    Layout layout = gang_per_thread(is_short ? cost::block_threads : cost::row_block_threads);
    layout.is_flat = true;
    return layout;
  }

  // For a nest that is the wrong way round: the condition under which the outer loop has enough
  // iterations to take the lanes.  Null if the inner loops suit them as well.
  Value* outer_loop_is_better_for_lanes() {
    const auto least_scatter = [&](const Loop& loop) {
      const analysis::LoopTraffic traffic(loop, loops_);
      return scatter(traffic, lane_dimension(loop, traffic));
    };
    double inner = 0;
    for (const Loop* loop : nest_.innermost()) {
      double weight = 1;
      for (const Loop* around = loop; around != tops_[0]; around = around->parent)
        weight *= cost::loop_weight;
      inner += weight * least_scatter(*loop);
    }
    if (inner <= 0 || least_scatter(*tops_[0]) >= 0) return nullptr;
    Value* count = host_.iterations(*tops_[0]->counted());
    Builder& plan = host_.plan();
    return plan.binary(Op::ule, plan.i64(cost::min_iterations_for_outer_lanes),
                       count ? count : plan.i64(-1));
  }

  [[nodiscard]] Layout without_inner_loops() const {
    if (gangs_can_be_small() && nest_.all_used() == gangs)
      return gang_per_thread(cost::block_threads);
    const Nest nest = with_lanes_for_innermost_loops();
    return finish(nest,
                  fixed_axes(nest.all_used() & ~gangs ? vector_length_or(block_size()) : 1, 1));
  }

  // Outer loops over gangs, inner ones over lanes.
  [[nodiscard]] Layout rows(unsigned length) const {
    const bool packs_rows = length <= warp_size && gangs_can_be_small();
    Nest nest = with_lanes_for_innermost_loops();
    for (const Loop* loop : tops_) {
      for (const Loop* inner : nest.inside(loop)) nest.set_levels(inner, lanes);
      if (packs_rows) nest.add_levels(loop, workers);
    }
    return finish(nest, packs_rows ? fixed_axes(length, cost::row_block_threads / length, workers)
                                   : fixed_axes(length, 1));
  }

  // The best vector length depends on the trip counts, so the plan picks among several kernels.
  std::vector<Layout> with_inner_loops() {
    const auto is_gang_nest = [&](const Loop* loop) {
      return nest_.inside(loop).empty() || nest_.levels(loop) & gangs;
    };
    if (!std::ranges::all_of(tops_, is_gang_nest)) return {as_written()};
    if (!is_free(vector)) return {rows(vector_length_or(0))};
    // Shared memory limits how many gangs run at one time, so each must then be larger.
    const std::int64_t least_length = gang_storage_bytes() / cost::shared_bytes_per_thread;
    if (least_length > warp_size)
      return {rows(least_length > cost::row_block_threads ? cost::block_threads
                                                          : cost::row_block_threads)};
    if (loops_.all().size() > cost::max_loops_for_several_layouts) return {rows(warp_size)};

    Builder& plan = host_.plan();
    const auto [row_count, length] = estimate_rows();
    Value* few_rows = plan.binary_constant(Op::ult, row_count, cost::rows_to_fill_device);
    const bool has_several_passes = nest_.innermost().size() > tops_.size();
    Value* long_rows = plan.select(few_rows, plan.i64(cost::block_threads),
                                   plan.i64(has_several_passes ? cost::min_trips_for_cached_rows
                                                               : cost::min_trips_for_block_vector));
    std::vector<Layout> layouts{rows(cost::block_threads)};
    layouts.back().condition = plan.binary(Op::ule, long_rows, length);
    if (gangs_can_be_small() && least_length <= cost::narrow_vector) {
      layouts.push_back(rows(cost::narrow_vector));
      layouts.back().condition =
          plan.binary(Op::bit_and, plan.logical_not(few_rows),
                      plan.binary_constant(Op::ule, length, cost::max_trips_for_narrow_vector));
    }
    layouts.push_back(rows(warp_size));
    return layouts;
  }

  // The most iterations of an outer loop and of an inner one, as values of the plan.
  std::pair<Value*, Value*> estimate_rows() {
    Builder& plan = host_.plan();
    Value* row_count = plan.i64(0);
    Value* length = plan.i64(0);
    bool differs_by_row = false;
    const auto raise = [&](Value*& most, const Loop& loop) {
      Value* count = most ? host_.iterations(*loop.counted()) : nullptr;
      most = count ? plan.binary(Op::umax, most, count) : nullptr;
    };
    for (const Loop* top : tops_)
      for (const Loop* inner : nest_.inside(top)) {
        raise(row_count, *top);
        raise(length, *inner);
        for (const Dimension& dimension : dimensions_of(*inner->counted()))
          differs_by_row |=
              loops_.contains(*top, dimension.trips) && depends_on_memory(*dimension.trips);
      }
    // Rows whose lengths are read from memory are those of sparse matrices and neighbour lists.
    if (!length)
      length = plan.i64(differs_by_row ? cost::max_trips_for_narrow_vector : cost::block_threads);
    return {row_count ? row_count : plan.i64(cost::rows_to_fill_device), length};
  }

  [[nodiscard]] std::int64_t gang_storage_bytes() const {
    std::int64_t bytes = 0;
    for (const Value* value : function_.instructions()) {
      if (value->op != Op::alloca) continue;
      const Loop* owner = analysis::owner_of(*value, loops_);
      if (!owner || std::ranges::count(tops_, owner)) bytes += value->immediate;
    }
    return bytes;
  }

  // Each level on its own axis, with the sizes that the user gave.
  [[nodiscard]] Layout as_written() const {
    Nest nest = may_change_levels() ? with_lanes_for_innermost_loops() : nest_;
    for (const Loop* loop : tops_)
      if (may_change_levels() && !is_free(worker) && nest.levels(loop) & lanes)
        nest.add_levels(loop, workers);
    const Levels used = nest.all_used() | routine_levels_;
    if (!(used & ~gangs)) return finish(nest, fixed_axes(1, 1));

    AxisDimensions axes;
    axes.vector_length = vector_length_or(is_pinned_ || used & workers ? warp_size : block_size());
    axes.vector_length_varies = function_.sizes[vector] == size_at_run_time;
    axes.max_workers = used & workers ? most_workers(axes) : 1;
    axes.max_threads = std::min(axes.vector_length * axes.max_workers, cost::max_block_threads);
    return finish(nest, axes);
  }

  [[nodiscard]] unsigned most_workers(const AxisDimensions& axes) const {
    const unsigned shortest = axes.vector_length_varies ? warp_size : axes.vector_length;
    const unsigned possible =
        std::min(cost::max_block_threads / shortest,
                 axes.vector_length > warp_size ? cost::named_barriers : warp_size);
    const unsigned usual =
        is_pinned_ ? cost::pinned_workers : std::max(block_size() / shortest, 1U);
    const std::int64_t asked = function_.sizes[worker];
    return asked == size_at_run_time ? possible
                                     : std::min<std::int64_t>(asked ? asked : usual, possible);
  }

  [[nodiscard]] Layout finish(const Nest& nest, const AxisDimensions& axes) const {
    Layout layout;
    layout.source = &function_;
    layout.axes = axes;
    layout.is_pinned = is_pinned_;
    layout.is_lone_loop = is_lone_;
    layout.has_lone_gang_loop = is_lone_ && gangs_can_be_small();
    const bool has_gang_loop = nest.all_used() & gangs;
    const bool runs_once =
        function_.construct == Construct::serial || function_.construct == Construct::kernels;
    layout.has_one_gang = runs_once
                              ? !has_gang_loop
                              : function_.sizes[gang] == 1 ||
                                    (is_free(gang) && !has_gang_loop && !(routine_levels_ & gangs));
    for (const Loop* loop : loops_.all()) layout.levels.push_back(nest.levels(loop));
    return layout;
  }

  Unit& unit_;
  const Function& function_;
  HostView& host_;
  analysis::Loops loops_;
  Nest nest_;
  Nest::LoopList tops_;
  bool is_pinned_;
  bool is_lone_ = false;
  Levels routine_levels_ = 0;
};

}  // namespace

bool reads_position(const Module& module, Function& function) {
  const auto reads_it = [](const Value* value) {
    const auto names = [&](const char* name) {
      return value->text.find(name) != std::string::npos;
    };
    return value->op == Op::position || value->op == Op::extent ||
           (value->op == Op::assembly && (names("tid.") || names("ctaid.")));
  };
  const analysis::CallGraph graph(module, {&function});
  return std::ranges::any_of(graph.bottom_up(), [&](const Function* reached) {
    return std::ranges::any_of(reached->instructions(), reads_it);
  });
}

std::vector<Layout> choose_layouts(Unit& unit, Function& function, HostView& host) {
  return Chooser(unit, function, host).run();
}

}  // namespace gangway::reorg
