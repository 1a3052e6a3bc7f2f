// SPDX-License-Identifier: GPL-3.0-or-later
// Afterwards the region is a Role::parallel function with a parameter for each slot that it reads,
// and the unit's root is a plan that dispatches it.
#include <utility>

#include "nvptx-target/analysis/aliasing.h"
#include "nvptx-target/ir/diagnostic.h"
#include "nvptx-target/passes/passes.h"

namespace gangway::passes {

using namespace ir;

namespace {

constexpr std::int64_t slot_bytes = 8;

// The loads of each slot, by its number.
std::map<std::int64_t, std::vector<Value*>> loads_by_slot(const Function& region) {
  std::map<std::int64_t, std::vector<Value*>> result;
  if (region.parameters.empty()) return result;
  const analysis::PointerUses uses(region.parameters.front());
  analysis::Polynomials polynomials;
  bool is_understood = !uses.escapes;
  for (Value* access : uses.accesses) {
    const auto [base, offset] = polynomials.address(access->operand(0));
    is_understood &= access->op == Op::load && base == region.parameters.front() &&
                     offset.as_constant() && offset.constant_term() >= 0 &&
                     offset.constant_term() % slot_bytes == 0 &&
                     bytes_of(access->type) <= slot_bytes;
    result[offset.constant_term() / slot_bytes].push_back(access);
  }
  if (!is_understood)
    throw InternalError("@" + region.name + " does more with its argument block than load slots");
  return result;
}

}  // namespace

void unpack_arguments(Unit& unit) {
  if (!unit.root || unit.root->role != Role::region) return;
  Function& region = *unit.root;
  const auto slots = loads_by_slot(region);
  Function& plan =
      unit.module.add_function(unit.module.unused_name(region.name + ".plan"), Type::none);
  static_cast<FunctionAttributes&>(plan) = region;
  plan.role = Role::plan;
  region.role = Role::parallel;
  const std::vector<Value*> block = std::exchange(region.parameters, {});

  std::vector<Value*> operands{plan.symbol(region.name)};
  for (const auto& [slot, loads] : slots) {
    while (std::ssize(plan.parameters) <= slot) plan.add_parameter(Type::ptr);
    operands.push_back(plan.parameters.back());
    Value* parameter = region.add_parameter(Type::ptr);
    for (Value* load : loads) {
      parameter->flags |= load->flags & (is_restrict | whole_object);
      load->replace_with(Builder(load).reinterpret(parameter, load->type));
    }
    plan.parameters.back()->flags = parameter->flags;
  }
  for (Value* parameter : block) parameter->replace_uses_with(region.undefined(Type::ptr));
  simplify(region);

  Builder builder(plan.add_block());
  builder.location = region.location;
  builder.emit(Op::dispatch, Type::none, operands);
  builder.emit(Op::ret, Type::none);
  unit.root = &plan;
}

}  // namespace gangway::passes
