// SPDX-License-Identifier: GPL-3.0-or-later
#include <algorithm>

#include "nvptx-target/cost-model.h"
#include "nvptx-target/reorg/partition.h"

namespace gangway::reorg {
namespace {

using namespace ir;
using passes::LoopBody;

// Where a thread stands in its cell along one side.  All but `spacing` have the dimension's type.
struct Place {
  Value* corner;     // the cell's first iteration
  Value* room;       // the iterations from there to the loop's end
  Value* offset;     // the thread's first iteration, from the corner
  unsigned spacing;  // between the thread's iterations
};

class Spreader {
 public:
  Spreader(Launch& launch, const analysis::Loop& loop, Shape shape)
      : launch_(launch),
        threads_(launch.kernel.axes, launch.unit.module),
        shape_(std::move(shape)),
        body_(loop),
        b_(body_.builder()),
        accumulators_(body_, threads_, 0, shape_.copies()) {}

  void run() {
    decide_on_jamming();
    std::vector<Value*> cells_along;
    for (const Shape::Side& side : shape_.sides) cells_along.push_back(cells_along_side(side));
    const MixedRadix cells(b_, launch_, cells_along);

    const unsigned cells_per_block = launch_.kernel.axes.max_threads / shape_.threads();
    Value* thread = threads_.position(b_, lanes);
    Value* cell_count = launch_.precomputed(cells.total());
    launch_.for_each_block(
        b_, b_.divide_rounding_up(cells.total(), b_.i64(cells_per_block)), [&](Value* block) {
          Value* in_block = cells_per_block == 1
                                ? b_.i32(0)
                                : b_.binary_constant(Op::udiv, thread, shape_.threads());
          Value* cell = b_.binary(Op::add, b_.binary_constant(Op::mul, block, cells_per_block),
                                  b_.resize(in_block, Type::i64, false));
          if_then(b_,
                  cells_per_block == 1 ? b_.constant(Type::i1, 1)
                                       : b_.binary(Op::ult, cell, cell_count),
                  [&] { run_cell(cells.digits(b_, cell), thread); });
        });
    accumulators_.finish(0, 0);
  }

 private:
  [[nodiscard]] Value* trips(const Shape::Side& side) const {
    return body_.dimensions()[side.dimension].trips;
  }

  void run_cell(const std::vector<Value*>& cell, Value* thread) {
    find_places(cell, thread);
    std::vector<Value*> counts(shape_.sides.size());
    const Code one_by_one = [&] { run_one_by_one(counts, counts.size()); };
    shape_.copies() == 1 ? one_by_one()
                         : if_then(
                               b_, is_complete(), [&] { run_together(); }, one_by_one);
  }

  // A small loop needs every thread that it can get.
  void decide_on_jamming() {
    jams_ = b_.constant(Type::i1, 1);
    if (shape_.copies() == 1) return;
    Value* iterations = b_.i64(1);
    for (const Shape::Side& side : shape_.sides) {
      iterations = b_.binary(Op::mul, iterations, b_.resize(trips(side), Type::i64, false));
      if (side.copies > 1)
        jams_ = b_.binary(
            Op::bit_and, jams_,
            b_.binary(Op::ule, b_.constant(trips(side)->type, 2L * side.threads * side.copies),
                      trips(side)));
    }
    Value* multiprocessors = launch_.pass(launch_.host.plan().emit(Op::multiprocessors, Type::i64));
    Value* enough = b_.binary_constant(Op::mul, multiprocessors,
                                       cost::min_threads_after_jamming * shape_.copies());
    jams_ = b_.binary(Op::bit_and, jams_, b_.binary(Op::ule, enough, iterations));
    jams_ = launch_.precomputed(jams_);
  }

  Value* copies(const Shape::Side& side, Type type) {
    return b_.select(jams_, b_.constant(type, side.copies), b_.constant(type, 1));
  }
  Value* extent(const Shape::Side& side, Type type) {
    return b_.binary_constant(Op::mul, copies(side, type), side.threads);
  }

  Value* cells_along_side(const Shape::Side& side) {
    Value* count = wide_trips(b_, body_.dimensions()[side.dimension]);
    return side.threads * side.copies == 1 ? count
                                           : b_.divide_rounding_up(count, extent(side, Type::i64));
  }

  void find_places(const std::vector<Value*>& cell, Value* thread) {
    places_.clear();
    for (const Shape::Side& side : shape_.sides) {
      const Type type = trips(side)->type;
      Value* corner =
          b_.binary(Op::mul, b_.resize(cell[places_.size()], type, false), extent(side, type));
      Value* mine = b_.resize(b_.binary_constant(Op::urem, thread, side.threads), type, false);
      thread = b_.binary_constant(Op::udiv, thread, side.threads);
      places_.push_back({corner, b_.binary(Op::sub, trips(side), corner),
                         side.has_runs ? b_.binary(Op::mul, mine, copies(side, type)) : mine,
                         side.has_runs ? 1 : side.threads});
    }
  }

  // Whether all of this thread's iterations exist.
  Value* is_complete() {
    Value* result = jams_;
    for (std::size_t s = 0; s < places_.size(); s++) {
      const Place& place = places_[s];
      if (shape_.sides[s].threads * shape_.sides[s].copies == 1) continue;
      Value* last = b_.binary_constant(Op::add, place.offset,
                                       std::int64_t{shape_.sides[s].copies - 1} * place.spacing);
      result = b_.binary(Op::bit_and, result, b_.binary(Op::ult, last, place.room));
    }
    return result;
  }

  void run_together() {
    std::vector<std::vector<Value*>> indexes;
    for (std::size_t s = 0; s < places_.size(); s++) {
      const Shape::Side& side = shape_.sides[s];
      Value* first =
          body_.index_at(side.dimension, b_.binary(Op::add, places_[s].corner, places_[s].offset));
      indexes.emplace_back();
      for (std::int64_t copy = 0; copy < side.copies; copy++)
        indexes.back().push_back(
            body_.index_after(side.dimension, first, copy * places_[s].spacing));
    }
    std::vector<LoopBody::Iteration> iterations;
    for (unsigned copy = 0; copy < shape_.copies(); copy++) {
      LoopBody::Iteration iteration{
          {}, accumulators_.of_copy(copy), std::vector<Value*>(places_.size())};
      unsigned rest = copy;
      for (std::size_t s = 0; s < places_.size(); rest /= shape_.sides[s++].copies)
        iteration.indexes[shape_.sides[s].dimension] = indexes[s][rest % shape_.sides[s].copies];
      iterations.push_back(std::move(iteration));
    }
    body_.emit_jammed(iterations);
  }

  // Loops over the first `sides` sides.
  void run_one_by_one(std::vector<Value*>& counts, std::size_t sides) {
    if (sides == 0) return body_.emit(counts);
    const Shape::Side& side = shape_.sides[sides - 1];
    const Place& place = places_[sides - 1];
    const auto run_at = [&](Value* offset) {
      counts[side.dimension] = b_.binary(Op::add, place.corner, offset);
      run_one_by_one(counts, sides - 1);
    };
    if (side.copies == 1 && side.threads == 1) return run_at(place.offset);
    if (side.copies == 1)
      return if_then(b_, b_.binary(Op::ult, place.offset, place.room),
                     [&] { run_at(place.offset); });
    const Type type = place.offset->type;
    Value* end = b_.binary(Op::add, place.offset,
                           b_.binary_constant(Op::mul, copies(side, type), place.spacing));
    for_strided(b_, place.offset, b_.constant(type, place.spacing),
                b_.binary(Op::umin, end, place.room), run_at);
  }

  Launch& launch_;
  Threads threads_;
  Shape shape_;
  LoopBody body_;
  Builder& b_;
  Accumulators accumulators_;
  Value* jams_ = nullptr;
  std::vector<Place> places_;
};

}  // namespace

void spread_over_grid(Launch& launch, const analysis::Loop& loop, const analysis::Loops& loops) {
  Shape shape =
      choose_shape(loop, analysis::LoopTraffic(loop, loops), launch.kernel.axes.max_threads);
  if (!launch.unit.is_enabled("jam"))
    for (Shape::Side& side : shape.sides) side.copies = 1;
  Spreader(launch, loop, std::move(shape)).run();
}

}  // namespace gangway::reorg
