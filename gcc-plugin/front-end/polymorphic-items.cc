// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/front-end/polymorphic-items.h"

#include "gcc-plugin/front-end/fortran-items.h"
#include "gcc-plugin/front-end/stored-pointers.h"
#include "gcc-plugin/gimple/copies.h"
#include "gcc-plugin/gimple/structures.h"

namespace gangway::plugin {
namespace {

// For a dummy `class` array, clauses name a variable such as `x.0`, which the code does not use.
// Gives `x` for that, and else null.
tree argument_behind(tree node) {
  if (!VAR_P(node) || !DECL_NAMELESS(node) || !POINTER_TYPE_P(TREE_TYPE(node)) ||
      !decl_function_context(node))
    return NULL_TREE;
  const std::string name = name_in_source(node);
  for (tree argument = DECL_ARGUMENTS(decl_function_context(node)); argument;
       argument = DECL_CHAIN(argument)) {
    if (name_in_source(argument) == name && is_class_container(Object(argument).type()))
      return argument;
  }
  return NULL_TREE;
}

// An associate name, or that of a `select type` construct.
bool points_to_container(tree node) {
  return VAR_P(node) && POINTER_TYPE_P(TREE_TYPE(node)) &&
         is_class_container(TREE_TYPE(TREE_TYPE(node)));
}

// The directive cannot change what such a name stands for, so a copy of the container serves.
void copy_selectors(tree directive, Block& before) {
  std::map<tree, tree, ByUid> copies;
  VariableSet own;
  const auto copy_of = [&](tree name) {
    tree& copy = copies[name];
    if (copy) return copy;
    copy = before.variable(TREE_TYPE(TREE_TYPE(name)));
    DECL_NAME(copy) = DECL_NAME(name);
    TREE_ADDRESSABLE(copy) = 1;
    before.run(assignment(copy, build_fold_indirect_ref(name)));
    return copy;
  };
  const auto is_selector = [&](tree node) {
    return points_to_container(node) && !own.contains(node);
  };
  walk_nodes(is_compute_construct(directive) ? &directive : clause_chain(directive),
             [&](tree& node) {
               for (tree variable : declared_by(node)) own.insert(variable);
               if (TREE_CODE(node) == OMP_CLAUSE && is_about_data(node) &&
                   is_selector(OMP_CLAUSE_DECL(node)))
                 OMP_CLAUSE_DECL(node) = copy_of(OMP_CLAUSE_DECL(node));
               if (TREE_CODE(node) == INDIRECT_REF && is_selector(TREE_OPERAND(node, 0)))
                 node = copy_of(TREE_OPERAND(node, 0));
               if (is_selector(node)) node = build_fold_addr_expr(copy_of(node));
               return true;
             });
}

// GCC would map a copy of each table, at an address that no object has.  With the host's address,
// the device finds its own.
void point_at_tables(tree region, Block& before) {
  std::map<tree, tree, ByUid> pointers;
  walk_nodes(&OMP_BODY(region), [&](tree& node) {
    tree table = TREE_CODE(node) == ADDR_EXPR ? TREE_OPERAND(node, 0) : node;
    if (!VAR_P(table) || !is_fortran_table(TREE_TYPE(table))) return true;
    tree& pointer = pointers[table];
    if (!pointer) {
      pointer = before.variable(build_pointer_type(TREE_TYPE(table)));
      TREE_ADDRESSABLE(table) = 1;
      before.run(assignment(pointer, build_fold_addr_expr(table)));
    }
    node =
        node == table ? build_fold_indirect_ref(pointer) : fold_convert(TREE_TYPE(node), pointer);
    return false;
  });
}

// Null unless the clause is about all of a `class` object.
tree container_in(tree clause) {
  if (!is_about_data(clause) || is_map(clause, {GOMP_MAP_ATTACH, GOMP_MAP_DETACH}))
    return NULL_TREE;
  tree item = OMP_CLAUSE_DECL(clause);
  if (tree argument = argument_behind(root_of(item) ?: item))
    return build_fold_indirect_ref(argument);
  if (TREE_CODE(item) == INDIRECT_REF && !is_class_container(TREE_TYPE(item))) {
    tree data = tree_strip_nop_conversions(TREE_OPERAND(item, 0));
    if (TREE_CODE(data) == COMPONENT_REF) item = TREE_OPERAND(data, 0);
  }
  return is_class_container(TREE_TYPE(item)) ? item : NULL_TREE;
}

void name_container(const std::vector<tree>& group, tree container) {
  OMP_CLAUSE_DECL(group.front()) = container;
  OMP_CLAUSE_SIZE(group.front()) = TYPE_SIZE_UNIT(TREE_TYPE(container));
  OMP_CLAUSE_CHAIN(group.front()) = OMP_CLAUSE_CHAIN(group.back());
  if (is_variable(container)) return;
  insert_clause_after(group.front(),
                      build_map_clause(GOMP_MAP_POINTER, root_of(container), size_zero_node,
                                       OMP_CLAUSE_LOCATION(group.front())));
}

void name_object(const std::vector<tree>& group, tree container, Block& before) {
  tree root = root_variable(container);
  tree is_there =
      root && is_optional(root) ? compare(NE_EXPR, root, null_pointer_node) : boolean_true_node;
  tree start = fold_convert(build_pointer_type(char_type_node), data_of(container));
  tree clause = group.front();
  OMP_CLAUSE_DECL(clause) = build_fold_indirect_ref(before.value(null_unless(is_there, start)));
  OMP_CLAUSE_SIZE(clause) = before.value(
      fold_build3(COND_EXPR, sizetype, is_there, polymorphic_bytes(container), size_zero_node));
  OMP_CLAUSE_CHAIN(clause) = OMP_CLAUSE_CHAIN(group.back());
}

// The container of the `class` array whose element size or span an expression has; null if none.
tree measured_array(tree expression) {
  tree container = NULL_TREE;
  find_node(&expression, [&](tree node) {
    if (TREE_CODE(node) != COMPONENT_REF) return false;
    const std::string field = name_in_source(TREE_OPERAND(node, 1));
    tree holder = field == "_size" ? base_pointer(node) : TREE_OPERAND(node, 0);
    if ((field != "_size" && field != "span") || !holder || TREE_CODE(holder) != COMPONENT_REF)
      return false;
    tree type = TREE_TYPE(TREE_OPERAND(holder, 0));
    if (is_class_container(type) && is_class_array(type)) container = TREE_OPERAND(holder, 0);
    return container != NULL_TREE;
  });
  return container;
}

// For a section or an element of a `class` array, its container; else null.
tree array_around(tree clause, const PolymorphicSections& sections) {
  if (!is_about_data(clause) || TREE_CODE(OMP_CLAUSE_DECL(clause)) != INDIRECT_REF)
    return NULL_TREE;
  const auto found = sections.find(section_in(clause));
  return found != sections.end() ? found->second : measured_array(OMP_CLAUSE_DECL(clause));
}

// A region is told which array it is a part of.
void name_part(const std::vector<tree>& group, tree container, tree directive, Block& before) {
  tree clause = group.front();
  tree section = section_in(clause);
  tree step = before.value(polymorphic_element_bytes(container));
  OMP_CLAUSE_SIZE(clause) =
      before.value(fold_convert(sizetype, section ? bytes_to_map(section, step, step) : step));
  if (TREE_CODE(container) == COMPONENT_REF) return;
  OMP_CLAUSE_DECL(clause) = build_fold_indirect_ref(before.value(
      fold_convert(build_pointer_type(char_type_node), TREE_OPERAND(OMP_CLAUSE_DECL(clause), 0))));
  OMP_CLAUSE_CHAIN(clause) = OMP_CLAUSE_CHAIN(group.back());
  if (!is_compute_construct(directive)) return;
  insert_clause_after(clause, build_map_clause(GOMP_MAP_POINTER, root_of(container), size_zero_node,
                                               OMP_CLAUSE_LOCATION(clause)));
}

void allow_unnamed_inside(tree directive) {
  if (TREE_CODE(directive) != OACC_DATA) return;
  for (tree* region : innermost_first(&OMP_BODY(directive), is_compute_construct))
    allow_unnamed_variables(*region);
}

}  // namespace

PolymorphicSections polymorphic_sections(tree body) {
  PolymorphicSections sections;
  visit_nodes(body, [&](tree node) {
    if (TREE_CODE(node) != MODIFY_EXPR || TREE_CODE(TREE_OPERAND(node, 0)) != COMPONENT_REF) return;
    tree section = TREE_OPERAND(TREE_OPERAND(node, 0), 0);
    if (!VAR_P(section) || !is_descriptor(TREE_TYPE(section)) ||
        !operand_equal_p(TREE_OPERAND(node, 0), span_of(section)))
      return;
    if (tree container = measured_array(TREE_OPERAND(node, 1))) sections[section] = container;
  });
  return sections;
}

tree polymorphic_variable(tree item) {
  if (tree argument = argument_behind(item)) return argument;
  return is_variable(item) && is_class_container(Object(item).type()) ? item : NULL_TREE;
}

void map_polymorphic_items(tree directive, const PolymorphicSections& sections, Block& before) {
  copy_selectors(directive, before);
  if (is_compute_construct(directive)) point_at_tables(directive, before);
  for (tree clause : clauses_in(*clause_chain(directive))) {
    if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_FIRSTPRIVATE)
      OMP_CLAUSE_DECL(clause) = argument_behind(OMP_CLAUSE_DECL(clause)) ?: OMP_CLAUSE_DECL(clause);
  }
  for (const std::vector<tree>& group : groups_of(*clause_chain(directive))) {
    if (tree array = array_around(group.front(), sections)) {
      name_part(group, array, directive, before);
      allow_unnamed_inside(directive);
      continue;
    }
    tree container = container_in(group.front());
    if (!container || (is_variable(container) && is_declared_on_device(container))) continue;
    container = unshare_expr(container);
    const bool is_component = TREE_CODE(container) == COMPONENT_REF;
    if (!is_component && is_compute_construct(directive)) {
      name_container(group, container);
      continue;
    }
    name_object(group, container, before);
    if (is_component && OMP_CLAUSE_CODE(group.front()) == OMP_CLAUSE_MAP) {
      insert_clause_after(group.front(),
                          build_map_clause(GOMP_MAP_ATTACH_DETACH, data_of(container),
                                           size_zero_node, EXPR_LOCATION(directive)));
    }
    allow_unnamed_inside(directive);
  }
}

}  // namespace gangway::plugin
