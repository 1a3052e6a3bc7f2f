// SPDX-License-Identifier: GPL-3.0-or-later
// A call on a GPU costs registers and hides address spaces, so almost everything is inlined.
#include <algorithm>

#include "nvptx-target/analysis/call-graph.h"
#include "nvptx-target/cost-model.h"
#include "nvptx-target/ir/diagnostic.h"
#include "nvptx-target/ir/edit.h"
#include "nvptx-target/ir/size-limit.h"
#include "nvptx-target/ir/structure.h"
#include "nvptx-target/passes/passes.h"

namespace gangway::passes {
namespace {

using namespace ir;

struct Summary {
  std::size_t size = 0;
  std::int64_t frame_bytes = 0;
  bool has_dynamic_frame = false;
  bool touches_memory = false;
};

Summary summarize(const Function& function) {
  Summary summary;
  for (const Value* value : function.instructions()) {
    summary.size++;
    if (value->op == Op::alloca) summary.frame_bytes += value->immediate;
    summary.has_dynamic_frame |= value->op == Op::dynamic_alloca;
    summary.touches_memory |=
        value->is(OpInfo::terminator)
            ? value->op == Op::unreachable || value->op == Op::loop
            : value->has_side_effects() || (value->is(OpInfo::reads) && !value->has(no_memory));
  }
  return summary;
}

// Only a kernel can be given scratch memory for what a stack or shared memory cannot hold.
bool needs_scratch(const Function& callee, const Summary& summary) {
  const std::int64_t limit =
      callee.routine_levels ? cost::max_routine_frame_bytes : cost::max_local_bytes;
  return summary.has_dynamic_frame || summary.frame_bytes > limit;
}

void check_size(const Function& function, std::size_t size) {
  if (size > max_operations) throw CompileError(function.location, too_many_operations());
}

void inline_call(Value* call, const Function& callee, bool has_dynamic_frame) {
  Function& caller = call->block()->function;
  Cloner cloner(caller);
  for (std::size_t i = 0; i < callee.parameters.size(); i++)
    cloner.map(callee.parameters[i], call->operand(i + 1));
  cloner.copy(callee.blocks);
  for (Value* value : *cloner(callee.entry()))
    if (value->op == Op::alloca && !value->has(scoped))
      value->move_to(caller.entry(), caller.entry()->first());

  Builder builder(call);
  Value* stack = has_dynamic_frame ? builder.emit(Op::stack_save, Type::i64) : nullptr;
  Block* rest = detour(builder, cloner(callee.entry()));
  Value* result = callee.result == Type::none ? nullptr : builder.phi(callee.result);
  for (Block* block : callee.blocks) {
    Value* end = cloner(block)->last();
    if (end->op != Op::ret) continue;
    if (result) result->add_incoming(end->operand(0), end->block());
    Builder(end).jump(rest);
    end->erase();
  }
  if (stack) builder.emit(Op::stack_restore, Type::none, {stack});
  if (result) call->replace_uses_with(result);
  call->erase();
}

}  // namespace

void inline_calls(Unit& unit) {
  const analysis::CallGraph graph(unit.module);
  std::map<const Function*, std::size_t> call_counts;
  for (const Function* function : graph.bottom_up())
    for (const Value* value : function->instructions()) call_counts[unit.module.callee(*value)]++;

  std::map<const Function*, Summary> summaries;
  for (Function* caller : graph.bottom_up()) {
    std::vector<Value*> instructions = caller->instructions();
    std::size_t size = instructions.size();
    check_size(*caller, size);
    // From the end, so that cutting a block moves each instruction only once.
    std::ranges::reverse(instructions);
    for (Value* call : instructions) {
      const Function* callee = call->op == Op::call ? unit.module.callee(*call) : nullptr;
      if (!callee || graph.is_recursive(callee)) continue;
      const Summary& summary = summaries[callee];
      const bool pays = call_counts[callee] == 1 || summary.size <= cost::tiny_callee_size ||
                        (summary.size <= cost::max_callee_size && size <= cost::max_caller_size);
      if ((pays && !callee->no_inline) || needs_scratch(*callee, summary)) {
        check_size(*caller, size += summary.size);
        inline_call(call, *callee, summary.has_dynamic_frame);
      } else if (!summary.touches_memory) {
        call->flags |= no_memory;
      }
    }
    simplify(*caller);
    promote_slots(*caller);
    summaries[caller] = summarize(*caller);
  }
  unit.remove_unused();
}

}  // namespace gangway::passes
