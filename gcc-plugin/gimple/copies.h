// SPDX-License-Identifier: GPL-3.0-or-later
// Giving some statements their own copy of a variable.
#pragma once

#include "gcc-plugin/gimple/emitter.h"
#include "gcc-plugin/gimple/usage.h"

namespace gangway::plugin {

// The object that a clause means by a variable.
class Object {
 public:
  explicit Object(tree variable);
  // For a pointer or reference that is to be copied itself.
  static Object direct(tree variable);
  // For an array of this type that a plain pointer points to.
  static Object pointee(tree pointer, tree type);

  // What statements mention: for a reference, a dummy argument or an array of variable length,
  // the pointer to the object.
  [[nodiscard]] tree handle() const { return handle_; }
  [[nodiscard]] bool is_indirect() const { return indirect_; }
  [[nodiscard]] tree type() const { return type_; }
  [[nodiscard]] bool is_scalar() const { return is_gimple_reg_type(type_); }
  [[nodiscard]] bool has_constant_size() const;
  // Whether it is an optional argument, which has no place when it is absent.
  [[nodiscard]] bool may_be_absent() const { return indirect_ && is_optional(handle_); }
  // The condition that it is not.
  [[nodiscard]] tree presence() const;
  // The object as an expression, outside the construct.
  [[nodiscard]] tree place() const { return unshare_expr(place_); }
  [[nodiscard]] Access access(const Usage& usage) const;

 private:
  Object(tree variable, bool by_reference);

  tree handle_;
  tree type_;
  tree place_;
  bool indirect_ = false;
};

class Copy {
 public:
  // Redirects the statements, which do `access` to the object, to a new copy of it.
  Copy(const Object& object, Access access, gimple_seq* statements, location_t location,
       const StatementSet& skipped = {});

  [[nodiscard]] tree place() const { return unshare_expr(place_); }
  // Makes the copy live for as long as `statements` run.
  [[nodiscard]] gimple_seq enclose(gimple_seq statements) const;

 private:
  tree original_;
  tree variable_;  // the copy, or a pointer to it if its size varies
  tree place_;
  location_t location_;
};

// While it lives, the gimplifier takes certain variables for plain ones.
class PlainVariables {
 public:
  PlainVariables() = default;
  PlainVariables(const PlainVariables&) = delete;
  PlainVariables& operator=(const PlainVariables&) = delete;
  ~PlainVariables();

  // A member of a common block or of *this stands for an expression, and a constant for its
  // initializer, except inside a construct that names it in one of these clauses.
  void hide_definitions(const std::vector<tree>& clauses);
  void hide_addressability(tree variable);

 private:
  std::vector<tree> with_value_expression_;
  std::vector<tree> constant_;
  std::vector<tree> addressable_;
};

// The front ends load some references into a temporary before each use.  This makes statements
// mention the reference itself, and returns those that it was done for.  The result is valid GIMPLE
// once they are registers.
VariableSet expose_references(gimple_seq* statements);

}  // namespace gangway::plugin
