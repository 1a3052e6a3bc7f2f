// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/cpu/engine/context.h"

#include <charconv>

#include "libgomp-plugin/cpu/engine/launch.h"

namespace gangway::runtime::cpu {

std::string describe_place(const Launch& launch, std::uint32_t place) {
  const Place& source = launch.module.program().places[place];
  if (source.file.empty()) return "in " + launch.kernel.name;
  return source.file + ':' + std::to_string(source.line);
}

std::string describe_thread(const Launch& launch, std::uint64_t block, unsigned thread) {
  const unsigned vector_length = launch.geometry.block[0];
  return "gang " + std::to_string(block) + ", worker " + std::to_string(thread / vector_length) +
         ", lane " + std::to_string(thread % vector_length);
}

std::uint64_t block_number(const Context& context) {
  const std::uint32_t* index = &context.specials[static_cast<unsigned>(Special::block)];
  const auto& grid = context.launch->geometry.grid;
  return index[0] + grid[0] * (index[1] + std::uint64_t{grid[1]} * index[2]);
}

std::string hexadecimal(std::uint64_t value) {
  std::array<char, 16> digits{};
  return "0x" +
         std::string(digits.data(), std::to_chars(digits.begin(), digits.end(), value, 16).ptr);
}

void fault(const Context& context, const Instruction& instruction, unsigned lane,
           DriverError::Cause cause, const std::string& problem) {
  const Launch& launch = *context.launch;
  throw DriverError(
      cause, describe_place(launch, instruction.place) + ": " +
                 describe_thread(launch, block_number(context), context.thread_of(lane)) + ": " +
                 problem);
}

}  // namespace gangway::runtime::cpu
