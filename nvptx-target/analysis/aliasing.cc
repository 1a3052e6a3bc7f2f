// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/analysis/aliasing.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

namespace gangway::analysis {

using ir::Op;
using ir::Value;

namespace {

Value* without_offsets(Value* pointer) {
  while (pointer->op == Op::offset) pointer = pointer->operand(0);
  return pointer;
}

bool is_merge(const Value* value) { return value->op == Op::phi || value->op == Op::select; }

bool is_variable(const Value* value) {
  return value->op == Op::symbol || value->op == Op::environment;
}

bool is_exclusive(const Value* value) {
  return value->has(ir::is_restrict) || value->has(ir::whole_object);
}

// The pointers through which an instruction touches memory; none if it may touch any.
std::vector<Value*> pointers_of(const Value& instruction) {
  if (instruction.op == Op::copy) return {instruction.operand(0), instruction.operand(1)};
  if (instruction.op == Op::fill || is_access(instruction)) return {instruction.operand(0)};
  return {};
}

}  // namespace

Value* origin(Value* pointer) {
  Value* start = without_offsets(pointer);
  if (!is_merge(start)) return start;
  Value* found = nullptr;
  std::unordered_set<Value*> seen{start};
  for (std::vector<Value*> work{start}; !work.empty();) {
    const Value* merge = work.back();
    work.pop_back();
    for (Value* input : merge->operands()) {
      input = without_offsets(input);
      if (input->type != ir::Type::ptr || input->op == Op::undefined || !seen.insert(input).second)
        continue;
      if (is_merge(input))
        work.push_back(input);
      else if (std::exchange(found, input))
        return start;
    }
  }
  return found ? found : start;
}

bool is_access(const Value& instruction) {
  switch (instruction.op) {
    case Op::load:
    case Op::store:
    case Op::load_vector:
    case Op::store_vector:
    case Op::atomic:
    case Op::exchange:
    case Op::compare_swap:
    case Op::combine: return true;
    default: return false;
  }
}

unsigned bytes_accessed(const Value& access) {
  switch (access.op) {
    case Op::store: return ir::bytes_of(access.operand(1)->type);
    case Op::combine:
    case Op::store_vector:
      return ir::bytes_of(access.operand(1)->type) * (access.operands().size() - 1);
    case Op::load_vector:
      return access.users().empty() ? 0 : ir::bytes_of(access.users()[0]->type) * access.immediate;
    default: return ir::bytes_of(access.type);
  }
}

bool reads_memory(const Value& instruction) {
  return instruction.is(ir::OpInfo::reads) && !instruction.has(ir::no_memory) &&
         instruction.op != Op::position;
}

// A volatile or atomic load orders other accesses as a write does.
bool writes_memory(const Value& instruction) {
  return (instruction.is(ir::OpInfo::writes) && !instruction.has(ir::no_memory)) ||
         (instruction.op == Op::load && !is_plain(instruction));
}

bool is_plain(const Value& instruction) {
  return (instruction.op == Op::load || instruction.op == Op::store) &&
         !instruction.has(ir::is_volatile) && !instruction.has(ir::is_atomic);
}

bool is_blind_update(const Value& instruction) {
  return instruction.op == Op::atomic && instruction.users().empty() &&
         !instruction.has(ir::ordered) && ir::bytes_of(instruction.type) >= 4 &&
         ir::bytes_of(instruction.type) <= 8;
}

bool commute(const Value& a, const Value& b) {
  return is_blind_update(a) && is_blind_update(b) && a.combiner == b.combiner && a.type == b.type;
}

PointerUses::PointerUses(Value* pointer) {
  std::unordered_set<const Value*> family{pointer};
  std::unordered_set<const Value*> listed;
  std::vector<const Value*> comparisons;
  for (std::size_t next = 0; next <= derived.size(); next++) {
    const Value* used = next == 0 ? pointer : derived[next - 1];
    for (Value* user : used->users()) {
      if (user->op == Op::offset || is_merge(user)) {
        if (family.insert(user).second) derived.push_back(user);
        continue;
      }
      if (user->op == Op::eq || user->op == Op::ne || user->op == Op::ult || user->op == Op::ule) {
        comparisons.push_back(user);
        continue;
      }
      const std::vector<Value*> pointers = pointers_of(*user);
      escapes |= std::ranges::count(user->operands(), used) > std::ranges::count(pointers, used);
      if (pointers.empty()) continue;
      if (listed.insert(user).second) accesses.push_back(user);
      if (pointers.front() == used && user->is(ir::OpInfo::writes)) writes.push_back(user);
    }
  }
  const auto is_foreign = [&](const Value* input) {
    return input->type == ir::Type::ptr && input->op != Op::undefined && !family.contains(input);
  };
  for (const Value* value : derived) escapes |= std::ranges::any_of(value->operands(), is_foreign);
  for (const Value* value : comparisons)
    is_compared_with_others |= std::ranges::any_of(value->operands(), is_foreign);
}

// Address arithmetic may have been hoisted, so it is the uses of the derived pointers that count.
Loop* owner_of(const Value& slot, const Loops& loops) {
  if (slot.has(ir::scoped) || slot.op == Op::dynamic_alloca)
    return loops.parallel_around(slot.block());
  std::optional<Loop*> owner;
  for (std::vector<const Value*> work{&slot}; !work.empty();) {
    const Value* pointer = work.back();
    work.pop_back();
    for (const Value* user : pointer->users()) {
      if (user->op == Op::offset) {
        work.push_back(user);
        continue;
      }
      Loop* loop = owner.value_or(loops.parallel_around(user->block()));
      while (loop && !loops.contains(*loop, user)) loop = nearest_parallel(loop->parent);
      owner = loop;
    }
  }
  return owner.value_or(nullptr);
}

Value* Aliasing::origin_of(Value* pointer) {
  Value*& known = origins_[pointer];
  return known ? known : known = origin(pointer);
}

bool Aliasing::is_hidden_slot(Value* origin) {
  if (!origin->is_slot()) return false;
  const auto [entry, is_new] = hidden_.try_emplace(origin);
  if (is_new) entry->second = !PointerUses(origin).escapes;
  return entry->second;
}

// Whether two origins are surely different objects.
bool Aliasing::are_apart(Value* a, Value* b) {
  if (a == b || (a->op == Op::environment && a->text == b->text)) return false;
  if (is_hidden_slot(a) || is_hidden_slot(b)) return true;
  const auto is_object = [](const Value* v) { return v->is_slot() || is_variable(v); };
  if (is_object(a) && is_object(b)) return true;
  if ((a->is_slot() && b->op == Op::parameter) || (b->is_slot() && a->op == Op::parameter))
    return true;
  if (a->allocation && b->allocation && a->allocation != b->allocation) return true;
  // An unmarked pointer may be derived from a restrict one before the region, so both must be
  // marked.  Two loads may fetch one pointer, unless they read different places.
  if (is_variable(a) || is_variable(b)) return a->has(ir::is_restrict) || b->has(ir::is_restrict);
  // With both flags, it is a variable whose address the program never takes.
  const auto is_confined = [](const Value* v) {
    return v->op == Op::parameter && v->has(ir::is_restrict) && v->has(ir::whole_object);
  };
  if ((is_confined(a) && b->op == Op::parameter) || (is_confined(b) && a->op == Op::parameter))
    return true;
  if (!is_exclusive(a) || !is_exclusive(b)) return false;
  return a->op != Op::load || b->op != Op::load || !may_overlap_at(a, b, true);
}

// Both are accesses.
bool Aliasing::may_overlap_at(Value* a, Value* b, bool in_other_iterations) {
  if (are_apart(origin_of(a->operand(0)), origin_of(b->operand(0)))) return false;
  const Address first = polynomials_.address(a->operand(0));
  const Address second = polynomials_.address(b->operand(0));
  if (first.base != second.base) return true;
  if (in_other_iterations) {
    const auto is_fixed = [&](const Value* v) {
      return !v->block() || v->block() == function_.entry();
    };
    if (!is_fixed(first.base) || !std::ranges::all_of(first.offset.atoms(), is_fixed)) return true;
  }
  const std::optional<std::int64_t> distance = (second.offset - first.offset).as_constant();
  return !distance || (*distance < bytes_accessed(*a) && -*distance < bytes_accessed(*b));
}

bool Aliasing::may_touch_same_bytes(Value* a, Value* b, bool in_other_iterations) {
  const bool classes_differ =
      a->alias != b->alias && a->alias != ir::AliasClass::any && b->alias != ir::AliasClass::any;
  const bool spaces_differ =
      a->space != b->space && a->space != ir::Space::generic && b->space != ir::Space::generic;
  return !classes_differ && !spaces_differ && may_overlap_at(a, b, in_other_iterations);
}

bool Aliasing::may_overlap(Value* a, Value* b, bool in_other_iterations) {
  if (a->has(ir::invariant) || b->has(ir::invariant)) return false;
  const auto orders_all = [](const Value* v) { return v->has(ir::ordered); };
  if (is_access(*a) && is_access(*b) && !orders_all(a) && !orders_all(b))
    return may_touch_same_bytes(a, b, in_other_iterations);
  std::vector<Value*> first = orders_all(a) ? std::vector<Value*>{} : pointers_of(*a);
  std::vector<Value*> second = orders_all(b) ? std::vector<Value*>{} : pointers_of(*b);
  if (first.empty()) std::swap(first, second);
  if (first.empty() || (second.empty() && (orders_all(a) || orders_all(b)))) return true;
  return std::ranges::any_of(first, [&](Value* p) {
    if (second.empty()) return !is_hidden_slot(origin_of(p));
    return std::ranges::any_of(second,
                               [&](Value* q) { return !are_apart(origin_of(p), origin_of(q)); });
  });
}

}  // namespace gangway::analysis
