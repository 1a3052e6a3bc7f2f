// SPDX-License-Identifier: GPL-3.0-or-later
// Loops that a directive gives to lanes, but whose iterations may depend on each other.
// OpenMP's `simd` keeps the dependences that vector instructions would, and lanes do not move in
// step; and a program may forget to make private a scalar that a routine sets.
#include <algorithm>
#include <set>

#include "nvptx-target/ir/edit.h"
#include "nvptx-target/ir/structure.h"
#include "nvptx-target/passes/loop-body.h"
#include "nvptx-target/passes/passes.h"
#include "nvptx-target/polyhedral/dependences.h"
#include "nvptx-target/polyhedral/editing.h"
#include "nvptx-target/polyhedral/guard.h"
#include "nvptx-target/polyhedral/polyhedral.h"
#include "nvptx-target/polyhedral/tuning.h"
#include "nvptx-target/remarks.h"
#include "nvptx-target/reorg/launch.h"

namespace gangway::polyhedral {
namespace {

using namespace ir;
using analysis::Loop;

constexpr std::int64_t largest_scalar_bytes = 16;

const Value* scalar_that_callee_sets(const Loop& loop, const analysis::Loops& loops,
                                     const Module& module) {
  for (const Value* call : loop.instructions()) {
    const Function* callee = module.callee(*call);
    if (!callee) continue;
    for (Value* parameter : callee->parameters) {
      const Value* slot = call->operand(parameter->immediate + 1);
      if (slot->op == Op::alloca && slot->immediate <= largest_scalar_bytes &&
          !loop.encloses(analysis::owner_of(*slot, loops)) &&
          std::ranges::any_of(parameter->users(), [&](const Value* user) {
            return user->op == Op::store && analysis::is_plain(*user) &&
                   user->operand(0) == parameter;
          }))
        return slot;
    }
  }
  return nullptr;
}

void order_racing_scalars(const Unit& unit, const Function& function) {
  const analysis::Loops loops(function);
  for (const Loop* loop : std::vector(loops.all().rbegin(), loops.all().rend())) {
    if (!loop->is_parallel() || !analysis::stays_in_gang(*loop)) continue;
    const Value* slot = scalar_that_callee_sets(*loop, loops, unit.module);
    if (!slot) continue;
    unit.remark(loop->counted()->location,
                "loop stays sequential: a routine sets '" + slot->text + "', which is not private");
    make_sequential(*loop->counted());
  }
}

bool is_simd(const Loop& loop) {
  return loop.is_parallel() && loop.counted()->loop.levels == level(vector);
}

// The model of a nest and its guard, which all the `simd` loops in it share.
class GuardedNest {
 public:
  GuardedNest(const Loop& nest, const analysis::Loops& loops) {
    if (loops.is_irreducible()) return;
    if (!within_limit(cost::max_isl_operations, [&] { model.emplace(nest, loops); })) {
      model.reset();
      return;
    }
    for (const Access& access : model->accesses) described[access.instruction] = &access;
    opaque.insert(model->opaque.begin(), model->opaque.end());
  }

  // An i1 that holds only if the model does, computed in front of the nest.
  Value* guard() {
    if (passes_) return passes_;
    Builder builder(model->nest.entries.front()->last());
    passes_ = Guard(*model, builder).build();
    return passes_ = passes_ ? passes_ : builder.constant(Type::i1, 1);
  }

  std::optional<Model> model;  // nothing if the nest is too complex
  std::unordered_map<const Value*, const Access*> described;
  std::set<const Value*> opaque;

 private:
  Value* passes_ = nullptr;
};

// What the iterations of a `simd` loop do to the memory that they share.
class SimdLoop {
 public:
  SimdLoop(const Loop& loop, const analysis::Loops& loops)
      : loop_(loop), loops_(loops), aliasing_(loop.header->function) {
    for (Value* value : loop.instructions()) {
      const bool counts = analysis::is_plain(*value)
                              ? !is_private(*analysis::origin(value->operand(0)))
                              : analysis::writes_memory(*value) && !analysis::is_access(*value);
      if (counts) accesses_.push_back(value);
    }
  }

  bool may_have_dependence() {
    return any_pair([&](Value* a, Value* b) { return aliasing_.may_overlap(a, b, true); });
  }

  // Whether it carries no dependence once the guard of a nest around it has passed.
  bool is_free_in(GuardedNest& nest) {
    bool is_free = false;
    return nest.model &&
           within_limit(cost::max_isl_operations, [&] { is_free = !has_dependence(nest); }) &&
           is_free;
  }

 private:
  [[nodiscard]] bool is_private(const Value& origin) const {
    return origin.is_slot() && loop_.encloses(analysis::owner_of(origin, loops_));
  }

  // If iterations met at an address that each computes once, they would do so in both orders, which
  // vector instructions do not keep either.
  [[nodiscard]] bool share_address(const Value& a, const Value& b) const {
    if (!analysis::is_plain(a) || !analysis::is_plain(b)) return &a == &b;
    const Loop* place = loops_.around(a.operand(0)->block());
    return a.operand(0) == b.operand(0) && (place == &loop_ || !loop_.encloses(place));
  }

  [[nodiscard]] bool any_pair(const std::function<bool(Value*, Value*)>& test) const {
    return std::ranges::any_of(accesses_, [&](Value* write) {
      return write->op != Op::load && std::ranges::any_of(accesses_, [&](Value* other) {
               return !share_address(*write, *other) && test(write, other);
             });
    });
  }

  bool has_dependence(GuardedNest& nest) {
    Model& model = *nest.model;
    auto& described = nest.described;
    Dependences dependences(model);
    const Set carried =
        same_iteration(model.depth_in(loop_.parent)) - same_iteration(model.depth_in(&loop_));
    return any_pair([&](Value* a, Value* b) {
      if (!described.contains(a) || !described.contains(b))
        return (nest.opaque.contains(a) || nest.opaque.contains(b)) &&
               aliasing_.may_overlap(a, b, true);
      const Set* pairs = dependences.conflict(*described[a], *described[b]);
      return pairs && !(*pairs & carried).is_empty();
    });
  }

  const Loop& loop_;
  const analysis::Loops& loops_;
  analysis::Aliasing aliasing_;
  std::vector<Value*> accesses_;  // with calls and copies, and without atomic ones
};

// A twin inside a nest keeps that from being collapsed or tiled.  So the plan evaluates the guards
// that it can, and chooses between two copies of the region.
class SimdRegion {
 public:
  SimdRegion(Unit& unit, Value& dispatch)
      : unit_(unit), dispatch_(dispatch), body_(*unit.module.callee(dispatch)) {}

  void run() {
    sort_loops();
    if (guarded_by_plan_.empty() && left_.empty()) return;
    passes::rewrite_loops(
        body_, [&](const Loop& loop) { return left_.contains(loop.counted()); },
        [&](const Loop& loop, const analysis::Loops& loops) { guard_in_place(loop, loops); });
    if (!guarded_by_plan_.empty()) add_ordered_copy();
    passes::simplify(body_);
  }

 private:
  void sort_loops() {
    const analysis::Loops loops(body_);
    std::map<const Loop*, GuardedNest> nests;
    std::map<Value*, bool> known_to_plan;
    for (const Loop* loop : loops.all()) {
      if (!is_simd(*loop)) continue;
      SimdLoop simd(*loop, loops);
      if (!simd.may_have_dependence()) continue;
      const Loop* nest = loop;
      while (nest->parent && nest->parent->counted()) nest = nest->parent;
      GuardedNest& around = nests.try_emplace(nest, *nest, loops).first->second;
      Value* passes = simd.is_free_in(around) ? around.guard() : nullptr;
      if (passes && !known_to_plan.contains(passes))
        known_to_plan[passes] = is_known_to_plan({passes});
      if (!passes || !known_to_plan[passes])
        left_.insert(loop->counted());
      else if (!passes->is_constant())
        guarded_by_plan_.emplace(loop->counted()->id, passes);
    }
  }

  void guard_in_place(const Loop& loop, const analysis::Loops& loops) const {
    if (GuardedNest alone(loop, loops); SimdLoop(loop, loops).is_free_in(alone)) {
      Value* passes = alone.guard();
      return make_sequential(*add_twin(loop, add_preheader(loop), passes)->last());
    }
    unit_.remark(loop.counted()->location,
                 "loop stays sequential: its accesses may overlap, and 'simd' keeps their order" +
                     advise("order(concurrent)"));
    make_sequential(*loop.counted());
  }

  void add_ordered_copy() {
    Function& ordered = clone_function(body_, unit_.module, unit_.module.unused_name(body_.name));
    const std::vector<Value*> copies = ordered.instructions();
    for (auto copy = copies.begin(); const Value* original : body_.instructions()) {
      if (guarded_by_plan_.contains(original->id)) {
        unit_.remark(original->location, "a copy of this loop runs in order if its arrays overlap");
        make_sequential(**copy);
      }
      ++copy;
    }
    passes::simplify(ordered);

    Builder plan(&dispatch_);
    std::vector<Value*> operands = dispatch_.operands();
    reorg::HostView host(plan, {operands.begin() + 1, operands.end()});
    Value* all_pass = plan.constant(Type::i1, 1);
    for (const auto& [loop, passes] : guarded_by_plan_)
      all_pass = plan.binary(Op::bit_and, all_pass, host(passes));
    const auto dispatch = [&](const Function& function) {
      operands.front() = plan.function().symbol(function.name);
      plan.emit(Op::dispatch, Type::none, operands);
    };
    if_then(
        plan, all_pass, [&] { dispatch(body_); }, [&] { dispatch(ordered); });
    dispatch_.erase();
  }

  Unit& unit_;
  Value& dispatch_;
  Function& body_;
  std::map<unsigned, Value*> guarded_by_plan_;  // the guards, by the ids of their loops
  std::set<const Value*> left_;
};

}  // namespace

void order_hazards(Unit& unit) {
  for (const Function* function : unit.functions()) order_racing_scalars(unit, *function);
  if (!unit.root || unit.root->construct != Construct::target) return;
  for (Value* value : unit.root->instructions())
    if (value->op == Op::dispatch) SimdRegion(unit, *value).run();
}

}  // namespace gangway::polyhedral
