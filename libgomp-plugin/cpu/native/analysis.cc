// SPDX-License-Identifier: GPL-3.0-or-later
#include "libgomp-plugin/cpu/native/analysis.h"

namespace gangway::runtime::cpu {
namespace {

bool makes_lanes_differ(const Instruction& instruction) {
  if (instruction.op == Op::special) {
    const auto which = instruction.mode_as<Special>();
    return which < Special::block_size || which == Special::lane;
  }
  return instruction.op == Op::atomic || instruction.op == Op::call ||
         (instruction.op == Op::load && instruction.space == Space::local);
}

}  // namespace

std::vector<Mask> find_lasting_results(const Function& function) {
  std::vector<Mask> lasting(function.code.size());
  for (auto& [start, block] : find_liveness(function, [](Operand) { return true; })) {
    RowSet& wanted = block.live_out;
    for (std::uint32_t pc = block.end; pc-- > start;) {
      const Instruction& instruction = function.code[pc];
      for (unsigned i = 0; i < instruction.results.size(); ++i) {
        const Operand result = instruction.results[i];
        if (!result) continue;
        // Calls and `alloca` read the stack's top without naming it.
        if (wanted.contains(result.offset) || result == Function::stack_top) lasting[pc] |= bit(i);
        if (overwrites(instruction, result)) wanted.erase(result.offset);
      }
      if (instruction.op <= Op::branch) continue;
      for_each_read(function, instruction, [&](Operand row) {
        if (!row.is_constant()) wanted.insert(row.offset);
      });
    }
  }
  return lasting;
}

RowSet guess_varying_rows(const Function& function) {
  RowSet varying;
  for (const Operand row : function.parameters) varying.insert(row.offset);
  for (bool changed = true; changed;) {
    changed = false;
    RowSet temporaries;
    const auto set_for = [&](Operand row) -> RowSet& {
      return row.kind == Operand::Kind::temporary ? temporaries : varying;
    };
    for (const Instruction& instruction : function.code) {
      bool varies = makes_lanes_differ(instruction);
      for (const Operand row : instruction.sources) {
        varies |= row && !row.is_constant() && set_for(row).contains(row.offset);
      }
      for_each_written(function, instruction, [&](Operand row) {
        temporaries.erase(row.offset);
        if (varies)
          changed |= set_for(row).insert(row.offset).second && row.kind == Operand::Kind::reg;
      });
    }
  }
  return varying;
}

}  // namespace gangway::runtime::cpu
