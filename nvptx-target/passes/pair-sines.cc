// SPDX-License-Identifier: GPL-3.0-or-later
// The sine and the cosine of one angle share their range reduction, and give the same bits as
// they do apart.
#include <algorithm>

#include "nvptx-target/ir/builder.h"
#include "nvptx-target/passes/math-calls.h"
#include "nvptx-target/passes/passes.h"

namespace gangway::passes {

using namespace ir;

void pair_sines(Unit& unit) {
  for (Function* function : unit.functions()) {
    for (Value* sine : function->instructions()) {
      if (!sine->block() || !calls_math(unit.module, *sine, "sin", 1)) continue;
      Value* angle = sine->operand(1);
      const auto found = std::ranges::find_if(angle->users(), [&](const Value* user) {
        return calls_math(unit.module, *user, "cos", 1) && user->block() == sine->block();
      });
      if (found == angle->users().end()) continue;
      Value* cosine = *found;
      const bool is_made_here = angle->block() == sine->block() && !angle->is(OpInfo::merges);
      Builder builder(is_made_here ? angle->next() : sine->block()->first_ordinary());
      builder.location = sine->location;
      Value* both = builder.call(sine->type == Type::f32 ? "__sincos_pairf" : "__sincos_pair",
                                 Type::tuple, {angle});
      both->flags = no_memory;
      const std::array parts{builder.emit(Op::extract, angle->type, {both}, 0),
                             builder.emit(Op::extract, angle->type, {both}, 1)};
      sine->replace_with(parts[0]);
      cosine->replace_with(parts[1]);
    }
  }
}

}  // namespace gangway::passes
