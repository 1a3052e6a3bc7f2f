// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <algorithm>
#include <functional>

#include "nvptx-target/ir/edit.h"

namespace gangway::ir {

// Computes a value again at the builder, by copying the instructions that lead to it.  It stops at
// what the cloner maps and at what `is_available` there, and gives null at what it may not copy.
inline Value* recompute(Value* value, Cloner& cloner, Builder& builder,
                        const std::function<bool(const Value*)>& is_available = {},
                        const std::function<bool(const Value*)>& may_copy = {}) {
  if (!value->block() || cloner.has(value) || (is_available && is_available(value)))
    return cloner(value);
  const auto succeeds = [&](Value* operand) {
    return recompute(operand, cloner, builder, is_available, may_copy) != nullptr;
  };
  if ((may_copy && !may_copy(value)) || !std::ranges::all_of(value->operands(), succeeds))
    return nullptr;
  return cloner.copy(*value, builder);
}

}  // namespace gangway::ir
