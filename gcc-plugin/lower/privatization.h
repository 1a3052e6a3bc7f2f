// SPDX-License-Identifier: GPL-3.0-or-later
// The private, firstprivate, lastprivate and linear clauses.
#pragma once

#include "gcc-plugin/gimple/copies.h"
#include "gcc-plugin/lower/loop.h"

namespace gangway::plugin {

// All that one directive says about one variable.
struct Private {
  Object object;
  // The clause that the language's constructors and destructors are found by; without one, the
  // copy is plain bytes.
  tree clause = NULL_TREE;
  bool copy_in = false;
  tree copy_out = NULL_TREE;  // the clause that asks for it
  tree linear_step = NULL_TREE;
};

// To be called before PlainVariables hides anything for this directive.
std::vector<Private> privates_of(const gimple* directive);

// One copy of each for the whole of `construct`.
void privatize(const std::vector<Private>& privates, gimple_seq* construct, location_t location);

// For the clauses of a loop, or of a directive combined with it: iterations that may run at the
// same time get a copy each.  `construct` holds the loop.
void privatize(const std::vector<Private>& privates, gimple_seq* construct, Loop& loop);

// For an OpenMP `parallel` construct, whose statements outside its `loops` are to run once.  Fails
// if a thread keeps something in memory from one iteration or statement to another.
[[nodiscard]] bool privatize_in_team(const std::vector<Private>& privates, gimple_seq* construct,
                                     const std::vector<Loop*>& loops, location_t location);

// GCC crashes on an OpenACC loop whose private variable owns memory.  For the host's one thread, it
// is enough that the original has other memory during the loop.
void privatize_allocatables_in_place(gimple_seq* statements);

}  // namespace gangway::plugin
