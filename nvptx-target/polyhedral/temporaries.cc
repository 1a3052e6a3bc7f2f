// SPDX-License-Identifier: GPL-3.0-or-later
// gfortran takes an array temporary from the heap, which is small on a device, and a call of
// `malloc` keeps the loop around it in order.
#include <algorithm>

#include "nvptx-target/analysis/aliasing.h"
#include "nvptx-target/passes/passes.h"
#include "nvptx-target/polyhedral/editing.h"
#include "nvptx-target/polyhedral/polyhedral.h"

namespace gangway::polyhedral {
namespace {

using namespace ir;

bool calls(const Value& value, std::string_view name) {
  return value.op == Op::call && value.operand(0)->op == Op::symbol &&
         value.operand(0)->text == name;
}

// The memory of a `malloc`.  The plugin uses a buffer on the stack instead if the size turns out
// small, and then there is nothing to free.
struct Temporary {
  Value* used;
  Value* freed;
  std::int64_t buffer_bytes = 0;
};

Temporary temporary_of(Value* call) {
  std::vector<Value*> phis = call->users();
  const auto is_choice = [](const Value* v) {
    return v->op == Op::phi && v->operands().size() == 2;
  };
  if (phis.size() != 2 || !std::ranges::all_of(phis, is_choice) ||
      call->operand(1)->block() == call->block())
    return {call, call};
  const auto other = [&](const Value* phi) { return phi->operand(phi->operand(0) == call); };
  if (other(phis[0])->is_constant(0)) std::swap(phis[0], phis[1]);
  const Value* buffer = other(phis[0]);
  const auto frees_or_tests = [](const Value* user) {
    return calls(*user, "free") || (user->op == Op::ne && user->operand(1)->is_constant(0));
  };
  if (buffer->op != Op::alloca || buffer->users().size() != 1 || !other(phis[1])->is_constant(0) ||
      !std::ranges::all_of(phis[1]->users(), frees_or_tests))
    return {call, call};
  return {phis[0], phis[1], buffer->immediate};
}

}  // namespace

void take_temporaries_off_heap(Function& function) {
  for (Value* call : function.instructions()) {
    if (!call->block() || !calls(*call, "malloc") || !is_known_to_plan({call->operand(1)}))
      continue;
    const auto [used, freed, buffer_bytes] = temporary_of(call);
    std::vector<Value*> releases = freed->users();
    std::erase_if(releases, [](const Value* user) { return !calls(*user, "free"); });
    for (Value* release : releases) release->set_operand(1, function.undefined(Type::ptr));
    if (releases.empty() || analysis::PointerUses(used).escapes) {
      for (Value* release : releases) release->set_operand(1, freed);
      continue;
    }
    Builder builder(used == call ? call : used->block()->first_ordinary());
    Value* slot = builder.emit(Op::dynamic_alloca, Type::ptr,
                               {builder.binary_constant(Op::umax, call->operand(1), buffer_bytes)});
    slot->flags = scoped;
    slot->align = alignof(std::max_align_t);
    used->replace_with(slot);
    // All that is left to know of it is that it is not null.
    if (used != call) call->replace_with(function.constant(Type::ptr, slot->align));
    for (Value* release : releases) release->erase();
  }
  passes::simplify(function);
}

}  // namespace gangway::polyhedral
