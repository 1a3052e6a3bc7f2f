// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/front-end/templates.h"

#include "gcc-plugin/front-end/captures.h"
#include "gcc-plugin/front-end/expressions.h"
#include "gcc-plugin/front-end/own-members.h"
#include "gcc-plugin/gcc-versions.h"
#include "gcc-plugin/gimple/clauses.h"

// The C++ front end's.
[[gnu::weak]] bool generic_lambda_fn_p(tree function);
[[gnu::weak]] bool uses_template_parms(tree node);

namespace gangway::plugin {
namespace {

// No `target` directive has a hint of its own.  Its value says what it stands for: one of these, or
// a kind of `defaultmap`.
constexpr int hint_for_nowait = 1 << 20;
constexpr int hint_for_region = 2 << 20;

tree build_hint(int value, location_t location) {
  return build_clause(OMP_CLAUSE_HINT, build_int_cst(integer_type_node, value), location);
}

// 0 for any other clause.
int hint_in(tree clause) {
  return OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_HINT ? tree_to_shwi(OMP_CLAUSE_HINT_EXPR(clause))
                                                    : 0;
}

// Beside a pointer member of *this, GCC reads an operand of each clause, and these have none.
tree disguise_clause(tree clause) {
  const location_t location = OMP_CLAUSE_LOCATION(clause);
  switch (OMP_CLAUSE_CODE(clause)) {
    case OMP_CLAUSE_NOWAIT: return build_hint(hint_for_nowait, location);
    case OMP_CLAUSE_DEFAULTMAP: return build_hint(OMP_CLAUSE_DEFAULTMAP_KIND(clause) + 1, location);
    case OMP_CLAUSE_HAS_DEVICE_ADDR: {
      tree item = OMP_CLAUSE_DECL(clause);
      if (TREE_CODE(item) != TREE_LIST)
        return build_clause(OMP_CLAUSE_USE_DEVICE_ADDR, item, location);
      // For a section, of an array too, this means the same.
      while (TREE_CODE(item) == TREE_LIST) item = TREE_CHAIN(item);
      return build_clause(OMP_CLAUSE_IS_DEVICE_PTR, item, location);
    }
    default: return clause;
  }
}

tree restore_clause(tree clause) {
  const location_t location = OMP_CLAUSE_LOCATION(clause);
  if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_USE_DEVICE_ADDR)
    return build_clause(OMP_CLAUSE_HAS_DEVICE_ADDR, OMP_CLAUSE_DECL(clause), location);
  const int hint = hint_in(clause);
  if (hint == 0) return clause;
  if (hint == hint_for_nowait) return build_omp_clause(location, OMP_CLAUSE_NOWAIT);
  tree defaults = build_omp_clause(location, OMP_CLAUSE_DEFAULTMAP);
  OMP_CLAUSE_DEFAULTMAP_KIND(defaults) = static_cast<omp_clause_defaultmap_kind>(hint - 1);
  return defaults;
}

void change_clauses(tree region, tree (*change)(tree)) {
  for (tree* place = &OMP_CLAUSES(region); *place; place = &OMP_CLAUSE_CHAIN(*place)) {
    tree next = OMP_CLAUSE_CHAIN(*place);
    *place = change(*place);
    OMP_CLAUSE_CHAIN(*place) = next;
  }
}

// Then it is instantiated in two steps, and GCC would add a region's clauses for *this and for
// lambdas in each.
bool is_in_generic_lambda_in_template(tree function) {
  for (; is_lambda(function); function = decl_function_context(function))
    if (generic_lambda_fn_p(function) && uses_template_parms(DECL_CONTEXT(function))) return true;
  return false;
}

}  // namespace

void disguise_directives(tree function) {
  visit_nodes(DECL_SAVED_TREE(function), [&](tree node) {
    // `data` can have no use_device clause of its own.
    if (TREE_CODE(node) == OACC_HOST_DATA) TREE_SET_CODE(node, OACC_DATA);
    const auto marks_region = [](tree clause) { return hint_in(clause) == hint_for_region; };
    if (TREE_CODE(node) == OMP_TARGET_DATA &&
        !remove_clauses(&OMP_CLAUSES(node), marks_region).empty())
      TREE_SET_CODE(node, OMP_TARGET);
    if (TREE_CODE(node) != OMP_TARGET) return;
    drop_shared_aliases(node);
    if (instantiates_target_wrongly) change_clauses(node, disguise_clause);
    if (is_in_generic_lambda_in_template(function)) {
      TREE_SET_CODE(node, OMP_TARGET_DATA);
      prepend_clause(&OMP_CLAUSES(node), build_hint(hint_for_region, EXPR_LOCATION(node)));
    }
  });
}

void restore_directives(tree function) {
  visit_nodes(DECL_SAVED_TREE(function), [](tree node) {
    if (TREE_CODE(node) == OACC_DATA &&
        omp_find_clause(OMP_CLAUSES(node), OMP_CLAUSE_USE_DEVICE_PTR))
      TREE_SET_CODE(node, OACC_HOST_DATA);
    if (TREE_CODE(node) == OMP_TARGET) change_clauses(node, restore_clause);
  });
}

}  // namespace gangway::plugin
