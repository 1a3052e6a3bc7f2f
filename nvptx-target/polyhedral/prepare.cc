// SPDX-License-Identifier: GPL-3.0-or-later
#include <algorithm>

#include "nvptx-target/analysis/aliasing.h"
#include "nvptx-target/cost-model.h"
#include "nvptx-target/ir/edit.h"
#include "nvptx-target/passes/passes.h"
#include "nvptx-target/polyhedral/editing.h"
#include "nvptx-target/polyhedral/polyhedral.h"

namespace gangway::polyhedral {
namespace {

using namespace ir;
using analysis::Loop;

bool calls(const Value& value, std::string_view name) {
  return value.op == Op::call && value.operand(0)->op == Op::symbol &&
         value.operand(0)->text == name;
}

// gfortran takes an array temporary from the heap, which is small on a device.
void take_temporaries_off_heap(Function& function) {
  for (Value* call : function.instructions()) {
    if (!call->block() || !calls(*call, "malloc") || !is_known_to_plan({call->operand(1)}))
      continue;
    std::vector<Value*> releases = call->users();
    std::erase_if(releases, [](const Value* user) { return !calls(*user, "free"); });
    for (Value* release : releases) release->set_operand(1, function.undefined(Type::ptr));
    const analysis::PointerUses uses(call);
    if (releases.empty() || uses.escapes) {
      for (Value* release : releases) release->set_operand(1, call);
      continue;
    }
    Value* slot = Builder(call).emit(Op::dynamic_alloca, Type::ptr, {call->operand(1)});
    slot->flags = scoped;
    slot->align = alignof(std::max_align_t);
    call->replace_with(slot);
    for (Value* release : releases) release->erase();
  }
}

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

// Whether the program never takes the address of the variable that a parameter points to.
bool is_confined(const Value& parameter) {
  return parameter.has(whole_object) && parameter.has(is_restrict);
}

// Whether a parameter points to a scalar that a sequential loop writes, and nothing else reaches.
bool is_scalar_in_loop(Value* parameter, const std::vector<Value*>& touching_memory,
                       const analysis::Loops& loops, analysis::Aliasing& aliasing) {
  const std::vector<Value*>& users = parameter->users();
  if (!parameter->has(whole_object) && !parameter->has(is_restrict)) return false;
  const auto type_of = [](const Value* v) {
    return v->op == Op::load ? v->type : v->operand(1)->type;
  };
  const auto is_simple = [&](const Value* user) {
    return analysis::is_plain(*user) && std::ranges::count(user->operands(), parameter) == 1 &&
           user->operand(0) == parameter && type_of(user) == type_of(users.front()) &&
           (user->op == Op::load || !loops.parallel_around(user->block()));
  };
  const auto write = std::ranges::find_if(users, [&](const Value* user) {
    return user->op == Op::store && loops.around(user->block());
  });
  if (write == users.end() || !std::ranges::all_of(users, is_simple)) return false;
  return is_confined(*parameter) || std::ranges::none_of(touching_memory, [&](Value* other) {
           return !std::ranges::count(other->operands(), parameter) &&
                  aliasing.may_overlap(*write, other, true);
         });
}

// Returns whether there were any.
bool move_scalars_to_stack(Function& function) {
  Value* end = unify_returns(function);
  const analysis::Loops loops(function);
  analysis::Aliasing aliasing(function);
  std::vector<Value*> touching_memory = function.instructions();
  std::erase_if(touching_memory, [](const Value* value) {
    return !analysis::reads_memory(*value) && !analysis::writes_memory(*value);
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
    // A variable that the region leaves alone may be another thread's or queue's, or read-only.
    if (!is_confined(*scalar)) {
      const Type bits = integer_type(bits_of(type));
      is_stored = builder.binary(
          Op::bit_and, is_present,
          builder.binary(Op::ne, builder.bitcast(initial, bits), builder.bitcast(last, bits)));
    }
    like_sample(builder.store(scalar, last), is_stored);
  }
  return !scalars.empty();
}

// gfortran's maxval and minval compare with `<=` until they have seen a number, and from then on
// with `<`.  They start from an infinity, so the second way serves throughout, and "has seen a
// number" is a reduction of its own.
void simplify_extremum(const Loop& loop) {
  for (Value* seen : loop.header->phis()) {
    Value* next = seen->incoming(loop.latches.front());
    const auto test = std::ranges::find(seen->users(), Op::branch, &Value::op);
    if (seen->type != Type::i1 || test == seen->users().end() || next->op != Op::phi) continue;
    Block* later = (*test)->blocks[0];
    Block* first = (*test)->blocks[1];
    if (next->operands().size() != 2 || !next->incoming(later) || !next->incoming(first) ||
        !next->incoming(later)->is_constant(-1) || next->incoming(first)->op != Op::fle)
      continue;
    Value* takes = next->incoming(first);
    const bool is_maximum = takes->operand(0)->block() == loop.header;
    Value* best = takes->operand(!is_maximum);
    Value* element = takes->operand(is_maximum);
    if (best->op != Op::phi || best->block() != loop.header) continue;
    const Value* joined = best->incoming(loop.latches.front());
    const auto has_effect = [](const Value* v) { return analysis::writes_memory(*v); };
    const auto is_ours = [&](const Value* phi) {
      if (phi == next || phi == joined) return true;
      return phi->type == Type::i1 && phi->incoming(first)->is_constant(-1) &&
             phi->incoming(later)->block() == loop.header;
    };
    if (joined->block() != next->block() || joined->op != Op::phi ||
        !std::ranges::equal(joined->incoming(first)->operands(),
                            std::array{takes, element, best}) ||
        joined->incoming(later)->op != Op::select ||
        joined->incoming(later)->operand(0)->op != Op::flt ||
        joined->incoming(later)->operand(2) != best ||
        std::ranges::any_of(loop.instructions(), has_effect) ||
        !std::ranges::all_of(next->block()->phis(), is_ours) || !element->block() ||
        joined->incoming(later)->operand(1)->op != element->op ||
        joined->incoming(later)->operand(1)->location.line != element->location.line)
      continue;
    (*test)->set_operand(0, loop.header->function.constant(Type::i1, 0));
    takes->op = Op::flt;
    Builder builder(first->last());
    Value* now = builder.binary(Op::bit_or, seen, builder.binary(Op::feq, element, element));
    next->remove_incoming(first);
    next->add_incoming(now, first);
  }
}

// If a phi only hands the last iteration's value on, perhaps through inner loops with fixed trip
// counts: it and the phis of those loops.
std::vector<Value*> last_value_chain(Value* phi, const Loop& outermost,
                                     const analysis::Loops& loops) {
  std::vector<Value*> chain{phi};
  for (const Loop* loop = &outermost;;) {
    std::vector<Value*> inside = chain.back()->users();
    std::erase_if(inside, [&](const Value* user) { return !loops.contains(*loop, user); });
    Value* next = chain.back()->incoming(loop->latches.front());
    if (inside.empty())
      return next->type == Type::i1 && next->is_constant() ? std::vector<Value*>() : chain;
    const Loop* inner = loops.around(next->block());
    const auto varies = [&](const Value* value) { return loops.contains(outermost, value); };
    const auto is_elsewhere = [&](const Value* user) {
      return user != chain.back() && !loops.contains(*inner, user);
    };
    if (inside != std::vector{next} || next->op != Op::phi || inner->header != next->block() ||
        inner->parent != loop || !inner->counted() ||
        next->incoming(inner->entries.front()) != chain.back() ||
        std::ranges::any_of(inner->counted()->operands(), varies) ||
        std::ranges::any_of(next->users(), is_elsewhere))
      return {};
    chain.push_back(next);
    loop = inner;
  }
}

void store_last_values(const Loop& loop, const analysis::Loops& loops) {
  for (Value* phi : loop.header->phis()) {
    const std::vector<Value*> chain =
        phi->op == Op::phi ? last_value_chain(phi, loop, loops) : std::vector<Value*>();
    const auto has_constant_step = [](const Value* link) {
      return std::ranges::all_of(dimensions_of(*link->block()->last()), [](const Dimension& d) {
        return d.step->is_constant() && d.step->immediate != 0;
      });
    };
    if (chain.empty() || !std::ranges::all_of(chain, has_constant_step)) continue;
    Builder builder(loop.entries.front()->last());
    Value* slot = builder.stack_slot(bytes_of(phi->type), bytes_of(phi->type));
    builder.store(slot, phi->incoming(loop.entries.front()));

    const Block* latch = loops.around(chain.back()->block())->latches.front();
    builder = Builder(latch->last());
    Value* is_last = builder.constant(Type::i1, 1);
    for (const Value* link : chain)
      is_last =
          builder.binary(Op::bit_and, is_last, is_last_iteration(*link->block()->last(), builder));
    builder.store(slot, chain.back()->incoming(latch))->add_operand(is_last);

    for (Value* link : chain) link->set_operands({});
    phi->replace_uses_with(
        Builder(loop.header->successors()[1]->first_ordinary()).load(phi->type, slot));
    for (Value* link : chain) link->erase();
  }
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

void for_each_counted_loop(Function& function,
                           const std::function<void(const Loop&, const analysis::Loops&)>& change) {
  const analysis::Loops loops(function);
  for (const Loop* loop : loops.all())
    if (loop->counted() && !loop->is_parallel()) change(*loop, loops);
  passes::simplify(function);
}

}  // namespace

void prepare(Function& function) {
  take_temporaries_off_heap(function);
  passes::expand_copies(function);
  const bool had_choices = load_before_choosing(function);
  if (had_choices) passes::forward_loads(function);
  if (move_scalars_to_stack(function) || had_choices) {
    passes::promote_slots(function);
    passes::flatten_branches(function);
    passes::hoist(function);
    passes::raise_loops(function);
    passes::hoist(function);
  }
  for_each_counted_loop(function, [](const Loop& loop, const auto&) { simplify_extremum(loop); });
  for_each_counted_loop(function, reload_stored_results);
  scope_variables(function);
  for_each_counted_loop(function, store_last_values);
  for (Value* slot : *function.entry())
    if (slot->op == Op::alloca) slot->flags |= scoped;
}

}  // namespace gangway::polyhedral
