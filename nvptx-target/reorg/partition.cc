// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/reorg/partition.h"

#include <algorithm>

#include "nvptx-target/cost-model.h"
#include "nvptx-target/reorg/reorg.h"
#include "nvptx-target/reorg/tiles.h"

namespace gangway::reorg {

using namespace ir;
using analysis::Loop;
using passes::LoopBody;

MixedRadix::MixedRadix(Builder& builder, Launch& launch, const std::vector<Value*>& bases)
    : total_(builder.i64(1)) {
  const auto once = [&](Value* value) {
    return &builder.function() == &launch.kernel ? launch.precomputed(value) : value;
  };
  for (Value* base : bases) {
    total_ = builder.binary(Op::mul, total_, base);
    if (bases_.size() + 1 == bases.size()) break;
    bases_.push_back(once(base));
    reciprocals_.push_back(
        builder.binary(Op::udiv, builder.i64(-1), builder.binary_constant(Op::umax, base, 1)));
  }
  if (!bases_.empty()) is_narrow_ = once(builder.binary_constant(Op::ule, total_, UINT32_MAX));
}

// The estimate of a quotient is right or one too small.
std::vector<Value*> MixedRadix::digits_as(Builder& builder, Value* number, Type type) const {
  std::vector<Value*> result;
  number = builder.resize(number, type, false);
  for (std::size_t i = 0; i < bases_.size(); i++) {
    Value* base = builder.resize(bases_[i], type, false);
    Value* reciprocal = builder.resize(
        builder.binary(Op::lshr, reciprocals_[i], builder.i32(64 - bits_of(type))), type, false);
    Value* quotient = bases_[i]->is_constant() ? builder.binary(Op::udiv, number, base)
                                               : builder.binary(Op::umul_high, number, reciprocal);
    Value* rest = builder.binary(Op::sub, number, builder.binary(Op::mul, quotient, base));
    Value* is_short = bases_[i]->is_constant() ? builder.constant(Type::i1, 0)
                                               : builder.binary(Op::ule, base, rest);
    result.push_back(builder.select(is_short, builder.binary(Op::sub, rest, base), rest));
    number = builder.binary(Op::add, quotient, builder.resize(is_short, type, false));
  }
  result.push_back(number);
  return result;
}

std::vector<Value*> MixedRadix::digits(Builder& builder, Value* number) const {
  if (bases_.empty()) return {number};
  std::vector<Variable> variables;
  const auto compute = [&](Type type) {
    for (std::size_t i = 0; Value * digit : digits_as(builder, number, type)) {
      if (i == variables.size()) variables.emplace_back(builder, Type::i64);
      variables[i++].set(builder, builder.resize(digit, Type::i64, false));
    }
  };
  if_then(
      builder, is_narrow_, [&] { compute(Type::i32); }, [&] { compute(Type::i64); });
  std::vector<Value*> result;
  result.reserve(variables.size());
  for (const Variable& variable : variables) result.push_back(variable.get(builder));
  return result;
}

Value* wide_trips(Builder& builder, const Dimension& dimension) {
  return dimension.trips->is_constant()
             ? builder.i64(static_cast<std::int64_t>(unsigned_value(*dimension.trips)))
             : builder.resize(dimension.trips, Type::i64, false);
}

bool can_be_turned_off(const Value* value) {
  return analysis::is_plain(*value) || value->op == Op::loop || value->op == Op::jump ||
         value->op == Op::branch || !value->has_side_effects();
}

std::vector<Cloner> run_those_that_exist(LoopBody& body, const analysis::LoopTraffic& traffic,
                                         const std::vector<LoopBody::Iteration>& iterations,
                                         const std::vector<std::vector<Existence>>& conditions) {
  Builder& builder = body.builder();
  std::vector<std::vector<Value*>> before(iterations.size());
  for (std::size_t copy = 0; copy < iterations.size(); copy++)
    for (const Variable& variable : iterations[copy].variables)
      before[copy].push_back(variable.get(builder));
  std::vector<Cloner> copies = body.emit_jammed(iterations);
  std::vector<Value*> accesses = traffic.private_loads();
  for (const analysis::LoopTraffic::Access& access : traffic.accesses())
    accesses.push_back(access.instruction);
  std::set<std::pair<const Value*, analysis::LoopTraffic::Dimensions>> done;
  for (std::size_t copy = 0; copy < copies.size(); copy++) {
    Value* exists = builder.constant(Type::i1, 1);
    for (const auto& [dimensions, condition] : conditions[copy]) {
      exists = builder.binary(Op::bit_and, exists, condition);
      for (Value* access : accesses) {
        Value* own = copies[copy](access);
        if (traffic.varies(access) & dimensions && done.emplace(own, dimensions).second)
          add_predicate(own, condition);
      }
    }
    for (std::size_t i = 0; i < before[copy].size(); i++) {
      const Variable& variable = iterations[copy].variables[i];
      variable.set(builder, builder.select(exists, variable.get(builder), before[copy][i]));
    }
  }
  return copies;
}

Accumulators::Accumulators(LoopBody& body, const Threads& threads, Levels axes, unsigned copies)
    : body_(body), threads_(threads), copies_(copies) {
  Builder& builder = body.builder();
  const std::vector<LoopBody::Carried>& carried = body.carried();
  copies_[0] = body.variables();
  for (std::size_t i = 0; i < carried.size(); i++) {
    for (unsigned copy = 1; copy < copies; copy++)
      copies_[copy].emplace_back(builder, carried[i].initial->type);
    if (carried[i].attributes.flags & imaginary) continue;
    reductions_.push_back({i});
    for (std::size_t j = 0; j < carried.size() && carried[i].attributes.flags & real; j++)
      if (carried[j].attributes.flags & imaginary &&
          carried[j].attributes.immediate == carried[i].attributes.immediate)
        reductions_.back().push_back(j);
  }
  for (std::size_t r = 0; r < reductions_.size(); r++) {
    const Partial initial = get(0, r);
    const Partial identity = identity_like(builder, initial);
    set(0, r, choose(builder, threads.is_leader(builder, axes), initial, identity));
    for (unsigned copy = 1; copy < copies; copy++) set(copy, r, identity);
  }
}

Partial Accumulators::get(std::size_t copy, std::size_t reduction) const {
  Partial value{body_.carried()[reductions_[reduction][0]].attributes.combiner, {}};
  for (const std::size_t part : reductions_[reduction])
    value.parts.push_back(copies_[copy][part].get(body_.builder()));
  return value;
}

void Accumulators::set(std::size_t copy, std::size_t reduction, const Partial& value) const {
  for (std::size_t i = 0; i < value.parts.size(); i++)
    copies_[copy][reductions_[reduction][i]].set(body_.builder(), value.parts[i]);
}

void Accumulators::finish(Levels outer, Levels inner) {
  Builder& builder = body_.builder();
  for (std::size_t r = 0; r < reductions_.size(); r++) {
    Partial total = get(0, r);
    for (std::size_t copy = 1; copy < copies_.size(); copy++)
      total = join(builder, total, get(copy, r));
    if (outer != inner) {
      Value* counts = threads_.is_leader(builder, inner);
      total = threads_.reduce(builder, outer,
                              choose(builder, counts, total, identity_like(builder, total)));
    }
    set(0, r, total);
  }
}

namespace {

// Numbers the iterations, last dimension fastest, and deals them to the threads in turn.
class Dealer {
 public:
  Dealer(Launch& launch, const Layout& layout, const Loop& loop,
         const analysis::LoopTraffic& traffic, unsigned copies)
      : launch_(launch),
        threads_(loop.header->function.axes, launch.unit.module),
        attributes_(loop.counted()->loop),
        outer_(threads_.group_in(loop.parent)),
        inner_(threads_.group_in(&loop)),
        traffic_(traffic),
        is_lone_(layout.has_lone_gang_loop),
        copies_(copies),
        body_(loop),
        b_(body_.builder()),
        radix_(b_, launch, bases()),
        accumulators_(body_, threads_, outer_ & ~inner_, copies) {
    // GCC gives each gang one block of the iterations.
    if (layout.is_pinned && attributes_.gang_chunk == 0) attributes_.gang_chunk = -1;
  }

  void run() {
    const Levels levels = attributes_.levels;
    Value* total = radix_.total();
    // A vector loop outside any worker loop is for the first worker alone.
    if (outer_ & ~inner_ & workers & ~levels)
      total = b_.select(threads_.is_leader(b_, workers), total, b_.i64(0));
    if (levels & gangs && is_lone_) {
      deal_to_blocks(total);
    } else if (levels & gangs && attributes_.gang_chunk) {
      deal_chunks(total);
    } else {
      const bool is_simple = body_.dimensions().size() == 1 && !(levels & gangs);
      const Type type = is_simple ? body_.dimensions()[0].trips->type : Type::i64;
      deal(nullptr, b_.resize(total, type, false), levels);
    }
    accumulators_.finish(outer_, inner_);
  }

 private:
  Value* wide(Value* value) { return b_.resize(value, Type::i64, false); }

  std::vector<Value*> bases() {
    std::vector<Value*> result;
    for (const Dimension& dimension : body_.dimensions())
      result.insert(result.begin(), wide_trips(b_, dimension));
    return result;
  }

  std::vector<Value*> indexes_of(Value* number) {
    std::vector<Value*> indexes = radix_.digits(b_, number);
    std::ranges::reverse(indexes);
    for (std::size_t d = 0; d < indexes.size(); d++) indexes[d] = body_.index_at(d, indexes[d]);
    return indexes;
  }

  void deal_to_blocks(Value* total) {
    const Levels in_block = attributes_.levels & ~gangs;
    const AxisDimensions& axes = launch_.kernel.axes;
    Value* span = b_.binary(Op::mul, in_block & workers ? launch_.pass(launch_.workers) : b_.i64(1),
                            !(in_block & lanes)         ? b_.i64(1)
                            : axes.vector_length_varies ? launch_.pass(launch_.vector_length)
                                                        : b_.i64(axes.vector_length));
    launch_.for_each_block(b_, b_.divide_rounding_up(total, span), [&](Value* block) {
      Value* number = b_.binary(Op::add, b_.binary(Op::mul, block, span),
                                wide(threads_.position(b_, in_block)));
      if_then(b_, b_.binary(Op::ult, number, total), [&] {
        body_.emit({{}, body_.variables(), indexes_of(number)});
      });
    });
  }

  // In OpenACC a chunk counts iterations for each of the gang's threads, as GCC has it.
  void deal_chunks(Value* total) {
    const Levels in_gang = attributes_.levels & ~gangs;
    Value* span = launch_.kernel.construct == Construct::target
                      ? b_.i64(1)
                      : wide(threads_.extent(b_, in_gang));
    Value* gang_count = threads_.extent(b_, gangs);
    Value* each = attributes_.gang_chunk > 0
                      ? b_.i64(attributes_.gang_chunk)
                      : b_.divide_rounding_up(total, b_.binary(Op::mul, gang_count, span));
    Value* chunk = b_.binary(Op::mul, each, span);
    Value* first = b_.binary(Op::mul, threads_.position(b_, gangs), chunk);
    for_strided(b_, first, b_.binary(Op::mul, gang_count, chunk), total, [&](Value* base) {
      deal(base, b_.binary(Op::umin, chunk, b_.binary(Op::sub, total, base)), in_gang);
    });
  }

  // Runs `count` iterations from `base` (or from zero), split along `axes`.
  void deal(Value* base, Value* count, Levels axes) {
    Value* stride = b_.resize(threads_.extent(b_, axes), count->type, false);
    Value* first = b_.resize(threads_.position(b_, axes), count->type, false);
    for_strided(b_, first, b_.binary_constant(Op::mul, stride, copies_), count, [&](Value* number) {
      std::vector<LoopBody::Iteration> group;
      std::vector<std::vector<Existence>> conditions(copies_);
      const auto layers = layers_apart(body_.dimensions(), b_.function().axes.vector_length);
      for (unsigned copy = 0; copy < copies_; copy++) {
        Value* distance = b_.binary_constant(Op::mul, stride, copy);
        group.push_back({{}, accumulators_.of_copy(copy)});
        if (copy > 0 && layers) {
          group.back().indexes = group.front().indexes;
          group.back().indexes[0] = body_.index_after(0, group.front().indexes[0], copy * *layers);
        } else {
          Value* mine = b_.binary(Op::add, number, distance);
          group.back().indexes = indexes_of(base ? b_.binary(Op::add, base, mine) : mine);
        }
        if (copy > 0)
          conditions[copy] = {
              {layers ? 1 : ~0ULL,
               b_.binary(Op::ult, distance, b_.binary(Op::sub, count, number, nuw))}};
      }
      run_those_that_exist(body_, traffic_, group, conditions);
    });
  }

  Launch& launch_;
  Threads threads_;
  LoopAttributes attributes_;
  Levels outer_;
  Levels inner_;
  const analysis::LoopTraffic& traffic_;
  bool is_lone_;
  unsigned copies_;
  LoopBody body_;
  Builder& b_;
  MixedRadix radix_;
  Accumulators accumulators_;
};

void ask_for_blocks(Launch& launch, const Loop& loop, const Layout& layout) {
  const Levels levels = loop.counted()->loop.levels;
  if (!(levels & gangs) || layout.has_lone_gang_loop) return;
  const bool is_in_kernel = &loop.header->function == &launch.kernel;
  Value* iterations = is_in_kernel ? launch.host.iterations(*loop.counted()) : nullptr;
  // A program that reads its position may count on as many gangs as workers, on any device.
  if (layout.is_pinned) launch.can_use(launch.host.plan().i64(cost::pinned_workers));
  if (!iterations || layout.is_pinned) return launch.can_use(nullptr);
  Builder& plan = launch.host.plan();
  Value* span = plan.binary(Op::mul, levels & workers ? launch.workers : plan.i64(1),
                            levels & lanes ? launch.vector_length : plan.i64(1));
  launch.can_use(plan.divide_rounding_up(iterations, span));
}

}  // namespace

void partition_loops(Launch& launch, Function& function, const Layout& layout) {
  passes::Room room;
  passes::rewrite_loops(
      function, [](const Loop& loop) { return loop.is_parallel(); },
      [&](const Loop& loop, const analysis::Loops& loops) {
        if (layout.is_tiled) return tile_over_grid(launch, layout, loop, loops);
        if (layout.is_flat) return spread_over_grid(launch, loop, loops);
        ask_for_blocks(launch, loop, layout);
        const analysis::LoopTraffic traffic(loop, loops);
        // A gang loop mostly has a thread for each iteration.
        const bool jams = loop.counted()->loop.levels == lanes && !layout.is_pinned &&
                          !function.axes.vector_length_varies && ~traffic.jammable() == 0 &&
                          std::ranges::all_of(loop.instructions(), can_be_turned_off) &&
                          launch.unit.is_enabled("jam");
        const unsigned copies =
            jams ? vector_loop_copies(loop, traffic, function.axes.vector_length) : 1;
        Dealer(launch, layout, loop, traffic, copies > 1 && room.take(loop, copies) ? copies : 1)
            .run();
      });
}

}  // namespace gangway::reorg
