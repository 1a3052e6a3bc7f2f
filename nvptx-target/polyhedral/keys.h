// SPDX-License-Identifier: GPL-3.0-or-later
// Integers that are ordered like floating-point numbers.  A maximum or minimum over them can be
// taken in any order, and still says which NaN or zero the sequential loop would have kept.
#pragma once

#include "nvptx-target/analysis/loops.h"
#include "nvptx-target/ir/builder.h"

namespace gangway::polyhedral {

class Keys {
 public:
  // With `ranks_zeros`, there is room between the negative and the positive numbers for a key for
  // each rank of a zero.  Without it, -0 is less than +0.
  Keys(const ir::Value& reduce, bool ranks_zeros);

  const ir::Type type;
  const ir::Op combiner;

  // A NaN wins or loses against all numbers.  Of two zeros the one with the greater rank, an i64,
  // wins, and with equal ranks -0.
  ir::Value* key_of(ir::Builder& builder, ir::Value* number, bool nan_wins, ir::Value* rank) const;
  ir::Value* is_nan(ir::Builder& builder, ir::Value* key) const;
  // For the key of a number.
  ir::Value* number_of(ir::Builder& builder, ir::Value* key) const;

 private:
  ir::Value* sign_of(ir::Builder& builder, ir::Value* integer) const;

  ir::Type number_type_;
  ir::Type bits_type_;
  std::int64_t gap_;  // added to the magnitude of every number but zero
};

// For each of some instructions in a loop, a positive i64 that is computed in front of it and grows
// in the order in which the sequential loop runs them.  Empty if one is in a loop that is not
// counted.
std::vector<ir::Value*> times_of(const std::vector<ir::Value*>& instructions,
                                 const analysis::Loop& loop, const analysis::Loops& loops);

}  // namespace gangway::polyhedral
