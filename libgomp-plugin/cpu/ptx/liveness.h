// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// Which rows a thread may still read.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <vector>

#include "libgomp-plugin/cpu/ptx/program.h"

namespace gangway::runtime::cpu {

using RowSet = std::set<std::uint32_t>;  // offsets

struct BasicBlock {
  std::uint32_t end = 0;
  std::vector<std::uint32_t> predecessors;
  RowSet overwritten;
  RowSet live_in;
  RowSet live_out;
};

using BasicBlocks = std::map<std::uint32_t, BasicBlock>;  // by their first instructions

// Follows only the rows that are `tracked`.
BasicBlocks find_liveness(const Function& function, const std::function<bool(Operand)>& tracked);

// Whether nothing can read the result's old value afterwards.
inline bool overwrites(const Instruction& instruction, Operand result) {
  return !instruction.guard || result.kind == Operand::Kind::temporary;
}

}  // namespace gangway::runtime::cpu
