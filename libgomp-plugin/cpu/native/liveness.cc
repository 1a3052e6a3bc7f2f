// SPDX-License-Identifier: GPL-3.0-or-later
#include "libgomp-plugin/cpu/native/liveness.h"

#include <map>
#include <set>

namespace gangway::runtime::cpu {
namespace {

using RowSet = std::set<std::uint32_t>;  // offsets

struct BasicBlock {
  std::uint32_t end = 0;
  std::vector<std::uint32_t> predecessors;
  RowSet overwritten;
  RowSet live_in;
  RowSet live_out;
};

using Blocks = std::map<std::uint32_t, BasicBlock>;  // by their first instructions

bool overwrites(const Instruction& instruction, Operand result) {
  return !instruction.guard || result.kind == Operand::Kind::temporary;
}

Blocks find_blocks(const Function& function) {
  Blocks blocks;
  std::uint32_t start = 0;
  for (std::uint32_t pc = 0; pc < function.code.size(); ++pc) {
    const Instruction& instruction = function.code[pc];
    if (instruction.starts_block) start = pc;
    BasicBlock& block = blocks[start];
    block.end = pc + 1;
    const auto read = [&](Operand row) {
      if (!row.is_constant() && !block.overwritten.contains(row.offset))
        block.live_in.insert(row.offset);
    };
    for_each_read(function, instruction, read);
    for_each_written(function, instruction, [&](Operand row) {
      if (overwrites(instruction, row)) block.overwritten.insert(row.offset);
    });
    if (instruction.op == Op::branch) blocks[instruction.target].predecessors.push_back(start);
    const bool leaves = instruction.op == Op::branch || instruction.op >= Op::ret;
    if ((!leaves || instruction.guard) && function.code[pc + 1].starts_block) {
      blocks[pc + 1].predecessors.push_back(start);
    }
  }
  return blocks;
}

void propagate(Blocks& blocks) {
  std::vector<std::pair<std::uint32_t, std::uint32_t>> pending;  // a block, and a row live into it
  for (const auto& [start, block] : blocks) {
    for (const std::uint32_t row : block.live_in) pending.emplace_back(start, row);
  }
  while (!pending.empty()) {
    const auto [start, row] = pending.back();
    pending.pop_back();
    for (const std::uint32_t from : blocks[start].predecessors) {
      BasicBlock& block = blocks[from];
      block.live_out.insert(row);
      if (!block.overwritten.contains(row) && block.live_in.insert(row).second) {
        pending.emplace_back(from, row);
      }
    }
  }
}

}  // namespace

std::vector<Mask> find_lasting_results(const Function& function) {
  Blocks blocks = find_blocks(function);
  propagate(blocks);
  std::vector<Mask> lasting(function.code.size());
  for (auto& [start, block] : blocks) {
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

}  // namespace gangway::runtime::cpu
