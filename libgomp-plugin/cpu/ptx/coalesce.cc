// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// Lets the two registers of a move share a row where their values never have to differ.  PTX leaves
// this to ptxas, and here each move would copy a whole row.
#include "libgomp-plugin/cpu/ptx/decoder.h"
#include "libgomp-plugin/cpu/ptx/liveness.h"

namespace gangway::runtime::cpu {
namespace {

// The search costs the number of instructions times the number of live rows.
constexpr std::size_t max_searched_instructions = 8000;

bool is_copy(const Instruction& instruction) {
  return instruction.op == Op::move && !instruction.guard &&
         instruction.results[0].kind == Operand::Kind::reg &&
         instruction.sources[0].kind == Operand::Kind::reg;
}

class Coalescer {
 public:
  explicit Coalescer(Function& function) : function_(function) {}

  void run() {
    find_candidates();
    find_conflicts();
    for (const Instruction& instruction : function_.code) {
      if (is_copy(instruction)) try_merge(instruction.results[0], instruction.sources[0]);
    }
    const auto rename = [this](Operand& row) {
      if (is_candidate(row)) row.offset = leader(row.offset);
    };
    for (Instruction& instruction : function_.code) {
      for_each_read(function_, instruction, rename);
      for_each_written(function_, instruction, rename);
    }
    remove_instructions(function_, [](const Instruction& instruction) {
      return is_copy(instruction) && instruction.results[0] == instruction.sources[0];
    });
  }

 private:
  struct Candidate {
    std::uint32_t merged_into = 0;  // its own offset, for a leader
    RowSet conflicts;
  };

  [[nodiscard]] bool is_candidate(Operand row) const {
    return !row.is_constant() && candidates_.contains(row.offset);
  }

  void find_candidates() {
    for (const Instruction& instruction : function_.code) {
      if (!is_copy(instruction)) continue;
      for (const Operand row : {instruction.results[0], instruction.sources[0]}) {
        candidates_[row.offset].merged_into = row.offset;
      }
    }
    candidates_.erase(Function::stack_top.offset);
    for (const Operand row : function_.parameters) candidates_.erase(row.offset);
    for (const Operand row : function_.results) candidates_.erase(row.offset);
  }

  void find_conflicts() {
    for (auto& [start, block] :
         find_liveness(function_, [this](Operand row) { return is_candidate(row); })) {
      RowSet& live = block.live_out;
      for (std::uint32_t pc = block.end; pc-- > start;) {
        const Instruction& instruction = function_.code[pc];
        if (is_copy(instruction)) live.erase(instruction.sources[0].offset);
        for_each_written(function_, instruction, [&](Operand row) {
          if (is_candidate(row)) candidates_[row.offset].conflicts.insert(live.begin(), live.end());
        });
        for_each_written(function_, instruction, [&](Operand row) {
          if (overwrites(instruction, row)) live.erase(row.offset);
        });
        for_each_read(function_, instruction, [&](Operand row) {
          if (is_candidate(row)) live.insert(row.offset);
        });
      }
    }
  }

  std::uint32_t leader(std::uint32_t row) {
    std::uint32_t& next = candidates_[row].merged_into;
    return next == row ? row : next = leader(next);
  }

  bool is_written_while_live(std::uint32_t written, std::uint32_t live) {
    for (const std::uint32_t row : candidates_[written].conflicts) {
      if (leader(row) == live) return true;
    }
    return false;
  }

  void try_merge(Operand to, Operand from) {
    if (!is_candidate(to) || !is_candidate(from)) return;
    const std::uint32_t a = leader(to.offset);
    const std::uint32_t b = leader(from.offset);
    if (a == b || is_written_while_live(a, b) || is_written_while_live(b, a)) return;
    candidates_[a].merged_into = b;
    candidates_[b].conflicts.merge(candidates_[a].conflicts);
  }

  Function& function_;
  std::unordered_map<std::uint32_t, Candidate> candidates_;
};

}  // namespace

void coalesce_moves(Function& function) {
  if (function.code.size() <= max_searched_instructions) Coalescer(function).run();
}

}  // namespace gangway::runtime::cpu
