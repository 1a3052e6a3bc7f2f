// SPDX-License-Identifier: GPL-3.0-or-later
// Walking, copying and rewriting GIMPLE that is still structured.
#pragma once

#include "gcc-plugin/gimple/clauses.h"
#include "gcc-plugin/trees.h"

namespace gangway::plugin {

// Orders declarations the same way in every run.
struct ByUid {
  bool operator()(const_tree a, const_tree b) const { return DECL_UID(a) < DECL_UID(b); }
};
using VariableSet = std::set<tree, ByUid>;
using StatementSet = std::unordered_set<const gimple*>;

inline bool is_variable(const_tree node) {
  return VAR_P(node) || TREE_CODE(node) == PARM_DECL || TREE_CODE(node) == RESULT_DECL;
}
inline bool points_to_object(tree pointer) {
  tree type = TREE_TYPE(pointer);
  return TREE_CODE(type) == POINTER_TYPE && !FUNC_OR_METHOD_TYPE_P(TREE_TYPE(type)) &&
         int_size_in_bytes(TREE_TYPE(type)) > 0;
}
inline bool refers_to_pointer(const_tree variable) {
  return TREE_CODE(TREE_TYPE(variable)) == REFERENCE_TYPE &&
         POINTER_TYPE_P(TREE_TYPE(TREE_TYPE(variable)));
}
// Whether the compiler made it, to hold part of a statement.
inline bool is_temporary(const_tree variable) {
  return DECL_ARTIFICIAL(variable) && DECL_IGNORED_P(variable);
}
// `kind` is one of the GF_OMP_TARGET_KIND_* values.
inline bool is_directive(const gimple* statement, int kind) {
  return is_a<const gomp_target*>(statement) && gimple_omp_target_kind(statement) == kind;
}
inline bool is_offloaded(gimple* statement) {
  return is_a<gomp_target*>(statement) && is_gimple_omp_offloaded(statement);
}
inline std::span<tree> operands_of(gimple* statement) {
  return {gimple_ops(statement), gimple_num_ops(statement)};
}
// The variable or SSA name that an operand is part of, or is reached through; null if none.
tree root_of(tree operand);
bool is_optional(tree variable);
// Empty for one that the compiler made up.
std::string name_in_source(tree variable);
// Whether a global variable has a twin on the device.
bool is_declared_on_device(tree variable);

// Visits statements in order, and those inside one if `visit` returns true for it.  `visit` may
// replace the statement or insert others around it.
void walk(gimple_seq* sequence, const std::function<bool(gimple_stmt_iterator&)>& visit);
void for_each_statement(gimple_seq sequence, const std::function<void(gimple*)>& visit,
                        const StatementSet& skipped = {});
bool any_statement(gimple_seq sequence, const std::function<bool(gimple*)>& test,
                   const StatementSet& skipped = {});

// Those that a chain of clauses names as a whole, or as the start of a section.
VariableSet named_variables(tree clauses);
// The automatic variables that the binds in a sequence declare.
VariableSet declared_variables(gimple_seq sequence, const StatementSet& skipped = {});

// Gives what stands for a part of an operand, or null to keep it and look inside.
using Replacement = std::function<tree(tree)>;
// Leaves valid GIMPLE.  The sequence holds no directive.
void substitute(gimple_seq* sequence, const Replacement& replacement,
                const StatementSet& skipped = {});

// For an assignment whose only operand was replaced.
void refresh_rhs_code(gimple* statement);

// With new variables and labels for those that it declares.
gimple_seq copy_statements(gimple_seq sequence);

gbind* make_bind(gimple_seq body = nullptr, tree variable = NULL_TREE);
void prepend(gbind* bind, gimple_seq sequence);

}  // namespace gangway::plugin
