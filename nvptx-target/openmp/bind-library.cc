// SPDX-License-Identifier: GPL-3.0-or-later
// GCC hands the library pointers to outlined functions.  Here each such call gets its own copy of
// the entry point, in which the pointer is a constant.  So the call graph is exact: a thread that
// runs "some task" chooses among the region's tasks, and nothing seems recursive that is not.
#include <algorithm>

#include "nvptx-target/ir/diagnostic.h"
#include "nvptx-target/ir/edit.h"
#include "nvptx-target/ir/linker.h"
#include "nvptx-target/ir/structure.h"
#include "nvptx-target/openmp/hooks.h"
#include "nvptx-target/openmp/library.h"
#include "nvptx-target/openmp/passes.h"
#include "nvptx-target/passes/passes.h"

namespace gangway::openmp {
namespace {

using namespace ir;

Value* fixed_argument(const Value& call, std::size_t i) {
  Value* argument = call.operand(i + 1);
  if (!argument->is_constant() && argument->op != Op::symbol)
    throw CompileError(call.location, "only a directive may call '" +
                                          call.block()->function.source_name + "' on the device");
  return argument;
}

unsigned needed_features(const Unit& unit) {
  unsigned features = 0;
  for (const Value* call : hook_calls(unit, "needs"))
    features |= fixed_argument(*call, 0)->immediate | team_state;
  return features;
}

void simplify_all(Unit& unit) {
  for (Function* function : unit.functions()) passes::simplify(*function);
  unit.remove_unused();
}

void take_general_body(Unit& unit) {
  const Function& region = *unit.root;
  if (region.general_body.empty())
    throw CompileError(region.location,
                       "this OpenACC region calls a function that uses OpenMP's threads or teams");
  unit.remark(region.location, "a function that this region calls uses OpenMP's threads or teams");
  Function& general = *unit.import(region.general_body);
  static_cast<FunctionAttributes&>(general) = region;
  general.construct = Construct::target_general;
  unit.root = &general;
  simplify_all(unit);
  passes::resolve_calls(unit);
}

// Only the initial thread runs the region's own code.
void enter_and_leave(Unit& unit) {
  Function& region = *unit.root;
  const std::string& leave = unit.require("gangway_openmp_leave").name;
  Builder(unify_returns(region)).call(leave, Type::none, {});

  Block* entry = region.entry();
  Block* body = split_before(entry->first());
  for (Value* value : *body)
    if (value->op == Op::alloca) value->move_to(entry, nullptr);
  Block* done = region.add_block();
  Builder builder(entry);
  builder.location = region.location;
  Value* is_initial = builder.call(unit.require("gangway_openmp_enter").name, Type::i32,
                                   {call_hook(builder, "thread_limit", Type::i32)});
  builder.branch(builder.binary_constant(Op::ne, is_initial, 0), body, done);
  builder.move_to(done);
  builder.emit(Op::ret, Type::none);
}

void copy_entry_point(Unit& unit, Value* call, const Function& entry_point) {
  Function& caller = call->block()->function;
  Function& copy =
      clone_function(entry_point, unit.module, unit.module.unused_name(entry_point.name));
  call->set_operand(0, caller.symbol(copy.name));
  for (std::size_t i = 0; i < copy.parameters.size(); i++) {
    const Value* argument = call->operand(i + 1);
    if (argument->is_constant()) {
      copy.parameters[i]->replace_uses_with(copy.constant(argument->type, argument->immediate));
    } else if (argument->op == Op::symbol) {
      copy.parameters[i]->replace_uses_with(copy.symbol(argument->text));
      call->set_operand(i + 1, caller.undefined(Type::ptr));
    }
  }
  passes::simplify(copy);
}

void copy_entry_points(Unit& unit) {
  std::set<const Function*> entry_points;
  for (const char* hook : {"post_parallel", "post_task"})
    for (const Value* call : hook_calls(unit, hook)) entry_points.insert(&call->block()->function);
  for (const Function* function : unit.functions())
    for (Value* call : function->instructions())
      if (call->op == Op::call && entry_points.contains(unit.module.callee(*call)))
        copy_entry_point(unit, call, *unit.module.callee(*call));
  unit.remove_unused();
}

// The outlined functions that a hook is given, in order and each once.
std::vector<std::string> bodies_of(const Unit& unit, std::string_view hook) {
  std::set<std::string> names;
  for (const Value* call : hook_calls(unit, hook)) names.insert(fixed_argument(*call, 0)->text);
  return {names.begin(), names.end()};
}

std::set<std::string> reachable(const Module& module, std::vector<std::string> work,
                                const std::vector<std::string>& excluded) {
  std::set<std::string> found(excluded.begin(), excluded.end());
  while (!work.empty()) {
    const std::string name = std::move(work.back());
    work.pop_back();
    if (module.function(name) && found.insert(name).second)
      std::ranges::move(references(*module.function(name)), std::back_inserter(work));
  }
  return found;
}

// Most `parallel` constructs are always the outermost, or never.
void settle_runners(Unit& unit) {
  const std::vector<std::string> bodies = bodies_of(unit, "post_parallel");
  const std::set<std::string> initial = reachable(unit.module, {unit.root->name}, bodies);
  const std::set<std::string> member = reachable(unit.module, bodies, {});
  for (Value* call : hook_calls(unit, "may_run_as")) {
    const bool asks_for_initial =
        fixed_argument(*call, 0)->immediate == static_cast<unsigned>(Runner::initial);
    replace_hook(call,
                 (asks_for_initial ? initial : member).contains(call->block()->function.name));
  }
  simplify_all(unit);
}

using DataOf = std::function<Value*(Builder&, const std::string& body)>;

void choose_body(Value* run, const std::vector<std::string>& bodies, const DataOf& data_of) {
  Builder builder(run);
  Builder chain(builder.function().add_block());
  chain.location = run->location;
  Block* rest = detour(builder, chain.block());
  for (std::int64_t number = 0; number < std::ssize(bodies); number++) {
    Block* next = builder.function().add_block();
    Block* match = builder.function().add_block();
    const bool is_last = number + 1 == std::ssize(bodies);
    chain.branch(is_last ? chain.constant(Type::i1, 1)
                         : chain.binary_constant(Op::eq, run->operand(1), number),
                 match, next);
    chain.move_to(match);
    chain.call(bodies[number], Type::none, {data_of(chain, bodies[number])});
    chain.jump(rest);
    chain.move_to(next);
  }
  chain.jump(rest);
  run->erase();
}

void number_bodies(Unit& unit, std::string_view hook, const std::vector<std::string>& bodies) {
  for (Value* call : hook_calls(unit, hook))
    replace_hook(call, std::ranges::lower_bound(bodies, call->operand(1)->text) - bodies.begin());
}

void connect_bodies(Unit& unit) {
  const std::vector<std::string> regions = bodies_of(unit, "post_parallel");
  std::map<std::string, std::string> data;
  for (const std::string& body : regions) data[body] = add_shared_pointer(unit, body + ".data");
  for (Value* post : hook_calls(unit, "post_parallel"))
    Builder(post).store(post->block()->function.symbol(data[post->operand(1)->text]),
                        post->operand(2));
  number_bodies(unit, "post_parallel", regions);
  for (Value* run : hook_calls(unit, "run_parallel"))
    choose_body(run, regions, [&](Builder& builder, const std::string& body) {
      return builder.load(Type::ptr, builder.function().symbol(data[body]));
    });

  const std::vector<std::string> tasks = bodies_of(unit, "post_task");
  number_bodies(unit, "post_task", tasks);
  for (Value* run : hook_calls(unit, "run_task"))
    choose_body(run, tasks, [&](Builder&, const std::string&) { return run->operand(2); });

  for (const char* hook : {"call", "copy"})
    for (Value* call : hook_calls(unit, hook)) {
      fixed_argument(*call, 0);
      call->remove_operand(0);
    }
}

// join-reductions chooses the locks, once it sees what they guard.
void postpone_locks(Unit& unit) {
  for (Function* function : unit.functions()) {
    function->symbol("GOMP_atomic_start")->replace_uses_with(function->symbol(hook_symbol("lock")));
    function->symbol("GOMP_atomic_end")->replace_uses_with(function->symbol(hook_symbol("unlock")));
  }
}

}  // namespace

void bind_library(Unit& unit) {
  if (!unit.root || unit.root->role != Role::region) return;
  if (!is_general(unit) && needed_features(unit) != 0) take_general_body(unit);
  if (is_general(unit)) {
    enter_and_leave(unit);
    postpone_locks(unit);
    copy_entry_points(unit);
    settle_runners(unit);
  }

  const unsigned features = needed_features(unit);
  const std::vector<Value*> questions = hook_calls(unit, "has");
  if (questions.empty()) return;
  for (Value* call : questions)
    replace_hook(call, (features & fixed_argument(*call, 0)->immediate) != 0);
  for (Value* call : hook_calls(unit, "needs")) call->erase();
  connect_bodies(unit);
  if (is_general(unit)) {
    Builder builder(unit.root->entry()->last());
    call_hook(builder, "features", Type::none, {builder.i32(features)});
  }
  simplify_all(unit);
}

}  // namespace gangway::openmp
