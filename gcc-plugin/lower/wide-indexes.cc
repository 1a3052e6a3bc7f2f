// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/lower/wide-indexes.h"

#include "gcc-plugin/lower/loop.h"

namespace gangway::plugin {
namespace {

// The directives of one composite construct, outermost first.  GCC needs one type for them all.
using Composite = std::vector<gomp_for*>;

Composite composite_of(gomp_for* outermost) {
  Composite loops{outermost};
  for_each_statement(gimple_omp_body(outermost), [&](gimple* statement) {
    auto* loop = dyn_cast<gomp_for*>(statement);
    if (loop && gimple_omp_for_combined_p(loops.back())) loops.push_back(loop);
  });
  return loops;
}

tree index_type(const gomp_for* loop, size_t dimension) {
  return TREE_TYPE(gimple_omp_for_index(loop, dimension));
}

unsigned index_bits(const gomp_for* loop) {
  unsigned bits = 0;
  for (size_t i = 0; i < gimple_omp_for_collapse(loop); ++i)
    bits = std::max<unsigned>(bits, TYPE_PRECISION(index_type(loop, i)));
  return bits;
}

// Whether GCC's own code shares out the iterations, and not the library.
bool is_static(const gomp_for* loop) {
  if (gimple_omp_for_kind(loop) == GF_OMP_FOR_KIND_DISTRIBUTE) return true;
  tree schedule = find_clause(loop, OMP_CLAUSE_SCHEDULE);
  const int kind = schedule ? OMP_CLAUSE_SCHEDULE_KIND(schedule) & OMP_CLAUSE_SCHEDULE_MASK
                            : OMP_CLAUSE_SCHEDULE_STATIC;
  return gimple_omp_for_kind(loop) == GF_OMP_FOR_KIND_FOR &&
         !find_clause(loop, OMP_CLAUSE_ORDERED) &&
         (kind == OMP_CLAUSE_SCHEDULE_STATIC || kind == OMP_CLAUSE_SCHEDULE_AUTO);
}

bool has_chunks(const gomp_for* loop) {
  tree threads = find_clause(loop, OMP_CLAUSE_SCHEDULE);
  tree teams = find_clause(loop, OMP_CLAUSE_DIST_SCHEDULE);
  return (threads && OMP_CLAUSE_SCHEDULE_CHUNK_EXPR(threads)) ||
         (teams && OMP_CLAUSE_DIST_SCHEDULE_CHUNK_EXPR(teams));
}

bool may_overflow(const gomp_for* loop) {
  return is_static(loop) && index_bits(loop) <= (has_chunks(loop) ? 32 : 16);
}

// An unsigned bound that depends on another index does not show whether its terms are negative.
bool can_be_widened(const gomp_for* loop) {
  for (size_t i = rectangular_depth(loop); i < gimple_omp_for_collapse(loop); ++i)
    if (TYPE_UNSIGNED(index_type(loop, i))) return false;
  return !any_statement(gimple_omp_body(loop),
                        [](gimple* statement) { return is_a<gomp_scan*>(statement); });
}

// The step as a number that is added.  It is modular in the index's own width.
tree wide_step(const gomp_for* loop, size_t dimension) {
  tree increment = gimple_omp_for_incr(loop, dimension);
  tree step = fold_convert(bits_type(index_type(loop, dimension)), TREE_OPERAND(increment, 1));
  const tree_code condition = gimple_omp_for_cond(loop, dimension);
  if (TREE_CODE(increment) == MINUS_EXPR) step = fold_build1(NEGATE_EXPR, TREE_TYPE(step), step);
  if (condition == NE_EXPR) step = fold_convert(signed_type_for(TREE_TYPE(step)), step);
  if (condition != GT_EXPR && condition != GE_EXPR)
    return fold_convert(long_integer_type_node, step);
  step = fold_convert(long_integer_type_node, fold_build1(NEGATE_EXPR, TREE_TYPE(step), step));
  return fold_build1(NEGATE_EXPR, long_integer_type_node, step);
}

// An unsigned index that runs until it is equal to its bound may wrap on the way.
tree unwrapped_bound(const gomp_for* loop, size_t dimension, tree step) {
  tree type = index_type(loop, dimension);
  tree start = gimple_omp_for_initial(loop, dimension);
  tree end = gimple_omp_for_final(loop, dimension);
  if (gimple_omp_for_cond(loop, dimension) != NE_EXPR || !TYPE_UNSIGNED(type)) return end;
  const bool descends = tree_int_cst_sgn(step) < 0;
  tree trips = fold_build2(MINUS_EXPR, type, descends ? start : end, descends ? end : start);
  return fold_build2(descends ? MINUS_EXPR : PLUS_EXPR, long_integer_type_node,
                     fold_convert(long_integer_type_node, start),
                     fold_convert(long_integer_type_node, trips));
}

// GCC steps a variable that is not the index itself past its last value by these statements.
void step_when_copied_out(gimple* construct, tree variable, tree increment) {
  for (tree clause : clauses_of(construct)) {
    const bool is_linear = OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_LINEAR;
    if (named_variable(clause) != variable ||
        (is_linear ? OMP_CLAUSE_LINEAR_NO_COPYOUT(clause)
                   : OMP_CLAUSE_CODE(clause) != OMP_CLAUSE_LASTPRIVATE))
      continue;
    gimple_seq& steps = is_linear ? OMP_CLAUSE_LINEAR_GIMPLE_SEQ(clause)
                                  : OMP_CLAUSE_LASTPRIVATE_GIMPLE_SEQ(clause);
    if (steps) continue;
    gimple_seq_add_stmt_without_update(
        &steps,
        gimple_build_assign(variable, TREE_CODE(increment), variable, TREE_OPERAND(increment, 1)));
  }
}

// The clauses stay with the old index, as they do when the gimplifier replaces one.  Some may
// stand on the `parallel` construct that the loop is combined with, if there is one.
void widen(gomp_for* loop, gimple* parallel, gbind* scope) {
  const Temporaries temporaries(scope);
  const location_t location = gimple_location(loop);
  tree type = long_integer_type_node;
  Emitter before(location);
  Emitter inside(location);
  before.append(gimple_omp_for_pre_body(loop));
  std::unordered_map<tree, tree> indexes;
  const auto wide_bound = [&](tree bound) {
    if (TREE_CODE(bound) != TREE_VEC) return before.value(fold_convert(type, bound));
    tree terms = copy_node(bound);
    TREE_VEC_ELT(terms, 0) = indexes.at(TREE_VEC_ELT(bound, 0));
    for (const int term : {1, 2})
      TREE_VEC_ELT(terms, term) = before.value(fold_convert(type, TREE_VEC_ELT(bound, term)));
    return terms;
  };
  for (size_t i = 0; i < gimple_omp_for_collapse(loop); ++i) {
    tree variable = gimple_omp_for_index(loop, i);
    tree index = indexes[variable] = create_tmp_var(type);
    tree step = before.value(wide_step(loop, i));
    if (!gimple_omp_for_combined_p(loop)) {
      inside.add(gimple_build_assign(variable, NOP_EXPR, index));
      step_when_copied_out(loop, variable, gimple_omp_for_incr(loop, i));
      if (parallel) step_when_copied_out(parallel, variable, gimple_omp_for_incr(loop, i));
    }
    gimple_omp_for_set_final(loop, i, wide_bound(unwrapped_bound(loop, i, step)));
    gimple_omp_for_set_initial(loop, i, wide_bound(gimple_omp_for_initial(loop, i)));
    gimple_omp_for_set_index(loop, i, index);
    gimple_omp_for_set_incr(loop, i, build2(PLUS_EXPR, type, index, step));
  }
  gimple_omp_for_set_pre_body(loop, before.take());
  inside.append(gimple_omp_body(loop));
  gimple_omp_set_body(loop, inside.take());
}

}  // namespace

void widen_indexes(gimple_seq* statements) {
  StatementSet chosen;
  for_each_statement(*statements, [&](gimple* statement) {
    auto* loop = dyn_cast<gomp_for*>(statement);
    if (!loop || gimple_omp_for_combined_into_p(loop)) return;
    const Composite loops = composite_of(loop);
    if (std::ranges::none_of(loops, may_overflow)) return;
    if (std::ranges::all_of(loops, can_be_widened))
      chosen.insert(loops.begin(), loops.end());
    else if (index_bits(loop) <= 8)
      sorry_at(gimple_location(loop),
               "an 8-bit index for this loop on the device; use a wider one");
  });
  gimple* last_parallel = nullptr;
  walk(statements, [&](gimple_stmt_iterator& at) {
    gimple* statement = gsi_stmt(at);
    if (is_a<gomp_parallel*>(statement) && gimple_omp_parallel_combined_p(statement))
      last_parallel = statement;
    if (!is_gimple_omp(statement) || statement == last_parallel) return true;
    gimple* parallel = std::exchange(last_parallel, nullptr);
    if (chosen.erase(statement) == 0) return true;
    auto* loop = as_a<gomp_for*>(statement);
    gbind* scope = make_bind();
    gsi_replace(&at, scope, false);
    gimple_bind_add_stmt(scope, loop);
    widen(loop, parallel, scope);
    return true;
  });
}

}  // namespace gangway::plugin
