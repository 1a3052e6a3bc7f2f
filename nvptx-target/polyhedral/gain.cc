// SPDX-License-Identifier: GPL-3.0-or-later
// Counts how often each block runs, with every index at the middle of its range.  The count is code
// for the plan, since it depends on the arguments.
#include <algorithm>

#include "nvptx-target/ir/edit.h"
#include "nvptx-target/plan.h"
#include "nvptx-target/polyhedral/automatic.h"
#include "nvptx-target/polyhedral/editing.h"
#include "nvptx-target/polyhedral/tuning.h"

namespace gangway::polyhedral {
namespace {

using namespace ir;
using analysis::Loop;

// A count, times a block's size, still fits an i64.
constexpr std::int64_t max_count = std::int64_t{1} << 40;

class Estimator {
 public:
  explicit Estimator(Value& accept)
      : accept_(accept), loops_(accept.block()->function), builder_(&accept) {}

  void run() {
    const Block* start = accept_.block()->successors().front();
    Value* host = builder_.i64(0);
    Value* device = builder_.binary_constant(
        Op::add, builder_.binary_constant(Op::udiv, accept_.operand(0), cost::bytes_per_nanosecond),
        cost::offload_nanoseconds);
    for (const Block* block : loops_.dominators().order()) {
      if (!loops_.dominators().dominates(start, block)) continue;
      const Traffic& traffic = traffic_[block] =
          block == start ? Traffic{builder_.i64(1), builder_.i64(1), cost::lone_gang_threads}
                         : traffic_into(block);
      std::int64_t size = 0;
      for (const Value* value : *block) size += static_cast<std::int64_t>(cost::size_of(*value));
      Value* work = builder_.binary_constant(Op::mul, traffic.runs, size);
      host = builder_.binary(Op::add, host, work);
      add(device, builder_.binary(Op::udiv, work, traffic.threads), cost::thread_nanoseconds);
      if (block->last()->loop.levels & level(gang))
        add(device, traffic.runs, cost::launch_nanoseconds);
    }
    host = builder_.binary_constant(Op::udiv, host, cost::host_instructions_per_nanosecond);
    accept_.set_operand(0, builder_.binary(Op::sub, host, device));
  }

 private:
  struct Traffic {
    Value* runs;
    Value* threads;  // that share those runs
    std::int64_t most_threads;
  };

  void add(Value*& sum, Value* count, std::int64_t each) {
    sum = builder_.binary(Op::add, sum, builder_.binary_constant(Op::mul, count, each));
  }

  Value* product(Value* a, Value* b, std::int64_t most) {
    Value* room =
        builder_.binary(Op::udiv, builder_.i64(most), builder_.binary_constant(Op::umax, a, 1));
    return builder_.binary(Op::mul, a, builder_.binary(Op::umin, b, room));
  }

  // Null if the plan cannot tell.
  Value* typical(Value* value) {
    if (value->is_constant() || value->op == Op::parameter || value->op == Op::host_load)
      return value;
    if (const auto found = typical_.find(value); found != typical_.end()) return found->second;
    Value* result = nullptr;
    if (value->op == Op::index) {
      const auto [start, step, trips] = dimensions_of(*value->block()->last())[value->immediate];
      if (typical(start) && typical(step) && typical(trips)) {
        Value* half = builder_.binary_constant(Op::udiv, typical(trips), 2);
        result =
            builder_.binary(Op::add, typical(start), builder_.binary(Op::mul, half, typical(step)));
      }
    } else if (value->block() && plan_can_compute(*value) &&
               std::ranges::all_of(value->operands(), [&](Value* v) { return typical(v); })) {
      Cloner cloner(builder_.function());
      for (Value* operand : value->operands()) cloner.map(operand, typical(operand));
      result = cloner.copy(*value, builder_);
    }
    return typical_[value] = result;
  }

  Traffic traffic_into(const Block* block) {
    const Loop* loop = loops_.around(block);
    const Block* above = loops_.dominators().parent(block);
    while (loops_.around(above) && !loops_.around(above)->encloses(loop))
      above = loops_.dominators().parent(above);
    Traffic traffic = traffic_.at(above);
    const Value* end = above->last();
    if (loop && loop->header == block && !loop->counted())
      traffic.runs = product(traffic.runs, builder_.i64(cost::loop_weight), max_count);
    const analysis::Blocks sources = loops_.dominators().predecessors(block);
    if (sources.size() != 1 || sources.front() != above) return traffic;
    if (end->op == Op::branch && is_known_to_plan(end->operands())) {
      Value* holds = typical(end->operand(0));
      traffic.runs = builder_.select(block == end->blocks[0] ? holds : builder_.logical_not(holds),
                                     traffic.runs, builder_.i64(0));
    }
    if (end->op != Op::loop) return traffic;
    if (end->loop.levels & level(gang)) traffic.most_threads = cost::device_threads;
    for (const Dimension& dimension : dimensions_of(*end)) {
      Value* known = typical(dimension.trips);
      Value* trips =
          known ? builder_.resize(known, Type::i64, false) : builder_.i64(cost::loop_weight);
      traffic.runs = product(traffic.runs, trips, max_count);
      if (end->loop.order == LoopAttributes::Order::independent)
        traffic.threads = product(traffic.threads, builder_.binary_constant(Op::umax, trips, 1),
                                  traffic.most_threads);
    }
    return traffic;
  }

  Value& accept_;
  const analysis::Loops loops_;
  Builder builder_;
  std::unordered_map<const Block*, Traffic> traffic_;
  std::unordered_map<const Value*, Value*> typical_;
};

}  // namespace

void estimate_gain(Value& accept) { Estimator(accept).run(); }

}  // namespace gangway::polyhedral
