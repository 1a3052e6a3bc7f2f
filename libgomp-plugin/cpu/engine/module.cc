// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/cpu/engine/module.h"

#include <algorithm>

#include "libgomp-plugin/cpu/arena.h"
#include "libgomp-plugin/cpu/ptx/syntax.h"

namespace gangway::runtime::cpu {
namespace {

void bind_handler(const Function& function, Instruction& instruction) {
  if (instruction.op >= Op::warp_barrier) return;
  Handler& handler = instruction.handler;
  handler =
      instruction.op <= Op::select ? arithmetic_handler(instruction) : thread_handler(instruction);
  if (!handler) handler = access_handler(instruction);
  if (!handler)
    syntax::reject(0, "an instruction of " + function.name + " does not exist for its type");
}

}  // namespace

LoadedModule::LoadedModule(std::string_view ptx)
    : program_(decode(ptx)), native_tier_(ptx, program_), stack_needs_(program_.functions.size()) {
  for (Function& function : program_.functions) {
    uses_stack_pointers_ |= !function.is_kernel && function.local_bytes != 0;
    for (Instruction& instruction : function.prologue) bind_handler(function, instruction);
    for (Instruction& instruction : function.code) {
      bind_handler(function, instruction);
      stack_is_dynamic_ |= instruction.op == Op::allocate;
    }
  }
  std::vector<bool> on_path(program_.functions.size());
  for (std::size_t i = 0; i < on_path.size(); ++i) measure_stack(i, on_path);
  uses_stack_pointers_ |= stack_is_dynamic_;
}

void LoadedModule::measure_stack(std::size_t index, std::vector<bool>& on_path) {
  stack_is_dynamic_ |= on_path[index];
  if (on_path[index] || stack_needs_[index]) return;
  const Function& function = program_.functions[index];
  std::uint64_t deepest = 0;
  on_path[index] = true;
  for (const Call& call : function.calls) {
    measure_stack(call.callee, on_path);
    deepest = std::max(deepest, stack_needs_[call.callee].value_or(0) + call_bytes +
                                    program_.functions[call.callee].local_alignment);
  }
  on_path[index] = false;
  stack_needs_[index] = function.local_bytes + deepest;
}

std::uint64_t LoadedModule::stack_bytes(const Function& kernel, std::uint64_t reserved) const {
  const std::uint64_t needed = stack_needs_[&kernel - program_.functions.data()].value_or(0);
  return align_up(needed + (stack_is_dynamic_ ? reserved : 0), row_alignment);
}

void LoadedModule::place_data(DeviceAddress data) {
  for (const std::uint32_t index : program_.data_constants) program_.constants[index] += data;
  std::byte* const bytes = host_pointer(data);
  std::ranges::copy(program_.initial_data, bytes);
  for (const std::uint64_t offset : program_.relocations) {
    set(bytes + offset, 0, get<std::uint64_t>(bytes + offset, 0) + data);
  }
}

}  // namespace gangway::runtime::cpu
