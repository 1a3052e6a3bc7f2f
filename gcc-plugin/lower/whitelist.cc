// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/lower/whitelist.h"

#include "gcc-plugin/front-end/iterators.h"
#include "gcc-plugin/gimple/liveness.h"
#include "gcc-plugin/lower/reduction.h"

namespace gangway::plugin {
namespace {

std::string_view callee_name(const gimple* statement) {
  tree callee = is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE;
  if (!callee || !DECL_NAME(callee) || !TREE_PUBLIC(callee)) return {};
  std::string_view name = IDENTIFIER_POINTER(DECL_NAME(callee));
  constexpr std::string_view builtin = "__builtin_";
  if (name.starts_with(builtin)) name.remove_prefix(builtin.size());
  return name;
}

bool is_worksharing_loop(const gimple* statement) {
  return is_a<const gomp_for*>(statement) && gimple_omp_for_kind(statement) == GF_OMP_FOR_KIND_FOR;
}

bool is_composite(const gimple* statement) {
  return is_worksharing_loop(statement) && gimple_omp_for_combined_into_p(statement);
}

// The loops that share a `parallel` construct's work.
StatementSet loops_of(const gimple* parallel) {
  StatementSet loops;
  gimple_seq body = gimple_omp_body(parallel);
  walk(&body, [&](gimple_stmt_iterator& at) {
    if (is_worksharing_loop(gsi_stmt(at))) loops.insert(gsi_stmt(at));
    return !is_gimple_omp(gsi_stmt(at));
  });
  return loops;
}

bool fits(tree clause, const gimple* directive) {
  const auto is_rectangular = [&] {
    const auto* loop = dyn_cast<const gomp_for*>(directive);
    return !loop || rectangular_depth(loop) == gimple_omp_for_collapse(loop);
  };
  switch (OMP_CLAUSE_CODE(clause)) {
    case OMP_CLAUSE_REDUCTION: return Reduction::is_supported(clause);
    case OMP_CLAUSE_LASTPRIVATE:
      return !OMP_CLAUSE_LASTPRIVATE_CONDITIONAL(clause) && is_rectangular();
    case OMP_CLAUSE_LINEAR: {
      tree type = Object(OMP_CLAUSE_DECL(clause)).type();
      return is_rectangular() && !OMP_CLAUSE_LINEAR_ARRAY(clause) &&
             (INTEGRAL_TYPE_P(type) || POINTER_TYPE_P(type));
    }
    case OMP_CLAUSE_ALIGNED:
    case OMP_CLAUSE_BIND:
    case OMP_CLAUSE_COLLAPSE:
    case OMP_CLAUSE_DEFAULT:
    case OMP_CLAUSE_DIST_SCHEDULE:
    case OMP_CLAUSE_FIRSTPRIVATE:
    case OMP_CLAUSE_IF:
    case OMP_CLAUSE_NONTEMPORAL:
    case OMP_CLAUSE_NOWAIT:
    case OMP_CLAUSE_NUM_TEAMS:
    case OMP_CLAUSE_NUM_THREADS:
    case OMP_CLAUSE_ORDER:
    case OMP_CLAUSE_PRIVATE:
    case OMP_CLAUSE_PROC_BIND:
    case OMP_CLAUSE_SAFELEN:
    case OMP_CLAUSE_SCHEDULE:
    case OMP_CLAUSE_SHARED:
    case OMP_CLAUSE_SIMDLEN:
    case OMP_CLAUSE_THREAD_LIMIT: return true;
    default: return false;
  }
}

// An `if` clause that may be false can be there to keep dependent iterations in order.  That is
// no use under `distribute`, and the region's own condition is true on the device.
bool may_have_one_thread(const gimple* parallel, const gomp_target* region) {
  tree condition = find_clause(parallel, OMP_CLAUSE_IF);
  if (!condition || integer_nonzerop(OMP_CLAUSE_IF_EXPR(condition)) ||
      std::ranges::any_of(loops_of(parallel), is_composite)) {
    return false;
  }
  tree outer = find_clause(region, OMP_CLAUSE_IF);
  return !outer || OMP_CLAUSE_IF_MODIFIER(outer) != ERROR_MARK ||
         OMP_CLAUSE_LOCATION(outer) != OMP_CLAUSE_LOCATION(condition);
}

// Each iteration will be a thread of its own.  A program that sets the number of threads can tell,
// if they keep something in a firstprivate variable.  So can one that sets it to 1 at run time;
// under `teams` such a size is only ever for tuning.
bool depends_on_thread_count(const gimple* parallel, const gomp_target* region) {
  tree threads = find_clause(parallel, OMP_CLAUSE_NUM_THREADS);
  if (!threads) return false;
  const auto is_teams = [](gimple* statement) { return is_a<gomp_teams*>(statement); };
  if (TREE_CODE(OMP_CLAUSE_NUM_THREADS_EXPR(threads)) != INTEGER_CST &&
      !any_statement(gimple_omp_body(region), is_teams)) {
    return true;
  }
  return std::ranges::any_of(loops_of(parallel), [&](const gimple* loop) {
    const Usage usage(gimple_omp_body(loop));
    Liveness liveness(gimple_omp_body(loop));
    const auto carries = [&](tree clause) {
      if (OMP_CLAUSE_CODE(clause) != OMP_CLAUSE_FIRSTPRIVATE) return false;
      const Object object(OMP_CLAUSE_DECL(clause));
      return object.access(usage).may_change() && liveness.is_live_at_start(object.handle());
    };
    return std::ranges::any_of(clauses_of(parallel), carries) ||
           std::ranges::any_of(clauses_of(loop), carries);
  });
}

// Statements between the loops will run once, not once for each thread.  A call there could give
// each thread its own memory, or count the threads.
bool fits_team(const gimple* parallel, const gomp_target* region) {
  const StatementSet loops = loops_of(parallel);
  if (loops.empty() || may_have_one_thread(parallel, region) ||
      depends_on_thread_count(parallel, region))
    return false;
  if (is_combined_with_loop(parallel)) return true;

  const Usage between(gimple_omp_body(parallel), loops);
  for (const Reduction& reduction : reductions_of(parallel)) {
    if (reduction.object().access(between).any()) return false;
  }
  const auto counts_threads = [](gimple* statement) {
    const bool has_effect =
        is_gimple_call(statement) && gimple_has_side_effects(statement) && !is_barrier(statement);
    return has_effect || is_a<gomp_atomic_load*>(statement) || is_a<gasm*>(statement) ||
           is_a<gomp_parallel*>(statement);
  };
  StatementSet not_repeated = loops;
  for_each_statement(gimple_omp_body(parallel), [&](gimple* statement) {
    if (is_for_one_thread(statement)) not_repeated.insert(statement);
  });
  return !any_statement(gimple_omp_body(parallel), counts_threads, not_repeated);
}

bool fits(const gimple* statement, const gomp_target* region) {
  switch (gimple_code(statement)) {
    case GIMPLE_OMP_ATOMIC_LOAD:
    case GIMPLE_OMP_ATOMIC_STORE: return true;
    case GIMPLE_CALL: {
      const std::string_view name = callee_name(statement);
      return asks_for_initial_device(statement) || is_barrier(statement) ||
             !(name.starts_with("omp_") || name.starts_with("GOMP_"));
    }
    case GIMPLE_OMP_FOR:
      if (gimple_omp_for_kind(statement) == GF_OMP_FOR_KIND_TASKLOOP ||
          std::ranges::any_of(iterators_in(as_a<const gomp_for*>(statement)), has_own_copying))
        return false;
      [[fallthrough]];
    case GIMPLE_OMP_PARALLEL:
    case GIMPLE_OMP_MASTER:
    case GIMPLE_OMP_SINGLE:
    case GIMPLE_OMP_TEAMS:
      return std::ranges::all_of(clauses_of(statement),
                                 [&](tree clause) { return fits(clause, statement); }) &&
             (gimple_code(statement) != GIMPLE_OMP_PARALLEL || fits_team(statement, region));
    default: return !is_gimple_omp(statement);
  }
}

}  // namespace

const gimple* find_misfit(const gomp_target* region) {
  const gimple* misfit = find_clause(region, OMP_CLAUSE_ALLOCATE) ? region : nullptr;
  for_each_statement(gimple_omp_body(region), [&](gimple* statement) {
    if (!misfit && !fits(statement, region)) misfit = statement;
  });
  return misfit;
}

bool is_one_parallel_loop(const gomp_target* region) {
  StatementSet parallels;
  gimple_seq body = gimple_omp_body(region);
  const VariableSet declared = declared_variables(body);
  bool has_other_work = false;
  walk(&body, [&](gimple_stmt_iterator& at) {
    gimple* statement = gsi_stmt(at);
    if (is_a<gomp_parallel*>(statement) && is_combined_with_loop(statement)) {
      parallels.insert(statement);
      return false;
    }
    tree result = is_gimple_assign(statement) ? gimple_assign_lhs(statement) : NULL_TREE;
    const bool computes_bound = result && is_variable(result) && is_gimple_reg(result) &&
                                declared.contains(result) && parallels.empty();
    has_other_work |= !(computes_bound || is_a<gbind*>(statement) || is_a<gtry*>(statement) ||
                        is_a<geh_mnt*>(statement) || is_gimple_debug(statement) ||
                        gimple_clobber_p(statement) || gimple_nop_p(statement));
    return true;
  });
  // One gang's last iteration could overwrite what another has yet to start from.
  const auto copies_both_ways = [](gimple* statement) {
    return std::ranges::any_of(clauses_of(statement), [](tree clause) {
      return OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_LINEAR
                 ? !OMP_CLAUSE_LINEAR_NO_COPYIN(clause)
                 : OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_LASTPRIVATE &&
                       OMP_CLAUSE_LASTPRIVATE_FIRSTPRIVATE(clause);
    });
  };
  return parallels.size() == 1 && !has_other_work && !any_statement(body, copies_both_ways);
}

bool is_combined_with_loop(const gimple* parallel) {
  const StatementSet loops = loops_of(parallel);
  return loops.size() == 1 &&
         (gimple_omp_parallel_combined_p(parallel) || is_composite(*loops.begin()));
}

bool is_for_one_thread(const gimple* statement) {
  return gimple_code(statement) == GIMPLE_OMP_SINGLE || gimple_code(statement) == GIMPLE_OMP_MASTER;
}

bool is_barrier(const gimple* statement) { return callee_name(statement) == "GOMP_barrier"; }

bool asks_for_initial_device(const gimple* statement) {
  return callee_name(statement) == "omp_is_initial_device";
}

}  // namespace gangway::plugin
