// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/reorg/interleave.h"

#include <algorithm>

#include "nvptx-target/analysis/aliasing.h"
#include "nvptx-target/analysis/alignment.h"
#include "nvptx-target/cost-model.h"
#include "nvptx-target/ir/builder.h"
#include "nvptx-target/passes/passes.h"

namespace gangway::reorg {
namespace {

using namespace ir;

// 0 if there is no one size.
unsigned element_bytes(Value* slot, const Module& module) {
  const analysis::PointerUses uses(slot);
  const auto first = std::ranges::find_if(
      uses.accesses, [](const Value* access) { return analysis::is_plain(*access); });
  if (uses.escapes || first == uses.accesses.end()) return 0;
  const unsigned bytes = analysis::bytes_accessed(**first);
  analysis::Alignment alignment(module);
  const auto moves_elements = [&](Value* access) {
    if (access->op == Op::copy || access->op == Op::fill)
      return bytes <= 8 && access->align >= bytes && alignment.of(access->operand(2)) >= bytes;
    return analysis::is_plain(*access) && analysis::bytes_accessed(*access) == bytes &&
           access->align >= bytes;
  };
  return std::ranges::all_of(uses.accesses, moves_elements) ? bytes : 0;
}

}  // namespace

void interleave(const PrivateArray& array, const Module& module) {
  Value* start = array.start;
  const unsigned bytes = element_bytes(start, module);
  if (bytes == 0) return;
  Builder builder(start);
  Value* lane = builder.binary_constant(Op::urem, array.instance, cost::warp_size);
  Value* warp =
      builder.binary(Op::mul, builder.binary(Op::sub, array.instance, lane), array.stride);
  start->set_operand(1,
                     builder.binary(Op::add, warp, builder.binary_constant(Op::mul, lane, bytes)));
  start->operand(0)->flags |= is_restrict;

  for (Value* access : analysis::PointerUses(start).accesses)
    if (!analysis::is_access(*access)) passes::expand_as_elements(access, bytes);
  const analysis::PointerUses uses(start);
  for (Value* access : uses.accesses) access->align = bytes;
  for (Value* pointer : uses.derived)
    if (pointer->op == Op::offset)
      pointer->set_operand(
          1, Builder(pointer).binary_constant(Op::mul, pointer->operand(1), cost::warp_size));
}

}  // namespace gangway::reorg
