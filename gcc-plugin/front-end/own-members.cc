// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/front-end/own-members.h"

#include "gcc-plugin/front-end/expressions.h"
#include "gcc-plugin/front-end/stored-pointers.h"
#include "gcc-plugin/gimple/structures.h"

// The C++ front end's.  It empties its table of aliases into the vector.
[[gnu::weak]] void save_omp_privatization_clauses(vec<tree>& aliases);

namespace gangway::plugin {
namespace {

using AliasesByField = std::map<tree, tree, ByUid>;

bool is_this_variable(tree node) { return is_variable(node) && is_this(node); }

bool is_shared(tree clause) { return OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_SHARED; }

bool has_sharing_defaults(tree node) {
  const tree_code code = TREE_CODE(node);
  return code == OMP_TEAMS || code == OMP_PARALLEL || code == OMP_TASK || code == OMP_TASKLOOP;
}

bool has_clauses_and_body(tree node) {
  return has_sharing_defaults(node) ||
         (TREE_CODE_CLASS(TREE_CODE(node)) == tcc_statement && TREE_OPERAND_LENGTH(node) > 1 &&
          TREE_OPERAND(node, 1) && TREE_CODE(TREE_OPERAND(node, 1)) == OMP_CLAUSE);
}

// Where no clause has made it private, a member is shared whatever the defaults are.
void share(tree* root, const AliasesByField& aliases) {
  walk_nodes(root, [&](tree& node) {
    if (!has_clauses_and_body(node)) return true;
    AliasesByField inside = aliases;
    AliasesByField unnamed = aliases;
    for (tree clause : clauses_in(OMP_CLAUSES(node))) {
      if (OMP_CLAUSE_CODE(clause) > OMP_CLAUSE_LINEAR) continue;
      tree field = own_member(root_of(OMP_CLAUSE_DECL(clause)) ?: OMP_CLAUSE_DECL(clause));
      if (!field) continue;
      unnamed.erase(field);
      if (!is_shared(clause)) inside.erase(field);
    }
    if (has_sharing_defaults(node)) {
      for (const auto& [field, alias] : unnamed)
        append_clause(&OMP_CLAUSES(node),
                      build_clause(OMP_CLAUSE_SHARED, alias, EXPR_LOCATION(node)));
    }
    share(&OMP_BODY(node), inside);
    return false;
  });
}

// A region would take a scalar for firstprivate.  The clause follows that for all of *this.
void map_if_scalar(tree region, tree member) {
  if (TREE_CODE(TREE_TYPE(member)) == REFERENCE_TYPE) member = build_fold_indirect_ref(member);
  tree type = TREE_TYPE(member);
  if (!is_gimple_reg_type(type) || POINTER_TYPE_P(type)) return;
  append_clause(clause_chain(region),
                build_map_clause(TYPE_READONLY(type) ? GOMP_MAP_TO : GOMP_MAP_TOFROM, member,
                                 TYPE_SIZE_UNIT(type), EXPR_LOCATION(region)));
}

// C++ has these for a reference member that the region uses, which its alias now stands for.
void drop_lookups(tree region) {
  std::unordered_set<tree> with_aliases;  // by field
  visit_nodes(region, [&](tree node) {
    if (VAR_P(node)) with_aliases.insert(own_member(node));
  });
  const auto is_aliased_reference = [&](tree node) {
    tree field = own_member(node);
    return field && with_aliases.contains(field) && TREE_CODE(TREE_TYPE(field)) == REFERENCE_TYPE;
  };
  remove_clauses(clause_chain(region), [&](tree clause) {
    return (is_lookup(clause) ||
            is_map(clause, {GOMP_MAP_POINTER_TO_ZERO_LENGTH_ARRAY_SECTION, GOMP_MAP_ATTACH})) &&
           find_node(&OMP_CLAUSE_DECL(clause), is_aliased_reference);
  });
}

}  // namespace

tree own_member(tree item) {
  if (VAR_P(item) && DECL_HAS_VALUE_EXPR_P(item) && DECL_ARTIFICIAL(item))
    item = DECL_VALUE_EXPR(item);
  tree object = TREE_CODE(item) == COMPONENT_REF ? base_pointer(item) : NULL_TREE;
  return object && is_this_variable(object) ? TREE_OPERAND(item, 1) : NULL_TREE;
}

tree clause_for_this(tree region) {
  for (tree clause : clauses_in(OMP_CLAUSES(region))) {
    if (is_map(clause, {GOMP_MAP_FIRSTPRIVATE_POINTER}) &&
        is_this_variable(tree_strip_nop_conversions(OMP_CLAUSE_DECL(clause))))
      return clause;
  }
  return NULL_TREE;
}

void map_captured_this(tree region) {
  const tree* pointer = find_node(&OMP_BODY(region), is_this_variable);
  if (!pointer || clause_for_this(region)) return;
  tree object = build_fold_indirect_ref(*pointer);
  const location_t location = EXPR_LOCATION(region);
  prepend_clause(clause_chain(region), build_map_clause(GOMP_MAP_FIRSTPRIVATE_POINTER, *pointer,
                                                        size_zero_node, location));
  prepend_clause(
      clause_chain(region),
      build_map_clause(GOMP_MAP_TOFROM, object, TYPE_SIZE_UNIT(TREE_TYPE(object)), location));
}

void drop_dummy_this(tree region) {
  remove_clauses(clause_chain(region), [](tree clause) {
    if (OMP_CLAUSE_CODE(clause) != OMP_CLAUSE_MAP) return false;
    tree pointer = OMP_CLAUSE_DECL(clause);
    if (INDIRECT_REF_P(pointer)) pointer = TREE_OPERAND(pointer, 0);
    return CONVERT_EXPR_P(pointer) && TREE_OPERAND(pointer, 0) == void_node;
  });
}

void name_unused_this(tree region) {
  tree clause = clause_for_this(region);
  if (clause && !find_node(&OMP_BODY(region), is_this_variable))
    STRIP_NOPS(OMP_CLAUSE_DECL(clause));
}

void drop_needless_lookups(tree region) {
  const std::vector<tree> clauses = clauses_in(OMP_CLAUSES(region));
  std::unordered_set<tree> with_sections;  // by field
  for (tree clause : clauses)
    if (is_map(clause, {GOMP_MAP_ATTACH_DETACH}))
      with_sections.insert(own_member(OMP_CLAUSE_DECL(clause)));
  std::unordered_set<tree> dropped;
  for (tree lookup : clauses) {
    tree attachment = OMP_CLAUSE_CHAIN(lookup);
    tree field = is_map(attachment, {GOMP_MAP_ATTACH_ZERO_LENGTH_ARRAY_SECTION})
                     ? own_member(OMP_CLAUSE_DECL(attachment))
                     : NULL_TREE;
    if (field && is_lookup(lookup) && (with_sections.contains(field) || DECL_VIRTUAL_P(field)))
      dropped.insert({lookup, attachment});
  }
  remove_clauses(clause_chain(region), [&](tree clause) { return dropped.contains(clause); });
}

void confine_stray_aliases(tree* body) {
  auto_vec<tree> forgotten;
  if (!decl_function_context(current_function_decl)) save_omp_privatization_clauses(forgotten);
  VariableSet declared;
  VariableSet used;
  visit_nodes(*body, [&](tree node) {
    if (TREE_CODE(node) == DECL_EXPR) declared.insert(DECL_EXPR_DECL(node));
    for (tree variable : declared_by(node)) declared.insert(variable);
    if (VAR_P(node) && !DECL_NAME(node) && own_member(node)) used.insert(node);
  });
  for (tree alias : used) {
    if (!declared.contains(alias))
      *body =
          build2(COMPOUND_EXPR, void_type_node, build1(DECL_EXPR, void_type_node, alias), *body);
  }
}

void drop_shared_aliases(tree region) {
  std::unordered_set<tree> in_other_clauses;
  visit_nodes(region, [&](tree node) {
    if (TREE_CODE(node) == OMP_CLAUSE && !is_shared(node) && named_variable(node))
      in_other_clauses.insert(named_variable(node));
  });
  const auto is_spare = [&](tree clause) {
    tree item = is_shared(clause) ? OMP_CLAUSE_DECL(clause) : NULL_TREE;
    if (!item || !VAR_P(item) || !DECL_HAS_VALUE_EXPR_P(item) || DECL_NAME(item) ||
        in_other_clauses.contains(item))
      return false;
    if (!VAR_P(DECL_VALUE_EXPR(item))) return true;
    // The member is private further out.
    OMP_CLAUSE_DECL(clause) = DECL_VALUE_EXPR(item);
    return false;
  };
  visit_nodes(region, [&](tree node) {
    if (has_sharing_defaults(node)) remove_clauses(&OMP_CLAUSES(node), is_spare);
  });
}

void lift_member_aliases(tree region) {
  drop_shared_aliases(region);
  drop_lookups(region);
  AliasesByField aliases;
  walk_nodes(&OMP_BODY(region), [&](tree& node) {
    tree field = TREE_CODE(node) == DECL_EXPR ? own_member(DECL_EXPR_DECL(node)) : NULL_TREE;
    if (!field) return true;
    aliases[field] = DECL_EXPR_DECL(node);
    node = build_empty_stmt(EXPR_LOCATION(node));
    return false;
  });
  if (aliases.empty()) return;
  share(&OMP_BODY(region), aliases);
  visit_nodes(OMP_CLAUSES(region), [&](tree node) {
    if (tree field = own_member(node)) aliases.erase(field);
  });
  for (const auto& [field, alias] : aliases)
    map_if_scalar(region, unshare_expr(DECL_VALUE_EXPR(alias)));
}

}  // namespace gangway::plugin
