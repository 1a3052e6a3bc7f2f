// SPDX-License-Identifier: GPL-3.0-or-later
// A directive's loop nest, rewritten with the loop markers or as an ordinary loop.
#pragma once

#include "gcc-plugin/gimple/emitter.h"

namespace gangway::plugin {

using Order = ir::LoopAttributes::Order;

// Clauses are applied afterwards, by adding statements to the four binds.
class Loop {
 public:
  // `contents` is the directive's body, already lowered.  Dimensions whose bounds depend on an
  // outer one become ordinary loops inside the body.
  Loop(const gomp_for* directive, gimple_seq contents, ir::LoopAttributes attributes);

  const ir::LoopAttributes attributes;
  const location_t location;

  gbind* const before = make_bind();  // precedes loop_begin
  gbind* const setup = make_bind();   // follows it
  gbind* const body = make_bind();    // assigns the user's variables, then runs the contents
  gbind* const after = make_bind();

  // Variables of which each thread of an OpenMP team has its own.
  VariableSet thread_private;

  [[nodiscard]] gimple_seq statements() const { return statements_; }
  [[nodiscard]] bool has_markers() const { return attributes.order != Order::sequential; }
  [[nodiscard]] tree token() const { return token_; }
  [[nodiscard]] const ggoto* back_edge() const { return back_edge_; }
  [[nodiscard]] tree exit_label() const { return exit_label_; }

  // These three are for use in the body, and need a rectangular nest.
  [[nodiscard]] tree is_last_iteration() const;
  [[nodiscard]] tree iteration_number() const;
  // The value that an iteration variable has in the next iteration of its own dimension; null for
  // another variable.
  [[nodiscard]] tree next_value(tree variable) const;

  struct Dimension {
    tree variable;
    // All of one type, of 32 or 64 bits.  The index goes on while it is `comparison` to `end`.
    tree index, start, end, step;
    tree_code comparison;
    tree trips, step_size;  // of the unsigned type of that width
    bool descends = false;
    int no_wrap = 0;
    // Where the variable is not the index itself, it is origin + index * stride.
    tree origin = NULL_TREE, stride = NULL_TREE;
  };

 private:
  gimple_seq with_markers();

  std::vector<Dimension> dimensions_;
  gimple_seq statements_ = nullptr;
  tree token_ = NULL_TREE;
  const ggoto* back_edge_ = nullptr;
  tree exit_label_ = NULL_TREE;
};

// How many of the outer dimensions have bounds that depend on no other.
size_t rectangular_depth(const gomp_for* directive);

}  // namespace gangway::plugin
