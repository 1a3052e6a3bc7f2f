// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/lower/schedules.h"

#include "gcc-plugin/lower/loop.h"
#include "gcc-plugin/lower/wide-indexes.h"

namespace gangway::plugin {
namespace {

// OpenMP allows no schedule on a nest that is not rectangular.
bool has_open_schedule(gimple* statement) {
  const auto* loop = dyn_cast<gomp_for*>(statement);
  if (!loop || gimple_omp_for_kind(loop) != GF_OMP_FOR_KIND_FOR) return false;
  tree schedule = find_clause(loop, OMP_CLAUSE_SCHEDULE);
  return (!schedule || (OMP_CLAUSE_SCHEDULE_KIND(schedule) & OMP_CLAUSE_SCHEDULE_MASK) ==
                           OMP_CLAUSE_SCHEDULE_AUTO) &&
         rectangular_depth(loop) == gimple_omp_for_collapse(loop);
}

// The type of a copied array section would still name the original's length.
bool has_variable_section(tree clause) {
  return OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_REDUCTION && !DECL_P(OMP_CLAUSE_DECL(clause)) &&
         variably_modified_type_p(TREE_TYPE(OMP_CLAUSE_DECL(clause)), NULL_TREE);
}

// A copy would lack the variable that stands for an element in the program's own combiner.
bool has_user_array_reduction(gimple* statement) {
  return std::ranges::any_of(clauses_of(statement), [](tree clause) {
    return OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_REDUCTION &&
           OMP_CLAUSE_REDUCTION_DECL_PLACEHOLDER(clause);
  });
}

// A `loop` over C++ iterators becomes a `simd` loop over their distance, which is right only if a
// thread has one chunk.
bool is_iterator_loop(const gimple* loop) {
  if (!lang_GNU_CXX() || gimple_omp_for_kind(loop) != GF_OMP_FOR_KIND_SIMD ||
      !find_clause(loop, OMP_CLAUSE_BIND)) {
    return false;
  }
  for (size_t i = 0; i < gimple_omp_for_collapse(loop); ++i) {
    if (DECL_ARTIFICIAL(gimple_omp_for_index(loop, i))) return true;
  }
  return false;
}

bool must_stay(gimple* statement) {
  switch (gimple_code(statement)) {
    // A scan can have no schedule, and a copy of the others shares parts of their clauses.
    case GIMPLE_OMP_SCAN:
    case GIMPLE_OMP_TARGET:
    case GIMPLE_OMP_TASK:
    case GIMPLE_OMP_TASKGROUP: return true;
    case GIMPLE_OMP_ORDERED:
      return omp_find_clause(gimple_omp_ordered_clauses(as_a<gomp_ordered*>(statement)),
                             OMP_CLAUSE_DEPEND);
    default: break;
  }
  return (is_a<gomp_for*>(statement) && is_iterator_loop(statement)) ||
         std::ranges::any_of(clauses_of(statement), has_variable_section) ||
         has_user_array_reduction(statement);
}

void make_cyclic(gimple* loop) {
  tree schedule = find_clause(loop, OMP_CLAUSE_SCHEDULE);
  if (!schedule) {
    schedule = build_omp_clause(gimple_location(loop), OMP_CLAUSE_SCHEDULE);
    OMP_CLAUSE_CHAIN(schedule) = gimple_omp_for_clauses(loop);
    gimple_omp_for_set_clauses(loop, schedule);
  }
  OMP_CLAUSE_SCHEDULE_KIND(schedule) = OMP_CLAUSE_SCHEDULE_STATIC;
  OMP_CLAUSE_SCHEDULE_CHUNK_EXPR(schedule) = integer_one_node;
}

// Outlining takes along all that is in the block around a construct, unless that has one of its
// own.
gbind* in_own_block(gimple_seq construct) {
  return gimple_build_bind(NULL_TREE, construct, make_node(BLOCK));
}

void guard(gimple_stmt_iterator& at) {
  gimple* construct = gsi_stmt(at);
  gbind* place = make_bind();
  gsi_replace(&at, place, false);
  gimple_seq host = gimple_seq_alloc_with_stmt(construct);
  gimple_seq device = copy_statements(host);
  for_each_statement(device, [](gimple* statement) {
    if (has_open_schedule(statement)) make_cyclic(statement);
  });
  const Temporaries temporaries(place);
  Emitter out(gimple_location(construct));
  out.guard(in_own_block(device), in_own_block(host));
  gimple_bind_set_body(place, out.take());
}

}  // namespace

void guard_schedules(gimple_seq* body) {
  walk(body, [](gimple_stmt_iterator& at) {
    gimple* construct = gsi_stmt(at);
    if (!is_a<gomp_parallel*>(construct) && !is_a<gomp_for*>(construct)) return true;
    gimple_seq inside = gimple_omp_body(construct);
    if ((has_open_schedule(construct) || any_statement(inside, has_open_schedule)) &&
        !any_statement(inside, must_stay) && !has_user_array_reduction(construct)) {
      guard(at);
    }
    return false;
  });
  widen_indexes(body);
}

}  // namespace gangway::plugin
