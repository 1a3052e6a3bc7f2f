// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/passes/complex-atomics.h"

#include "nvptx-target/ir/complex-atomics.h"
#include "nvptx-target/passes/passes.h"

namespace gangway::passes {
namespace {

using namespace ir;

std::vector<Value*> calls_of(const Module& program, std::string_view name) {
  std::vector<Value*> calls;
  for (const auto& [unused, function] : program.functions)
    for (Value* value : function->instructions())
      if (value->op == Op::call && value->operand(0)->text == name) calls.push_back(value);
  return calls;
}

}  // namespace

std::set<std::string> settle_complex_atomics(Module& program) {
  const std::vector<Value*> whole = calls_of(program, whole_complex_access);
  for (Value* call : whole) call->erase();
  std::set<std::string> askers;
  for (Value* call : calls_of(program, may_split_complex_sums)) {
    Function& function = call->block()->function;
    askers.insert(function.name);
    call->replace_with(function.constant(call->type, whole.empty()));
  }
  for (const std::string& name : askers) simplify(*program.function(name));
  return askers;
}

}  // namespace gangway::passes
