// SPDX-License-Identifier: GPL-3.0-or-later
#include <algorithm>

#include "nvptx-target/analysis/aliasing.h"
#include "nvptx-target/cost-model.h"
#include "nvptx-target/ir/edit.h"
#include "nvptx-target/passes/passes.h"
#include "nvptx-target/polyhedral/carried-values.h"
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

// The memory of a `malloc`.  The plugin uses a buffer on the stack instead if the size turns out
// small, and then there is nothing to free.
struct Temporary {
  Value* used;
  Value* freed;
  std::int64_t buffer_bytes = 0;
};

Temporary temporary_of(Value* call) {
  std::vector<Value*> phis = call->users();
  const auto is_choice = [](const Value* v) {
    return v->op == Op::phi && v->operands().size() == 2;
  };
  if (phis.size() != 2 || !std::ranges::all_of(phis, is_choice) ||
      call->operand(1)->block() == call->block())
    return {call, call};
  const auto other = [&](const Value* phi) { return phi->operand(phi->operand(0) == call); };
  if (other(phis[0])->is_constant(0)) std::swap(phis[0], phis[1]);
  const Value* buffer = other(phis[0]);
  const auto frees_or_tests = [](const Value* user) {
    return calls(*user, "free") || (user->op == Op::ne && user->operand(1)->is_constant(0));
  };
  if (buffer->op != Op::alloca || buffer->users().size() != 1 || !other(phis[1])->is_constant(0) ||
      !std::ranges::all_of(phis[1]->users(), frees_or_tests))
    return {call, call};
  return {phis[0], phis[1], buffer->immediate};
}

// gfortran takes an array temporary from the heap, which is small on a device.
void take_temporaries_off_heap(Function& function) {
  for (Value* call : function.instructions()) {
    if (!call->block() || !calls(*call, "malloc") || !is_known_to_plan({call->operand(1)}))
      continue;
    const auto [used, freed, buffer_bytes] = temporary_of(call);
    std::vector<Value*> releases = freed->users();
    std::erase_if(releases, [](const Value* user) { return !calls(*user, "free"); });
    for (Value* release : releases) release->set_operand(1, function.undefined(Type::ptr));
    if (releases.empty() || analysis::PointerUses(used).escapes) {
      for (Value* release : releases) release->set_operand(1, freed);
      continue;
    }
    Builder builder(used == call ? call : used->block()->first_ordinary());
    Value* slot = builder.emit(Op::dynamic_alloca, Type::ptr,
                               {builder.binary_constant(Op::umax, call->operand(1), buffer_bytes)});
    slot->flags = scoped;
    slot->align = alignof(std::max_align_t);
    used->replace_with(slot);
    // All that is left to know of it is that it is not null.
    if (used != call) call->replace_with(function.constant(Type::ptr, slot->align));
    for (Value* release : releases) release->erase();
  }
  passes::simplify(function);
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
  take_temporaries_off_heap(function);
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
  for_each_counted_loop(function, [](const Loop& loop, const auto&) { simplify_extremum(loop); });
  for_each_counted_loop(function, reload_stored_results);
  scope_variables(function);
  for_each_counted_loop(function, expand_inductions, Order::inner_first);
  for_each_counted_loop(function, reduce_flags);
  for_each_counted_loop(function, store_last_values);
  for (Value* slot : *function.entry())
    if (slot->op == Op::alloca) slot->flags |= scoped;
}

}  // namespace gangway::polyhedral
