// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// Finds the registers that are written once, from nothing but parameters, sizes and literals.
#include "libgomp-plugin/cpu/ptx/decoder.h"

namespace gangway::runtime::cpu {
namespace {

bool depends_only_on_constants(const Instruction& instruction) {
  if (instruction.op == Op::special) {
    const auto within = [&](Special first) {
      return instruction.mode - static_cast<unsigned>(first) < 3;
    };
    return within(Special::block_size) || within(Special::grid_size);
  }
  for (const Operand source : instruction.sources) {
    if (source && !source.is_constant()) return false;
  }
  return is_pure(instruction.op);
}

// By a row's offset.  A row that the function shares with its caller counts as written twice.
std::unordered_map<std::uint32_t, unsigned> count_writes(const Function& function) {
  std::unordered_map<std::uint32_t, unsigned> writes{{Function::stack_top.offset, 2}};
  for (const Operand row : function.parameters) writes[row.offset] = 2;
  for (const Operand row : function.results) writes[row.offset] = 2;
  for (const Instruction& instruction : function.code) {
    for_each_written(function, instruction, [&](Operand row) { ++writes[row.offset]; });
  }
  return writes;
}

}  // namespace

void hoist_uniforms(Program& program, Function& function) {
  auto writes = count_writes(function);
  std::unordered_map<std::uint32_t, Operand> constants;
  const auto substitute = [&](Operand& operand) {
    if (operand.is_constant()) return;
    if (const auto found = constants.find(operand.offset); found != constants.end()) {
      operand = found->second;
    }
  };

  std::vector<Instruction> kept;
  std::vector<std::uint32_t> new_position;
  for (Instruction& instruction : function.code) {
    new_position.push_back(kept.size());
    for_each_read(function, instruction, substitute);
    for_each_written(function, instruction, [&](Operand row) { constants.erase(row.offset); });
    const Operand result = instruction.results[0];
    const bool is_uniform = depends_only_on_constants(instruction) &&
                            (result.kind == Operand::Kind::temporary || writes[result.offset] == 1);
    if (is_uniform && instruction.op == Op::move) {
      constants[result.offset] = instruction.sources[0];
    } else if (is_uniform && function.is_kernel) {
      instruction.results[0] = constants[result.offset] =
          add_constant(program, Operand::Kind::uniform, result.width, 0);
      function.prologue.push_back(instruction);
    } else {
      kept.push_back(instruction);
    }
  }

  for (Instruction& instruction : kept) {
    if (instruction.op == Op::branch) instruction.target = new_position[instruction.target];
    // A use may stand before its definition.
    for_each_read(function, instruction, [&](Operand& operand) {
      if (operand.kind == Operand::Kind::reg) substitute(operand);
    });
  }
  function.code = std::move(kept);
}

}  // namespace gangway::runtime::cpu
