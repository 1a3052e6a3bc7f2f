// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/front-end/fortran-items.h"

#include "gcc-plugin/front-end/cray-pointees.h"
#include "gcc-plugin/front-end/declared-blocks.h"
#include "gcc-plugin/front-end/dropped-clauses.h"
#include "gcc-plugin/front-end/expansions.h"
#include "gcc-plugin/front-end/polymorphic-items.h"
#include "gcc-plugin/gimple/structures.h"

namespace gangway::plugin {
namespace {

// GCC 14 attaches an array component as if it were a pointer.
void drop_attached_arrays(tree directive) {
  remove_clauses(clause_chain(directive), [](tree clause) {
    return is_map(clause, {GOMP_MAP_ATTACH_DETACH}) &&
           TREE_CODE(TREE_TYPE(OMP_CLAUSE_DECL(clause))) == ARRAY_TYPE;
  });
}

// For a scalar pointer or allocatable, or an associate name, gfortran updates the pointer.
void update_targets(tree update) {
  for (tree clause : clauses_in(OMP_TARGET_UPDATE_CLAUSES(update))) {
    if (OMP_CLAUSE_CODE(clause) != OMP_CLAUSE_TO && OMP_CLAUSE_CODE(clause) != OMP_CLAUSE_FROM)
      continue;
    tree& item = OMP_CLAUSE_DECL(clause);
    if (!points_to_object(item)) continue;
    item = build_fold_indirect_ref(item);
    OMP_CLAUSE_SIZE(clause) = TYPE_SIZE_UNIT(TREE_TYPE(item));
  }
}

// Whether it is like `a(1:n, 1:m)` with room to spare in each column.  The program may go on to use
// all of `a`.
tree is_padded(tree section, tree bytes, tree bias) {
  tree column = in_long(MULT_EXPR, dimensions_of(section).back().stride, element_bytes_of(section));
  return both(in_long(GT_EXPR, bytes, bytes_in(section)),
              in_long(EQ_EXPR, in_long(TRUNC_MOD_EXPR, bias, column), long_constant(0)));
}

// gfortran takes the last stride times the last extent.  That is too much for part of a column, and
// may be anything for a section that is empty.
void measure_sections(tree directive, Block& before) {
  const tree_code code = TREE_CODE(directive);
  const bool lasts = code == OACC_DATA || code == OACC_ENTER_DATA || code == OMP_TARGET_DATA ||
                     code == OMP_TARGET_ENTER_DATA;
  for (const std::vector<tree>& group : groups_of(*clause_chain(directive))) {
    tree data = group.front();
    if (!is_about_data(data)) continue;
    tree section = section_in(data);
    if (!section || !OMP_CLAUSE_SIZE(data)) continue;
    tree bytes =
        before.value(bytes_across(section, element_bytes_of(section), element_bytes_of(section)));
    const auto pointer = std::ranges::find_if(group, [&](tree other) {
      return other != data && mentions(OMP_CLAUSE_SIZE(other), section);
    });
    if (lasts && pointer != group.end() && !is_map(data, {GOMP_MAP_FORCE_PRESENT})) {
      bytes = fold_build3(COND_EXPR, TREE_TYPE(bytes),
                          is_padded(section, bytes, OMP_CLAUSE_SIZE(*pointer)),
                          fold_convert(TREE_TYPE(bytes), OMP_CLAUSE_SIZE(data)), bytes);
    }
    OMP_CLAUSE_SIZE(data) = before.value(bytes);
  }
}

// gfortran gives such a component no bytes.
void measure_strings(tree directive) {
  for (tree clause : clauses_in(*clause_chain(directive))) {
    tree item = OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_MAP ? OMP_CLAUSE_DECL(clause) : NULL_TREE;
    tree length =
        item && TREE_CODE(item) == INDIRECT_REF ? length_of(TREE_OPERAND(item, 0)) : NULL_TREE;
    if (!length) continue;
    tree character = TYPE_SIZE_UNIT(strip_array_types(TREE_TYPE(item)));
    OMP_CLAUSE_SIZE(clause) = fold_convert(sizetype, in_long(MULT_EXPR, length, character));
  }
}

// GCC drops the clause for a descriptor that only a region's callees use, so they would miss a
// change.  The runtime follows OpenACC's allocatables by itself.
void keep_declared_descriptors(tree region) {
  for (tree clause : clauses_in(OMP_CLAUSES(region))) {
    tree array = is_map(clause, {GOMP_MAP_TO_PSET}) ? named_variable(clause) : NULL_TREE;
    if (!array || !is_declared_on_device(array) || mentions(OMP_BODY(region), array)) continue;
    if (!is_openacc(region)) {
      OMP_CLAUSE_DECL(clause) = opaque(array);
    } else if (!is_allocatable(array)) {
      Block body(EXPR_LOCATION(region));
      body.value(data_of(array));
      body.run(OMP_BODY(region));
      OMP_BODY(region) = body.finish();
    }
  }
}

// Inside `parallel`, GCC reads a dummy argument's descriptor through the outer function's
// variable.
void copy_device_arguments(tree* data) {
  for (tree clause : clauses_in(OMP_CLAUSES(*data))) {
    tree argument =
        OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_USE_DEVICE_ADDR ? OMP_CLAUSE_DECL(clause) : NULL_TREE;
    if (!argument || !POINTER_TYPE_P(TREE_TYPE(argument)) || !has_descriptor(argument)) continue;
    unshare_clauses(*data);
    data = use_local_copy(data, argument, DECL_NAME(argument),
                          [&](tree node) { return node == argument; });
    tree copy = OMP_CLAUSE_DECL(clause);
    DECL_ARTIFICIAL(copy) = 0;
    DECL_LANG_SPECIFIC(copy) = DECL_LANG_SPECIFIC(argument);  // whether it is optional
    TREE_ADDRESSABLE(copy) = TREE_ADDRESSABLE(argument);
  }
}

// To join the copies of a dummy allocatable scalar, gfortran takes the original's value for a
// pointer.
void rewrite_join(tree reduction) {
  tree variable = OMP_CLAUSE_DECL(reduction);
  tree placeholder = OMP_CLAUSE_REDUCTION_PLACEHOLDER(reduction);
  const tree_code code = OMP_CLAUSE_REDUCTION_CODE(reduction);
  if (!placeholder || !is_dummy_allocatable_scalar(variable) || code == ERROR_MARK) return;
  tree pointer = build_fold_indirect_ref(variable);
  tree original = build_fold_indirect_ref(fold_convert(TREE_TYPE(pointer), placeholder));
  tree joined = fold_build2(code == MINUS_EXPR ? PLUS_EXPR : code, TREE_TYPE(original),
                            unshare_expr(original), build_fold_indirect_ref(pointer));
  OMP_CLAUSE_REDUCTION_MERGE(reduction) = bind(NULL_TREE, assignment(original, joined));
}

}  // namespace

tree section_in(tree clause) {
  const tree* found =
      find_node(&OMP_CLAUSE_DECL(clause), [](tree node) { return is_named(node, "parm."); });
  return found ? *found : NULL_TREE;
}

tree length_of(tree string) {
  if (TREE_CODE(string) != COMPONENT_REF) return NULL_TREE;
  const std::string name = "_" + name_in_source(TREE_OPERAND(string, 1)) + "_length";
  for (tree field = TREE_OPERAND(string, 1); field; field = DECL_CHAIN(field)) {
    if (name_in_source(field) == name)
      return build3(COMPONENT_REF, TREE_TYPE(field), TREE_OPERAND(string, 0), field, NULL_TREE);
  }
  return NULL_TREE;
}

void repair_fortran_items(tree* body) {
  visit_nodes(*body, [](tree node) {
    if (TREE_CODE(node) == OMP_CLAUSE && OMP_CLAUSE_CODE(node) == OMP_CLAUSE_REDUCTION)
      rewrite_join(node);
  });
  const PolymorphicSections sections = polymorphic_sections(*body);
  for (tree* place : innermost_first(body, is_device_directive)) {
    tree directive = *place;
    drop_attached_arrays(directive);
    allow_resident_members(directive);
    Block before(EXPR_LOCATION(directive));
    make_up_for_dropped_clauses(directive, before);
    measure_sections(directive, before);
    measure_strings(directive);
    map_polymorphic_items(directive, sections, before);
    if (is_compute_construct(directive)) {
      keep_declared_descriptors(directive);
      map_cray_pointees(directive, before);
    }
    if (TREE_CODE(directive) == OMP_TARGET_UPDATE) update_targets(directive);
    tree statement = directive;
    if (TREE_CODE(directive) == OMP_TARGET_DATA) copy_device_arguments(&statement);
    before.run(statement);
    *place = before.finish();
  }
}

}  // namespace gangway::plugin
