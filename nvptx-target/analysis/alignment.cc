// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/analysis/alignment.h"

#include <algorithm>

#include "nvptx-target/ir/edit.h"

namespace gangway::analysis {

using ir::Op;
using ir::Value;

Alignment::Residue Alignment::residue(unsigned modulus, std::uint64_t rest) {
  modulus = std::clamp(modulus, 1U, most);
  return {modulus, static_cast<unsigned>(rest % modulus)};
}

unsigned Alignment::of(const Value* value) { return find(value).divisor(); }

Alignment::Residue Alignment::find(const Value* value) {
  if (const auto found = known_.find(value); found != known_.end()) return found->second;
  const Residue result = value->type == ir::Type::i1 ? residue(1, 0) : compute(*value);
  return known_[value] = result;
}

Alignment::Residue Alignment::compute(const Value& value) {
  const auto operand = [&](std::size_t i) { return find(value.operand(i)); };
  const auto product = [](Residue a, Residue b) {
    return residue(std::min(a.modulus * b.divisor(), b.modulus * a.divisor()),
                   std::uint64_t{a.rest} * b.rest);
  };
  switch (value.op) {
    case Op::constant: return residue(most, value.immediate);
    case Op::parameter:
    case Op::alloca: return residue(value.align, 0);
    case Op::environment: return residue(value.align != 0 ? value.align : most, 0);
    case Op::symbol:
      return residue(
          module_.globals.contains(value.text) ? module_.globals.at(value.text).align : 1, 0);
    case Op::sext:
    case Op::zext:
    case Op::trunc: return operand(0);
    case Op::add:
    case Op::offset:
      return residue(std::min(operand(0).modulus, operand(1).modulus),
                     operand(0).rest + operand(1).rest);
    case Op::sub:
      return residue(std::min(operand(0).modulus, operand(1).modulus),
                     operand(0).rest - operand(1).rest);
    case Op::mul: return product(operand(0), operand(1));
    case Op::shl:
      if (!value.operand(1)->is_constant()) return residue(1, 0);
      return product(operand(0),
                     residue(most, std::uint64_t{1} << (value.operand(1)->immediate & 63)));
    case Op::index: {
      const ir::Dimension dimension = ir::dimensions_of(*value.block()->last())[value.immediate];
      const Residue start = find(dimension.start);
      return residue(std::min(start.modulus, of(dimension.step)), start.rest);
    }
    default: return residue(1, 0);
  }
}

}  // namespace gangway::analysis
