// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/gimple/statements.h"

#include "gcc-plugin/gimple/structures.h"

#include "gimplify-me.h"

namespace gangway::plugin {
namespace {

// Returns whether anything changed.
bool replace_in(tree& node, const Replacement& replacement) {
  if (!node) return false;
  if (tree other = replacement(node)) {
    node = unshare_expr(other);
    return true;
  }
  if (TREE_CODE(node) == TREE_LIST) return replace_in(TREE_VALUE(node), replacement);
  bool changed = false;
  if (TREE_CODE(node) == CONSTRUCTOR) {
    for (unsigned i = 0; i < CONSTRUCTOR_NELTS(node); ++i) {
      changed |= replace_in(CONSTRUCTOR_ELT(node, i)->value, replacement);
    }
  } else if (EXPR_P(node)) {
    for (int i = 0; i < TREE_OPERAND_LENGTH(node); ++i) {
      changed |= replace_in(TREE_OPERAND(node, i), replacement);
    }
  }
  if (changed && TREE_CODE(node) == ADDR_EXPR) recompute_tree_invariant_for_addr_expr(node);
  return changed;
}

// The function's automatic variables that a sequence uses and does not declare.
VariableSet outer_variables(gimple_seq sequence) {
  VariableSet variables;
  const auto collect = [](tree* node, int* /*walk_inside*/, void* data) {
    if (is_variable(*node) && auto_var_in_fn_p(*node, current_function_decl))
      static_cast<VariableSet*>(static_cast<walk_stmt_info*>(data)->info)->insert(*node);
    return NULL_TREE;
  };
  walk_stmt_info state{};
  state.info = &variables;
  walk_gimple_seq(sequence, nullptr, collect, &state);
  for (tree variable : declared_variables(sequence)) variables.erase(variable);
  return variables;
}

}  // namespace

tree root_of(tree operand) {
  while (operand && EXPR_P(operand)) operand = TREE_OPERAND(operand, 0);
  return operand && (is_variable(operand) || TREE_CODE(operand) == SSA_NAME) ? operand : NULL_TREE;
}

// Fortran reaches a dummy array `a` through a variable `a.0`.
std::string name_in_source(tree variable) {
  const std::string name = DECL_NAME(variable) ? IDENTIFIER_POINTER(DECL_NAME(variable)) : "";
  return name.substr(0, name.find('.'));
}

bool is_optional(tree variable) {
  // In a frame, all that tells an optional scalar is that its pointer is no reference.
  tree type = TREE_TYPE(variable);
  if (lang_GNU_Fortran() && lives_in_frame(variable)) {
    return TREE_CODE(type) == POINTER_TYPE && TREE_CODE(TREE_TYPE(type)) != ARRAY_TYPE &&
           omp_privatize_by_reference(variable);
  }
  return lang_hooks.decls.omp_check_optional_argument(variable, true) != NULL_TREE;
}

bool is_declared_on_device(tree variable) {
  if (!VAR_P(variable)) return false;
  const varpool_node* node = is_global_var(variable) ? varpool_node::get(variable) : nullptr;
  tree attributes = DECL_ATTRIBUTES(variable);
  return (node && node->offloadable) ||
         lookup_attribute_by_prefix("omp declare target", attributes) ||
         lookup_attribute("oacc declare target", attributes);
}

void walk(gimple_seq* sequence, const std::function<bool(gimple_stmt_iterator&)>& visit) {
  auto visitor = std::cref(visit);
  walk_stmt_info info{};
  info.info = &visitor;
  const walk_stmt_fn callback = [](gimple_stmt_iterator* at, bool* handled, walk_stmt_info* info) {
    *handled = !(*static_cast<decltype(visitor)*>(info->info))(*at);
    return NULL_TREE;
  };
  walk_gimple_seq_mod(sequence, callback, nullptr, &info);
}

void for_each_statement(gimple_seq sequence, const std::function<void(gimple*)>& visit,
                        const StatementSet& skipped) {
  walk(&sequence, [&](gimple_stmt_iterator& at) {
    if (skipped.contains(gsi_stmt(at))) return false;
    visit(gsi_stmt(at));
    return true;
  });
}

bool any_statement(gimple_seq sequence, const std::function<bool(gimple*)>& test,
                   const StatementSet& skipped) {
  bool found = false;
  for_each_statement(
      sequence, [&](gimple* statement) { found = found || test(statement); }, skipped);
  return found;
}

VariableSet named_variables(tree clauses) {
  VariableSet variables;
  for (tree clause : clauses_in(clauses))
    if (tree variable = named_variable(clause)) variables.insert(variable);
  return variables;
}

VariableSet declared_variables(gimple_seq sequence, const StatementSet& skipped) {
  VariableSet variables;
  const auto collect = [&](gimple* statement) {
    const auto* bind = dyn_cast<gbind*>(statement);
    for (tree decl = bind ? gimple_bind_vars(bind) : NULL_TREE; decl; decl = DECL_CHAIN(decl)) {
      if (VAR_P(decl) && !is_global_var(decl)) variables.insert(decl);
    }
  };
  for_each_statement(sequence, collect, skipped);
  return variables;
}

void substitute(gimple_seq* sequence, const Replacement& replacement, const StatementSet& skipped) {
  walk(sequence, [&](gimple_stmt_iterator& at) {
    gimple* statement = gsi_stmt(at);
    if (gimple_has_substatements(statement)) return !skipped.contains(statement);
    bool changed = false;
    for (unsigned i = 0; i < gimple_num_ops(statement); ++i) {
      changed |= replace_in(*gimple_op_ptr(statement, i), replacement);
    }
    if (!changed) return false;
    if (gimple_clobber_p(statement)) {
      gsi_replace(&at, gimple_build_nop(), false);
      return false;
    }
    gimple_regimplify_operands(statement, &at);
    refresh_rhs_code(statement);
    return false;
  });
}

void refresh_rhs_code(gimple* statement) {
  if (gimple_assign_single_p(statement)) {
    gimple_assign_set_rhs_code(statement, TREE_CODE(gimple_assign_rhs1(statement)));
  }
}

// GCC shares the address of an atomic load with its copy, and then renames the variable in both.
// It does the same to the body of a scan.
gimple_seq copy_statements(gimple_seq sequence) {
  std::vector<std::pair<gomp_atomic_load*, tree>> addresses;
  std::vector<std::pair<gomp_scan*, gimple_seq>> phases;
  for_each_statement(sequence, [&](gimple* statement) {
    if (auto* scan = dyn_cast<gomp_scan*>(statement)) {
      phases.emplace_back(scan, gimple_omp_body(scan));
      gimple_omp_set_body(scan, gimple_seq_copy(phases.back().second));
    }
    if (auto* load = dyn_cast<gomp_atomic_load*>(statement)) {
      addresses.emplace_back(load, gimple_omp_atomic_load_rhs(load));
      gimple_omp_atomic_load_set_rhs(load, unshare_expr(addresses.back().second));
    }
  });
  // GCC also replaces any of the function's variables that the size of a local's type mentions.
  const VariableSet outer = outer_variables(sequence);
  for (tree variable : outer) DECL_CONTEXT(variable) = NULL_TREE;
  gimple_seq copy = copy_gimple_seq_and_replace_locals(sequence);
  for (tree variable : outer) DECL_CONTEXT(variable) = current_function_decl;
  for (const auto& [load, address] : addresses) gimple_omp_atomic_load_set_rhs(load, address);
  for (const auto& [scan, body] : phases) gimple_omp_set_body(scan, body);
  return copy;
}

gbind* make_bind(gimple_seq body, tree variable) {
  return gimple_build_bind(variable, body, NULL_TREE);
}

void prepend(gbind* bind, gimple_seq sequence) {
  gimple_seq_add_seq_without_update(&sequence, gimple_bind_body(bind));
  gimple_bind_set_body(bind, sequence);
}

}  // namespace gangway::plugin
