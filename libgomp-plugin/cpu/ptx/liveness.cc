// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/cpu/ptx/liveness.h"

namespace gangway::runtime::cpu {
namespace {

BasicBlocks find_blocks(const Function& function, const std::function<bool(Operand)>& tracked) {
  BasicBlocks blocks;
  BasicBlock* block = &blocks[0];
  std::uint32_t start = 0;
  for (std::uint32_t pc = 0; pc < function.code.size(); ++pc) {
    const Instruction& instruction = function.code[pc];
    if (instruction.starts_block) block = &blocks[start = pc];
    block->end = pc + 1;
    for_each_read(function, instruction, [&](Operand row) {
      if (!row.is_constant() && tracked(row) && !block->overwritten.contains(row.offset)) {
        block->live_in.insert(row.offset);
      }
    });
    for_each_written(function, instruction, [&](Operand row) {
      if (tracked(row) && overwrites(instruction, row)) block->overwritten.insert(row.offset);
    });
    if (instruction.op == Op::branch) blocks[instruction.target].predecessors.push_back(start);
    const bool leaves = instruction.op == Op::branch || instruction.op >= Op::ret;
    if ((!leaves || instruction.guard) && function.code[pc + 1].starts_block) {
      blocks[pc + 1].predecessors.push_back(start);
    }
  }
  return blocks;
}

}  // namespace

BasicBlocks find_liveness(const Function& function, const std::function<bool(Operand)>& tracked) {
  BasicBlocks blocks = find_blocks(function, tracked);
  std::vector<std::pair<const BasicBlock*, std::uint32_t>> pending;  // with a row live into it
  for (const auto& [start, block] : blocks) {
    for (const std::uint32_t row : block.live_in) pending.emplace_back(&block, row);
  }
  while (!pending.empty()) {
    const auto [successor, row] = pending.back();
    pending.pop_back();
    for (const std::uint32_t start : successor->predecessors) {
      BasicBlock& block = blocks[start];
      block.live_out.insert(row);
      if (!block.overwritten.contains(row) && block.live_in.insert(row).second) {
        pending.emplace_back(&block, row);
      }
    }
  }
  return blocks;
}

}  // namespace gangway::runtime::cpu
