// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/front-end/fortran-items.h"

#include "gcc-plugin/front-end/expansions.h"
#include "gcc-plugin/gcc-versions.h"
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

// The descriptor that gfortran has made for the section that a clause names; null if none.
tree section_in(tree clause) {
  const tree* found =
      find_node(&OMP_CLAUSE_DECL(clause), [](tree node) { return is_named(node, "parm."); });
  return found ? *found : NULL_TREE;
}

// From its first element to the end of its last.
tree bytes_across(tree section) {
  tree last = long_constant(0);
  for (const ArrayDimension& dimension : dimensions_of(section)) {
    tree steps = in_long(MINUS_EXPR, dimension.upper, dimension.lower);
    last = in_long(PLUS_EXPR, last, in_long(MULT_EXPR, steps, dimension.stride));
  }
  return in_long(MULT_EXPR, in_long(PLUS_EXPR, last, long_constant(1)), element_bytes_of(section));
}

// Whether it is like `a(1:n, 1:m)` with room to spare in each column.  The program may go on to use
// all of `a`.
tree is_padded(tree section, tree bias) {
  tree column = in_long(MULT_EXPR, dimensions_of(section).back().stride, element_bytes_of(section));
  return both(in_long(GT_EXPR, bytes_across(section), bytes_in(section)),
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
    tree bytes = bytes_across(section);
    const auto pointer = std::ranges::find_if(group, [&](tree other) {
      return other != data && mentions(OMP_CLAUSE_SIZE(other), section);
    });
    if (lasts && pointer != group.end() && !is_map(data, {GOMP_MAP_FORCE_PRESENT})) {
      bytes =
          fold_build3(COND_EXPR, TREE_TYPE(bytes), is_padded(section, OMP_CLAUSE_SIZE(*pointer)),
                      fold_convert(TREE_TYPE(bytes), OMP_CLAUSE_SIZE(data)), bytes);
    }
    tree has_elements = in_long(NE_EXPR, bytes_in(section), long_constant(0));
    OMP_CLAUSE_SIZE(data) = before.value(
        fold_build3(COND_EXPR, TREE_TYPE(bytes), has_elements, bytes, long_constant(0)));
  }
}

// For a component of deferred length, the hidden one that holds the length; else null.
tree length_of(tree string) {
  if (TREE_CODE(string) != COMPONENT_REF) return NULL_TREE;
  const std::string name = "_" + name_in_source(TREE_OPERAND(string, 1)) + "_length";
  for (tree field = TREE_OPERAND(string, 1); field; field = DECL_CHAIN(field)) {
    if (name_in_source(field) == name)
      return build3(COMPONENT_REF, TREE_TYPE(field), TREE_OPERAND(string, 0), field, NULL_TREE);
  }
  return NULL_TREE;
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

// For any node.  An allocatable whose length is some variable's looks the same.
bool has_strings_of_deferred_length(tree array) {
  // gfortran has this flag on the pointers of other lengths.
  if (!is_variable(array) || DECL_ARTIFICIAL(array) || !has_descriptor(array) ||
      DECL_LANG_FLAG_6(array))
    return false;
  tree element = element_type_of(array);
  return TREE_CODE(element) == ARRAY_TYPE && int_size_in_bytes(element) < 0 &&
         TYPE_MAX_VALUE(TYPE_DOMAIN(element)) &&
         TREE_CODE(TYPE_MAX_VALUE(TYPE_DOMAIN(element))) != PARM_DECL;
}

// Only some clauses for all of such an array are right.
void refuse_deferred_lengths(tree directive) {
  const auto is_component = [](tree node) {
    return TREE_CODE(node) == COMPONENT_REF && is_descriptor(TREE_TYPE(node)) && length_of(node);
  };
  bool is_wrong = false;
  VariableSet whole;
  for (const std::vector<tree>& group : groups_of(*clause_chain(directive))) {
    if (!is_about_data(group.front())) continue;
    tree& last = OMP_CLAUSE_DECL(group.back());
    const bool is_section = section_in(group.front());
    is_wrong |= (is_section || is_openacc(directive)) && find_node(&last, is_component);
    const tree* array = find_node(&last, has_strings_of_deferred_length);
    if (array && !is_section && measures_deferred_lengths) whole.insert(*array);
  }
  tree* root = is_compute_construct(directive) ? &directive : clause_chain(directive);
  if (is_wrong || find_node(root, [&](tree node) {
        return has_strings_of_deferred_length(node) && !whole.contains(node);
      })) {
    sorry_at(EXPR_LOCATION(directive),
             "an array of %<character(len=:)%> on the device, whose size GCC gets wrong");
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

// A `bind(c)` procedure keeps an assumed-shape array in a descriptor.  Only `restrict` tells that
// from a pointer's.
bool is_assumed_shape(tree variable) {
  return VAR_P(variable) && POINTER_TYPE_P(TREE_TYPE(variable)) && has_descriptor(variable) &&
         !is_allocatable(variable) &&
         TYPE_RESTRICT(TREE_TYPE(TYPE_FIELDS(TREE_TYPE(TREE_TYPE(variable)))));
}

// GCC would copy only the descriptor.  On `target`, `firstprivate` may mean just that.
void refuse_private_shapes(tree region) {
  const bool is_target = TREE_CODE(region) == OMP_TARGET;
  visit_nodes(region, [&](tree node) {
    const omp_clause_code code =
        TREE_CODE(node) == OMP_CLAUSE ? OMP_CLAUSE_CODE(node) : OMP_CLAUSE_ERROR;
    const bool copies = code == OMP_CLAUSE_PRIVATE || code == OMP_CLAUSE_LASTPRIVATE ||
                        (code == OMP_CLAUSE_FIRSTPRIVATE && !is_target);
    if (copies && is_assumed_shape(OMP_CLAUSE_DECL(node))) {
      sorry_at(EXPR_LOCATION(region),
               "a private copy of %qD, an assumed-shape array of a %<bind(c)%> procedure",
               OMP_CLAUSE_DECL(node));
    }
  });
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

}  // namespace

void repair_fortran_items(tree* body) {
  for (tree* place : innermost_first(body, is_device_directive)) {
    tree directive = *place;
    drop_attached_arrays(directive);
    Block before(EXPR_LOCATION(directive));
    measure_sections(directive, before);
    measure_strings(directive);
    refuse_deferred_lengths(directive);
    if (is_compute_construct(directive)) {
      keep_declared_descriptors(directive);
      refuse_private_shapes(directive);
    }
    if (TREE_CODE(directive) == OMP_TARGET_UPDATE) update_targets(directive);
    tree statement = directive;
    if (TREE_CODE(directive) == OMP_TARGET_DATA) copy_device_arguments(&statement);
    before.run(statement);
    *place = before.finish();
  }
}

}  // namespace gangway::plugin
