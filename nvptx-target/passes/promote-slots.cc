// SPDX-License-Identifier: GPL-3.0-or-later
// A slot that the iterations of a parallel loop write is shared by them, so it cannot simply become
// a phi.  But an iteration can only read what it wrote itself or what was there before the loop, as
// anything else is a race.  So each iteration gets a copy to read; the shared slot keeps the
// stores, and goes away too if nothing reads it after the loop.  That is what makes a scalar
// temporary private without a clause.
//
// A slot that the loop only accumulates into becomes a reduction, as programs written for NVIDIA's
// compilers expect.
#include <algorithm>
#include <optional>
#include <unordered_map>
#include <unordered_set>

#include "nvptx-target/analysis/aliasing.h"
#include "nvptx-target/analysis/loops.h"
#include "nvptx-target/ir/edit.h"
#include "nvptx-target/passes/passes.h"
#include "nvptx-target/passes/split-slots.h"

namespace gangway::passes {
namespace {

using namespace ir;
using analysis::Loop;

// The type with which all of a slot's users load and store it whole, or none.
Type scalar_type(const Value& slot) {
  Type type = Type::none;
  for (const Value* user : slot.users()) {
    if (!analysis::is_plain(*user) || (user->op == Op::store && user->operand(1) == &slot))
      return Type::none;
    const Type accessed = user->type_accessed();
    if (bytes_of(accessed) != slot.immediate || (type != Type::none && type != accessed))
      return Type::none;
    type = accessed;
  }
  return type;
}

// The reduction that an instruction is a step of, if `partial` is the result so far.
std::optional<Op> combiner_of_step(const Value& step, const Value* partial) {
  if (step.op == Op::sub || step.op == Op::fsub)
    return step.operand(0) == partial ? std::optional(step.op == Op::sub ? Op::add : Op::fadd)
                                      : std::nullopt;
  const bool associates = step.is(OpInfo::commutative) && step.type == partial->type &&
                          step.op != Op::smul_high && step.op != Op::umul_high &&
                          step.type != Type::i1;
  return associates ? std::optional(step.op) : std::nullopt;
}

// The one operation by which some accesses of a slot accumulate into it, if they do nothing else.
std::optional<Op> only_combiner(const std::vector<Value*>& accesses) {
  std::vector<const Value*> partials;
  std::ranges::copy_if(accesses, std::back_inserter(partials),
                       [](const Value* access) { return access->op == Op::load; });
  std::optional<Op> found;
  std::size_t stores = 0;
  const std::size_t loads = partials.size();
  for (std::size_t i = 0; i < partials.size(); i++)
    for (const Value* user : partials[i]->users()) {
      if (std::ranges::count(accesses, user)) {
        stores++;
        continue;
      }
      // A step that is met twice joins two partial results.
      const std::optional<Op> combiner = combiner_of_step(*user, partials[i]);
      if (!combiner || found.value_or(*combiner) != combiner || std::ranges::count(partials, user))
        return std::nullopt;
      found = combiner;
      partials.push_back(user);
    }
  return loads + stores == accesses.size() ? found : std::nullopt;
}

// Whether a value that an earlier iteration may have left decides what this one stores or does.
bool is_recurrence(const std::vector<Value*>& accesses, const analysis::Dominators& dominators) {
  const auto comes_before = [&](const Value* store, const Value* load) {
    if (store->block() != load->block()) return dominators.dominates(store->block(), load->block());
    while (store && store != load) store = store->next();
    return store != nullptr;
  };
  std::vector<const Value*> work;
  std::ranges::copy_if(accesses, std::back_inserter(work), [&](const Value* load) {
    return load->op == Op::load && std::ranges::none_of(accesses, [&](const Value* store) {
             return store->op == Op::store && comes_before(store, load);
           });
  });
  for (std::unordered_set<const Value*> seen; !work.empty();) {
    const Value* value = work.back();
    work.pop_back();
    for (const Value* user : value->users()) {
      if (user->op == Op::branch || std::ranges::count(accesses, user)) return true;
      if (!user->has_side_effects() && seen.insert(user).second) work.push_back(user);
    }
  }
  return false;
}

class Promoter {
 public:
  explicit Promoter(Function& function) : function_(function), loops_(function) {}

  // Returns whether another round may find more.
  bool run() {
    bool again = false;
    std::vector<Value*> slots;
    for (Value* value : function_.instructions()) {
      if (value->op == Op::alloca) slots.push_back(value);
      if (value->op != Op::store || !predicate_of(*value) ||
          scalar_type(*value->operand(0)) == Type::none)
        continue;
      if (value->operand(0)->op == Op::alloca && writing_loops(*value->operand(0)).empty())
        store_always(value);
    }
    for (const Value* value : function_.instructions()) places_.emplace(value, places_.size());
    std::vector<Value*> shared;
    for (Value* slot : slots) {
      const Type type = scalar_type(*slot);
      if (type == Type::none) continue;
      if (promote(slot, type))
        again |= type == Type::ptr;
      else
        shared.push_back(slot);
    }
    for (Value* slot : shared) again |= give_iterations_copies(slot);
    return again || (promoted_any_ && !shared.empty());
  }

 private:
  static void store_always(Value* store) {
    Builder builder(store);
    Value* old = builder.load(store->operand(1)->type, store->operand(0));
    store->set_operands(
        {store->operand(0), builder.select(store->operand(2), store->operand(1), old)});
  }

  // The parallel loops whose iterations share a slot and write it, outer ones first.
  [[nodiscard]] std::vector<Loop*> writing_loops(const Value& slot) const {
    const Loop* scope = analysis::owner_of(slot, loops_);
    std::vector<Loop*> result;
    for (const Value* user : slot.users()) {
      if (user->op != Op::store) continue;
      for (Loop* loop = loops_.parallel_around(user->block()); loop && loop != scope;
           loop = analysis::nearest_parallel(loop->parent))
        if (std::ranges::find(result, loop) == result.end()) result.push_back(loop);
    }
    std::ranges::sort(result, {},
                      [&](const Loop* loop) { return loops_.dominators().rank(loop->header); });
    return result;
  }

  // A gang runs its iterations in order, so in a gang loop one may read what another left.
  bool give_iterations_copies(Value* slot) {
    bool changed = false;
    const Type type = scalar_type(*slot);
    for (const Loop* loop : writing_loops(*slot)) {
      std::vector<Value*> inside;
      std::ranges::copy_if(slot->users(), std::back_inserter(inside),
                           [&](const Value* user) { return loops_.contains(*loop, user); });
      const auto is_load = [](const Value* user) { return user->op == Op::load; };
      if (loop->counted()->loop.levels == level(gang) || std::ranges::none_of(inside, is_load))
        continue;
      const std::optional<Op> combiner = only_combiner(inside);
      if (!combiner && analysis::stays_in_gang(*loop) &&
          is_recurrence(inside, loops_.dominators())) {
        make_sequential(*loop->counted());
        return true;
      }

      Builder builder(loop->header->successors()[0]->first_ordinary());
      Value* copy = builder.emit(Op::alloca, Type::ptr, {}, slot->immediate);
      static_cast<Attributes&>(*copy) = *slot;
      copy->flags |= scoped;
      Value* before = Builder(loop->entries.front()->last()).load(type, slot);
      builder.store(copy, combiner ? reduce_into(slot, *loop, *combiner, before, copy) : before);
      for (Value* access : inside) {
        Builder here(access);
        const bool moves = combiner || is_load(access);
        (moves ? access : Cloner(function_).copy(*access, here))->set_operand(0, copy);
      }
      changed = true;
    }
    return changed;
  }

  // Returns the partial result with which an iteration's copy starts.
  static Value* reduce_into(Value* slot, const Loop& loop, Op combiner, Value* before,
                            Value* copy) {
    Value* total = Builder(loop.header).phi(before->type);
    total->op = Op::reduce;
    total->combiner = combiner;
    total->add_incoming(before, loop.entries.front());
    total->add_incoming(Builder(loop.latches.front()->last()).load(total->type, copy),
                        loop.latches.front());
    Builder(loop.header->successors()[1]->first_ordinary()).store(slot, total);
    return total;
  }

  bool promote(Value* slot, Type type) {
    const Loop* scope = analysis::owner_of(*slot, loops_);
    // Each instance starts undefined: at the alloca, or as its owner's body begins.
    const Block* fresh =
        scope && !slot->has(scoped) ? scope->header->successors()[0] : slot->block();
    std::vector<Value*> accesses = slot->users();
    std::ranges::sort(accesses, {}, [&](const Value* access) { return places_.at(access); });
    std::unordered_map<const Block*, Value*> last_store;
    std::vector<Block*> live;
    std::unordered_set<const Block*> is_live{fresh};
    for (Value* access : accesses) {
      if (access->op == Op::store && predicate_of(*access)) return false;
      if (access->op == Op::store)
        last_store[access->block()] = access;
      else if (!last_store.contains(access->block()) && is_live.insert(access->block()).second)
        live.push_back(access->block());
    }
    const analysis::Dominators& dominators = loops_.dominators();
    for (std::size_t i = 0; i < live.size(); i++)
      for (Block* from : dominators.predecessors(live[i]))
        if (!last_store.contains(from) && is_live.insert(from).second) live.push_back(from);
    for (const Loop* loop : writing_loops(*slot))
      if (is_live.contains(loop->header)) return false;

    std::ranges::sort(live, {}, [&](const Block* block) { return dominators.rank(block); });
    rewrite(type, accesses, live, fresh, last_store);
    slot->erase();
    return promoted_any_ = true;
  }

  // A block may get thousands, so the end of its phis is looked for only once.
  Value* add_phi(Block* block, Type type) {
    Value*& last = last_phis_[block];
    Value* phi = function_.create(Op::phi, type);
    phi->move_to(block, last ? last->next() : block->first_ordinary());
    return last = phi;
  }

  // Puts a phi at each join where the slot is live; simplify removes the needless ones.
  void rewrite(Type type, const std::vector<Value*>& accesses, const std::vector<Block*>& live,
               const Block* fresh, const std::unordered_map<const Block*, Value*>& last_store) {
    // Stores are asked for their operand only at the end, when loads have been replaced.
    std::unordered_map<const Block*, Value*> at_start{{fresh, function_.undefined(type)}};
    const auto at_end = [&](const Block* block) {
      const auto store = last_store.find(block);
      return store == last_store.end() ? at_start.at(block) : store->second;
    };
    const auto value_of = [](Value* source) {
      return source->op == Op::store ? source->operand(1) : source;
    };
    std::vector<Value*> phis;
    for (Block* block : live) {
      const Loop* loop = loops_.around(block);
      const bool heads_parallel_loop = loop && loop->header == block && loop->is_parallel();
      const analysis::Blocks from =
          heads_parallel_loop ? loop->entries : loops_.dominators().predecessors(block);
      if (from.size() == 1)
        at_start[block] = at_end(from.front());
      else
        at_start[block] = phis.emplace_back(add_phi(block, type));
    }
    for (Value* phi : phis)
      for (Block* from : loops_.dominators().predecessors(phi->block()))
        phi->add_incoming(value_of(at_end(from)), from);
    Value* store = nullptr;
    for (Value* access : accesses) {
      if (access->op == Op::store)
        store = access;
      else
        access->replace_uses_with(value_of(
            store && store->block() == access->block() ? store : at_start.at(access->block())));
    }
    for (Value* access : accesses) access->erase();
  }

  Function& function_;
  analysis::Loops loops_;
  std::unordered_map<const Value*, std::size_t> places_;
  std::unordered_map<const Block*, Value*> last_phis_;
  bool promoted_any_ = false;
};

}  // namespace

void promote_slots(Function& function) {
  const auto is_slot = [](const Value* value) { return value->op == Op::alloca; };
  for (bool again = true; again && std::ranges::any_of(function.instructions(), is_slot);) {
    remove_unreachable_blocks(function);
    split_slots(function);
    again = Promoter(function).run();
    simplify(function);
  }
}

}  // namespace gangway::passes
