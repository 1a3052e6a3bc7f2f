// SPDX-License-Identifier: GPL-3.0-or-later
// A block has the threads that the region's clauses ask for, and a spare warp for the initial
// thread.  There may be fewer blocks than teams; the library then runs several teams in each.
#include <algorithm>

#include "nvptx-target/cost-model.h"
#include "nvptx-target/openmp/hooks.h"
#include "nvptx-target/openmp/library.h"
#include "nvptx-target/openmp/passes.h"
#include "nvptx-target/passes/passes.h"
#include "nvptx-target/reorg/launch.h"

namespace gangway::openmp {
namespace {

using namespace ir;

// An `if` clause arrives as a choice between 1 and the other count.
unsigned most_wanted(const Value& threads, unsigned depth = 0) {
  if (threads.is_constant()) return std::min<std::uint64_t>(unsigned_value(threads), most_threads);
  if (threads.type == Type::i1) return 1;
  const bool is_choice =
      threads.op == Op::phi || threads.op == Op::select || threads.op == Op::zext;
  if (!is_choice || depth == cost::max_searched_depth) return most_threads;
  unsigned most = 0;
  for (const Value* choice : threads.operands())
    most = std::max(most, most_wanted(*choice, depth + 1));
  return most;
}

class TeamLaunch {
 public:
  TeamLaunch(Unit& unit, Value* dispatch)
      : unit_(unit),
        kernel_(*unit.module.callee(*dispatch)),
        plan_(dispatch),
        launch_(unit, kernel_,
                {plan_, {dispatch->operands().begin() + 1, dispatch->operands().end()}}) {
    Value* summary = hook_calls(kernel_, "features").front();
    features_ = summary->operand(1)->immediate;
    summary->erase();
  }

  void emit() {
    choose_threads();
    for (Value* call : hook_calls(kernel_, "scratch")) give_scratch(call);
    Value* requested = plan_.emit(Op::requested, Type::i64, {}, gang);
    Value* usual = plan_.binary_constant(Op::mul, plan_.emit(Op::multiprocessors, Type::i64),
                                         cost::teams_per_multiprocessor);
    if (features_ & league) launch_.can_use(plan_.select(is_zero(requested), usual, requested));
    launch_.fixed_blocks = plan_.i64(0);
    launch_.workers = plan_.i64(1);
    launch_.emit();
  }

 private:
  Value* is_zero(Value* value) { return plan_.binary_constant(Op::eq, value, 0); }

  void choose_threads() {
    unsigned most = features_ & league ? cost::team_threads : cost::lone_gang_threads;
    Value* wanted = plan_.i64(most);
    for (Value* call : hook_calls(unit_, "wants")) {
      Value* threads = call->operand(1);
      const bool is_in_sight = threads->is_constant() || &call->block()->function == &kernel_;
      if (Value* known = is_in_sight ? launch_.host(threads) : nullptr)
        wanted = plan_.binary(Op::umax, wanted, plan_.resize(known, Type::i64, false));
      most = std::max(most, most_wanted(*threads));
      call->erase();
    }
    Value* requested = plan_.emit(Op::requested, Type::i64, {}, worker);
    Value* limit =
        plan_.binary_constant(Op::umin, plan_.select(is_zero(requested), wanted, requested), most);
    hook_calls(kernel_, "thread_limit")
        .front()
        ->replace_with(launch_.pass(plan_.resize(limit, Type::i32, false)));
    for (Value* call : hook_calls(unit_, "may_fill_block"))
      replace_hook(call, most + warp_threads > most_threads);

    launch_.vector_length = plan_.i64(1);
    unsigned block = 1;
    if (features_ & forking) {
      // Whole warps for the members, and one more.
      constexpr int margin = 2 * warp_threads - 1;
      constexpr int mask = -int{warp_threads};
      block = std::min((most + margin) & mask, most_threads);
      launch_.vector_length = plan_.binary_constant(
          Op::umin,
          plan_.binary_constant(Op::bit_and, plan_.binary_constant(Op::add, limit, margin), mask),
          block);
    }
    kernel_.role = Role::kernel;
    kernel_.axes = {.vector_length = block,
                    .vector_length_varies = true,
                    .max_workers = 1,
                    .max_threads = block,
                    .partitioned = all_levels};
    if (const auto tasks = unit_.module.globals.find(tasks_variable);
        tasks != unit_.module.globals.end())
      tasks->second.bytes = std::uint64_t{block} * bytes_of(Type::ptr);
  }

  // The call gives the bytes of the initial thread's part, and of each thread's.
  void give_scratch(Value* call) {
    Value* threads =
        plan_.binary_constant(Op::mul, launch_.vector_length, call->operand(2)->immediate);
    Value* bytes = plan_.binary_constant(
        Op::bit_and,
        plan_.binary_constant(Op::add, threads,
                              call->operand(1)->immediate + scratch_alignment - 1),
        -scratch_alignment);
    Builder builder(call);
    Value* block = builder.resize(builder.special(Special::ctaid_x), Type::i64, false);
    Value* area = launch_.scratch(bytes);
    call->replace_with(builder.offset(area, builder.binary(Op::mul, block, launch_.pass(bytes))));
  }

  Unit& unit_;
  Function& kernel_;
  Builder plan_;
  reorg::Launch launch_;
  unsigned features_ = 0;
};

}  // namespace

void launch_teams(Unit& unit) {
  if (!is_general(unit)) return;
  for (Value* dispatch : unit.root->instructions()) {
    if (dispatch->op != Op::dispatch) continue;
    TeamLaunch(unit, dispatch).emit();
    dispatch->erase();
  }
  // Now it is known whether the initial thread calls this too.
  if (Function* take_part = unit.module.function(members_function)) take_part->no_inline = false;
  for (Function* function : unit.functions()) passes::simplify(*function);
  passes::inline_calls(unit);
}

}  // namespace gangway::openmp
