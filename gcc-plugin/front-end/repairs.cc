// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/front-end/repairs.h"

#include "gcc-plugin/front-end/aliases.h"
#include "gcc-plugin/front-end/array-statements.h"
#include "gcc-plugin/front-end/attachments.h"
#include "gcc-plugin/front-end/c-items.h"
#include "gcc-plugin/front-end/captures.h"
#include "gcc-plugin/front-end/declared-blocks.h"
#include "gcc-plugin/front-end/directive-text.h"
#include "gcc-plugin/front-end/expressions.h"
#include "gcc-plugin/front-end/folded-atomics.h"
#include "gcc-plugin/front-end/fortran-items.h"
#include "gcc-plugin/front-end/initializers.h"
#include "gcc-plugin/front-end/iterators.h"
#include "gcc-plugin/front-end/outer-sections.h"
#include "gcc-plugin/front-end/own-members.h"
#include "gcc-plugin/front-end/references.h"
#include "gcc-plugin/front-end/refusals.h"
#include "gcc-plugin/front-end/repeated-variables.h"
#include "gcc-plugin/front-end/routine-constants.h"
#include "gcc-plugin/front-end/section-reductions.h"
#include "gcc-plugin/front-end/templates.h"
#include "gcc-plugin/gcc-versions.h"
#include "gcc-plugin/gimple/statements.h"
#include "gcc-plugin/gimple/structures.h"

#include "tree-nested.h"

// The C++ front end's.
[[gnu::weak]] void clear_fold_cache();

namespace gangway::plugin {
namespace {

bool is_mapped(tree variable, tree clauses) {
  return std::ranges::any_of(clauses_in(clauses), [&](tree clause) {
    return OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_MAP && OMP_CLAUSE_DECL(clause) == variable;
  });
}

// C++ maps each lambda that a region mentions, to translate the pointers that it has captured, even
// if a clause names it already.  The mapped copy serves as a private one.
void repair_target(tree target) {
  std::map<tree, tree> maps;
  remove_clauses(&OMP_TARGET_CLAUSES(target), [&](tree clause) {
    const omp_clause_code code = OMP_CLAUSE_CODE(clause);
    if (code != OMP_CLAUSE_FIRSTPRIVATE && code != OMP_CLAUSE_MAP) return false;
    tree variable = OMP_CLAUSE_DECL(clause);
    if (!DECL_P(variable) || !RECORD_OR_UNION_TYPE_P(TREE_TYPE(variable))) return false;
    if (code == OMP_CLAUSE_FIRSTPRIVATE) return is_mapped(variable, OMP_TARGET_CLAUSES(target));
    if (!is_closure(TREE_TYPE(variable))) return false;
    const auto [first, is_first] = maps.try_emplace(variable, clause);
    if (!is_first) OMP_CLAUSE_SET_MAP_KIND(first->second, OMP_CLAUSE_MAP_KIND(clause));
    return !is_first;
  });
}

// C++ works out the sizes of a combined construct's teams ahead of it, and leaves that same code in
// the clauses, where other repairs would take it for the region's.
void name_team_sizes(tree target) {
  const VariableSet passed = named_variables(OMP_TARGET_CLAUSES(target));
  visit_nodes(OMP_BODY(target), [&](tree teams) {
    if (TREE_CODE(teams) != OMP_TEAMS) return;
    walk_nodes(&OMP_CLAUSES(teams), [&](tree& size) {
      if (TREE_CODE(size) == TARGET_EXPR && passed.contains(TARGET_EXPR_SLOT(size))) {
        TARGET_EXPR_INITIAL(size) = unshare_expr(TARGET_EXPR_INITIAL(size));
        size = TARGET_EXPR_SLOT(size);
      }
      return true;
    });
  });
}

// C wraps some expressions until it folds them, which it forgets to do for an `async` clause.
tree unwrap(tree* node, int* /*walk_inside*/, void* /*data*/) {
  while (TREE_CODE(*node) == C_MAYBE_CONST_EXPR && !TREE_OPERAND(*node, 0))
    *node = TREE_OPERAND(*node, 1);
  return NULL_TREE;
}

// The device has streams of its own by these names, which a region is to use as a routine does.
tree declare_if_stream(tree* node, int* /*walk_inside*/, void* /*data*/) {
  tree variable = *node;
  if (!VAR_P(variable) || !DECL_EXTERNAL(variable) || !DECL_IN_SYSTEM_HEADER(variable) ||
      has_attribute(variable, "omp declare target"))
    return NULL_TREE;
  if (const std::string name = name_in_source(variable); name == "stdout" || name == "stderr") {
    add_attribute(variable, "omp declare target");
    varpool_node::get_create(variable)->offloadable = 1;
  }
  return NULL_TREE;
}

// The functions that are about to be compiled, and so are no templates.
std::set<unsigned> repaired;

tree repair(tree* node, int* /*walk_inside*/, void* /*data*/) {
  const tree_code code = TREE_CODE(*node);
  if (code == OMP_CLAUSE && OMP_CLAUSE_CODE(*node) == OMP_CLAUSE_ASYNC) {
    walk_tree(&OMP_CLAUSE_ASYNC_EXPR(*node), unwrap, nullptr, nullptr);
  }
  if (code == OACC_DATA) show_clauses_to_lambdas(*node);
  if (is_device_directive(*node)) repair_references(*node);
  if (code == OMP_TARGET) {
    drop_dummy_this(*node);
    repair_target(*node);
    name_unused_this(*node);
    evaluate_pointer_bounds(*node);
    mark_iterators(*node);
  }
  if (is_compute_construct(*node))
    walk_tree_without_duplicates(&OMP_BODY(*node), declare_if_stream, nullptr);
  return NULL_TREE;
}

bool has_directives(tree function) {
  return find_node(&DECL_SAVED_TREE(function), [](tree node) {
    return is_device_directive(node) || is_atomic_update(node) || TREE_CODE(node) == OMP_CLAUSE;
  });
}

void repair_in_any_language(tree* body) {
  refuse_wrong_directives(body);
  check_repeated_variables(body);
  for (tree* region : innermost_first(body, is_compute_construct)) name_team_sizes(*region);
  replace_aliases(body);
}

void repair_c_function(tree function) {
  tree* body = &DECL_SAVED_TREE(function);
  restore_directives(function);
  repair_in_any_language(body);
  hash_set<tree> visited;
  walk_tree_1(body, repair, nullptr, &visited, nullptr);
  repair_c_items(body);
  inherit_sections(body);
  repair_section_reductions(body);
  rewrite_attachments(body);
  // It remembers what expressions were before their operands were replaced.
  if (lang_GNU_CXX()) clear_fold_cache();
}

void repair_fortran_function(tree function) {
  tree* body = &DECL_SAVED_TREE(function);
  repair_in_any_language(body);
  repair_fortran_items(body);
  repair_folded_atomics(*body);
  rewrite_attachments(body);
}

}  // namespace

void repair_template(tree function) {
  if (!repaired.erase(DECL_UID(function)) && lang_GNU_CXX()) disguise_directives(function);
}

void repair_directives(tree function) {
  repaired.insert(DECL_UID(function));
  // The variants of a constructor or destructor are copies of a body that has been here.
  if (seen_error() || DECL_ABSTRACT_ORIGIN(function)) return;
  if (has_directives(function)) repair_c_function(function);
  // The nested functions of GNU C get no event of their own.
  cgraph_node* node = cgraph_node::get(function);
  for (node = node ? first_nested_function(node) : nullptr; node;
       node = next_nested_function(node)) {
    const Override current(current_function_decl, node->decl);
    repair_directives(node->decl);
  }
}

// No plugin event falls between parsing and gimplification in every language.
void repair_unit_once_parsed(bool has_plain_loops) {
  static const bool everywhere = has_plain_loops;
  static const auto parse_file = lang_hooks.parse_file;
  lang_hooks.parse_file = [] {
    if (lang_GNU_Fortran() && (flag_openacc || flag_openmp)) read_directive_texts();
    parse_file();
    if (seen_error()) return;
    share_initializers();
    if (flag_openacc && lang_GNU_Fortran()) declare_common_blocks();
    cgraph_node* node = nullptr;
    FOR_EACH_FUNCTION(node) {
      if (flag_openacc) declare_constants_of_routine(node->decl);
      if (!lang_GNU_Fortran()) continue;
      const Override current(current_function_decl, node->decl);
      if (has_directives(node->decl)) repair_fortran_function(node->decl);
      rewrite_array_statements(&DECL_SAVED_TREE(node->decl), everywhere);
    }
  };
}

}  // namespace gangway::plugin
