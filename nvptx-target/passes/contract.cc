// SPDX-License-Identifier: GPL-3.0-or-later
#include <algorithm>

#include "nvptx-target/ir/builder.h"
#include "nvptx-target/passes/passes.h"

namespace gangway::passes {

using namespace ir;

// A product is fused only if that gets rid of it, so that all of its uses see one value.
void contract(Function& function) {
  for (Value* product : function.instructions()) {
    const auto can_fuse = [&](const Value* sum) {
      return (sum->op == Op::fadd || sum->op == Op::fsub) && sum->has(ir::contract) &&
             sum->operand(0) != sum->operand(1);
    };
    if (product->op != Op::fmul || !product->has(ir::contract) || product->type == Type::f16 ||
        !std::ranges::all_of(product->users(), can_fuse))
      continue;
    for (Value* sum : std::vector<Value*>(product->users())) {
      Builder builder(sum);
      const bool is_first = sum->operand(0) == product;
      Value* factor = product->operand(0);
      Value* addend = sum->operand(is_first);
      Value*& subtracted = is_first ? addend : factor;
      if (sum->op == Op::fsub) subtracted = builder.emit(Op::fneg, sum->type, {subtracted});
      Value* fused = builder.emit(Op::fma, sum->type, {factor, product->operand(1), addend});
      fused->flags = sum->flags;
      sum->replace_with(fused);
    }
    product->erase();
  }
}

}  // namespace gangway::passes
