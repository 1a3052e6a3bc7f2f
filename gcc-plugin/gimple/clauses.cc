// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/gimple/clauses.h"

#include "gcc-plugin/gcc-versions.h"
#include "gcc-plugin/gimple/statements.h"

namespace gangway::plugin {
namespace {

tree first_clause(const gimple* statement) {
  const tree* chain = clause_chain(const_cast<gimple*>(statement));
  return chain ? *chain : NULL_TREE;
}

}  // namespace

tree* clause_chain(gimple* statement) {
  switch (gimple_code(statement)) {
    case GIMPLE_OMP_FOR: return gimple_omp_for_clauses_ptr(statement);
    case GIMPLE_OMP_MASKED: return gimple_omp_masked_clauses_ptr(statement);
    case GIMPLE_OMP_PARALLEL:
      return gimple_omp_parallel_clauses_ptr(as_a<gomp_parallel*>(statement));
    case GIMPLE_OMP_SCOPE: return gimple_omp_scope_clauses_ptr(statement);
    case GIMPLE_OMP_SECTIONS: return gimple_omp_sections_clauses_ptr(statement);
    case GIMPLE_OMP_SINGLE: return gimple_omp_single_clauses_ptr(statement);
    case GIMPLE_OMP_TARGET: return gimple_omp_target_clauses_ptr(statement);
    case GIMPLE_OMP_TASK: return gimple_omp_task_clauses_ptr(statement);
    case GIMPLE_OMP_TASKGROUP: return gimple_omp_taskgroup_clauses_ptr(statement);
    case GIMPLE_OMP_TEAMS: return gimple_omp_teams_clauses_ptr(statement);
    default: return nullptr;
  }
}

tree* clause_chain(tree directive) {
  const bool stands_alone = TREE_OPERAND_LENGTH(directive) == 1;
  return stands_alone ? &OMP_STANDALONE_CLAUSES(directive) : &OMP_CLAUSES(directive);
}

std::vector<tree> clauses_in(tree chain) {
  std::vector<tree> clauses;
  for (; chain; chain = OMP_CLAUSE_CHAIN(chain)) clauses.push_back(chain);
  return clauses;
}

tree chain_of(const std::vector<tree>& clauses) {
  tree chain = NULL_TREE;
  for (size_t i = clauses.size(); i-- > 0;) prepend_clause(&chain, clauses[i]);
  return chain;
}

std::vector<tree> clauses_of(const gimple* statement) {
  return clauses_in(first_clause(statement));
}

bool continues_item(tree clause) {
  return is_map(clause, {GOMP_MAP_POINTER, GOMP_MAP_TO_PSET, GOMP_MAP_ALWAYS_POINTER,
                         GOMP_MAP_FIRSTPRIVATE_POINTER, GOMP_MAP_FIRSTPRIVATE_REFERENCE,
                         GOMP_MAP_POINTER_TO_ZERO_LENGTH_ARRAY_SECTION, GOMP_MAP_ATTACH_DETACH}) ||
         releases_descriptor(clause);
}

std::vector<std::vector<tree>> groups_of(tree chain) {
  std::vector<std::vector<tree>> groups;
  for (tree clause : clauses_in(chain)) {
    if (groups.empty() || !continues_item(clause)) groups.emplace_back();
    groups.back().push_back(clause);
  }
  return groups;
}

tree find_clause(const gimple* statement, omp_clause_code code) {
  return omp_find_clause(first_clause(statement), code);
}

std::vector<tree> remove_clauses(tree* chain, const std::function<bool(tree)>& test) {
  std::vector<tree> removed;
  while (*chain) {
    if (test(*chain)) {
      removed.push_back(std::exchange(*chain, OMP_CLAUSE_CHAIN(*chain)));
    } else {
      chain = &OMP_CLAUSE_CHAIN(*chain);
    }
  }
  return removed;
}

void prepend_clause(tree* chain, tree clause) {
  OMP_CLAUSE_CHAIN(clause) = std::exchange(*chain, clause);
}

void append_clause(tree* chain, tree clause) {
  while (*chain) chain = &OMP_CLAUSE_CHAIN(*chain);
  prepend_clause(chain, clause);
}

void insert_clause_after(tree earlier, tree clause) {
  prepend_clause(&OMP_CLAUSE_CHAIN(earlier), clause);
}

void replace_clause(gimple* directive, tree old, std::initializer_list<tree> clauses) {
  remove_clauses(clause_chain(directive), [&](tree clause) { return clause == old; });
  for (tree clause : clauses) append_clause(directive, clause);
}

tree build_clause(omp_clause_code code, tree variable, location_t location) {
  tree clause = build_omp_clause(location, code);
  OMP_CLAUSE_DECL(clause) = variable;
  return clause;
}

tree build_map_clause(gomp_map_kind kind, tree item, tree size, location_t location) {
  tree clause = build_clause(OMP_CLAUSE_MAP, item, location);
  OMP_CLAUSE_SET_MAP_KIND(clause, kind);
  OMP_CLAUSE_SIZE(clause) = size;
  return clause;
}

tree build_optional_map(gomp_map_kind kind, tree address, tree size, location_t location) {
  tree type = TREE_TYPE(TREE_TYPE(address));
  const bool is_gimplified = gimple_has_body_p(current_function_decl);
  tree item = is_gimplified ? build_simple_mem_ref(address) : build1(INDIRECT_REF, type, address);
  return build_map_clause(kind, item, size, location);
}

tree build_pointer_clause(tree pointer, tree bias, location_t location) {
  const bool is_reference = TREE_CODE(TREE_TYPE(pointer)) == REFERENCE_TYPE &&
                            !POINTER_TYPE_P(TREE_TYPE(TREE_TYPE(pointer)));
  return build_map_clause(
      is_reference ? GOMP_MAP_FIRSTPRIVATE_REFERENCE : GOMP_MAP_FIRSTPRIVATE_POINTER, pointer, bias,
      location);
}

bool is_map(tree clause, std::initializer_list<gomp_map_kind> kinds) {
  return clause && OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_MAP &&
         std::ranges::count(kinds, OMP_CLAUSE_MAP_KIND(clause)) != 0;
}

bool maps_data(tree clause) {
  return is_map(clause, {GOMP_MAP_ALLOC, GOMP_MAP_TO, GOMP_MAP_FROM, GOMP_MAP_TOFROM,
                         GOMP_MAP_ALWAYS_TO, GOMP_MAP_ALWAYS_FROM, GOMP_MAP_ALWAYS_TOFROM,
                         GOMP_MAP_FORCE_ALLOC, GOMP_MAP_FORCE_TO, GOMP_MAP_FORCE_FROM,
                         GOMP_MAP_FORCE_TOFROM, GOMP_MAP_FORCE_PRESENT});
}

bool is_lookup(tree clause) {
  return maps_data(clause) && OMP_CLAUSE_SIZE(clause) && integer_zerop(OMP_CLAUSE_SIZE(clause));
}

tree named_variable(tree clause) {
  const omp_clause_code code = OMP_CLAUSE_CODE(clause);
  const bool has_item = code >= OMP_CLAUSE_PRIVATE && code <= OMP_CLAUSE_HAS_DEVICE_ADDR;
  tree item = has_item ? OMP_CLAUSE_DECL(clause) : NULL_TREE;  // `depend(source)` has none
  return item && is_variable(item) ? item : NULL_TREE;
}

bool is_implicit(tree clause) {
  if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_MAP) return OMP_CLAUSE_MAP_RUNTIME_IMPLICIT_P(clause);
  return is_implicitly_private(clause);
}

bool is_implicitly_private(tree clause) {
  return OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_FIRSTPRIVATE &&
         OMP_CLAUSE_FIRSTPRIVATE_IMPLICIT(clause);
}

}  // namespace gangway::plugin
