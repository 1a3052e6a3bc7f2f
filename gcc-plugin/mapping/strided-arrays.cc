// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/mapping/strided-arrays.h"

#include "gcc-plugin/gimple/clauses.h"
#include "gcc-plugin/gimple/copies.h"
#include "gcc-plugin/gimple/device-queries.h"
#include "gcc-plugin/gimple/emitter.h"
#include "gcc-plugin/gimple/statements.h"
#include "gcc-plugin/gimple/structures.h"
#include "gcc-plugin/trees.h"

namespace gangway::plugin {
namespace {

// The variable with the descriptor of the array whose data a clause maps; null if it has no gaps.
tree strided_variable(tree clause) {
  tree next = OMP_CLAUSE_CHAIN(clause);
  if (!maps_data(clause) || DECL_P(OMP_CLAUSE_DECL(clause)) ||
      !is_map(next, {GOMP_MAP_POINTER, GOMP_MAP_TO_PSET}))
    return NULL_TREE;
  tree variable = named_variable(next);
  // For a pointer that is an argument, only the last of four clauses names it.
  if (!variable && is_map(next, {GOMP_MAP_TO_PSET})) {
    tree last = OMP_CLAUSE_CHAIN(next) ? OMP_CLAUSE_CHAIN(OMP_CLAUSE_CHAIN(next)) : NULL_TREE;
    if (is_map(last, {GOMP_MAP_POINTER})) variable = named_variable(last);
  }
  if (!variable) return NULL_TREE;
  // A procedure reaches an assumed-shape argument through a plain pointer of the same name.
  if (is_map(next, {GOMP_MAP_POINTER})) {
    const std::string name = name_in_source(variable);
    variable = DECL_ARGUMENTS(current_function_decl);
    while (variable && name_in_source(variable) != name) variable = DECL_CHAIN(variable);
  }
  const bool may_have_gaps = variable && has_descriptor(variable) && !is_allocatable(variable) &&
                             !DECL_HAS_VALUE_EXPR_P(variable);
  return may_have_gaps ? variable : NULL_TREE;
}

// A later directive may name no descriptor, and then expects all of GCC's range in a new mapping.
tree may_cut(gomp_target* directive, tree start) {
  const bool creates = !is_offloaded(directive) &&
                       !is_directive(directive, GF_OMP_TARGET_KIND_OACC_UPDATE) &&
                       !is_directive(directive, GF_OMP_TARGET_KIND_OACC_EXIT_DATA);
  if (!creates) return boolean_true_node;
  tree clauses = gimple_omp_target_clauses(directive);
  return both(is_offloading(clauses),
              is_present(start, device_number(clauses, is_gimple_omp_oacc(directive))));
}

void trim(Emitter& out, gomp_target* directive, tree clause, const Object& array) {
  tree old_size = OMP_CLAUSE_SIZE(clause);
  if (dimensions_of(array.place()).empty() || !old_size || TREE_CONSTANT(old_size)) return;
  tree size = create_tmp_var(long_integer_type_node);
  out.assign(size, old_size);
  tree is_there = compare(GT_EXPR, size, integer_zero_node);
  if (array.may_be_absent())
    is_there = both(is_there, compare(NE_EXPR, array.handle(), null_pointer_node));
  out.when(is_there, [&] {
    tree element = out.value(element_bytes_of(array.place()));
    // A pointer such as `p => points%x` steps over the other components.
    tree span = is_map(OMP_CLAUSE_CHAIN(clause), {GOMP_MAP_TO_PSET})
                    ? out.value(in_long(MAX_EXPR, span_of(array.place()), element))
                    : element;
    tree bytes = out.value(bytes_to_map(array.place(), span, element));
    tree start = out.address(unshare_expr(OMP_CLAUSE_DECL(clause)));
    tree skipped = out.value(in_long(MINUS_EXPR, start, data_of(array.place())));
    tree room = out.value(in_long(MINUS_EXPR, bytes, skipped));
    // With -frepack-arrays, the item is a copy somewhere else.
    tree is_inside = both(compare(GE_EXPR, skipped, integer_zero_node),
                          compare(GT_EXPR, room, integer_zero_node));
    out.when(both(is_inside, in_long(GT_EXPR, span, element)), [&] {
      tree steps = in_long(TRUNC_DIV_EXPR, in_long(MINUS_EXPR, size, element), element);
      out.assign(size, in_long(MIN_EXPR,
                               in_long(PLUS_EXPR, in_long(MULT_EXPR, steps, span), element), room));
    });
    out.when(both(both(is_inside, compare(LT_EXPR, room, size)), may_cut(directive, start)),
             [&] { out.assign(size, room); });
    out.when(both(compare(LE_EXPR, bytes, integer_zero_node),
                  compare(EQ_EXPR, skipped, integer_zero_node)),
             [&] { out.assign(size, bytes); });
  });
  OMP_CLAUSE_SIZE(clause) = out.value(fold_convert(sizetype, size));
}

// The host's threads have been told which variables they share, and the descriptor may not be one.
void share(tree variable, const std::vector<gimple*>& around) {
  for (gimple* construct : around) {
    const auto names_it = [&](tree clause) { return named_variable(clause) == variable; };
    if (std::ranges::none_of(clauses_of(construct), names_it))
      append_clause(construct,
                    build_clause(OMP_CLAUSE_SHARED, variable, gimple_location(construct)));
  }
}

// `around` has the constructs outside that GCC will make functions of.
void trim_all(gimple_seq* body, const std::vector<gimple*>& around) {
  walk(body, [&](gimple_stmt_iterator& at) {
    gimple* directive = gsi_stmt(at);
    if (is_a<gimple_statement_omp_taskreg*>(directive)) {
      std::vector<gimple*> inner = around;
      inner.push_back(directive);
      trim_all(gimple_omp_body_ptr(directive), inner);
      return false;
    }
    if (!is_a<gomp_target*>(directive)) return true;
    if (!is_offloaded(directive)) trim_all(gimple_omp_body_ptr(directive), around);
    if (gimple_omp_target_kind(directive) == GF_OMP_TARGET_KIND_OACC_DECLARE) return false;
    std::vector<std::pair<tree, tree>> items;
    for (tree clause : clauses_of(directive))
      if (tree variable = strided_variable(clause)) items.emplace_back(clause, variable);
    if (items.empty()) return false;
    gbind* scope = make_bind();
    gsi_replace(&at, scope, false);
    const Temporaries temporaries(scope);
    Emitter host(gimple_location(directive));
    for (const auto& [clause, variable] : items) {
      if (TREE_CODE(variable) == PARM_DECL) share(variable, around);
      trim(host, as_a<gomp_target*>(directive), clause, Object(variable));
    }
    host.add(directive);
    gimple_bind_set_body(scope, host.take());
    return false;
  });
}

}  // namespace

void trim_strided_arrays(gimple_seq* body) {
  if (lang_GNU_Fortran()) trim_all(body, {});
}

}  // namespace gangway::plugin
