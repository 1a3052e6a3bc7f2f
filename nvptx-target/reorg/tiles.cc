// SPDX-License-Identifier: GPL-3.0-or-later
// A block takes one rectangle of iterations at a time, and each thread runs its share of them
// jammed. The block fetches each tile together, along the tile's contiguous axis.  While it works
// on one stretch of the inner loop, the next is already on its way into registers.
#include "nvptx-target/reorg/tiles.h"

#include <algorithm>

#include "nvptx-target/cost-model.h"
#include "nvptx-target/ir/diagnostic.h"
#include "nvptx-target/reorg/partition.h"
#include "nvptx-target/reorg/reference-groups.h"
#include "nvptx-target/reorg/tile-shape.h"

namespace gangway::reorg {
namespace {

using namespace ir;
using analysis::Loop;
using passes::LoopBody;
using Point = std::array<Value*, 3>;  // i32 offsets in the block's box, by TileAxis

struct Tile {
  ReferenceGroup group;
  Value* memory;
  std::array<unsigned, 3> strides;  // in elements; 0 for the axis that it lacks
  std::vector<Variable> fetched = {};
};

class Tiler {
 public:
  Tiler(Launch& launch, const Layout& layout, const Loop& loop, const analysis::Loops& loops,
        ReferenceGroups found)
      : launch_(launch),
        threads_(launch.kernel.axes, launch.unit.module),
        loop_(loop),
        loops_(loops),
        found_(std::move(found)),
        mma_rows_(layout.mma_rows),
        shape_(found_, mma_rows_),
        traffic_(loop, loops),
        body_(loop),
        b_(body_.builder()),
        accumulators_(body_, threads_, 0, shape_.copies()) {}

  void run() {
    for (const ReferenceGroup& group : mma_rows_ ? found_.factors : found_.groups)
      declare_tile(group);
    std::vector<std::size_t> order(found_.dimensions.begin(), found_.dimensions.end());
    for (std::size_t d = body_.dimensions().size(); d-- > 0;)
      if (!std::ranges::count(order, d)) order.push_back(d);
    std::vector<Value*> boxes_along;
    for (std::size_t i = 0; i < order.size(); i++)
      boxes_along.push_back(b_.divide_rounding_up(b_.resize(trips(order[i]), Type::i64, false),
                                                  b_.i64(i < 2 ? shape_.extent[i] : 1)));
    const MixedRadix boxes(b_, launch_, boxes_along);
    thread_ = threads_.position(b_, lanes);
    mine_ = {shape_.first_offset(b_, thread_, x_axis), shape_.first_offset(b_, thread_, y_axis)};

    launch_.for_each_block(b_, boxes.total(), [&](Value* box) {
      enter_box(order, boxes.digits(b_, box));
      if_then(b_, has_work(), [&] { run_box(); });
    });
    accumulators_.finish(0, 0);
    if (found_.inner) stage_inner_loop();
  }

 private:
  [[nodiscard]] Value* trips(std::size_t dimension) const {
    return body_.dimensions()[dimension].trips;
  }

  void declare_tile(const ReferenceGroup& group) {
    const TileShape::Storage storage = shape_.storage(group);
    tiles_.push_back(
        {group, add_shared_variable(launch_.unit.module, launch_.kernel, "tile", storage.bytes, 16),
         storage.strides});
  }

  Value* element(Builder& b, const Tile& tile, const Point& point) const {
    Value* number = b.i32(0);
    for (const TileAxis axis : tile.group.axes)
      number = b.binary(Op::add, number,
                        b.binary_constant(Op::mul, point[axis], tile.strides[axis], nsw), nsw);
    Value* bytes = b.binary_constant(Op::mul, number, bytes_of(tile.group.value->type), nsw);
    return b.offset(tile.memory, b.resize(bytes, Type::i64, true));
  }

  void enter_box(const std::vector<std::size_t>& order, const std::vector<Value*>& box) {
    corner_.resize(order.size());
    for (std::size_t i = 0; i < order.size(); i++) {
      const std::size_t d = order[i];
      Value* done =
          b_.resize(i < 2 ? b_.binary_constant(Op::mul, box[i], shape_.extent[i]) : box[i],
                    trips(d)->type, false);
      corner_[d] = body_.index_at(d, done);
      if (i < 2) room_[i] = room(b_, trips(d), done, shape_.extent[i]);
    }
  }

  // How many of the next `extent` iterations exist, as an i32.
  static Value* room(Builder& b, Value* trips, Value* done, unsigned extent) {
    Value* left = b.binary(Op::sub, trips, b.binary(Op::umin, done, trips));
    return b.resize(b.binary_constant(Op::umin, left, extent), Type::i32, false);
  }

  // A constant part of the offset is added last, so that neighbouring elements share an address.
  static Value* advanced(Builder& b, Value* index, Value* step, Value* offset,
                         std::uint32_t flags) {
    const bool has_constant =
        offset->op == Op::add && offset->operand(1)->is_constant() && step->is_constant(1);
    if (has_constant)
      return b.binary_constant(Op::add, advanced(b, index, step, offset->operand(0), flags),
                               offset->operand(1)->immediate, flags & nsw);
    return b.binary(Op::add, index, b.binary(Op::mul, b.resize(offset, step->type, true), step));
  }

  Value* index_at(Builder& b, TileAxis axis, Value* offset, std::uint32_t flags = 0) const {
    const std::size_t d = found_.dimensions[axis];
    return advanced(b, corner_[d], body_.dimensions()[d].step, offset, flags);
  }

  // Computes a value of the body for the iteration at a point, loading only if `exists`.
  Value* compute(Builder& b, Value* value, const Point& point, Value* exists) {
    Cloner cloner(launch_.kernel);
    const std::function<void(Value*)> visit = [&](Value* at) {
      if (!loops_.contains(loop_, at) || cloner.has(at)) return;
      if (at->op == Op::index) {
        const auto axis = static_cast<TileAxis>(
            std::ranges::find(found_.dimensions, at->immediate) - found_.dimensions.begin());
        return cloner.map(at, at->block() != loop_.header
                                  ? advanced(b, k_start_, k_step_, point[k_axis], at->flags)
                              : axis == k_axis ? corner_[at->immediate]
                                               : index_at(b, axis, point[axis], at->flags));
      }
      std::ranges::for_each(at->operands(), visit);
      Value* copy = cloner.copy(*at, b);
      if (at->op == Op::load) add_predicate(copy, exists);
    };
    if (found_.guard && value != found_.guard) cloner.map(found_.guard, b.constant(Type::i1, 1));
    visit(value);
    return cloner(value);
  }

  // Whether the guard holds at either end of the box along an axis.
  Value* guard_holds_along(Builder& b, Point point, TileAxis axis) {
    point[axis] = b.i32(0);
    Value* at_first = compute(b, found_.guard, point, nullptr);
    point[axis] = b.binary_constant(Op::sub, room_[axis], 1);
    return b.binary(Op::bit_or, at_first, compute(b, found_.guard, point, nullptr));
  }

  Value* has_work() {
    if (!found_.guard) return b_.constant(Type::i1, 1);
    Value* in_first_column = guard_holds_along(b_, {b_.i32(0)}, y_axis);
    return b_.binary(
        Op::bit_or, in_first_column,
        guard_holds_along(b_, {b_.binary_constant(Op::sub, room_[x_axis], 1)}, y_axis));
  }

  // The n-th element of a tile that this thread fetches.
  Point fetched_point(Builder& b, const Tile& tile, unsigned n) const {
    const auto [across, down] = tile.group.axes;
    Point point{};
    point[across] = b.binary_constant(Op::urem, thread_, shape_.extent[across]);
    point[down] =
        b.binary_constant(Op::add, b.binary_constant(Op::udiv, thread_, shape_.extent[across]),
                          std::int64_t{n} * (shape_.threads / shape_.extent[across]), nsw);
    return point;
  }

  Value* exists(Builder& b, const Tile& tile, const Point& point) {
    Value* result = found_.guard
                        ? guard_holds_along(b, point, tile.group.has(x_axis) ? y_axis : x_axis)
                        : b.constant(Type::i1, 1);
    for (const TileAxis axis : tile.group.axes)
      result = b.binary(Op::bit_and, result, b.binary(Op::ult, point[axis], room_[axis]));
    return result;
  }

  void fetch(Builder& b) {
    for (Tile& tile : tiles_) {
      const auto [across, down] = tile.group.axes;
      for (unsigned n = 0; n < shape_.extent[across] * shape_.extent[down] / shape_.threads; n++) {
        const Point point = fetched_point(b, tile, n);
        Value* value = compute(b, tile.group.value, point, exists(b, tile, point));
        if (n == tile.fetched.size()) tile.fetched.emplace_back(b, value->type);
        tile.fetched[n].set(b, value);
      }
    }
  }

  // The tensor cores run on past the inner loop's end, where they must add -0 * 0.
  void publish(Builder& b, Value* length = nullptr) const {
    b.emit(Op::barrier, Type::none);
    for (const Tile& tile : tiles_)
      for (unsigned n = 0; n < tile.fetched.size(); n++) {
        const Point point = fetched_point(b, tile, n);
        Value* value = tile.fetched[n].get(b);
        if (mma_rows_)
          value = b.select(
              b.binary(Op::ult, point[k_axis], length), value,
              launch_.kernel.float_constant(Type::f64, tile.group.has(y_axis) ? -0.0 : 0.0));
        b.store(element(b, tile, point), value);
      }
    b.emit(Op::barrier, Type::none);
  }

  Point point_of_copy(Builder& b, std::size_t copy, Value* k = nullptr) const {
    return {b.binary_constant(Op::add, mine_[x_axis], shape_.offset_of_copy(copy, x_axis), nsw),
            b.binary_constant(Op::add, mine_[y_axis], shape_.offset_of_copy(copy, y_axis), nsw), k};
  }

  void run_box() {
    if (!found_.inner) {
      fetch(b_);
      publish(b_);
    }
    std::vector<LoopBody::Iteration> iterations;
    std::vector<std::vector<Existence>> conditions(shape_.copies());
    std::map<std::pair<TileAxis, std::int64_t>, Value*> indexes;
    for (std::size_t copy = 0; copy < shape_.copies(); copy++) {
      const Point point = point_of_copy(b_, copy);
      iterations.push_back({{}, accumulators_.of_copy(copy), corner_});
      for (const TileAxis axis : {x_axis, y_axis}) {
        const std::size_t d = found_.dimensions[axis];
        Value*& index = indexes[{axis, shape_.offset_of_copy(copy, axis)}];
        if (!index)
          index = body_.index_after(d, index_at(b_, axis, mine_[axis]),
                                    shape_.offset_of_copy(copy, axis));
        iterations.back().indexes[d] = index;
        conditions[copy].push_back({1ULL << d, b_.binary(Op::ult, point[axis], room_[axis])});
      }
    }
    copies_ = run_those_that_exist(body_, traffic_, iterations, conditions);
    if (!found_.inner)
      for (std::size_t copy = 0; copy < copies_.size(); copy++)
        read_tiles(copy, Cloner(launch_.kernel), nullptr);
  }

  // Points a copy's loads at their tiles.  `again` maps the jammed body to a further copy of it.
  void read_tiles(std::size_t copy, const Cloner& again, Value* k) const {
    for (const Tile& tile : tiles_) {
      Value* load = again(copies_[copy](tile.group.value));
      Builder here(load);
      load->set_operands({element(here, tile, point_of_copy(here, copy, k))});
      load->flags = 0;
      load->align = bytes_of(load->type);
      load->alias = AliasClass::any;
    }
  }

  void stage_inner_loop() {
    const analysis::Loops loops(launch_.kernel);
    const Loop& loop = *loops.around(copies_.front()(found_.inner->header));
    const std::vector<Value*> phis = loop.header->phis();
    LoopBody inner(loop);
    Builder& b = inner.builder();
    const Dimension dimension = inner.dimensions().front();
    const unsigned depth = shape_.extent[k_axis];
    k_step_ = dimension.step;
    const auto fetch_from = [&](Value* done) {
      k_start_ = inner.index_at(0, done);
      room_[k_axis] = room(b, dimension.trips, done, depth);
      fetch(b);
    };
    fetch_from(b.constant(dimension.trips->type, 0));
    for_counted(b, b.divide_rounding_up(dimension.trips, b.constant(dimension.trips->type, depth)),
                [&](Value* stretch) {
                  Value* done = b.binary_constant(Op::mul, stretch, depth);
                  Value* length = room(b, dimension.trips, done, depth);
                  publish(b, length);
                  fetch_from(b.binary(Op::add, done, b.resize(length, done->type, false)));
                  if (mma_rows_) return multiply(b, sums_of_copies(inner, phis));
                  for_counted(b, length, [&](Value* k) {
                    const Cloner again =
                        inner.emit({{b.binary(Op::add, done, b.resize(k, done->type, false))},
                                    inner.variables()});
                    for (std::size_t copy = 0; copy < copies_.size(); copy++)
                      read_tiles(copy, again, k);
                  });
                });
  }

  [[nodiscard]] std::vector<Variable> sums_of_copies(const LoopBody& inner,
                                                     const std::vector<Value*>& phis) const {
    std::vector<Variable> sums;
    for (const Cloner& copy : copies_)
      sums.push_back(
          inner
              .carried()[std::ranges::find(phis, copy(found_.inner->header->phis().front())) -
                         phis.begin()]
              .variable);
    return sums;
  }

  // A lane holds a(row, lane % 4) for each of its rows, and b(lane % 4, lane / 4) of each 8
  // columns.
  void multiply(Builder& b, const std::vector<Variable>& sums) const {
    const std::size_t columns = shape_.offsets[x_axis].size();
    const std::size_t halves = mma_rows_ / 8;
    Value* lane = b.binary_constant(Op::urem, thread_, cost::warp_size);
    Value* first_column = b.binary(Op::add, b.binary_constant(Op::bit_and, mine_[x_axis], -8),
                                   b.binary_constant(Op::udiv, lane, 4));
    for (unsigned done = 0; done < shape_.extent[k_axis]; done += 4) {
      Value* k = b.binary_constant(Op::add, b.binary_constant(Op::urem, lane, 4), done, nsw);
      for (std::size_t first = 0; first < sums.size(); first += halves * columns)
        for (std::size_t column = 0; column < columns; column += 2) {
          std::vector<Value*> operands;
          std::vector<const Variable*> targets;
          for (std::size_t copy = first + column; operands.size() < halves; copy += columns) {
            operands.push_back(b.load(Type::f64, element(b, tiles_[0], point_of_copy(b, copy, k))));
            targets.insert(targets.end(), {&sums[copy], &sums[copy + 1]});
          }
          Value* x = b.binary_constant(Op::add, first_column, shape_.offsets[x_axis][column], nsw);
          operands.push_back(b.load(Type::f64, element(b, tiles_[1], {x, nullptr, k})));
          for (const Variable* sum : targets) operands.push_back(sum->get(b));
          Value* product = b.emit(Op::matrix_multiply, Type::tuple, operands, mma_rows_);
          for (std::int64_t i = 0; const Variable* sum : targets)
            sum->set(b, b.emit(Op::extract, Type::f64, {product}, i++));
        }
    }
  }

  Launch& launch_;
  Threads threads_;
  const Loop& loop_;
  const analysis::Loops& loops_;
  ReferenceGroups found_;
  unsigned mma_rows_;
  TileShape shape_;
  analysis::LoopTraffic traffic_;
  LoopBody body_;
  Builder& b_;
  Accumulators accumulators_;
  std::vector<Tile> tiles_;
  std::vector<Cloner> copies_;
  Value* thread_ = nullptr;
  Point mine_{};  // this thread's first iteration
  // The box: each dimension's first index, the first index and step of k, and its size.
  std::vector<Value*> corner_;
  Value* k_start_ = nullptr;
  Value* k_step_ = nullptr;
  Point room_{};
};

// A box that is mostly empty, or too few boxes, would leave threads idle.
Value* pays(HostView& host, const Loop& loop, const ReferenceGroups& found,
            const TileShape& shape) {
  Builder& plan = host.plan();
  const std::vector<Dimension> dimensions = dimensions_of(*loop.counted());
  Value* result = plan.constant(Type::i1, 1);
  const auto require = [&](Value* count, std::int64_t least) {
    result = plan.binary(Op::bit_and, result,
                         plan.binary(Op::ule, plan.constant(count->type, least), count));
  };
  for (std::size_t d = 0; d < dimensions.size(); d++) {
    const std::size_t axis = std::ranges::find(found.dimensions, d) - found.dimensions.begin();
    require(host(dimensions[d].trips), axis < 2 ? shape.extent[axis] / 2 : 2);
  }
  require(host.iterations(*loop.counted()),
          cost::min_boxes * shape.extent[x_axis] * shape.extent[y_axis]);
  if (Value* depth = found.inner ? host(found.inner->counted()->operand(2)) : nullptr)
    require(depth, shape.extent[k_axis]);
  return result;
}

}  // namespace

std::vector<Layout> tiled_layouts(Unit& unit, const Function& function, const Layout& flat,
                                  HostView& host) {
  if (function.sizes[vector] != size_unspecified || !unit.is_enabled("tile")) return {};
  Function& source = clone_function(function, unit.module, unit.module.unused_name(function.name));
  apply_levels(source, flat);
  unit.run("groups", prepare_for_tiles, source);
  const analysis::Loops loops(source);
  const auto loop = std::ranges::find_if(loops.all(), &Loop::is_parallel);
  if (loop == loops.all().end() || !host.iterations(*(*loop)->counted())) return {};
  // Such code could make the threads of a block part ways, or write what the tiles hold.
  const auto acts_outside = [&](const Value* value) {
    return analysis::writes_memory(*value) && value->op != Op::combine &&
           !loops.contains(**loop, value);
  };
  if (std::ranges::any_of(source.instructions(), acts_outside)) return {};
  const std::optional<ReferenceGroups> found = find_reference_groups(**loop, loops);
  if (unit.dumps("groups"))
    Unit::dump("finding reference groups",
               describe(found.value_or(ReferenceGroups()), **loop, loops));
  if (!found) return {};
  for (const ReferenceGroup& group : found->groups)
    unit.remark(group.value->location,
                "this load goes through a tile in shared memory when the loops are long");

  Builder& plan = host.plan();
  std::vector<Layout> layouts;
  for (const auto& [rows, capability] : {std::pair{16U, 90U}, {8U, 80U}, {0U, 70U}}) {
    if (rows && (found->factors.empty() || !unit.is_enabled("mma"))) continue;
    const TileShape shape(*found, rows);
    Layout& layout = layouts.emplace_back(flat);
    layout.source = &source;
    layout.levels.clear();
    layout.axes.vector_length = layout.axes.max_threads = shape.threads;
    layout.is_tiled = true;
    layout.mma_rows = rows;
    layout.min_capability = capability;
    Value* is_able =
        plan.binary(Op::ule, plan.i64(capability), plan.emit(Op::compute_capability, Type::i64));
    layout.condition = plan.binary(Op::bit_and, is_able, pays(host, **loop, *found, shape));
  }
  return layouts;
}

void tile_over_grid(Launch& launch, const Layout& layout, const Loop& loop,
                    const analysis::Loops& loops) {
  std::optional<ReferenceGroups> found = find_reference_groups(loop, loops);
  if (!found) throw InternalError("the reference groups of @" + launch.kernel.name + " are gone");
  launch.kernel.min_capability = layout.min_capability;
  if (found->inner)
    launch.kernel.min_blocks =
        layout.mma_rows ? cost::mma_resident_blocks : cost::tiled_resident_blocks;
  Tiler(launch, layout, loop, loops, std::move(*found)).run();
}

}  // namespace gangway::reorg
