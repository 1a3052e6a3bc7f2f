// SPDX-License-Identifier: GPL-3.0-or-later
// GCC joins each thread's part of a reduction with a compare-and-swap loop, or under the one lock
// of the device.  Either takes a hundred thousand threads one at a time.  So plain updates become
// atomic instructions, after a warp has joined its own parts; and what is left takes only the
// team's lock when it works on the team's shared memory.
#include <algorithm>
#include <optional>

#include "nvptx-target/analysis/aliasing.h"
#include "nvptx-target/cost-model.h"
#include "nvptx-target/ir/edit.h"
#include "nvptx-target/ir/recompute.h"
#include "nvptx-target/ir/structure.h"
#include "nvptx-target/openmp/library.h"
#include "nvptx-target/openmp/passes.h"
#include "nvptx-target/reorg/threads.h"

namespace gangway::openmp {
namespace {

using namespace ir;

Value* machine_value(Builder& builder, Type type, const std::string& text,
                     const std::vector<Value*>& operands = {}) {
  Value* statement = builder.emit(Op::assembly, Type::tuple, operands);
  statement->text = text;
  return builder.emit(Op::extract, type, {statement});
}

void emit_update(Builder builder, Op combiner, Value* address, Value* part) {
  const auto update = [&](Value* value) {
    Value* atomic = builder.emit(Op::atomic, value->type, {address, value});
    atomic->combiner = combiner;
    atomic->align = bytes_of(value->type);
  };
  Value* alike = machine_value(builder, Type::i32, "activemask.b32 %0;");
  const auto [base, offset] = analysis::Polynomials().address(address);
  if (base->op != Op::symbol || !offset.as_constant()) {
    alike = machine_value(builder, Type::i32, "match.all.sync.b64 %0, %1, %2;", {address, alike});
    // On the stack, one address is another variable for each thread.
    alike = builder.select(machine_value(builder, Type::i1, "isspacep.local %0, %1;", {address}),
                           builder.i32(0), alike);
  }
  Value* whole_warp = builder.i32(-1);
  if_then(
      builder, builder.binary(Op::eq, alike, whole_warp),
      [&] {
        const reorg::Partial all =
            reorg::reduce_in_warp(builder, whole_warp, cost::warp_size, {combiner, {part}});
        if_then(builder, builder.binary_constant(Op::eq, builder.special(Special::laneid), 0),
                [&] { update(all.parts.front()); });
      },
      [&] { update(part); });
}

// Through a bitcast.
Value* source_of(Value* value) { return value->op == Op::bitcast ? value->operand(0) : value; }

// `old` `combiner` `part`, whose steps nothing else uses.
struct Update {
  Op combiner;
  Value* old;
  Value* part;
};

template <class IsOld>
std::optional<Update> match_update(Value* result, IsOld is_old) {
  static constexpr std::array combiners{Op::add,     Op::mul,    Op::fadd,   Op::fmul, Op::smin,
                                        Op::smax,    Op::umin,   Op::umax,   Op::fmin, Op::fmax,
                                        Op::bit_and, Op::bit_or, Op::bit_xor};
  Value* step = source_of(result);
  if (std::ranges::find(combiners, step->op) == combiners.end() || result->users().size() != 1 ||
      step->users().size() != 1 || bits_of(step->type) < 8 || bits_of(step->type) > 64)
    return std::nullopt;
  for (const unsigned side : {0, 1}) {
    Value* old = step->operand(side);
    if (is_old(source_of(old)) && (old == source_of(old) || old->users().size() == 1))
      return Update{step->op, source_of(old), step->operand(1 - side)};
  }
  return std::nullopt;
}

// do old = swap(address, guess = old, guess `combiner` part); while (old != guess)
void replace_swap_loop(Value* swap) {
  Value* guess = swap->operand(1);
  Block* block = swap->block();
  const auto update = match_update(swap->operand(2), [&](Value* old) { return old == guess; });
  if (!update || swap->has(ordered) || guess->op != Op::phi || guess->block() != block ||
      block->last()->op != Op::branch || guess->users().size() != 3 || swap->users().size() != 2)
    return;
  Value* test = block->last()->operand(0);
  if ((test->op != Op::ne && test->op != Op::eq) || test->users().size() != 1 ||
      !std::ranges::is_permutation(test->operands(), std::array{guess, swap}))
    return;
  Block* again = block->successors()[test->op == Op::eq];
  const bool retries = again == block || (again->first() == again->last() &&
                                          again->successors() == std::vector{block});
  if (!retries || guess->incoming(again) != swap) return;
  for (const Value* value : *block)
    if (value != swap && value != block->last() && value->has_side_effects()) return;
  test->replace_with(block->function.constant(Type::i1, test->op == Op::eq));
  emit_update(Builder(swap), update->combiner, swap->operand(0), update->part);
  swap->replace_with(guess);
}

// What runs under the lock.
class Section {
 public:
  explicit Section(Value* start) : start_(start) {
    std::set<const Block*> seen;
    for (std::vector<Value*> work{start->next()}; !work.empty();) {
      Value* value = work.back();
      work.pop_back();
      const Block* block = value->block();
      for (; value && !is_hook_call(*value, "unlock"); value = value->next()) add(value);
      if (value) continue;
      for (const Block* next : block->successors())
        if (seen.insert(next).second) work.push_back(next->first());
    }
  }

  // Whether it writes nothing but updates, and reads nothing else that they write.
  bool find_updates() {
    if (!is_transparent_) return false;
    std::vector<Value*> reads;
    for (Value* access : accesses_) {
      if (access->op == Op::load) {
        reads.push_back(access);
        continue;
      }
      const auto update = access->op != Op::store
                              ? std::nullopt
                              : match_update(access->operand(1), [&](Value* old) {
                                  return old->op == Op::load && old->block() == access->block() &&
                                         inside_.contains(old) &&
                                         old->operand(0) == access->operand(0) &&
                                         old->users().size() == 1;
                                });
      if (!update || access->align < bytes_of(update->old->type)) return false;
      updates_.emplace_back(access, *update);
    }
    for (const auto& [store, update] : updates_) std::erase(reads, update.old);
    return !updates_.empty() && std::ranges::none_of(reads, [&](Value* read) {
      return std::ranges::any_of(
          updates_, [&](const auto& entry) { return may_overlap(*read, *entry.first); });
    });
  }

  void make_atomic() {
    for (const auto& [store, update] : updates_) {
      emit_update(Builder(store), update.combiner, store->operand(0), update.part);
      store->erase();
    }
  }

  // The device's lock is left out if all that the section touches is shared or local memory.
  void take_locks(Unit& unit) {
    Builder builder(start_);
    Value* is_global = builder.constant(Type::i1, !is_transparent_);
    for (const Value* access : accesses_)
      for (unsigned i = 0; i < (access->op == Op::copy ? 2 : 1); i++) {
        Value* object = before_lock(builder, analysis::origin(access->operand(i)));
        if (object && (object->op == Op::alloca ||
                       (object->op == Op::symbol && unit.module.globals.contains(object->text))))
          continue;
        is_global = builder.binary(
            Op::bit_or, is_global,
            object ? machine_value(builder, Type::i1, "isspacep.global %0, %1;", {object})
                   : builder.constant(Type::i1, 1));
      }
    builder.call(unit.require("gangway_openmp_lock").name, Type::none,
                 {builder.resize(is_global, Type::i32, false)});
    start_->erase();
  }

 private:
  void add(Value* value) {
    inside_.insert(value);
    if (analysis::is_plain(*value) || value->op == Op::copy || value->op == Op::fill)
      accesses_.push_back(value);
    else if (value->op == Op::ret || (!value->is(OpInfo::terminator) && value->has_side_effects()))
      is_transparent_ = false;
  }

  // GCC's code reaches the variable and the thread's part through different pointers, though it may
  // load one of them twice.
  bool is_same_pointer(Value* a, Value* b) {
    if (a == b) return true;
    if (a->op != Op::load || b->op != Op::load) return false;
    const analysis::Address first = polynomials_.address(a->operand(0));
    const analysis::Address second = polynomials_.address(b->operand(0));
    return is_same_pointer(first.base, second.base) &&
           (first.offset - second.offset).as_constant().value_or(0) == 0;
  }

  bool may_overlap(Value& read, Value& store) {
    Value* first = analysis::origin(read.operand(0));
    Value* second = analysis::origin(store.operand(0));
    if (first != second) return is_same_pointer(first, second);
    return analysis::Aliasing(read.block()->function).may_overlap(&read, &store);
  }

  // The pointer, computed ahead of the lock; null unless the section starts by loading it.
  Value* before_lock(Builder& builder, Value* pointer) const {
    Cloner cloner(builder.function());
    return recompute(
        pointer, cloner, builder, [&](const Value* value) { return !inside_.contains(value); },
        [&](const Value* value) {
          return value->op == Op::offset ||
                 (value->op == Op::load && value->block() == start_->block());
        });
  }

  Value* start_;
  std::set<const Value*> inside_;
  std::vector<Value*> accesses_;
  bool is_transparent_ = true;
  std::vector<std::pair<Value*, Update>> updates_;
  analysis::Polynomials polynomials_;
};

}  // namespace

void join_reductions(Unit& unit) {
  if (!is_general(unit)) return;
  for (const Function* function : unit.functions())
    for (Value* value : function->instructions())
      if (value->op == Op::compare_swap) replace_swap_loop(value);

  std::vector<Section> sections;
  for (Value* start : hook_calls(unit, "lock")) sections.emplace_back(start);
  // A section that kept the lock would not exclude one that lost it.
  if (std::ranges::all_of(sections, &Section::find_updates)) {
    for (Section& section : sections) section.make_atomic();
    for (const char* hook : {"lock", "unlock"})
      for (Value* call : hook_calls(unit, hook)) call->erase();
    return;
  }
  for (Section& section : sections) section.take_locks(unit);
  // Until the first parallel region, only the initial thread can want the lock.
  for (Function* kernel : unit.functions())
    if (kernel->role == Role::kernel)
      Builder(kernel->entry()->first())
          .store(kernel->symbol("gangway_openmp_team_lock"), kernel->constant(Type::i32, 0));
  for (Value* end : hook_calls(unit, "unlock"))
    end->set_operand(0, end->block()->function.symbol(unit.require("gangway_openmp_unlock").name));
}

}  // namespace gangway::openmp
