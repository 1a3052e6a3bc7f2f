// SPDX-License-Identifier: GPL-3.0-or-later
// The reduction clause.
#pragma once

#include "gcc-plugin/gimple/copies.h"
#include "gcc-plugin/lower/loop.h"
#include "gcc-plugin/lower/reduction-operator.h"

namespace gangway::plugin {

class Reduction {
 public:
  // What a clause names: a variable, or in C a MEM_REF that is a section of one.
  struct Item {
    tree variable;
    tree offset = size_zero_node;
    tree section = NULL_TREE;  // its type
    bool is_pointer = false;   // whether the section is of what the variable points to
  };

  // Whether the clause joins numbers or truth values, or arrays of them, by one of the languages'
  // own operators.
  static bool is_supported(tree clause);
  explicit Reduction(tree clause);

  [[nodiscard]] const Object& object() const { return object_; }
  [[nodiscard]] location_t location() const { return location_; }
  // Whether it is a section of what a pointer points to, which may belong to anyone.
  [[nodiscard]] bool is_through_pointer() const { return through_pointer_; }
  // Whether each thread can keep its partial results in registers.  The next three need that.
  [[nodiscard]] bool is_small() const { return count_ != 0; }

  // Splits the variable among the threads of a loop with markers, whose body does `access` to it.
  void add_to(Loop& loop, Access access) const;
  // Gives `construct` a copy that starts from the identity and is joined to the variable at the
  // end.  `shared` says whether other gangs do so too.
  void enclose(gimple_seq* construct, bool shared) const;
  // The same effect for one thread, without touching the statements.
  void enclose_in_place(gimple_seq* construct) const;

  // For a large array: updates the original atomically.  Fails if the statements do more than load
  // and store its elements.
  [[nodiscard]] bool update_in_place(gimple_seq* construct) const;
  // For when that fails: a whole copy for each execution of the statements, joined atomically.
  void update_through_copy(gimple_seq* statements) const;

 private:
  Reduction(tree clause, const Item& item);

  // The scalars that are reduced, in the object or a copy of it.
  [[nodiscard]] std::vector<tree> elements_of(tree place) const;

  Object object_;
  ReductionOperator operator_;
  location_t location_;
  bool through_pointer_;
  // The part of the object that is reduced: its offset in bytes, its type and its last subscript.
  tree offset_;
  tree section_;
  tree last_;
  size_t first_ = 0;
  size_t count_ = 0;
};

std::vector<Reduction> reductions_of(const gimple* directive);

// For OpenACC code that is about to be copied.  A section's length is in its type, where a copy
// would go on naming the original's variable.
void expose_lengths_of_sections(gimple_seq statements);
// GCC crashes on the array reductions of OpenACC, and the host's one thread has no need of them.
void drop_array_reductions(gimple_seq statements);

}  // namespace gangway::plugin
