// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/analysis/reach.h"

#include <algorithm>
#include <set>
#include <unordered_set>

#include "nvptx-target/analysis/aliasing.h"

namespace gangway::analysis {
namespace {

using namespace ir;

// The pointers that an instruction accesses memory through, or hands to code that may.
std::vector<Value*> addresses_of(const Value& value) {
  if (is_access(value)) return {value.operand(0)};
  if (!reads_memory(value) && !writes_memory(value)) return {};
  std::vector<Value*> pointers = value.operands();
  std::erase_if(pointers, [](const Value* operand) { return operand->type != Type::ptr; });
  return pointers;
}

// The loads that give a function's addresses; nothing if some come from elsewhere in memory.
std::optional<std::vector<const Value*>> followed_loads(const Function& function) {
  std::vector<const Value*> pending;
  for (const Value* value : function.instructions()) {
    if (value->op == Op::assembly && !value->has(no_memory)) return std::nullopt;
    std::ranges::copy(addresses_of(*value), std::back_inserter(pending));
  }
  std::vector<const Value*> loads;
  for (std::unordered_set<const Value*> seen; !pending.empty();) {
    const Value* pointer = pending.back();
    pending.pop_back();
    if (pointer->type != Type::ptr || !seen.insert(pointer).second) continue;
    if (pointer->op == Op::load)
      loads.push_back(pointer);
    else if (reads_memory(*pointer) || pointer->op == Op::bitcast || pointer->op == Op::extract)
      return std::nullopt;
    else
      std::ranges::copy(pointer->operands(), std::back_inserter(pending));
  }
  return loads;
}

bool may_write_pointer(const Value* value) {
  if (!writes_memory(*value) || addresses_of(*value).empty()) return false;
  if (!is_access(*value)) return true;
  if (value->op == Op::load || origin(value->operand(0))->is_slot()) return false;
  const Type type = value->operand(1)->type;
  const bool is_typed = value->alias != AliasClass::any && value->alias != AliasClass::pointer;
  const bool is_counter = value->op == Op::atomic && bytes_of(type) < bytes_of(Type::ptr);
  return type == Type::ptr || !(is_float(type) || is_typed || is_counter);
}

// The number of the parameter that a pointer is a constant distance from, and that distance.
std::optional<image::PointerField> place_of(Value* pointer) {
  const auto [base, offset] = Polynomials().address(pointer);
  const std::optional<std::int64_t> distance = offset.as_constant();
  if (base->op != Op::parameter || !distance) return std::nullopt;
  return image::PointerField{static_cast<std::uint32_t>(base->immediate), *distance};
}

// Where a kernel's load finds its pointer, in terms of the slots.
std::optional<image::PointerField> field_of(const Value& load, const Value& launch) {
  const std::optional<image::PointerField> in_kernel = place_of(load.operand(0));
  if (!in_kernel) return std::nullopt;
  const std::size_t first = launch.operands().size() - load.block()->function.parameters.size();
  std::optional<image::PointerField> field = place_of(launch.operand(first + in_kernel->slot));
  if (field) field->offset += in_kernel->offset;
  return field;
}

}  // namespace

image::Reach reach_of(const Module& module, const Function& plan) {
  std::multimap<const Function*, const Value*> launches;
  for (const Value* value : plan.instructions())
    if (value->op == Op::launch) launches.emplace(module.callee(*value), value);

  std::set<image::PointerField> fields;
  bool writes_pointers = false;
  for (const auto& [name, function] : module.functions) {
    const auto loads = followed_loads(*function);
    if (!loads || (!loads->empty() && !launches.contains(function.get()))) return {};
    for (auto [at, end] = launches.equal_range(function.get()); at != end; ++at)
      for (const Value* load : *loads) {
        const std::optional<image::PointerField> field = field_of(*load, *at->second);
        if (!field) return {};
        fields.insert(*field);
      }
    writes_pointers |=
        function.get() != &plan && std::ranges::any_of(function->instructions(), may_write_pointer);
  }
  if (writes_pointers && !fields.empty()) return {};
  return {true, {fields.begin(), fields.end()}, writes_pointers};
}

}  // namespace gangway::analysis
