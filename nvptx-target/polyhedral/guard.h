// SPDX-License-Identifier: GPL-3.0-or-later
// The run-time test of what a model assumes: no integer wraps, different subscripts are different
// elements, and no written array overlaps another.
#pragma once

#include "nvptx-target/polyhedral/model.h"

namespace gangway::polyhedral {

// Writes straight-line code in front of the nest.  Overflow in its own arithmetic fails it.
class Guard {
 public:
  Guard(Model& model, ir::Builder& builder) : model_(model), builder_(builder) {}

  // Two i64, both inclusive; they mean nothing unless `exists` holds.
  struct Interval {
    ir::Value* exists;
    ir::Value* least;
    ir::Value* greatest;
  };
  // The bytes that the boxes or the reach of an array cover, from its base.
  Interval bytes_of(const Array& array);
  Interval bytes_of(const Array& array, const std::vector<Box>& boxes);
  static ir::Value* length(ir::Builder& builder, const Interval& interval);
  // The values of the model's parameters.
  [[nodiscard]] Lookup parameters() const;

  void demand(ir::Value* condition);
  void demand_distinct_elements(const std::vector<analysis::Polynomial>& strides,
                                const std::vector<Box>& boxes);
  // An i1, or null if there is nothing to test.  It covers the intervals given so far.
  ir::Value* build();
  // The same, but different subscripts may be one element.
  ir::Value* build_for_extents();

 private:
  void demand_if(ir::Value* premise, ir::Value* condition);
  ir::Value* magnitude(ir::Value* value);
  ir::Value* product(ir::Value* a, ir::Value* b, ir::Value* matters);
  ir::Value* evaluate(const analysis::Polynomial& sum, ir::Value* matters);
  [[nodiscard]] Interval nothing() const;
  void widen(Interval& interval, const Interval& other);
  std::vector<Interval> sides_of(const std::vector<Box>& boxes, std::size_t rank);
  Interval sum_of(const std::vector<Interval>& sides,
                  const std::vector<analysis::Polynomial>& factors);
  Interval values_in(const Box& box);
  void demand_no_overlap(const Array& a, const Array& b);

  Model& model_;
  ir::Builder& builder_;
  ir::Value* passes_ = nullptr;
  std::map<const Array*, Interval> bytes_;
};

}  // namespace gangway::polyhedral
