// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/analysis/ranges.h"

#include <algorithm>
#include <span>

#include "nvptx-target/analysis/dominators.h"
#include "nvptx-target/cost-model.h"
#include "nvptx-target/ir/edit.h"

namespace gangway::analysis {
namespace {

using namespace ir;
using Wide = __int128;

Range whole(Type type) {
  const Wide half = Wide{1} << (bits_of(type) - 1);
  return {-half, half - 1};
}

Range product(const Range& a, const Range& b) {
  const auto [least, most] =
      std::minmax({a.least * b.least, a.least * b.most, a.most * b.least, a.most * b.most});
  return {least, most};
}

// As if no result wrapped.
std::optional<Range> of_binary(const Value& value, const Range& a, const Range& b) {
  const bool are_natural = a.is_natural() && b.is_natural();
  const bool is_count = b.least == b.most && b.least >= 0 && b.least < bits_of(value.type);
  switch (value.op) {
    case Op::add: return Range{a.least + b.least, a.most + b.most};
    case Op::sub:
      if (value.has(nuw) && a.is_natural())
        return Range{std::max<Wide>(a.least - b.most, 0),
                     std::max<Wide>(a.most - std::max<Wide>(b.least, 0), 0)};
      return Range{a.least - b.most, a.most - b.least};
    case Op::mul: return product(a, b);
    case Op::shl:
      if (!is_count) break;
      return product(a, {Wide{1} << b.least, Wide{1} << b.least});
    case Op::lshr:
    case Op::ashr:
      if (!is_count || (value.op == Op::lshr && !a.is_natural())) break;
      return Range{a.least >> b.least, a.most >> b.least};
    case Op::sdiv:
    case Op::udiv:
      if (!are_natural || b.least == 0) break;
      return Range{a.least / b.most, a.most / b.least};
    case Op::srem:
    case Op::urem:
      if (b.least <= 0 || (value.op == Op::srem && !a.is_natural())) break;
      return Range{0, b.most - 1};
    case Op::umax:
      if (!are_natural) break;
      [[fallthrough]];
    case Op::smax: return Range{std::max(a.least, b.least), std::max(a.most, b.most)};
    case Op::umin:
    case Op::bit_and:
      if (!a.is_natural() && !b.is_natural()) break;
      if (!are_natural) return Range{0, a.is_natural() ? a.most : b.most};
      return Range{value.op == Op::umin ? std::min(a.least, b.least) : 0, std::min(a.most, b.most)};
    case Op::smin: return Range{std::min(a.least, b.least), std::min(a.most, b.most)};
    default: break;
  }
  return std::nullopt;
}

}  // namespace

// A value that comes round a loop is not known yet when its phi is, and so may be anything.
Ranges::Ranges(const Function& function) : function_(function), known_(function.value_count()) {
  for (const Block* block : reverse_postorder(function))
    for (const Value* value : *block) {
      if (!covers(value)) continue;
      const std::optional<Range> range = compute(*value);
      const Range limits = whole(value->type);
      if (range && range->least >= limits.least && range->most <= limits.most)
        known_[value->id] = range;
    }
}

Range Ranges::of(const Value* value) const {
  if (value->is_constant()) return {value->immediate, value->immediate};
  const bool is_known = value->id < known_.size() && known_[value->id];
  return is_known ? *known_[value->id] : whole(value->type);
}

std::optional<Range> Ranges::compute(const Value& value) const {
  switch (value.op) {
    case Op::special: return of_special(static_cast<Special>(value.immediate));
    case Op::index: return of_index(value);
    case Op::phi:
    case Op::select: {
      const auto inputs = std::span(value.operands()).subspan(value.op == Op::select ? 1 : 0);
      Range all = of(inputs.front());
      for (const Value* input : inputs)
        all = {std::min(all.least, of(input).least), std::max(all.most, of(input).most)};
      return all;
    }
    case Op::sext:
    case Op::zext:
    case Op::trunc: {
      const Value* source = value.operand(0);
      if (source->type == Type::i128) return std::nullopt;
      if (value.op != Op::zext || of(source).is_natural()) return of(source);
      return Range{0, (Wide{1} << bits_of(source->type)) - 1};
    }
    default:
      if (!value.is(OpInfo::pure) || value.operands().size() != 2 || !covers(value.operand(1)))
        return std::nullopt;
      return of_binary(value, of(value.operand(0)), of(value.operand(1)));
  }
}

std::optional<Range> Ranges::of_special(Special which) const {
  const AxisDimensions& axes = function_.axes;
  if (which == Special::laneid) return Range{0, cost::warp_size - 1};
  if (which == Special::tid_x && axes.vector_length != 0) return Range{0, axes.vector_length - 1};
  if (which == Special::tid_y) return Range{0, cost::max_block_threads - 1};
  return Range{0, cost::max_blocks};
}

std::optional<Range> Ranges::of_index(const Value& index) const {
  const Dimension dimension = dimensions_of(*index.block()->last())[index.immediate];
  const Range trips = of(dimension.trips);
  if (!trips.is_natural()) return std::nullopt;
  const Range start = of(dimension.start);
  const Range way = product(of(dimension.step), {0, std::max<Wide>(trips.most - 1, 0)});
  return Range{start.least + way.least, start.most + way.most};
}

}  // namespace gangway::analysis
