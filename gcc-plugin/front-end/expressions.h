// SPDX-License-Identifier: GPL-3.0-or-later
// Walking and building the trees of a function that has been parsed, and not yet gimplified.
#pragma once

#include "gcc-plugin/gcc.h"

#include "tree-iterator.h"

namespace gangway::plugin {

// Goes inside a node if `visit` returns true.  `visit` may replace the node.
void walk_nodes(tree* root, std::function<bool(tree&)> visit);
// Each once, parents before their children.
void visit_nodes(tree root, const std::function<void(tree)>& visit);
// The place of the first node that `is_wanted`, or null.
tree* find_node(tree* root, const std::function<bool(tree)>& is_wanted);
bool mentions(tree root, tree variable);
// The places of all that are wanted, each ahead of those that hold it, since rewriting those may
// move it.
std::vector<tree*> innermost_first(tree* root, const std::function<bool(tree)>& is_wanted);

// A region, in either model.
bool is_compute_construct(tree node);
// That, or a directive about a device's data.
bool is_device_directive(tree node);
// For such a directive.
bool is_openacc(tree directive);
// What a BIND_EXPR declares; nothing for another node.
std::vector<tree> declared_by(tree node);
// The iteration variables of a loop directive, outermost first; none for another node.
std::vector<tree> indexes_of(tree node);
// The places that name its C++ class iterators, which no walk comes to.
std::vector<tree*> class_iterators_of(tree node);
// A map clause, or one of `target update`.
bool is_about_data(tree clause);
// Takes `default(none)` away, where a clause has named a variable that GCC can no longer see.
void allow_unnamed_variables(tree directive);
// Maps it as by `copy`, except that a part may be present.  It goes first, since other clauses may
// attach its members.  `bytes` may be null for a variable.
void map_implicitly(tree region, tree object, tree bytes);
// gfortran's clauses share their operands with the statements ahead of the directive.
void unshare_clauses(tree directive);

// For the target of a C++ reference, the reference; else null.
tree reference_of(tree node);

// The same object, in a form that the gimplifier takes neither for a part of another item nor for
// an unused variable.
tree opaque(tree object);

// It belongs to the current function, and has yet to be declared.
tree new_variable(tree type);
// Converts the value to the type of the place.
tree assignment(tree place, tree value);
// Declares a chain of variables for `body`.
tree bind(tree variables, tree body);
// Its body, if it is to have one, is left to the caller.
tree build_directive(tree_code code, const std::vector<tree>& clauses, location_t location);

// Has a construct use a new variable, which starts as `value`, in place of the nodes that pass
// `is_original`.  Returns the construct's new place.
tree* use_local_copy(tree* construct, tree value, tree name,
                     const std::function<bool(tree)>& is_original);

// A growing block of statements, with variables of its own.
class Block {
 public:
  explicit Block(location_t location) : location_(location) {}

  void run(tree statement);
  void run_if(tree condition, tree statement);
  tree variable(tree type);
  // What the expression is here: a constant, or a variable that nothing else assigns.
  tree value(tree expression);
  [[nodiscard]] location_t location() const { return location_; }
  [[nodiscard]] tree finish() const { return bind(variables_, statements_); }

 private:
  location_t location_;
  tree variables_ = NULL_TREE;
  tree statements_ = alloc_stmt_list();
};

// The clauses that say whether, where and when a directive acts.
std::vector<tree> controls_of(tree directive);
// Evaluates their operands ahead of it, so that they can be used again.
void keep_controls(tree directive, Block& before);

}  // namespace gangway::plugin
