// SPDX-License-Identifier: GPL-3.0-or-later
// A pointer is a generic address, except that one to a stack or shared variable whose every use is
// in sight stays an address in that space: the alloca or symbol then has its `space` set.
#include "nvptx-target/analysis/aliasing.h"
#include "nvptx-target/ir/linker.h"
#include "nvptx-target/passes/passes.h"

namespace gangway::passes {
namespace {

using namespace ir;

// Returns whether the variable's generic address may get anywhere.
bool mark_variable(Value* variable, Space space) {
  const analysis::PointerUses uses(variable);
  if (uses.escapes || uses.is_compared_with_others) return uses.escapes;
  variable->space = space;
  for (Value* access : uses.accesses) access->space = space;
  return false;
}

bool is_in_global_memory(const Value& origin, const Function& function, const Module& module,
                         bool any_escaped) {
  switch (origin.op) {
    case Op::alloca:
    case Op::dynamic_alloca: return false;
    case Op::symbol: return !module.globals.contains(origin.text);
    case Op::environment: return true;
    case Op::parameter: return function.role == Role::kernel || !any_escaped;
    default: return !any_escaped;
  }
}

}  // namespace

void infer_spaces(Unit& unit) {
  bool any_escaped = false;
  for (Function* function : unit.functions()) {
    for (const std::string& name : references(*function))
      if (unit.module.globals.contains(name))
        any_escaped |= mark_variable(function->symbol(name), Space::shared);
    for (Value* value : function->instructions()) {
      if (value->is_slot()) any_escaped |= mark_variable(value, Space::local);
      // Inline assembly can make addresses of its own.
      any_escaped |= value->op == Op::assembly && value->text.find("cvta") != std::string::npos;
    }
  }
  for (Function* function : unit.functions())
    for (Value* access : function->instructions())
      if (analysis::is_access(*access) && access->space == Space::generic &&
          is_in_global_memory(*analysis::origin(access->operand(0)), *function, unit.module,
                              any_escaped))
        access->space = Space::global;
}

}  // namespace gangway::passes
