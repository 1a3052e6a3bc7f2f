// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/lower/constructs.h"

#include "gcc-plugin/front-end/iterators.h"
#include "gcc-plugin/gimple/liveness.h"
#include "gcc-plugin/lower/atomics.h"
#include "gcc-plugin/lower/sharing.h"
#include "gcc-plugin/lower/whitelist.h"

namespace gangway::plugin {
namespace {

constexpr ir::Levels gang = ir::level(ir::gang);
constexpr ir::Levels worker = ir::level(ir::worker);
constexpr ir::Levels vector = ir::level(ir::vector);
constexpr std::int64_t one_block_per_gang = -1;

std::int64_t positive_constant_or(tree expression, std::int64_t otherwise) {
  const bool is_known = expression && tree_fits_shwi_p(expression) && tree_to_shwi(expression) > 0;
  return is_known ? tree_to_shwi(expression) : otherwise;
}

bool holds_loop(const gomp_for* directive) {
  return any_statement(gimple_omp_body(directive),
                       [](gimple* statement) { return is_a<gomp_for*>(statement); });
}

// What one OpenMP loop directive adds to the levels of its composite.
ir::Levels openmp_level(const gomp_for* directive, ir::Levels taken, bool in_team) {
  switch (gimple_omp_for_kind(directive)) {
    case GF_OMP_FOR_KIND_DISTRIBUTE: return gang;
    case GF_OMP_FOR_KIND_FOR: return in_team ? worker : 0;
    default: {
      tree condition = find_clause(directive, OMP_CLAUSE_IF);
      const bool is_restricted = find_clause(directive, OMP_CLAUSE_SAFELEN) ||
                                 (condition && !integer_nonzerop(OMP_CLAUSE_IF_EXPR(condition)));
      return is_restricted || (taken & vector) != 0 ? 0 : vector;
    }
  }
}

// For the innermost directive of a composite that has these levels.  Adds to `taken` those that
// loops inside cannot have.
ir::LoopAttributes openmp_attributes(const gomp_for* directive, ir::Levels levels,
                                     ir::Levels& taken) {
  ir::LoopAttributes attributes;
  attributes.order = levels != 0 ? Order::independent : Order::sequential;
  attributes.levels = levels;
  if (tree schedule = find_clause(directive, OMP_CLAUSE_DIST_SCHEDULE)) {
    attributes.gang_chunk =
        positive_constant_or(OMP_CLAUSE_DIST_SCHEDULE_CHUNK_EXPR(schedule), one_block_per_gang);
  }
  // GCC spells `loop` as every construct that its binding allows.  The choice can be left open
  // wherever that cannot pick a gang by mistake.  A concurrent `simd` loop is as free.
  const bool is_concurrent_simd = levels == vector && find_clause(directive, OMP_CLAUSE_ORDER);
  if ((find_clause(directive, OMP_CLAUSE_BIND) && levels != 0) || is_concurrent_simd) {
    if (((levels | taken) & gang) != 0) {
      attributes.levels = 0;
      // It is sure of the level that it binds to; the others are free for the loops inside.
      levels &= (levels & gang) != 0 ? gang : worker;
    } else if (levels != vector && holds_loop(directive)) {
      attributes.levels = levels = worker;
    }
  }
  taken |= levels;
  return attributes;
}

bool has_one_thread(const gimple* parallel) {
  tree threads = find_clause(parallel, OMP_CLAUSE_NUM_THREADS);
  return threads && integer_onep(OMP_CLAUSE_NUM_THREADS_EXPR(threads));
}

void update_large_array(const Reduction& reduction, gimple_seq* statements) {
  if (!reduction.update_in_place(statements)) reduction.update_through_copy(statements);
}

}  // namespace

// A directive's data clauses, which are in force for as long as this lives.
class ConstructLowering::Clauses {
 public:
  Clauses(const gimple* directive, std::multiset<tree>& privatized)
      : privates(privates_of(directive)),
        reductions(reductions_of(directive)),
        privatized_(privatized) {
    if (const auto* loop = dyn_cast<const gomp_for*>(directive)) add_iteration_variables(loop);
    plain_.hide_definitions(clauses_of(directive));
    for (const Private& item : privates) enter(item.object);
    for (const Reduction& reduction : reductions) enter(reduction.object());
  }
  Clauses(const Clauses&) = delete;
  Clauses& operator=(const Clauses&) = delete;
  ~Clauses() = default;

  // Once the body is lowered, for what goes around it.
  void leave() {
    for (const auto entry : entries_) privatized_.erase(entry);
    entries_.clear();
  }

  std::vector<Private> privates;
  std::vector<Reduction> reductions;

 private:
  void enter(const Object& object) { entries_.push_back(privatized_.insert(object.handle())); }

  void add_iteration_variables(const gomp_for* loop) {
    const auto add = [&](tree variable, bool copy_in) {
      const auto names_it = [&](const Private& item) { return item.object.handle() == variable; };
      if (std::ranges::none_of(privates, names_it))
        privates.push_back({.object = Object::direct(variable), .copy_in = copy_in});
    };
    for (size_t i = 0; i < gimple_omp_for_collapse(loop); ++i)
      add(gimple_omp_for_index(loop, i), false);
    for (tree iterator : iterators_in(loop)) add(iterator, true);
  }

  std::multiset<tree>& privatized_;
  std::vector<std::multiset<tree>::iterator> entries_;
  PlainVariables plain_;
};

ConstructLowering::ConstructLowering(gimple_seq* body, Surroundings surroundings,
                                     const std::vector<Reduction>& reductions)
    : surroundings_(std::move(surroundings)) {
  surroundings_.gang_private.merge(declared_variables(*body));
  for (const Reduction& reduction : reductions) privatized_.insert(reduction.object().handle());
  lower_atomics(body);
  lower(body, {});
  privatized_.clear();
  split_among_loops(reductions, 0, 0);
  finish_reductions(reductions, body, /*only_loops=*/false);
}

void ConstructLowering::lower(gimple_seq* statements, const Scope& scope) {
  walk(statements, [&](gimple_stmt_iterator& at) {
    gimple* statement = gsi_stmt(at);
    Emitter out(gimple_location(statement));
    if (auto* loop = dyn_cast<gomp_for*>(statement)) {
      out.append(lower_loop(loop, scope));
    } else if (is_a<gomp_parallel*>(statement)) {
      out.append(lower_parallel(statement, scope));
    } else if (is_a<gomp_teams*>(statement) || is_for_one_thread(statement)) {
      out.append(lower_block(statement, scope));
    } else if (asks_for_initial_device(statement)) {
      if (tree result = gimple_call_lhs(statement)) out.assign(result, integer_zero_node);
    } else if (!is_barrier(statement)) {
      return true;
    }
    gsi_replace(&at, make_bind(out.take()), false);
    return false;
  });
}

ir::LoopAttributes ConstructLowering::openacc_attributes(const gomp_for* directive) const {
  if (surroundings_.construct == ir::Construct::serial || find_clause(directive, OMP_CLAUSE_SEQ)) {
    return {};
  }
  ir::LoopAttributes attributes;
  if (tree clause = find_clause(directive, OMP_CLAUSE_GANG)) {
    attributes.levels |= gang;
    if (tree chunk = OMP_CLAUSE_GANG_STATIC_EXPR(clause)) {
      attributes.gang_chunk = positive_constant_or(chunk, one_block_per_gang);
    }
  }
  if (find_clause(directive, OMP_CLAUSE_WORKER)) attributes.levels |= worker;
  if (find_clause(directive, OMP_CLAUSE_VECTOR)) attributes.levels |= vector;
  if (tree clause = find_clause(directive, OMP_CLAUSE_TILE)) {
    for (tree size = OMP_CLAUSE_TILE_LIST(clause); size; size = TREE_CHAIN(size)) {
      attributes.tile.push_back(positive_constant_or(TREE_VALUE(size), 0));
    }
    // The clause lists the innermost size first.
    std::ranges::reverse(attributes.tile);
  }
  const bool is_promised = surroundings_.construct != ir::Construct::kernels ||
                           attributes.levels != 0 || find_clause(directive, OMP_CLAUSE_INDEPENDENT);
  const bool is_independent = is_promised && !find_clause(directive, OMP_CLAUSE_AUTO);
  attributes.order = is_independent ? Order::independent : Order::unknown;
  return attributes;
}

// The mapped scalars that each iteration writes before it reads them.  `kernels` maps them all.
std::vector<tree> ConstructLowering::shared_temporaries(const gomp_for* directive) const {
  gimple_seq body = gimple_omp_body(directive);
  const Usage usage(body);
  std::optional<Liveness> liveness;
  std::vector<tree> variables;
  for (const auto& [variable, use] : usage.all()) {
    const Object object = Object::direct(variable);
    if (!use.itself.written || !use.itself.read || use.itself.addressed ||
        use.itself.partly_written || !object.is_scalar() || TREE_THIS_VOLATILE(variable) ||
        !is_shared(object) || is_declared_on_device(variable) ||
        DECL_UID(variable) > first_own_uid_) {
      continue;
    }
    if (!liveness) liveness.emplace(body);
    if (!liveness->is_live_at_start(variable)) variables.push_back(variable);
  }
  return variables;
}

// Such a scalar still gets every value, but an iteration reads only its own.
void ConstructLowering::lower_iterations(gomp_for* directive, const Scope& scope,
                                         bool is_independent) {
  const std::vector<tree> temporaries =
      is_independent ? shared_temporaries(directive) : std::vector<tree>{};
  privatized_.insert(temporaries.begin(), temporaries.end());
  gimple_seq* body = gimple_omp_body_ptr(directive);
  lower(body, scope);
  for (tree variable : temporaries) {
    privatized_.erase(variable);
    const Copy copy(Object::direct(variable), {}, body, gimple_location(directive));
    repeat_assignments(body, copy.place(), variable);
    *body = copy.enclose(*body);
  }
}

gimple_seq ConstructLowering::lower_loop(gomp_for* directive, const Scope& scope) {
  Clauses clauses(directive, privatized_);
  const size_t first_loop = loops_.size();
  const bool is_openacc = is_gimple_omp_oacc(directive);
  const ir::Levels levels =
      is_openacc ? 0 : scope.combined | openmp_level(directive, scope.taken, scope.team != nullptr);

  Emitter out(gimple_location(directive));
  lower(gimple_omp_for_pre_body_ptr(directive), scope);
  out.append(gimple_omp_for_pre_body(directive));
  if (gimple_omp_for_combined_p(directive)) {
    lower(gimple_omp_body_ptr(directive), {scope.depth, scope.taken, levels});
    out.append(gimple_omp_body(directive));
  } else {
    Scope inner{scope.depth + 1, scope.taken};
    const ir::LoopAttributes attributes = is_openacc
                                              ? openacc_attributes(directive)
                                              : openmp_attributes(directive, levels, inner.taken);
    lower_iterations(directive, inner, is_openacc && attributes.order == Order::independent);
    out.append(loops_.emplace_back(directive, gimple_omp_body(directive), attributes).statements());
    depths_.push_back(scope.depth);
  }
  clauses.leave();

  Loop& loop = loops_.back();
  if (scope.team && gimple_omp_for_kind(directive) == GF_OMP_FOR_KIND_FOR) {
    scope.team->push_back(&loop);
  }
  gimple_seq construct = out.take();
  privatize(clauses.privates, &construct, loop);
  split_among_loops(clauses.reductions, first_loop, scope.depth);
  finish_reductions(clauses.reductions, &construct, /*only_loops=*/true);
  return construct;
}

gimple_seq ConstructLowering::lower_parallel(gimple* directive, const Scope& scope) {
  Clauses clauses(directive, privatized_);
  const size_t first_loop = loops_.size();
  const location_t location = gimple_location(directive);
  const bool is_combined = is_combined_with_loop(directive);
  const bool is_active = (scope.taken & (worker | vector)) == 0 && !has_one_thread(directive) &&
                         !surroundings_.one_thread_per_team;

  std::vector<Loop*> team;
  Scope inner = scope;
  inner.team = is_active ? &team : nullptr;
  if (is_active && scope.depth == 0 && surroundings_.parallel_spans_gangs) inner.combined |= gang;
  gimple_seq construct = gimple_omp_body(directive);
  lower(&construct, inner);
  clauses.leave();

  if (is_combined) {
    privatize(clauses.privates, &construct, loops_.back());
  } else if (is_active) {
    succeeded_ &= privatize_in_team(clauses.privates, &construct, team, location);
  } else {
    privatize(clauses.privates, &construct, location);
  }
  split_among_loops(clauses.reductions, first_loop, scope.depth);
  finish_reductions(clauses.reductions, &construct, /*only_loops=*/true);
  return construct;
}

// A construct whose body runs once in each gang, as all code outside loops does.
gimple_seq ConstructLowering::lower_block(gimple* directive, const Scope& scope) {
  Clauses clauses(directive, privatized_);
  gimple_seq construct = gimple_omp_body(directive);
  lower(&construct, scope);
  clauses.leave();
  privatize(clauses.privates, &construct, gimple_location(directive));
  split_among_loops(clauses.reductions, 0, scope.depth);
  finish_reductions(clauses.reductions, &construct, /*only_loops=*/false);
  return construct;
}

// A loop that updates the variable without a clause of its own reduces it too.  Below the
// construct's outermost loops, one that takes its address may mean an atomic update instead.
void ConstructLowering::split_among_loops(const std::vector<Reduction>& reductions,
                                          size_t first_loop, int depth) {
  if (reductions.empty()) return;
  for (size_t i = first_loop; i < loops_.size(); ++i) {
    if (!loops_[i].has_markers()) continue;
    const Usage usage(gimple_bind_body(loops_[i].body));
    for (const Reduction& reduction : reductions) {
      const Access access = reduction.object().access(usage);
      const bool may_be_atomic =
          access.escapes && reduction.object().is_scalar() && depths_[i] != depth;
      if (reduction.is_small() && access.may_change() && !may_be_atomic) {
        reduction.add_to(loops_[i], access);
      } else if (!reduction.is_small() && !has_other_way()) {
        update_large_array(reduction, gimple_bind_body_ptr(loops_[i].body));
      }
    }
  }
}

// Where only loops update a gang's own variable, they can start from its value.
void ConstructLowering::finish_reductions(const std::vector<Reduction>& reductions,
                                          gimple_seq* construct, bool only_loops) {
  for (const Reduction& reduction : reductions) {
    const bool shared = is_shared(reduction.object());
    if (reduction.is_small()) {
      if (shared || !only_loops || reduction.is_through_pointer())
        reduction.enclose(construct, shared);
    } else if (has_other_way()) {
      succeeded_ &= reduction.update_in_place(construct);
    } else {
      update_large_array(reduction, construct);
    }
  }
}

bool ConstructLowering::is_shared(const Object& object) const {
  return surroundings_.construct && !privatized_.contains(object.handle()) &&
         !surroundings_.gang_private.contains(object.handle());
}

}  // namespace gangway::plugin
