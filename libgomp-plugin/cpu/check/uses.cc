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

bool keeps_value(const Instruction& instruction) {
  return instruction.op == Op::move || (instruction.op == Op::convert &&
                                        !is_float(instruction.type) && !is_float(instruction.from));
}

}  // namespace

Use use_of_loaded_value(const Instruction& load) {
  std::vector<Derived> rows;
  for (const Operand result : load.results) {
    if (result) rows.push_back({result, true});
  }
  const auto has_unread = [&rows] { return std::ranges::count(rows, false, &Derived::read) != 0; };
  bool is_chosen = false;
  // A function's last instruction returns, with no guard.
  for (const Instruction* next = &load + 1; next->op < Op::ret || next->guard; ++next) {
    if (next->starts_block && !has_unread()) break;
    if (std::ranges::count(rows, next->guard, &Derived::row) != 0) return Use::essential;
    bool derives = false;
    for (std::size_t i = 0; i < next->sources.size(); ++i) {
      const auto source = std::ranges::find(rows, next->sources[i], &Derived::row);
      if (source == rows.end()) continue;
      source->read = true;
      if ((next->op == Op::select && i < 2) || (next->guard && next->guard != load.guard)) {
        is_chosen = true;
      } else if (next->op == Op::store && i > 0 && source->unchanged) {
        continue;
      } else if (is_pure(next->op)) {
        derives = true;
      } else {
        return Use::essential;
      }
    }
    const bool unchanged = derives && keeps_value(*next) &&
                           std::ranges::find(rows, next->sources[0], &Derived::row)->unchanged;
    std::erase_if(rows, [next](const Derived& old) {
      return std::ranges::count(next->results, old.row) != 0;
    });
    if (derives) rows.push_back({next->results[0], unchanged});
  }
  if (is_chosen) return Use::optional;
  return has_unread() ? Use::essential : Use::copy;
}

}  // namespace gangway::runtime::cpu
