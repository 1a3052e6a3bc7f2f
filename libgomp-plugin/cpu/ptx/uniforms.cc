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

  for (Instruction& instruction : function.code) {
    for_each_read(function, instruction, substitute);
    for_each_written(function, instruction, [&](Operand row) { constants.erase(row.offset); });
    const Operand result = instruction.results[0];
    const bool is_uniform = depends_only_on_constants(instruction) &&
                            (result.kind == Operand::Kind::temporary || writes[result.offset] == 1);
    if (is_uniform && instruction.op == Op::move) {
      instruction.results[0] = constants[result.offset] = instruction.sources[0];
    } else if (is_uniform && function.is_kernel) {
      instruction.results[0] = constants[result.offset] =
          add_constant(program, Operand::Kind::uniform, result.width, 0);
      function.prologue.push_back(instruction);
    }
  }

  remove_instructions(function, [](const Instruction& instruction) {
    return instruction.results[0].is_constant();
  });
  for (Instruction& instruction : function.code) {
    // A use may stand before its definition.
    for_each_read(function, instruction, [&](Operand& operand) {
      if (operand.kind == Operand::Kind::reg) substitute(operand);
    });
  }
}

}  // namespace gangway::runtime::cpu
