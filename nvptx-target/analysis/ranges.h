// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <optional>
#include <vector>

#include "nvptx-target/ir/ir.h"

namespace gangway::analysis {

// The least and the most that an integer can be, read as signed.
struct Range {
  __int128 least;
  __int128 most;

  [[nodiscard]] bool is_natural() const { return least >= 0; }
};

// Follows from constants, loop bounds and a kernel's block size, but not from branches.
class Ranges {
 public:
  explicit Ranges(const ir::Function& function);

  // Whether it is an integer of 8 to 64 bits, as `of` needs.
  static bool covers(const ir::Value* value) {
    return value->type >= ir::Type::i8 && value->type <= ir::Type::i64;
  }
  [[nodiscard]] Range of(const ir::Value* value) const;

 private:
  [[nodiscard]] std::optional<Range> compute(const ir::Value& value) const;
  [[nodiscard]] std::optional<Range> of_special(ir::Special which) const;
  [[nodiscard]] std::optional<Range> of_index(const ir::Value& index) const;

  const ir::Function& function_;
  std::vector<std::optional<Range>> known_;
};

}  // namespace gangway::analysis
