// SPDX-License-Identifier: GPL-3.0-or-later
// What some statements do with each variable that they mention.
#pragma once

#include "gcc-plugin/gimple/statements.h"

namespace gangway::plugin {

// What is done to one object.
struct Access {
  bool read = false;
  bool written = false;
  bool partly_written = false;  // one member or element; this counts as a read, too
  bool addressed = false;
  bool escapes = false;  // its address goes where it may be written through

  [[nodiscard]] bool any() const { return read || written || addressed; }
  [[nodiscard]] bool may_change() const { return written || escapes; }
};

struct Use {
  Access itself;
  Access pointee;
  // A clause gives a construct its own copy, or maps it.  What the construct's body then does is
  // counted as if it were done to the variable.
  bool in_clause = false;

  [[nodiscard]] bool mentioned() const { return itself.any() || in_clause; }
};

class Usage {
 public:
  Usage() = default;
  explicit Usage(gimple_seq sequence, const StatementSet& skipped = {});

  // Counts a statement's own operands and clauses, but not the statements inside it.
  void add(gimple* statement);

  [[nodiscard]] Use of(tree variable) const;
  [[nodiscard]] const std::map<tree, Use, ByUid>& all() const { return uses_; }

 private:
  void add_operand(tree operand, Access access);
  void add_dereference(tree reference, Access access);
  void add_clause(tree clause);

  std::map<tree, Use, ByUid> uses_;
};

// Whether a MEM_REF is just the object that its pointer points to.
bool is_whole_pointee(tree reference);

}  // namespace gangway::plugin
