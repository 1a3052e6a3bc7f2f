// SPDX-License-Identifier: GPL-3.0-or-later
// Each region is a PTX module of its own, and a code address means nothing in another module.  So a
// function pointer is a number (see DataSegment), and a call through one compares it with every
// function that it can name.  This also gives ptxas the whole call graph, to size stacks by.
#include <algorithm>
#include <utility>

#include "nvptx-target/counterparts.h"
#include "nvptx-target/ir/counterpart-call.h"
#include "nvptx-target/ir/edit.h"
#include "nvptx-target/ir/linker.h"
#include "nvptx-target/ir/structure.h"
#include "nvptx-target/passes/check-calls.h"
#include "nvptx-target/passes/passes.h"

namespace gangway::passes {
namespace {

using namespace ir;

bool is_indirect(const Value* value) {
  return value->op == Op::call && value->operand(0)->op != Op::symbol;
}

bool can_be_called(const Function& function, const Value& call) {
  const auto alike = [](Type a, Type b) {
    return bits_of(a) == bits_of(b) && is_float(a) == is_float(b);
  };
  if (function.parameters.size() + 1 != call.operands().size() || function.role != Role::function)
    return false;
  for (std::size_t i = 0; i < function.parameters.size(); i++)
    if (!alike(function.parameters[i]->type, call.operand(i + 1)->type)) return false;
  return call.type == Type::none || alike(function.result, call.type);
}

// Imports the functions whose addresses may come from elsewhere in the program.  One that cannot
// run on a device is left out: its being in some table is no error until it is called.
std::set<std::string> import_candidates(Unit& unit) {
  std::set<std::string> candidates;
  std::set<const Function*> searched;
  for (bool found_more = true; std::exchange(found_more, false);)
    for (const Function* function : unit.functions()) {
      if (!searched.insert(function).second) continue;
      found_more = true;
      for (const std::string& name : addresses_taken(*function))
        if (const Function* taken = unit.module.function(name); taken && !taken->outlined)
          candidates.insert(name);
      for (const Value* call : function->instructions()) {
        if (!is_indirect(call)) continue;
        for (const Function* other : unit.program.address_taken)
          if (!candidates.contains(other->name) && can_be_called(*other, *call) &&
              !find_obstacle(*other, unit.program.module, unit.program))
            candidates.insert(unit.import(other->name)->name);
      }
    }
  return candidates;
}

void choose_callee(Value* call, const std::set<std::string>& candidates, Unit& unit) {
  Builder builder(call);
  Function& function = builder.function();
  Builder chain(function.add_block());
  chain.location = call->location;
  Block* rest = detour(builder, chain.block());
  Value* result = call->type == Type::none ? nullptr : builder.phi(call->type);
  std::map<std::string, Block*> choices;
  for (const std::string& name : candidates) {
    if (!can_be_called(*unit.module.function(name), *call)) continue;
    Builder match(choices[name] = function.add_block());
    match.location = call->location;
    Value* direct = Cloner(function).copy(*call, match);
    direct->set_operand(0, function.symbol(name));
    if (result) result->add_incoming(direct, match.block());
    match.jump(rest);
  }
  const auto compare_with_each = [&](Value* pointer) {
    for (const auto& [name, match] : choices) {
      Block* next = function.add_block();
      chain.branch(chain.binary(Op::eq, pointer, function.symbol(name)), match, next);
      chain.move_to(next);
    }
  };
  compare_with_each(call->operand(0));
  // A pointer that the host has made takes longer.
  std::erase_if(choices, [&](const auto& choice) {
    return !has_counterpart(unit.program.module, choice.first);
  });
  if (!choices.empty()) {
    unit.require(counterpart_function);
    compare_with_each(find_counterpart(chain, call->operand(0)));
  }
  chain.emit(Op::unreachable, Type::none);
  if (result) call->replace_uses_with(result);
  call->erase();
}

Value* converted(Builder& builder, Value* value, Type type) {
  if (!value || value->type == Type::none) return builder.function().undefined(type);
  return builder.reinterpret(value, type);
}

// Old C and Fortran call functions with other types than they are defined with.
void fit_to_callee(Value* call, const Function& callee) {
  const auto type_of = [](const Value* value) { return value->type; };
  const std::vector<Value*> given(call->operands().begin() + 1, call->operands().end());
  if (call->type == callee.result &&
      std::ranges::equal(given, callee.parameters, {}, type_of, type_of))
    return;
  Builder builder(call);
  std::vector<Value*> arguments;
  for (std::size_t i = 0; i < callee.parameters.size(); i++)
    arguments.push_back(
        converted(builder, i < given.size() ? given[i] : nullptr, callee.parameters[i]->type));
  Value* fitted = builder.call(callee.name, callee.result, arguments);
  fitted->flags = call->flags;
  if (call->type != Type::none) call->replace_uses_with(converted(builder, fitted, call->type));
  call->erase();
}

// Whether a call's result is at most returned, by functions whose callers do no more with it.
bool is_result_ignored(const Value& call, const Unit& unit, std::set<const Function*>& returning) {
  if (!std::ranges::all_of(call.users(), [](const Value* user) { return user->op == Op::ret; }))
    return false;
  Function& function = call.block()->function;
  if (call.users().empty() || !returning.insert(&function).second) return true;
  for (const Function* caller : unit.functions())
    for (const Value* other : caller->instructions())
      if (unit.module.callee(*other) == &function && !is_result_ignored(*other, unit, returning))
        return false;
  return true;
}

// Counting the characters that printf prints takes much code, and few programs want the count.
void drop_printed_lengths(Unit& unit) {
  const Function* counter = unit.module.function("gangway_printed_length");
  if (!counter) return;
  for (Function* function : unit.functions())
    for (Value* call : function->instructions())
      if (std::set<const Function*> returning;
          unit.module.callee(*call) == counter && is_result_ignored(*call, unit, returning))
        call->replace_with(function->undefined(call->type));
  unit.remove_unused();
}

}  // namespace

void resolve_calls(Unit& unit) {
  const std::set<std::string> candidates = import_candidates(unit);
  for (Function* function : unit.functions()) {
    for (Value* value : function->instructions())
      if (is_indirect(value)) choose_callee(value, candidates, unit);
    for (Value* call : function->instructions()) {
      if (call->op != Op::call) continue;
      if (const Function* callee = unit.module.callee(*call))
        fit_to_callee(call, *callee);
      else if (unit.program.libdevice.is_pure(call->operand(0)->text))
        call->flags |= no_memory;
    }
    remove_unreachable_blocks(*function);
  }
  drop_printed_lengths(unit);
}

}  // namespace gangway::passes
