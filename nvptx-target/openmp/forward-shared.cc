// SPDX-License-Identifier: GPL-3.0-or-later
// All that a parallel region takes from outside reaches its members through shared memory.  Where
// only one value is ever stored, and any thread can compute it, they do that instead.  Pointers
// then show which object and which address space they belong to, as in any other kernel.
#include <algorithm>
#include <optional>
#include <utility>

#include "nvptx-target/analysis/aliasing.h"
#include "nvptx-target/cost-model.h"
#include "nvptx-target/ir/edit.h"
#include "nvptx-target/ir/recompute.h"
#include "nvptx-target/openmp/library.h"
#include "nvptx-target/openmp/passes.h"
#include "nvptx-target/passes/passes.h"

namespace gangway::openmp {
namespace {

using namespace ir;

// Whether it follows from constants, symbols and the kernel's parameters.
bool is_fixed(const Value& value, const Function& function, unsigned depth = 0) {
  if (!value.block()) return value.op != Op::parameter || function.role == Role::kernel;
  return value.is(OpInfo::pure) && !value.operands().empty() && depth < cost::max_searched_depth &&
         std::ranges::all_of(value.operands(), [&](const Value* operand) {
           return is_fixed(*operand, function, depth + 1);
         });
}

Value* computed_again(Builder& builder, Value* value) {
  Cloner cloner(builder.function());
  return recompute(value, cloner, builder);
}

struct Field {
  std::int64_t end = 0;
  // All accesses are plain and have one type, and no other field overlaps it.
  bool is_scalar = true;
  Type type = Type::none;
  std::vector<Value*> loads;
  std::vector<Value*> stores;
};

// By offset; empty unless each access has a constant one.
std::map<std::int64_t, Field> fields_of(const Unit& unit, const std::string& variable) {
  std::map<std::int64_t, Field> fields;
  analysis::Polynomials polynomials;
  for (Function* function : unit.functions()) {
    Value* symbol = function->symbol(variable);
    const analysis::PointerUses uses(symbol);
    if (uses.escapes) return {};
    for (Value* access : uses.accesses) {
      if (!analysis::is_access(*access)) return {};
      const auto [base, offset] = polynomials.address(access->operand(0));
      if (base != symbol || !offset.as_constant()) return {};
      Field& field = fields[offset.constant_term()];
      const Type type = access->type_accessed();
      const Type earlier = std::exchange(field.type, type);
      field.is_scalar &= analysis::is_plain(*access) && !predicate_of(*access) &&
                         (earlier == Type::none || earlier == type);
      field.end = std::max(field.end, offset.constant_term() + analysis::bytes_accessed(*access));
      (access->op == Op::store ? field.stores : field.loads).push_back(access);
    }
  }
  for (auto field = fields.begin(); field != fields.end(); ++field)
    for (auto other = std::next(field); other != fields.lower_bound(field->second.end); ++other)
      field->second.is_scalar = other->second.is_scalar = false;
  return fields;
}

bool forward(const Field& field) {
  if (!field.is_scalar || field.stores.empty()) return false;
  Value* value = field.stores.front()->operand(1);
  const Function& function = field.stores.front()->block()->function;
  const auto is_here = [&](const Value* load) { return &load->block()->function == &function; };
  const auto stores_it = [&](const Value* store) { return store->operand(1) == value; };
  if (!field.loads.empty() &&
      !(is_fixed(*value, function) && std::ranges::all_of(field.stores, stores_it) &&
        std::ranges::all_of(field.loads, is_here)))
    return false;
  for (Value* load : field.loads) {
    Builder builder(load);
    load->replace_with(computed_again(builder, value));
  }
  for (Value* store : field.stores) store->erase();
  return true;
}

}  // namespace

void forward_shared(Unit& unit) {
  // A variable's address may have been in a field of another.
  while (is_general(unit)) {
    bool changed = false;
    for (const auto& [name, global] : unit.module.globals)
      for (const auto& [offset, field] : fields_of(unit, name)) changed |= forward(field);
    if (!changed) break;
    for (Function* function : unit.functions()) passes::simplify(*function);
    unit.remove_unused();
  }
}

}  // namespace gangway::openmp
