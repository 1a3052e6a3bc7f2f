// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <algorithm>
#include <span>

#include "nvptx-target/ir/ir.h"

namespace gangway::passes {

// Whether a value calls the library's function of this name, or its twin for `float`, with that
// many arguments of the result's type.
inline bool calls_math(const ir::Module& module, const ir::Value& value, const std::string& name,
                       std::size_t arity) {
  if (value.op != ir::Op::call || !is_float(value.type) || module.callee(value)) return false;
  const auto has_its_type = [&](const ir::Value* argument) { return argument->type == value.type; };
  const auto arguments = std::span(value.operands()).subspan(1);
  return value.operand(0)->text == (value.type == ir::Type::f32 ? name + "f" : name) &&
         arguments.size() == arity && std::ranges::all_of(arguments, has_its_type);
}

}  // namespace gangway::passes
