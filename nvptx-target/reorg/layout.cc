// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/reorg/layout.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "nvptx-target/analysis/aliasing.h"
#include "nvptx-target/analysis/call-graph.h"
#include "nvptx-target/cost-model.h"
#include "nvptx-target/ir/edit.h"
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

class Chooser {
 public:
  Chooser(Unit& unit, const Function& function, HostView& host)
      : unit_(unit), function_(function), host_(host), loops_(function) {
    is_pinned_ = reads_position(unit.module, *unit.module.function(function.name));
    for (const Value* value : function.instructions())
      if (const Function* callee = unit.module.callee(*value))
        routine_levels_ |= callee->routine_levels;
    read_levels();
  }

  std::vector<Layout> run() {
    if (function_.construct == Construct::serial) return {finish(fixed_axes(1, 1))};
    if (is_pinned_ || routine_levels_) return {as_written()};
    is_lone_ = is_lone_loop();
    if (is_lone_ && (are_gangs_free() || function_.construct == Construct::kernels))
      levels_[tops_[0]] |= gangs;
    const bool is_block_free =
        function_.sizes[worker] == size_unspecified && function_.sizes[vector] != size_at_run_time;
    if (!is_block_free || nest_.empty()) return {as_written()};
    if (are_gangs_free() && function_.sizes[vector] == size_unspecified)
      keep_short_loops_in_one_thread();

    std::vector<Layout> layouts;
    if (is_lone_ && gangs_can_be_small() &&
        (depth() == 1 || function_.sizes[vector] == size_unspecified)) {
      Layout whole_grid = flat();
      layouts = tiled_layouts(unit_, function_, whole_grid, host_);
      if (depth() > 1) whole_grid.condition = outer_loop_is_better_for_lanes();
      if (depth() == 1 || whole_grid.condition) layouts.push_back(whole_grid);
      if (depth() == 1) return layouts;
    }
    for (const Layout& layout :
         depth() == 2 ? with_inner_loops()
                      : std::vector{depth() == 1 ? without_inner_loops() : as_written()})
      layouts.push_back(layout);
    return layouts;
  }

 private:
  // Keeps of each loop's levels those that the loops around it leave.
  void read_levels() {
    std::map<const Loop*, Levels> left{{nullptr, function_.construct == Construct::serial ? 0
                                                 : function_.construct == Construct::kernels
                                                     ? workers | lanes
                                                     : all_levels}};
    for (const Loop* loop : loops_.all()) {
      Levels levels = loop->is_parallel() ? loop->counted()->loop.levels : 0;
      // `kernels` code runs once, so only a lone loop can use several gangs.
      if (levels == gangs && function_.construct == Construct::kernels) levels = workers;
      levels_[loop] = levels &= left[loop->parent];
      left[loop] = left[loop->parent] & inside_of(levels);
    }
    find_nest();
  }

  void find_nest() {
    nest_.clear();
    tops_.clear();
    for (const Loop* loop : loops_.all()) {
      if (!levels_[loop]) continue;
      const Loop* outer = loop->parent;
      while (outer && !levels_[outer]) outer = outer->parent;
      (outer ? nest_[outer] : tops_).push_back(loop);
      nest_[loop];
    }
  }

  [[nodiscard]] unsigned depth(const std::vector<const Loop*>& loops) const {
    unsigned deepest = 0;
    for (const Loop* loop : loops) deepest = std::max(deepest, 1 + depth(nest_.at(loop)));
    return deepest;
  }
  [[nodiscard]] unsigned depth() const { return depth(tops_); }

  [[nodiscard]] Levels used() const {
    Levels all = routine_levels_;
    for (const auto& [loop, levels] : levels_) all |= levels;
    return all;
  }

  [[nodiscard]] bool are_gangs_free() const { return function_.sizes[gang] == size_unspecified; }

  // Whether the region is one loop and nothing else, so that more gangs would repeat no work.
  [[nodiscard]] bool is_lone_loop() const {
    if (tops_.size() != 1 || tops_[0]->parent || loops_.is_irreducible()) return false;
    const Loop& loop = *tops_[0];
    if (levels_.at(&loop) & gangs) return true;
    for (const Value* value : function_.instructions()) {
      if (loops_.contains(loop, value) || !analysis::writes_memory(*value)) continue;
      // Each gang would join its start value again.
      const auto is_total = [&](const Value* part) {
        return part->op == Op::reduce && part->combiner == value->combiner &&
               starts_at_identity(*part, loop);
      };
      if (value->op != Op::combine ||
          !std::all_of(value->operands().begin() + 1, value->operands().end(), is_total))
        return false;
    }
    return !writes_shared_variable(loop, loops_) &&
           std::ranges::all_of(loop.header->phis(), [&](const Value* reduce) {
             return is_only_combined(*reduce, loops_);
           });
  }

  // Smaller gangs mean more of them, so all parallel work must be split among gangs.
  [[nodiscard]] bool gangs_can_be_small() const {
    const auto is_split = [&](const Loop* loop) {
      return levels_.at(loop) & gangs && !loop->counted()->loop.gang_chunk;
    };
    return are_gangs_free() && std::ranges::all_of(tops_, is_split);
  }

  void keep_short_loops_in_one_thread() {
    for (const auto& [loop, inner] : nest_)
      if (inner.empty() && !(levels_[loop] & gangs) && std::ranges::count(tops_, loop) == 0) {
        const auto trips = constant_iterations(*loop);
        if (trips && *trips <= cost::max_trips_for_no_vector) levels_[loop] = 0;
      }
    find_nest();
  }

  static std::optional<std::int64_t> constant_iterations(const Loop& loop) {
    std::int64_t product = 1;
    for (const Dimension& dimension : dimensions_of(*loop.counted())) {
      if (!dimension.trips->is_constant()) return std::nullopt;
      product *= dimension.trips->immediate;
    }
    return product;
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
    return used() & gangs ? cost::block_threads : cost::lone_gang_threads;
  }

  // A gang runs its own iterations in order, so they may share its variables.
  void give_lanes_to_innermost_loops() {
    for (const auto& [loop, inner] : nest_) {
      const bool must_keep_order =
          levels_[loop] == gangs &&
          ((!are_gangs_free() && function_.construct != Construct::target) ||
           writes_shared_variable(*loop, loops_));
      if (inner.empty() && !must_keep_order) levels_[loop] |= lanes;
    }
  }

  Layout gang_per_thread(unsigned threads) {
    for (const Loop* loop : tops_) levels_[loop] = all_levels;
    return finish(fixed_axes(vector_length_or(threads), 1, workers | lanes));
  }

  // Each thread runs any inner loops by itself.  Such threads run long, so smaller blocks spread
  // them more evenly over the multiprocessors.
  Layout flat() {
    std::size_t size = 0;
    for (const Value* value : tops_[0]->instructions()) size += cost::size_of(*value);
    const bool is_short = tops_[0]->children.empty() && size <= cost::max_size_for_large_blocks;
    const std::map<const Loop*, Levels> written = std::exchange(levels_, {});
    Layout layout = gang_per_thread(is_short ? cost::block_threads : cost::row_block_threads);
    layout.is_flat = true;
    levels_ = written;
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
    for (const auto& [loop, children] : nest_) {
      if (!children.empty()) continue;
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

  Layout without_inner_loops() {
    const auto is_gang_only = [&](const Loop* loop) { return levels_[loop] == gangs; };
    if (gangs_can_be_small() && std::ranges::all_of(tops_, is_gang_only))
      return gang_per_thread(cost::block_threads);
    give_lanes_to_innermost_loops();
    return finish(fixed_axes(used() & ~gangs ? vector_length_or(block_size()) : 1, 1));
  }

  // Outer loops over gangs, inner ones over lanes.
  Layout rows(unsigned vector_length) {
    const std::map<const Loop*, Levels> written = levels_;
    const bool packs_rows = vector_length <= warp_size && gangs_can_be_small();
    const unsigned length = packs_rows ? vector_length : std::max(vector_length, warp_size);
    give_lanes_to_innermost_loops();
    for (const Loop* loop : tops_) {
      for (const Loop* inner : nest_[loop]) levels_[inner] = lanes;
      if (packs_rows) levels_[loop] |= workers;
    }
    Layout layout =
        finish(packs_rows ? fixed_axes(length, cost::row_block_threads / length, workers)
                          : fixed_axes(length, 1));
    levels_ = written;
    return layout;
  }

  // The best vector length depends on the trip counts, so the plan picks among several kernels.
  std::vector<Layout> with_inner_loops() {
    const auto is_gang_nest = [&](const Loop* loop) {
      return nest_[loop].empty() || levels_[loop] & gangs;
    };
    if (!std::ranges::all_of(tops_, is_gang_nest)) return {as_written()};
    if (function_.sizes[vector] != size_unspecified) return {rows(vector_length_or(0))};
    // Shared memory limits how many gangs run at one time, so each must then be larger.
    const std::int64_t least_length = gang_storage_bytes() / cost::shared_bytes_per_thread;
    if (least_length > warp_size)
      return {rows(least_length > cost::row_block_threads ? cost::block_threads
                                                          : cost::row_block_threads)};

    Builder& plan = host_.plan();
    Value* row_count = plan.i64(0);
    Value* length = plan.i64(0);
    bool differs_by_row = false;
    const auto raise = [&](Value*& most, const Loop& loop) {
      Value* count = most ? host_.iterations(*loop.counted()) : nullptr;
      most = count ? plan.binary(Op::umax, most, count) : nullptr;
    };
    for (const Loop* top : tops_)
      for (const Loop* inner : nest_[top]) {
        raise(row_count, *top);
        raise(length, *inner);
        for (const Dimension& dimension : dimensions_of(*inner->counted()))
          differs_by_row |=
              loops_.contains(*top, dimension.trips) && depends_on_memory(*dimension.trips);
      }
    // Rows whose lengths are read from memory are those of sparse matrices and neighbour lists.
    if (!length)
      length = plan.i64(differs_by_row ? cost::max_trips_for_narrow_vector : cost::block_threads);
    if (!row_count) row_count = plan.i64(cost::rows_to_fill_device);

    Value* few_rows = plan.binary_constant(Op::ult, row_count, cost::rows_to_fill_device);
    Value* long_rows = plan.select(few_rows, plan.i64(cost::block_threads),
                                   plan.i64(cost::min_trips_for_block_vector));
    std::vector<Layout> layouts{rows(cost::block_threads), rows(cost::narrow_vector),
                                rows(warp_size)};
    layouts[0].condition = plan.binary(Op::ule, long_rows, length);
    layouts[1].condition =
        plan.binary(Op::bit_and, plan.logical_not(few_rows),
                    plan.binary_constant(Op::ule, length, cost::max_trips_for_narrow_vector));
    if (!gangs_can_be_small() || least_length > cost::narrow_vector)
      layouts.erase(layouts.begin() + 1);
    return layouts;
  }

  [[nodiscard]] std::int64_t gang_storage_bytes() const {
    std::int64_t bytes = 0;
    for (const Value* value : function_.instructions()) {
      const Loop* owner = value->op == Op::alloca ? analysis::owner_of(*value, loops_) : nullptr;
      if (value->op == Op::alloca && (!owner || std::ranges::count(tops_, owner)))
        bytes += value->immediate;
    }
    return bytes;
  }

  static bool depends_on_memory(const Value& value, unsigned depth = 0) {
    const auto does = [&](const Value* operand) { return depends_on_memory(*operand, depth + 1); };
    return value.op == Op::load ||
           (depth < cost::max_searched_depth && std::ranges::any_of(value.operands(), does));
  }

  // Each level on its own axis, with the sizes that the user gave.
  Layout as_written() {
    if (!is_pinned_ && !routine_levels_) give_lanes_to_innermost_loops();
    const std::int64_t asked = function_.sizes[worker];
    if (!is_pinned_ && asked != size_unspecified && !routine_levels_)
      for (const Loop* loop : tops_)
        if (levels_[loop] & lanes) levels_[loop] |= workers;
    const bool has_workers = used() & workers;
    if (!(used() & ~gangs)) return finish(fixed_axes(1, 1));

    AxisDimensions axes;
    axes.vector_length = vector_length_or(is_pinned_ || has_workers ? warp_size : block_size());
    axes.vector_length_varies = function_.sizes[vector] == size_at_run_time;
    const unsigned shortest = axes.vector_length_varies ? warp_size : axes.vector_length;
    const unsigned most =
        std::min(cost::max_block_threads / shortest,
                 axes.vector_length > warp_size ? cost::named_barriers : warp_size);
    const unsigned usual =
        is_pinned_ ? cost::pinned_workers : std::max(block_size() / shortest, 1U);
    axes.max_workers = !has_workers ? 1
                       : asked == size_at_run_time
                           ? most
                           : std::min<std::int64_t>(asked ? asked : usual, most);
    axes.max_threads = std::min(axes.vector_length * axes.max_workers, cost::max_block_threads);
    return finish(axes);
  }

  Layout finish(const AxisDimensions& axes) {
    Layout layout;
    layout.source = &function_;
    layout.axes = axes;
    layout.is_pinned = is_pinned_;
    layout.has_lone_gang_loop = !is_pinned_ && !routine_levels_ && is_lone_ && gangs_can_be_small();
    const bool has_gang_loop =
        std::ranges::any_of(levels_, [](const auto& entry) { return entry.second & gangs; });
    layout.has_one_gang =
        function_.construct == Construct::parallel || function_.construct == Construct::target
            ? function_.sizes[gang] == 1 || (are_gangs_free() && !(used() & gangs))
            : !has_gang_loop;
    for (const Loop* loop : loops_.all()) layout.levels.push_back(levels_[loop]);
    return layout;
  }

  Unit& unit_;
  const Function& function_;
  HostView& host_;
  analysis::Loops loops_;
  bool is_pinned_ = false;
  bool is_lone_ = false;
  Levels routine_levels_ = 0;
  std::map<const Loop*, Levels> levels_;
  // The loops that have levels: the outermost ones, and those directly in each.
  std::vector<const Loop*> tops_;
  std::map<const Loop*, std::vector<const Loop*>> nest_;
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

std::vector<Layout> choose_layouts(Unit& unit, const Function& function, HostView& host) {
  return Chooser(unit, function, host).run();
}

}  // namespace gangway::reorg
