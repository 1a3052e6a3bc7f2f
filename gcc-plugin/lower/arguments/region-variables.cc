// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/lower/arguments/region-variables.h"

#include "gcc-plugin/gimple/array-accesses.h"

namespace gangway::plugin {

RegionVariables::RegionVariables(const gomp_target* region, const Arguments& arguments)
    : region_(region), arguments_(arguments) {
  for (tree clause : arguments.meanings()) add(clause, is_gimple_omp_oacc(region));
  // A clause on an array of variable length comes with one that makes its pointer private.
  std::erase_if(privates_, [&](const Private& item) {
    return !item.object.is_indirect() && variable_length_.contains(item.object.handle());
  });
}

VariableSet RegionVariables::gang_private() const {
  VariableSet variables;
  for (const Private& item : privates_) variables.insert(item.object.handle());
  return variables;
}

void RegionVariables::apply(gimple_seq* body, const HostFunction& function,
                            location_t location) const {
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
    const bool may_overlap = DECL_VALUE_EXPR(variable) != NULL_TREE;  // though hidden
    const std::uint32_t facts =
        ir::whole_object | (function.is_confined(variable) ? +ir::is_restrict : 0);
    places[variable] =
        build_simple_mem_ref(with_facts(out.address(variable), may_overlap ? 0 : facts));
  }
  const VariableSet unaliased = restrict_pointers(usage, function);
  omit_copies_back(*body, usage, unaliased, function);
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

void RegionVariables::add(tree clause, bool is_openacc) {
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

// What the region only reads, and cannot reach in any other way, comes back as it went.
void RegionVariables::omit_copies_back(gimple_seq body, const Usage& usage,
                                       const VariableSet& unaliased,
                                       const HostFunction& function) const {
  const auto is_unchanged_variable = [&](tree variable) {
    const Access access = usage.of(variable).itself;
    return mapped_.contains(variable) && !DECL_VALUE_EXPR(variable) &&
           function.is_confined(variable) && access.read && !access.may_change();
  };
  const auto is_unchanged_target = [&](tree base) {
    if (!is_map(base, {GOMP_MAP_FIRSTPRIVATE_POINTER, GOMP_MAP_FIRSTPRIVATE_REFERENCE}))
      return false;
    tree pointer = named_variable(base);
    return pointer && unaliased.contains(pointer) && usage.of(pointer).itself.read &&
           only_loads_through(body, pointer);
  };
  for (tree clause : clauses_of(region_)) {
    if (!maps_data(clause)) continue;
    tree variable = named_variable(clause);
    if (is_map(clause, {GOMP_MAP_TOFROM}) &&
        (variable ? is_unchanged_variable(variable)
                  : is_unchanged_target(OMP_CLAUSE_CHAIN(clause)))) {
      OMP_CLAUSE_SET_MAP_KIND(clause, GOMP_MAP_TO);
    }
  }
}

// Pointers that come from a common source may reach the same memory, whatever their types say.
VariableSet RegionVariables::restrict_pointers(const Usage& usage,
                                               const HostFunction& function) const {
  VariableSet origins;
  for (const auto& [variable, use] : usage.all()) origins.insert(arguments_.origin_of(variable));
  std::unordered_map<tree, int> descendants;
  for (tree origin : origins) {
    for (tree source : function.sources_of(origin)) ++descendants[source];
  }
  VariableSet unaliased;
  for (tree pointer : pointers_) {
    const auto is_common = [&](tree source) { return descendants[source] > 1; };
    if (TYPE_RESTRICT(TREE_TYPE(pointer)) &&
        std::ranges::none_of(function.sources_of(arguments_.origin_of(pointer)), is_common)) {
      unaliased.insert(pointer);
    }
  }
  return unaliased;
}

}  // namespace gangway::plugin
