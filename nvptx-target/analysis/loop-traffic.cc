// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/analysis/loop-traffic.h"

#include <algorithm>
#include <unordered_set>

#include "nvptx-target/ir/edit.h"

namespace gangway::analysis {

using ir::Op;
using ir::Value;

namespace {

constexpr std::int64_t sector_bytes = 32;

// A pointer that is loaded from a thread's own variable may lead to another.
bool may_be_private(const Value* pointer) {
  std::unordered_set<const Value*> seen;
  for (std::vector<const Value*> work{pointer}; !work.empty();) {
    const Value* value = work.back();
    work.pop_back();
    if (value->type != ir::Type::ptr || !seen.insert(value).second) continue;
    if (value->is_slot() || value->has(ir::per_thread)) return true;
    work.insert(work.end(), value->operands().begin(), value->operands().end());
  }
  return false;
}

}  // namespace

bool LoopTraffic::Access::is_contiguous_in(std::size_t dimension) const {
  const std::optional<Polynomial>& stride = strides[dimension];
  const std::int64_t bytes = stride ? stride->as_constant().value_or(0) : 0;
  return bytes != 0 && std::abs(bytes) <= sector_bytes;
}

LoopTraffic::LoopTraffic(const Loop& loop, const Loops& loops) {
  const std::vector<Value*> instructions = loop.instructions();
  find_variance(loop, instructions);
  Polynomials polynomials(Polynomials::Wrapping::ignored);
  for (Value* value : instructions) {
    if (value->is(ir::OpInfo::terminator)) {
      if (value != loop.counted()) jammable_ &= ~varies(value);
    } else if (is_access(*value) && !may_be_private(value->operand(0))) {
      describe(loop, loops, value, polynomials);
    } else if (value->op == Op::alloca || value->has_side_effects() ||
               value->type == ir::Type::tuple) {
      jammable_ = 0;
    } else if (is_access(*value)) {
      private_loads_.push_back(value);
    }
  }
}

LoopTraffic::Dimensions LoopTraffic::varies(const Value* value) const {
  const auto found = varies_.find(value);
  return found == varies_.end() ? 0 : found->second;
}

void LoopTraffic::find_variance(const Loop& loop, const std::vector<Value*>& instructions) {
  for (bool changed = true; changed;) {
    changed = false;
    for (const Value* value : instructions) {
      Dimensions found = 0;
      for (const Value* operand : value->operands()) found |= varies(operand);
      if (value->op == Op::index)
        found = value->block() == loop.header ? Dimensions{1} << value->immediate
                                              : varies(value->block()->last());
      else if ((value->block() == loop.header && value->is_phi()) || writes_memory(*value))
        found = ~Dimensions{0};
      changed |= found != varies(value);
      varies_[value] = found;
    }
  }
}

void LoopTraffic::describe(const Loop& loop, const Loops& loops, Value* access,
                           Polynomials& polynomials) {
  Access result{access, polynomials.address(access->operand(0)), varies(access->operand(0)), 0, {}};
  for (const Loop* inner = loops.around(access->block()); inner != &loop; inner = inner->parent)
    result.depth++;
  const std::vector<ir::Dimension> dimensions = ir::dimensions_of(*loop.counted());
  for (std::size_t d = 0; d < dimensions.size(); d++) {
    std::optional<Polynomial> stride = Polynomial();
    if (varies(result.address.base) >> d & 1) stride.reset();
    for (Value* atom : result.address.offset.atoms()) {
      if (!stride || !(varies(atom) >> d & 1)) continue;
      if (atom->op == Op::index && atom->block() == loop.header)
        stride = result.address.offset.coefficient_of(atom) * polynomials.of(dimensions[d].step);
      else
        stride.reset();
    }
    result.strides.push_back(std::move(stride));
  }
  accesses_.push_back(std::move(result));
}

}  // namespace gangway::analysis
