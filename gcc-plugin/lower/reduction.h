// SPDX-License-Identifier: GPL-3.0-or-later
// The reduction clause.
#pragma once

#include "gcc-plugin/lower/copies.h"
#include "gcc-plugin/lower/loop.h"

namespace gangway::plugin {

class Reduction {
 public:
  // Whether the clause joins numbers or truth values by one of the languages' own operators.
  static bool is_supported(tree clause);
  explicit Reduction(tree clause);

  [[nodiscard]] const Object& object() const { return object_; }

  // Splits the variable among the threads of a loop with markers, whose body does `access` to it.
  void add_to(Loop& loop, Access access) const;
  // Gives `construct` a copy that starts from the identity and is joined to the variable at the
  // end.  `shared` says whether other gangs do so too.
  void enclose(gimple_seq* construct, bool shared) const;
  // The same effect for one thread, without touching the statements.
  void enclose_in_place(gimple_seq* construct) const;

 private:
  [[nodiscard]] bool is_logical() const;
  [[nodiscard]] tree identity() const;
  [[nodiscard]] tree joined(tree left, tree right) const;
  [[nodiscard]] ir::Op combiner() const;
  // A value as the numbers that combiner() works on, and back.
  [[nodiscard]] std::vector<tree> parts_of(tree value) const;
  [[nodiscard]] tree value_of(const std::vector<tree>& parts) const;
  void combine(Emitter& out, tree value) const;

  Object object_;
  tree type_;
  tree_code code_;
  location_t location_;
};

std::vector<Reduction> reductions_of(const gimple* directive);

}  // namespace gangway::plugin
