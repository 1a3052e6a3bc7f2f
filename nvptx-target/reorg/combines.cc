// SPDX-License-Identifier: GPL-3.0-or-later
// Threads gather their contributions in registers.  As the kernel ends, each block stores its
// total, and the last block to arrive joins them all in the order of their numbers: no lock, no
// compare-and-swap, and the same bits on every run.
#include <algorithm>

#include "nvptx-target/cost-model.h"
#include "nvptx-target/ir/edit.h"
#include "nvptx-target/ir/structure.h"
#include "nvptx-target/reorg/reorg.h"

namespace gangway::reorg {
namespace {

using namespace ir;

Partial value_of(const Value& combine) {
  return {combine.combiner, {combine.operands().begin() + 1, combine.operands().end()}};
}

std::int64_t part_bytes(const Partial& value) { return bytes_of(value.parts.front()->type); }

Partial load(Builder& builder, const Partial& model, Value* address, std::uint32_t flags = 0) {
  Partial result = model;
  for (int i = 0; i < std::ssize(model.parts); i++)
    result.parts[i] =
        builder.load(model.parts[i]->type, builder.offset(address, i * part_bytes(model)), flags);
  return result;
}

void store(Builder& builder, Value* address, const Partial& value, std::uint32_t flags = 0) {
  for (int i = 0; i < std::ssize(value.parts); i++)
    builder.store(builder.offset(address, i * part_bytes(value)), value.parts[i], flags);
}

void join_into(Builder& builder, Value* address, const Partial& value, std::uint32_t flags = 0) {
  store(builder, address, join(builder, load(builder, value, address, flags), value), flags);
}

bool is_same_in_all_threads(const Value& value, unsigned depth = 0) {
  const auto is_too = [&](const Value* operand) {
    return is_same_in_all_threads(*operand, depth + 1);
  };
  return depth < cost::max_searched_depth && value.op != Op::special &&
         (value.is(OpInfo::pure) || value.op == Op::load) &&
         std::ranges::all_of(value.operands(), is_too);
}

// A variable that gets its value as the kernel ends.
struct Total {
  Value* address;
  Partial model;
  Value* accumulator;  // a stack slot

  [[nodiscard]] std::int64_t bytes() const { return part_bytes(model) * std::ssize(model.parts); }
};

class Combiner {
 public:
  Combiner(Launch& launch, Function& function, const Layout& layout)
      : launch_(launch),
        function_(function),
        has_one_gang_(layout.has_one_gang),
        return_(unify_returns(function)),
        threads_(function.axes, launch.unit.module) {}

  void run() {
    const analysis::Loops loops(function_);
    struct Site {
      Value* combine;
      Levels group;
      bool waits;
    };
    std::vector<Site> sites;
    for (Value* value : function_.instructions())
      if (value->op == Op::combine)
        sites.push_back(
            {value, threads_.group_in(loops.around(value->block())), can_wait(*value, loops)});
    for (const auto& [combine, group, waits] : sites) {
      waits ? accumulate(*combine, group) : join_now(combine, group);
      combine->erase();
    }
    if (totals_.empty()) return;
    Builder builder(return_);
    builder.location = function_.location;
    has_one_gang_ ? finish(builder) : finish_across_blocks(builder);
  }

 private:
  // A lone gang may read the variable again, unless it has no other use for the address.
  [[nodiscard]] bool can_wait(const Value& combine, const analysis::Loops& loops) const {
    const Value* address = combine.operand(0);
    if (&function_ != &launch_.kernel) return false;
    if (has_one_gang_) return is_result_parameter(*address);
    const analysis::Dominators& dominators = loops.dominators();
    return is_same_in_all_threads(*address) &&
           (!address->block() || (dominators.is_reachable(return_->block()) &&
                                  dominators.dominates(address->block(), return_->block())));
  }

  void join_now(Value* combine, Levels group) {
    Builder builder(combine);
    const Partial value = value_of(*combine);
    if_then(builder, threads_.is_leader(builder, group), [&] {
      if (has_one_gang_ && group == threads_.whole_block()) {
        join_into(builder, combine->operand(0), value);
      } else if (value.parts.size() == 1) {
        builder.emit(Op::atomic, value.parts[0]->type, combine->operands())->combiner =
            value.combiner;
      } else {
        builder.call(launch_.unit.require("GOMP_atomic_start").name, Type::none, {});
        join_into(builder, combine->operand(0), value, is_volatile);
        builder.call(launch_.unit.require("GOMP_atomic_end").name, Type::none, {});
      }
    });
  }

  void accumulate(Value& combine, Levels group) {
    const Partial value = value_of(combine);
    auto total = std::ranges::find_if(totals_, [&](const Total& known) {
      return known.address == combine.operand(0) && known.model.combiner == value.combiner;
    });
    if (total == totals_.end()) {
      Builder start(function_.entry()->first());
      total = totals_.insert(total, {combine.operand(0), value, nullptr});
      total->accumulator = start.stack_slot(total->bytes(), part_bytes(value));
      store(start, total->accumulator, identity_like(start, value));
    }
    Builder builder(&combine);
    Value* leads = threads_.is_leader(builder, group);
    join_into(builder, total->accumulator,
              choose(builder, leads, value, identity_like(builder, value)));
  }

  // Joins the block's accumulators, and gives each result to `use` in the first thread.
  void reduce_block(Builder& builder, const std::function<void(std::size_t, const Partial&)>& use) {
    std::vector<Partial> results;
    for (const Total& total : totals_)
      results.push_back(threads_.reduce(builder, threads_.whole_block(),
                                        load(builder, total.model, total.accumulator)));
    if_then(builder, threads_.is_leader(builder, threads_.whole_block()), [&] {
      for (std::size_t i = 0; i < results.size(); i++) use(i, results[i]);
    });
  }

  void finish(Builder& builder) {
    // The variable may also have been written in the region.
    threads_.synchronize(builder, threads_.whole_block());
    reduce_block(builder, [&](std::size_t i, const Partial& result) {
      join_into(builder, totals_[i].address, result, is_volatile);
    });
  }

  void finish_across_blocks(Builder& builder) {
    Builder& plan = launch_.host.plan();
    const Levels block = threads_.whole_block();
    std::vector<Value*> areas;
    for (const Total& total : totals_) areas.push_back(launch_.scratch(plan.i64(total.bytes())));
    const auto slot = [&](std::size_t i, Value* gang) {
      return builder.offset(areas[i], builder.binary_constant(Op::mul, gang, totals_[i].bytes()));
    };
    Value* counter = launch_.pass(plan.emit(Op::counter, Type::ptr));
    Value* gang_count = threads_.extent(builder, gangs);

    const Variable arrived(builder, builder.i32(0));
    reduce_block(builder, [&](std::size_t i, const Partial& result) {
      store(builder, slot(i, threads_.position(builder, gangs)), result);
      if (i + 1 < totals_.size()) return;
      Value* ticket = builder.emit(Op::atomic, Type::i32, {counter, builder.i32(1)});
      ticket->combiner = Op::add;
      ticket->flags = ordered;
      arrived.set(builder, builder.binary_constant(Op::add, ticket, 1));
    });
    Value* count =
        builder.resize(threads_.broadcast(builder, block, arrived.get(builder)), Type::i64, false);
    if_then(builder, builder.binary(Op::eq, count, gang_count), [&] {
      builder.store(counter, builder.i32(0));
      for (const Total& total : totals_)
        store(builder, total.accumulator, identity_like(builder, total.model));
      Value* first = builder.resize(threads_.position(builder, block), Type::i64, false);
      Value* stride = builder.resize(threads_.extent(builder, block), Type::i64, false);
      Value* trips = builder.divide_rounding_up(
          builder.binary(Op::sub, gang_count, builder.binary(Op::umin, first, gang_count)), stride);
      for_counted(builder, builder.resize(trips, Type::i32, false), [&](Value* k) {
        Value* gang = builder.binary(
            Op::add, first, builder.binary(Op::mul, builder.resize(k, Type::i64, false), stride));
        for (std::size_t i = 0; i < totals_.size(); i++)
          join_into(builder, totals_[i].accumulator,
                    load(builder, totals_[i].model, slot(i, gang), is_volatile));
      });
      finish(builder);
    });
  }

  Launch& launch_;
  Function& function_;
  bool has_one_gang_;
  Value* return_;
  Threads threads_;
  std::vector<Total> totals_;
};

}  // namespace

bool is_result_parameter(const Value& value) {
  const auto combines_into_it = [&](const Value* user) {
    return user->op == Op::combine && user->operand(0) == &value;
  };
  return value.op == Op::parameter && !value.users().empty() &&
         std::ranges::all_of(value.users(), combines_into_it);
}

void lower_combines(Launch& launch, Function& function, const Layout& layout) {
  Combiner(launch, function, layout).run();
}

}  // namespace gangway::reorg
