// SPDX-License-Identifier: GPL-3.0-or-later
// How the values and the accesses of a parallel loop's body change from one iteration to the next.
#pragma once

#include "nvptx-target/analysis/aliasing.h"
#include "nvptx-target/analysis/loops.h"

namespace gangway::analysis {

class LoopTraffic {
 public:
  // A set of the loop's dimensions, a bit for each.
  using Dimensions = std::uint64_t;

  struct Access {
    ir::Value* instruction;
    Address address;  // an estimate, as it ignores wrapping
    Dimensions varies;
    unsigned depth;  // of the loops around it in the body
    // For each dimension, the bytes from one iteration's address to the next one's; nothing if the
    // address is not linear in it.
    std::vector<std::optional<Polynomial>> strides;

    [[nodiscard]] bool varies_in(std::size_t dimension) const { return varies >> dimension & 1; }
    // Whether neighbouring iterations touch neighbouring elements, or fields of small structures.
    [[nodiscard]] bool is_contiguous_in(std::size_t dimension) const;
  };

  LoopTraffic(const Loop& loop, const Loops& loops);

  [[nodiscard]] Dimensions varies(const ir::Value* value) const;
  // Those in which iterations take the same branches and share no stack variable, so that several
  // can run as one.
  [[nodiscard]] Dimensions jammable() const { return jammable_; }
  // The loads, stores and atomics, without those of a thread's own variables.
  [[nodiscard]] const std::vector<Access>& accesses() const { return accesses_; }
  [[nodiscard]] const std::vector<ir::Value*>& private_loads() const { return private_loads_; }

 private:
  void find_variance(const Loop& loop, const std::vector<ir::Value*>& instructions);
  void describe(const Loop& loop, const Loops& loops, ir::Value* access, Polynomials& polynomials);

  std::unordered_map<const ir::Value*, Dimensions> varies_;
  Dimensions jammable_ = ~Dimensions{0};
  std::vector<Access> accesses_;
  std::vector<ir::Value*> private_loads_;
};

}  // namespace gangway::analysis
