// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/cpu/check/uses.h"

#include <algorithm>

namespace gangway::runtime::cpu {
namespace {

// A row whose value comes from the load.
struct Derived {
  Operand row;
  bool unchanged = false;
  bool read = false;
};

// Whether the result's bits are some of the sources', as when a bit-field is set or words are
// packed.
bool moves_bits(const Instruction& instruction) {
  switch (instruction.op) {
    case Op::move:
    case Op::bit_and:
    case Op::bit_or:
    case Op::shl:
    case Op::shr:
    case Op::bfe:
    case Op::bfi:
    case Op::prmt: return true;
    default:
      return instruction.op == Op::convert && !is_float(instruction.type) &&
             !is_float(instruction.from);
  }
}

}  // namespace

Use use_of_loaded_value(const Instruction& load) {
  std::vector<Derived> rows;
  for (const Operand result : load.results) {
    if (result) rows.push_back({result, true});
  }
  const auto has_unread = [&rows] { return std::ranges::count(rows, false, &Derived::read) != 0; };
  bool is_optional = false;
  // A function's last instruction returns, with no guard.
  for (const Instruction* next = &load + 1; next->op < Op::ret || next->guard; ++next) {
    if (next->starts_block && !has_unread()) break;
    if (std::ranges::count(rows, next->guard, &Derived::row) != 0) return Use::essential;
    bool derives = false;
    bool unchanged = moves_bits(*next);
    for (std::size_t i = 0; i < next->sources.size(); ++i) {
      const auto source = std::ranges::find(rows, next->sources[i], &Derived::row);
      if (source == rows.end()) continue;
      source->read = true;
      if ((next->op == Op::select && i < 2) || (next->guard && next->guard != load.guard)) {
        is_optional = true;
      } else if (next->op == Op::store && i > 0 && source->unchanged) {
        is_optional |= next->sources[0] == load.sources[0] && next->offset == load.offset &&
                       next->space == load.space;
      } else if (is_pure(next->op)) {
        derives = true;
        unchanged &= source->unchanged;
      } else {
        return Use::essential;
      }
    }
    std::erase_if(rows, [next](const Derived& old) {
      return std::ranges::count(next->results, old.row) != 0;
    });
    if (derives) rows.push_back({next->results[0], unchanged});
  }
  if (is_optional) return Use::optional;
  return has_unread() ? Use::essential : Use::copy;
}

}  // namespace gangway::runtime::cpu
