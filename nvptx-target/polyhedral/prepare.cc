// SPDX-License-Identifier: GPL-3.0-or-later
#include <algorithm>

#include "nvptx-target/analysis/aliasing.h"
#include "nvptx-target/ir/edit.h"
#include "nvptx-target/passes/passes.h"
#include "nvptx-target/polyhedral/carried-values.h"
#include "nvptx-target/polyhedral/editing.h"
#include "nvptx-target/polyhedral/polyhedral.h"
#include "nvptx-target/polyhedral/tuning.h"

namespace gangway::polyhedral {
namespace {

using namespace ir;
using analysis::Loop;

// std::max and its kin choose between two addresses, and only then load.  Returns whether any did.
bool load_before_choosing(Function& function) {
  bool changed = false;
  for (Value* load : function.instructions()) {
    if (load->op != Op::load || !analysis::is_plain(*load) || predicate_of(*load)) continue;
    const Value* choice = load->operand(0);
    const auto load_from = [&](Value* address, Builder builder) {
      Value* copy = Cloner(function).copy(*load, builder);
      copy->set_operand(0, address);
      return copy;
    };
    Builder builder(load);
    const Value* earlier = load->previous();
    while (earlier && !analysis::writes_memory(*earlier)) earlier = earlier->previous();
    const auto is_no_header = [](const Block* from) { return from->last()->op != Op::loop; };
    if (choice->op == Op::select) {
      Value* first = load_from(choice->operand(1), builder);
      first->add_operand(choice->operand(0));
      Value* otherwise = builder.logical_not(choice->operand(0));
      Value* second = load_from(choice->operand(2), builder);
      second->add_operand(otherwise);
      load->replace_with(builder.select(choice->operand(0), first, second));
      changed = true;
    } else if (choice->op == Op::phi && choice->block() == load->block() && !earlier &&
               choice->users().size() == 1 && std::ranges::all_of(choice->blocks, is_no_header)) {
      Value* merged = builder.phi(load->type);
      for (std::size_t i = 0; i < choice->blocks.size(); i++) {
        Block* edge = split_edge(choice->blocks[i], load->block());
        merged->add_incoming(load_from(choice->operand(i), Builder(edge->last())), edge);
      }
      load->replace_with(merged);
      changed = true;
    }
  }
  return changed;
}

// Whether a parameter points to a scalar that a sequential loop writes, and nothing else reaches.
bool is_scalar_in_loop(Value* parameter, const std::vector<Value*>& touching_memory,
                       const analysis::Loops& loops, analysis::Aliasing& aliasing) {
  const std::vector<Value*>& users = parameter->users();
  if (!parameter->has(whole_object) && !parameter->has(is_restrict)) return false;
  const auto is_simple = [&](const Value* user) {
    return analysis::is_plain(*user) && std::ranges::count(user->operands(), parameter) == 1 &&
           user->operand(0) == parameter &&
           user->type_accessed() == users.front()->type_accessed() &&
           (user->op == Op::load || !loops.parallel_around(user->block()));
  };
  const auto write = std::ranges::find_if(users, [&](const Value* user) {
    return user->op == Op::store && loops.around(user->block());
  });
  if (write == users.end() || !std::ranges::all_of(users, is_simple)) return false;
  return parameter->has(is_restrict) || std::ranges::none_of(touching_memory, [&](Value* other) {
           return !std::ranges::count(other->operands(), parameter) &&
                  aliasing.may_overlap(*write, other, true);
         });
}

// The heap's functions, and those by which the library ends the program.
bool touches_no_variable(const Value& value) {
  if (value.op != Op::call) return false;
  const std::string& name = value.operand(0)->text;
  return name == "malloc" || name == "free" ||
         (value.next()->op == Op::unreachable &&
          (name.starts_with("gangway_") || name.starts_with("_gfortran_")));
}

// Returns whether there were any.
bool move_scalars_to_stack(Function& function) {
  Value* end = unify_returns(function);
  const analysis::Loops loops(function);
  analysis::Aliasing aliasing(function);
  std::vector<Value*> touching_memory = function.instructions();
  std::erase_if(touching_memory, [](const Value* value) {
    return (!analysis::reads_memory(*value) && !analysis::writes_memory(*value)) ||
           touches_no_variable(*value);
  });
  std::vector<Value*> scalars = function.parameters;
  std::erase_if(scalars, [&](Value* parameter) {
    return !is_scalar_in_loop(parameter, touching_memory, loops, aliasing);
  });
  for (Value* scalar : scalars) {
    const Value& sample = **std::ranges::find(scalar->users(), Op::store, &Value::op);
    const Type type = sample.operand(1)->type;
    Builder builder(function.entry()->first());
    Value* slot = builder.stack_slot(bytes_of(type), bytes_of(type));
    scalar->replace_uses_with(slot);
    // An optional argument may be absent.
    Value* is_present = scalar->has(whole_object) ? builder.constant(Type::i1, 1)
                                                  : builder.binary_constant(Op::ne, scalar, 0);
    const auto like_sample = [&](Value* access, Value* predicate) {
      access->align = sample.align;
      access->alias = sample.alias;
      access->add_operand(predicate);
      return access;
    };
    Value* initial = like_sample(builder.load(type, scalar), is_present);
    builder.store(slot, initial);
    builder = Builder(end);
    Value* last = builder.load(type, slot);
    Value* is_stored = is_present;
    // Unless the program never takes its address, a variable that the region leaves alone may be
    // another thread's or queue's, or read-only.
    if (!scalar->has(whole_object) || !scalar->has(is_restrict)) {
      const Type bits = integer_type(bits_of(type));
      is_stored = builder.binary(
          Op::bit_and, is_present,
          builder.binary(Op::ne, builder.bitcast(initial, bits), builder.bitcast(last, bits)));
    }
    like_sample(builder.store(scalar, last), is_stored);
  }
  return !scalars.empty();
}

bool is_result_of_loop(const Value& value, const Block* seen_from, const analysis::Loops& loops,
                       unsigned depth = 0) {
  if (const Loop* loop = loops.around(value.block()); loop && !loops.contains(*loop, seen_from))
    return true;
  return depth < cost::max_searched_depth && value.is(OpInfo::pure) &&
         std::ranges::any_of(value.operands(), [&](const Value* operand) {
           return is_result_of_loop(*operand, seen_from, loops, depth + 1);
         });
}

// Where one loop's result is stored and then used in another, the second reads it back.  Otherwise
// the two would be one statement, and could not be parted.
void reload_stored_results(const Loop& loop, const analysis::Loops& loops) {
  for (Value* store : loop.instructions()) {
    if (store->op != Op::store || !analysis::is_plain(*store) || predicate_of(*store) ||
        loops.around(store->block()) != &loop ||
        !is_result_of_loop(*store->operand(1), store->block(), loops))
      continue;
    Value* result = store->operand(1);
    Value* reloaded = Builder(store->next()).load(result->type, store->operand(0));
    static_cast<Attributes&>(*reloaded) = *store;
    for (Value* user : std::vector<Value*>(result->users()))
      if (!user->is_phi() && loops.contains(loop, user) && loops.around(user->block()) != &loop &&
          loops.dominators().dominates(store->block(), user->block()))
        replace_operand(user, result, reloaded);
  }
}

// A small work array is only written once its loads have been forwarded.  Of the stores to one
// place in every iteration of a nest, the last is enough.
void skip_overwritten_stores(const Loop& loop, const analysis::Loops& loops) {
  const auto varies = [&](const Value* value) { return loops.contains(loop, value); };
  const auto always_runs = [&](const Block* block, const Loop& in) {
    return in.counted() && !in.is_parallel() && has_constant_steps(*in.counted()) &&
           std::ranges::none_of(in.counted()->operands(), varies) &&
           loops.dominators().dominates(block, in.latches.front());
  };
  std::vector<Value*> stores;
  std::vector<Value*> reads;
  for (Value* value : loop.instructions()) {
    if (analysis::reads_memory(*value)) reads.push_back(value);
    if (value->op == Op::store && analysis::is_plain(*value) && !predicate_of(*value) &&
        !varies(value->operand(0)))
      stores.push_back(value);
  }
  if (stores.size() * reads.size() > cost::max_array_pairs) return;
  analysis::Aliasing aliasing(loop.header->function);
  for (Value* store : stores) {
    std::vector<const Loop*> nest;
    const Block* block = store->block();
    for (const Loop* in = loops.around(block); in != loop.parent && always_runs(block, *in);
         block = in->header, in = in->parent)
      nest.push_back(in);
    const auto reads_it = [&](Value* read) { return aliasing.may_overlap(store, read, true); };
    if (block != loop.header || std::ranges::any_of(reads, reads_it)) continue;
    Builder builder(store);
    for (const Loop* in : nest) add_predicate(store, is_last_iteration(*in->counted(), builder));
  }
}

// The owner of an unscoped variable would change as loops are copied and become parallel.
void scope_variables(Function& function) {
  const analysis::Loops loops(function);
  for (Value* slot : *function.entry()) {
    if (slot->op != Op::alloca || slot->has(scoped)) continue;
    if (const Loop* owner = analysis::owner_of(*slot, loops))
      make_private(slot, *owner->counted(), loops);
    slot->flags |= scoped;
  }
}

bool count_steps_of_pointers(Function& function) {
  const analysis::Loops loops(function);
  bool changed = false;
  for (const Loop* loop : loops.all()) changed |= count_pointer_steps(*loop, loops);
  return changed;
}

enum class Order { outer_first, inner_first };

void for_each_counted_loop(Function& function,
                           const std::function<void(const Loop&, const analysis::Loops&)>& change,
                           Order order = Order::outer_first) {
  const analysis::Loops loops(function);
  std::vector<Loop*> all = loops.all();
  if (order == Order::inner_first) std::ranges::reverse(all);
  for (const Loop* loop : all)
    if (loop->counted() && !loop->is_parallel()) change(*loop, loops);
  passes::simplify(function);
}

}  // namespace

void prepare(Function& function) {
  passes::expand_copies(function);
  const bool had_choices = load_before_choosing(function);
  if (had_choices) passes::forward_loads(function);
  const bool had_scalars = move_scalars_to_stack(function);
  if (had_scalars || had_choices) {
    passes::promote_slots(function);
    passes::flatten_branches(function);
    passes::hoist(function);
  }
  if (count_steps_of_pointers(function) || had_scalars || had_choices) {
    passes::raise_loops(function);
    passes::hoist(function);
  }
  for_each_counted_loop(function, reload_stored_results);
  scope_variables(function);
  for_each_counted_loop(function, expand_inductions, Order::inner_first);
  for_each_counted_loop(function, reduce_flags);
  for_each_counted_loop(function, store_last_values);
  for_each_counted_loop(function, skip_overwritten_stores);
  for (Value* slot : *function.entry())
    if (slot->op == Op::alloca) slot->flags |= scoped;
}

}  // namespace gangway::polyhedral
