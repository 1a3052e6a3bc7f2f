// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/lower/region.h"

#include "gcc-plugin/lower/arguments.h"
#include "gcc-plugin/lower/clause-repairs.h"
#include "gcc-plugin/lower/constructs.h"
#include "gcc-plugin/lower/schedules.h"
#include "gcc-plugin/lower/sharing.h"
#include "gcc-plugin/lower/whitelist.h"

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
    return {size_of(find_clause(region, OMP_CLAUSE_NUM_TEAMS)), ir::size_unspecified,
            ir::size_unspecified};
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

// The variables that a region's clauses give to its body.
class RegionVariables {
 public:
  RegionVariables(const Arguments& arguments, bool is_openacc) : arguments_(arguments) {
    for (tree clause : arguments.meanings()) add(clause, is_openacc);
    // A clause on an array of variable length comes with one that makes its pointer private.
    std::erase_if(privates_, [&](const Private& item) {
      return !item.object.is_indirect() && variable_length_.contains(item.object.handle());
    });
  }

  [[nodiscard]] VariableSet gang_private() const {
    VariableSet variables;
    for (const Private& item : privates_) variables.insert(item.object.handle());
    return variables;
  }

  // Makes the lowered body use copies of its own, and pointers with what is known about them.
  void apply(gimple_seq* body, HostFunction& function, location_t location) const {
    privatize(privates_, body, location);
    const Usage usage(*body);
    Emitter out(location);
    std::unordered_map<tree, tree> places;
    const auto with_facts = [&](tree pointer, std::uint32_t facts) {
      if (facts == 0) return out.value(pointer);
      return out.marker(Marker::pointer_facts, TYPE_MAIN_VARIANT(TREE_TYPE(pointer)),
                        {pointer, int_constant(facts)});
    };
    for (tree variable : mapped_) {
      if (!usage.of(variable).mentioned()) continue;
      const bool may_overlap = lang_hooks.decls.omp_disregard_value_expr(variable, false) ||
                               (lang_GNU_Fortran() && DECL_VALUE_EXPR(variable));
      const std::uint32_t facts =
          ir::whole_object | (function.is_confined(variable) ? +ir::is_restrict : 0);
      places[variable] =
          build_simple_mem_ref(with_facts(out.address(variable), may_overlap ? 0 : facts));
    }
    const VariableSet unaliased = restrict_pointers(usage, function);
    for (tree pointer : pointers_) {
      const Access access = usage.of(pointer).itself;
      if (!access.any()) continue;
      tree value = with_facts(pointer, unaliased.contains(pointer) ? +ir::is_restrict : 0);
      if (access.addressed) {
        tree variable = create_tmp_var(TREE_TYPE(value), get_name(pointer));
        TREE_ADDRESSABLE(variable) = 1;
        DECL_ARTIFICIAL(variable) = 0;
        out.assign(variable, std::exchange(value, variable));
      }
      places[pointer] = value;
    }
    substitute(body, [&](tree node) {
      const auto found = places.find(node);
      return found == places.end() ? NULL_TREE : found->second;
    });
    out.append(*body);
    *body = out.take();
  }

 private:
  void add(tree clause, bool is_openacc) {
    const omp_clause_code code = OMP_CLAUSE_CODE(clause);
    const bool is_private = code == OMP_CLAUSE_PRIVATE && !OMP_CLAUSE_PRIVATE_DEBUG(clause);
    if (!is_private && code != OMP_CLAUSE_FIRSTPRIVATE && code != OMP_CLAUSE_MAP &&
        code != OMP_CLAUSE_IS_DEVICE_PTR) {
      return;
    }
    tree variable = OMP_CLAUSE_DECL(clause);
    if (!is_variable(variable)) return;
    const Object object(variable);
    const bool is_vla = object.handle() != variable;
    if (is_vla) variable_length_.insert(object.handle());
    if (code == OMP_CLAUSE_IS_DEVICE_PTR ||
        is_map(clause, {GOMP_MAP_FIRSTPRIVATE_POINTER, GOMP_MAP_FIRSTPRIVATE_REFERENCE})) {
      if (POINTER_TYPE_P(TREE_TYPE(object.handle()))) pointers_.insert(object.handle());
    } else if (code == OMP_CLAUSE_MAP) {
      const bool is_section =
          is_map(clause, {GOMP_MAP_POINTER}) && !is_gimple_reg_type(TREE_TYPE(variable));
      if (!is_vla && !is_section && !is_declared_on_device(variable)) mapped_.insert(variable);
    } else if (!is_openacc && !is_private && !object.is_scalar()) {
      // The teams of an OpenMP region share the one copy that libgomp makes.
      if (!object.is_indirect()) mapped_.insert(variable);
    } else {
      privates_.push_back({.object = object, .copy_in = !is_private});
      if (!is_private && !object.is_indirect() && POINTER_TYPE_P(object.type())) {
        pointers_.insert(variable);
      }
    }
  }

  // A pointer that is derived from a restricted one reaches the same memory, and rightly so.
  VariableSet restrict_pointers(const Usage& usage, HostFunction& function) const {
    VariableSet origins;
    for (const auto& [variable, use] : usage.all()) origins.insert(arguments_.origin_of(variable));
    VariableSet related;
    for (tree variable : pointers_) {
      if (!usage.of(variable).mentioned()) continue;
      tree origin = arguments_.origin_of(variable);
      for (tree derived : function.derived_from(origin)) {
        if (origins.contains(derived)) related.insert({origin, derived});
      }
    }
    VariableSet unaliased;
    for (tree pointer : pointers_) {
      if (TYPE_RESTRICT(TREE_TYPE(pointer)) && !related.contains(arguments_.origin_of(pointer))) {
        unaliased.insert(pointer);
      }
    }
    return unaliased;
  }

  const Arguments& arguments_;
  std::vector<Private> privates_;
  VariableSet variable_length_;  // pointers to such arrays
  VariableSet mapped_;           // whole variables in device memory
  VariableSet pointers_;         // passed by value
};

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
  const RegionVariables variables(arguments, construct != ir::Construct::target);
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
  gimple_seq copy = copy_statements(original);
  if (is_openacc) spare_gcc(&original);
  const VariableSet references = expose_references(&copy);

  gbind* around = make_bind();
  gsi_replace(&at, around, false);
  std::optional<Arguments> arguments;
  {
    const Temporaries temporaries(around);
    Emitter host(location);
    arguments.emplace(region, copy, function, host);
    host.add(region);
    gimple_bind_set_body(around, host.take());
  }

  PlainVariables plain;
  plain.hide_definitions(arguments->meanings());
  const std::vector<Reduction> reductions = take_reductions(region);
  gbind* device =
      is_openacc || fits_whitelist(region)
          ? lower_region_copy(region, copy, references, *arguments, reductions, function)
          : nullptr;

  gbind* body = gimple_build_bind(NULL_TREE, nullptr, make_node(BLOCK));
  const Temporaries temporaries(body);
  Emitter out(location);
  arguments->emit_prologue(out);
  Emitter host(location);
  arguments->emit_host_copies(host);
  for (const Reduction& reduction : reductions) reduction.enclose_in_place(&original);
  host.append(original);
  original = host.take();
  if (device) {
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
  // Inlined into a function that is not a routine, GCC's own form of a loop would never be
  // expanded.
  if (has_loops) DECL_UNINLINABLE(current_function_decl) = 1;

  const location_t location = DECL_SOURCE_LOCATION(current_function_decl);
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
