// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "nvptx-target/ir/builder.h"

namespace gangway::ir {

inline constexpr const char* counterpart_function = "gangway_counterpart";

// For the host's address of a function or of a type's table, the device's; else the pointer.
inline Value* find_counterpart(Builder& builder, Value* pointer) {
  Value* own = builder.call(counterpart_function, Type::ptr, {pointer});
  own->flags = no_memory;
  return own;
}

}  // namespace gangway::ir
