// SPDX-License-Identifier: GPL-3.0-or-later
#include <algorithm>
#include <cstring>

#include "nvptx-target/analysis/aliasing.h"
#include "nvptx-target/passes/passes.h"

namespace gangway::passes {
namespace {

using namespace ir;

Value* contents(Function& function, const Global& table, std::uint64_t start, Type type) {
  const unsigned bytes = bytes_of(type);
  const auto overlaps = [&](const Global::Relocation& word) {
    return word.offset < start + bytes && start < word.offset + 8;
  };
  if (bytes > 8 || start >= table.bytes || bytes > table.bytes - start ||
      std::ranges::any_of(table.relocations, overlaps))
    return nullptr;
  std::int64_t bits = 0;
  if (start < table.initial.size())
    std::memcpy(&bits, &table.initial[start],
                std::min<std::size_t>(bytes, table.initial.size() - start));
  return function.constant(type, bits);
}

}  // namespace

void fold_constant_loads(Unit& unit) {
  const auto& globals = unit.program.module.globals;
  for (Function* function : unit.functions()) {
    analysis::Polynomials polynomials;
    bool changed = false;
    for (Value* load : function->instructions()) {
      if (load->op != Op::load || !analysis::is_plain(*load)) continue;
      const Value* base = analysis::origin(load->operand(0));
      const auto table = base->op == Op::symbol ? globals.find(base->text) : globals.end();
      if (table == globals.end() || !table->second.read_only) continue;
      load->flags |= invariant;
      const analysis::Address address = polynomials.address(load->operand(0));
      const auto start = address.base == base ? address.offset.as_constant() : std::nullopt;
      if (Value* value = start ? contents(*function, table->second, *start, load->type) : nullptr) {
        load->replace_with(value);
        changed = true;
      }
    }
    if (!changed) continue;
    simplify(*function);
    promote_slots(*function);
  }
}

}  // namespace gangway::passes
