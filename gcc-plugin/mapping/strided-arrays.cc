// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/mapping/strided-arrays.h"

#include "gcc-plugin/gimple/clauses.h"
#include "gcc-plugin/gimple/copies.h"
#include "gcc-plugin/gimple/emitter.h"
#include "gcc-plugin/gimple/statements.h"
#include "gcc-plugin/gimple/structures.h"
#include "gcc-plugin/trees.h"

namespace gangway::plugin {
namespace {

// It stays negative when libgomp adds the sizes of the other items.
constexpr std::int64_t refused_size = -(std::int64_t{1} << 56);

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

tree number(tree value) { return fold_convert(long_integer_type_node, value); }
tree apply(tree_code code, tree a, tree b) {
  return fold_build2(code, long_integer_type_node, number(a), number(b));
}

void trim(Emitter& out, tree clause, tree variable, bool may_cut) {
  const Object array(variable);
  const std::vector<tree> dimensions = dimensions_of(array.place());
  tree old_size = OMP_CLAUSE_SIZE(clause);
  if (dimensions.empty() || !old_size || TREE_CONSTANT(old_size)) return;
  tree size = create_tmp_var(long_integer_type_node);
  out.assign(size, number(old_size));
  tree is_there = compare(GT_EXPR, size, long_constant(0));
  if (array.may_be_absent())
    is_there = fold_build2(TRUTH_AND_EXPR, boolean_type_node, is_there,
                           compare(NE_EXPR, array.handle(), null_pointer_node));
  out.when(is_there, [&] {
    tree last = long_constant(0);
    tree least = long_constant(0);
    for (size_t i = 0; i < dimensions.size(); i += 3) {
      tree steps = apply(MAX_EXPR, apply(MINUS_EXPR, dimensions[i + 2], dimensions[i + 1]),
                         long_constant(0));
      // A first stride of 0 stands for 1.
      tree stride = out.value(number(dimensions[i]));
      stride = apply(PLUS_EXPR, stride, compare(EQ_EXPR, stride, long_constant(0)));
      tree way = out.value(apply(MULT_EXPR, steps, stride));
      last = apply(PLUS_EXPR, last, way);
      least = apply(MIN_EXPR, least, way);
    }
    tree bytes =
        apply(MULT_EXPR, apply(PLUS_EXPR, last, long_constant(1)), element_bytes_of(array.place()));
    tree start = out.address(unshare_expr(OMP_CLAUSE_DECL(clause)));
    tree room =
        out.value(apply(MINUS_EXPR, apply(PLUS_EXPR, data_of(array.place()), bytes), start));
    // With -frepack-arrays, the item is a copy somewhere else.
    if (may_cut)
      out.when(compare(GE_EXPR, number(start), number(data_of(array.place()))), [&] {
        out.when(compare(GT_EXPR, room, long_constant(0)),
                 [&] { out.assign(size, apply(MIN_EXPR, size, room)); });
      });
    out.when(compare(LT_EXPR, least, long_constant(0)), [&] {
      out.when(compare(EQ_EXPR, number(start), number(data_of(array.place()))),
               [&] { out.assign(size, long_constant(refused_size)); });
    });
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
      trim(host, clause, variable,
           is_offloaded(directive) || is_map(clause, {GOMP_MAP_FORCE_PRESENT}));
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
