// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/openmp/library.h"

#include <algorithm>

#include "nvptx-target/ir/edit.h"

namespace gangway::openmp {

using namespace ir;

namespace {

constexpr std::string_view hook_prefix = "gangway_hook_";

}  // namespace

std::string hook_symbol(std::string_view name) { return std::string(hook_prefix).append(name); }

bool is_hook(std::string_view symbol) { return symbol.starts_with(hook_prefix); }

bool is_hook_call(const Value& value, std::string_view name) {
  const std::string_view callee =
      value.op == Op::call ? value.operand(0)->text : std::string_view();
  return is_hook(callee) && callee.substr(hook_prefix.size()) == name;
}

std::vector<Value*> hook_calls(const Function& function, std::string_view name) {
  std::vector<Value*> calls;
  for (const Block* block : function.blocks)
    for (Value* value : *block)
      if (is_hook_call(*value, name)) calls.push_back(value);
  return calls;
}

std::vector<Value*> hook_calls(const Unit& unit, std::string_view name) {
  std::vector<Value*> calls;
  for (const Function* function : unit.functions())
    std::ranges::copy(hook_calls(*function, name), std::back_inserter(calls));
  return calls;
}

Value* call_hook(Builder& builder, std::string_view name, Type result,
                 const std::vector<Value*>& arguments) {
  return builder.call(hook_symbol(name), result, arguments);
}

void replace_hook(Value* call, std::int64_t result) {
  if (call->type == Type::none) return call->erase();
  call->replace_with(call->block()->function.constant(call->type, result));
}

std::string add_shared_pointer(Unit& unit, const std::string& stem) {
  const unsigned bytes = bytes_of(Type::ptr);
  return add_shared_variable(unit.module, *unit.root, stem, bytes, bytes)->text;
}

bool is_general(const Unit& unit) {
  return unit.root && unit.root->construct == Construct::target_general;
}

}  // namespace gangway::openmp
