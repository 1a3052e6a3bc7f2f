// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/analysis/reach.h"

#include <algorithm>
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

bool is_self_contained(const Function& function) {
  std::vector<const Value*> pending;
  for (const Value* value : function.instructions()) {
    if (value->op == Op::assembly && !value->has(no_memory)) return false;
    std::ranges::copy(addresses_of(*value), std::back_inserter(pending));
  }
  for (std::unordered_set<const Value*> seen; !pending.empty();) {
    const Value* pointer = pending.back();
    pending.pop_back();
    if (pointer->type != Type::ptr || !seen.insert(pointer).second) continue;
    if (reads_memory(*pointer) || pointer->op == Op::bitcast || pointer->op == Op::extract)
      return false;
    std::ranges::copy(pointer->operands(), std::back_inserter(pending));
  }
  return true;
}

}  // namespace

bool is_self_contained(const Module& module) {
  return std::ranges::all_of(module.functions,
                             [](const auto& entry) { return is_self_contained(*entry.second); });
}

}  // namespace gangway::analysis
