// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/lower/region.h"

#include "gcc-plugin/gcc-versions.h"
#include "gcc-plugin/lower/arguments/arguments.h"
#include "gcc-plugin/lower/arguments/region-variables.h"
#include "gcc-plugin/lower/constructs.h"
#include "gcc-plugin/lower/remarks.h"
#include "gcc-plugin/lower/schedules.h"
#include "gcc-plugin/lower/sharing.h"
#include "gcc-plugin/lower/whitelist.h"
#include "gcc-plugin/lower/wide-indexes.h"
#include "gcc-plugin/mapping/clause-repairs.h"
#include "gcc-plugin/mapping/present-members.h"

namespace gangway::plugin {
namespace {

using Sizes = std::array<std::int64_t, ir::axis_count>;

ir::Construct construct_of(const gomp_target* region) {
  switch (gimple_omp_target_kind(region)) {
    case GF_OMP_TARGET_KIND_REGION: return ir::Construct::target;
    case GF_OMP_TARGET_KIND_OACC_KERNELS: return ir::Construct::kernels;
    case GF_OMP_TARGET_KIND_OACC_SERIAL: return ir::Construct::serial;
    default: return ir::Construct::parallel;
  }
}

std::int64_t size_of(tree clause) {
  tree size = OMP_CLAUSE_OPERAND(clause, 0);
  if (!tree_fits_shwi_p(size)) return ir::size_at_run_time;
  return std::max(tree_to_shwi(size), HOST_WIDE_INT{ir::size_unspecified});
}

std::int64_t team_count(const gomp_target* region) {
  tree clause = find_clause(region, OMP_CLAUSE_NUM_TEAMS);
  tree count = OMP_CLAUSE_NUM_TEAMS_UPPER_EXPR(clause);
  const bool has_teams = !tree_fits_shwi_p(count) || tree_to_shwi(count) != num_teams_without_teams;
  return has_teams ? size_of(clause) : 1;
}

// -fopenacc-dim=GANGS:WORKERS:VECTOR, where any may be empty.  GCC checks the syntax.
Sizes default_sizes() {
  Sizes sizes{};
  const char* text = flag_openacc_dims;
  for (unsigned axis = 0; text && axis < ir::axis_count; ++axis) {
    sizes[axis] = std::max(strtol(text, nullptr, 10), 0L);
    text = strchr(text, ':');
    if (text) ++text;
  }
  return sizes;
}

// Whether a loop or a routine may be split among gangs.
bool may_use_gangs(gimple_seq body) {
  bool found = false;
  walk(&body, [&](gimple_stmt_iterator& at) {
    const gimple* statement = gsi_stmt(at);
    const bool is_inner =
        find_clause(statement, OMP_CLAUSE_WORKER) || find_clause(statement, OMP_CLAUSE_VECTOR);
    tree callee = is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE;
    found |=
        find_clause(statement, OMP_CLAUSE_GANG) ||
        (callee && routine_levels(callee) == ir::all_levels) ||
        (is_a<const gomp_for*>(statement) && !is_inner && !find_clause(statement, OMP_CLAUSE_SEQ));
    return !is_inner;
  });
  return found;
}

Sizes sizes_of(const gomp_target* region, ir::Construct construct) {
  if (construct == ir::Construct::serial) return {1, 1, 1};
  if (construct == ir::Construct::target) {
    return {team_count(region), ir::size_unspecified, ir::size_unspecified};
  }
  constexpr std::array codes{OMP_CLAUSE_NUM_GANGS, OMP_CLAUSE_NUM_WORKERS,
                             OMP_CLAUSE_VECTOR_LENGTH};
  Sizes sizes = default_sizes();
  // More gangs than one would only repeat the work.
  if (!may_use_gangs(gimple_omp_body(region))) sizes[ir::gang] = ir::size_unspecified;
  for (unsigned axis = 0; axis < ir::axis_count; ++axis) {
    if (tree clause = find_clause(region, codes[axis])) sizes[axis] = size_of(clause);
  }
  return sizes;
}

// GCC reports any other directive in OpenACC code as an error.
bool has_only_loops_and_atomics(gimple_seq body) {
  return !any_statement(body, [](gimple* statement) {
    const bool is_loop = is_a<gomp_for*>(statement) && is_gimple_omp_oacc(statement);
    return is_gimple_omp(statement) && !is_loop && !is_a<gomp_atomic_load*>(statement) &&
           !is_a<gomp_atomic_store*>(statement);
  });
}

// Rewrites the clauses that GCC would crash on in the host's half of OpenACC code.
void spare_gcc(gimple_seq* original) {
  drop_array_reductions(*original);
  privatize_allocatables_in_place(original);
}

// GCC would wrap its own code for these clauses around both halves of the region.
std::vector<Reduction> take_reductions(gomp_target* region) {
  std::vector<Reduction> reductions = reductions_of(region);
  remove_clauses(gimple_omp_target_clauses_ptr(region),
                 [](tree clause) { return OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_REDUCTION; });
  for (tree clause : clauses_of(region)) {
    if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_MAP) OMP_CLAUSE_MAP_IN_REDUCTION(clause) = 0;
  }
  return reductions;
}

// Lowers a copy of a region's or routine's body; null if that fails.  `bind_variables` runs once
// the directives are gone.
gbind* lower_copy(gimple_seq copy, const VariableSet& references,
                  ConstructLowering::Surroundings surroundings,
                  const std::vector<Reduction>& reductions, location_t location,
                  const std::function<void(gimple_seq*)>& bind_variables) {
  gbind* result = make_bind();
  const Temporaries temporaries(result);
  std::optional<ConstructLowering> lowering;
  std::vector<Private> in_memory;
  {
    PlainVariables plain;
    for (tree reference : references) {
      if (TREE_ADDRESSABLE(reference)) {
        in_memory.push_back({.object = Object::direct(reference), .copy_in = true});
      }
      plain.hide_addressability(reference);
    }
    lowering.emplace(&copy, std::move(surroundings), reductions);
    bind_variables(&copy);
  }
  privatize(in_memory, &copy, location);
  if (!lowering->succeeded() || !share_variables(&copy, lowering->loops())) return nullptr;
  gimple_bind_set_body(result, copy);
  return result;
}

gbind* lower_region_copy(const gomp_target* region, gimple_seq copy, const VariableSet& references,
                         const Arguments& arguments, const std::vector<Reduction>& reductions,
                         HostFunction& function) {
  const ir::Construct construct = construct_of(region);
  const location_t location = gimple_location(region);
  const RegionVariables variables(region, arguments);
  ConstructLowering::Surroundings surroundings{construct, variables.gang_private()};
  Sizes sizes = sizes_of(region, construct);
  if (construct == ir::Construct::target) {
    surroundings.one_thread_per_team = size_of(find_clause(region, OMP_CLAUSE_THREAD_LIMIT)) == 1;
    surroundings.parallel_spans_gangs = is_one_parallel_loop(region);
    if (surroundings.parallel_spans_gangs) sizes[ir::gang] = ir::size_unspecified;
  }
  gbind* device = lower_copy(copy, references, std::move(surroundings), reductions, location,
                             [&](gimple_seq* body) { variables.apply(body, function, location); });
  if (!device) return nullptr;

  const Temporaries temporaries(device);
  Emitter out(location);
  out.marker(Marker::region, void_type_node,
             {int_constant(construct), long_constant(sizes[ir::gang]),
              long_constant(sizes[ir::worker]), long_constant(sizes[ir::vector])});
  arguments.emit_device_copies(out);
  prepend(device, out.take());
  return device;
}

gimple_seq host_half(gimple_seq original, const Arguments& arguments,
                     const std::vector<Reduction>& reductions, location_t location) {
  Emitter out(location);
  arguments.emit_host_copies(out);
  for (const Reduction& reduction : reductions) reduction.enclose_in_place(&original);
  out.append(original);
  return out.take();
}

// Regions that GCC runs on the host, or whose clauses it ties to a task.
bool is_left_to_gcc(const gomp_target* region) {
  tree device = find_clause(region, OMP_CLAUSE_DEVICE);
  return (device && OMP_CLAUSE_DEVICE_ANCESTOR(device)) ||
         find_clause(region, OMP_CLAUSE_IN_REDUCTION);
}

}  // namespace

void lower_region(gimple_stmt_iterator& at, HostFunction& function) {
  auto* region = as_a<gomp_target*>(gsi_stmt(at));
  const bool is_openacc = is_gimple_omp_oacc(region);
  const location_t location = gimple_location(region);
  gimple_seq original = gimple_omp_body(region);
  if (is_openacc ? !has_only_loops_and_atomics(original) : is_left_to_gcc(region)) return;

  if (!is_openacc) repair_region(region);
  if (is_openacc) expose_lengths_of_sections(original);
  gimple_seq copy = copy_statements(original);
  if (is_openacc) spare_gcc(&original);
  const VariableSet references = expose_references(&copy);

  gbind* around = make_bind();
  gsi_replace(&at, around, false);
  gimple_bind_add_stmt(around, region);  // so that what encloses it can still be found
  std::optional<Arguments> arguments;
  {
    const Temporaries temporaries(around);
    Emitter host(location);
    arguments.emplace(region, copy, function, host);
    attach_present_members(region, arguments->polymorphic_objects(), host);
    host.add(region);
    gimple_bind_set_body(around, host.take());
  }

  PlainVariables plain;
  plain.hide_definitions(arguments->meanings());
  plain.hide_definitions(clauses_of(region));
  const std::vector<Reduction> reductions = take_reductions(region);
  const gimple* misfit = is_openacc ? nullptr : find_misfit(region);
  gbind* device =
      misfit ? nullptr
             : lower_region_copy(region, copy, references, *arguments, reductions, function);
  remark_on_implicit_copies(region);
  if (!device && !is_openacc) remark_on_own_threads(region, misfit ? misfit : region);

  gbind* body = gimple_build_bind(NULL_TREE, nullptr, make_node(BLOCK));
  const Temporaries temporaries(body);
  Emitter out(location);
  arguments->emit_prologue(out);
  original = host_half(original, *arguments, reductions, location);
  if (device) {
    if (!is_openacc) widen_indexes(&original);
    out.guard(device, original);
  } else {
    guard_schedules(&original);
    out.append(original);
  }
  gimple_bind_set_body(body, out.take());
  gimple_omp_set_body(region, body);
}

void lower_routine(gbind* body) {
  const bool has_loops = any_statement(body, [](gimple* s) { return is_a<gomp_for*>(s); });
  if (!has_only_loops_and_atomics(body) ||
      !(has_loops || any_statement(body, calls_parallel_routine))) {
    return;
  }
  // GCC expands its own form of a loop only in a routine, so that must not be inlined elsewhere.
  if (has_loops) DECL_UNINLINABLE(current_function_decl) = 1;

  const location_t location = DECL_SOURCE_LOCATION(current_function_decl);
  expose_lengths_of_sections(body);
  gimple_seq copy = copy_statements(body);
  spare_gcc(gimple_bind_body_ptr(body));
  const VariableSet references = expose_references(&copy);
  std::vector<Private> parameters;
  for (tree name = DECL_ARGUMENTS(current_function_decl); name; name = DECL_CHAIN(name)) {
    if (!is_gimple_reg(name) && !DECL_HAS_VALUE_EXPR_P(name) && !references.contains(name)) {
      parameters.push_back({.object = Object::direct(name), .copy_in = true});
    }
  }
  gbind* device = lower_copy(copy, references, {}, {}, location, [&](gimple_seq* statements) {
    privatize(parameters, statements, location);
  });
  if (!device) return;

  const Temporaries temporaries(body);
  Emitter out(location);
  out.guard(device, gimple_bind_body(body));
  gimple_bind_set_body(body, out.take());
}

}  // namespace gangway::plugin
