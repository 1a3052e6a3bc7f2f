// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/gimple/structures.h"

namespace gangway::plugin {
namespace {

// How gfortran's own record of an array's type starts.
struct FortranArrayFacts {
  static constexpr int assumed_shape = 1;
  static constexpr int contiguous_assumed_shape = 2;
  int rank, corank, kind;
};

tree member_of(tree structure, tree field) {
  return build3(COMPONENT_REF, TREE_TYPE(field), structure, field, NULL_TREE);
}

bool add_scalars(tree place, size_t limit, std::vector<tree>& scalars) {
  tree type = TREE_TYPE(place);
  if (is_gimple_reg_type(type)) {
    scalars.push_back(place);
    return scalars.size() <= limit;
  }
  if (int_size_in_bytes(type) < 0) return false;
  if (TREE_CODE(type) == ARRAY_TYPE) {
    const HOST_WIDE_INT each = int_size_in_bytes(TREE_TYPE(type));
    for (HOST_WIDE_INT i = 0; each > 0 && i < int_size_in_bytes(type) / each; ++i) {
      tree lowest = TYPE_MIN_VALUE(TYPE_DOMAIN(type));
      tree subscript = build_int_cst(TREE_TYPE(lowest), tree_to_shwi(lowest) + i);
      tree element = build4(ARRAY_REF, TREE_TYPE(type), place, subscript, NULL_TREE, NULL_TREE);
      if (!add_scalars(element, limit, scalars)) return false;
    }
    return true;
  }
  if (TREE_CODE(type) != RECORD_TYPE) return false;
  for (tree field = TYPE_FIELDS(type); field; field = DECL_CHAIN(field)) {
    if (TREE_CODE(field) != FIELD_DECL) continue;
    if (DECL_BIT_FIELD_TYPE(field) || !add_scalars(member_of(place, field), limit, scalars))
      return false;
  }
  return true;
}

// It stays negative when libgomp adds the sizes of the other items.
constexpr std::int64_t refused_size = -(std::int64_t{1} << 56);

tree zero_unless(tree condition, tree number) {
  return fold_build3(COND_EXPR, TREE_TYPE(number), condition, number,
                     build_zero_cst(TREE_TYPE(number)));
}

// In strides, from its first element to its last.  A first stride of 0 stands for 1.
tree way_along(const ArrayDimension& dimension) {
  tree stride =
      in_long(PLUS_EXPR, dimension.stride, compare(EQ_EXPR, dimension.stride, integer_zero_node));
  return in_long(MULT_EXPR, in_long(MINUS_EXPR, dimension.upper, dimension.lower), stride);
}

}  // namespace

std::vector<tree> scalars_of(tree place, size_t limit) {
  std::vector<tree> scalars;
  return add_scalars(place, limit, scalars) ? scalars : std::vector<tree>{};
}

std::string_view type_name(tree type) {
  tree name = TYPE_IDENTIFIER(TYPE_MAIN_VARIANT(type));
  return name ? IDENTIFIER_POINTER(name) : "";
}

bool is_frame(tree type) { return type_name(type).starts_with("FRAME."); }

bool is_in_frame(tree node) {
  return TREE_CODE(node) == COMPONENT_REF && is_frame(TREE_TYPE(TREE_OPERAND(node, 0)));
}

bool lives_in_frame(tree variable) {
  tree place = VAR_P(variable) ? DECL_VALUE_EXPR(variable) : NULL_TREE;  // hidden or not
  return place && is_in_frame(place);
}

// This is the C++ front end's IDENTIFIER_LAMBDA_P, whose header the other compilers cannot use.
bool is_closure(tree type) {
  tree name = TREE_CODE(type) == RECORD_TYPE ? TYPE_IDENTIFIER(TYPE_MAIN_VARIANT(type)) : NULL_TREE;
  return name && IDENTIFIER_ANON_P(name) && TREE_PROTECTED(name);
}

bool is_this(tree variable) {
  tree name = lang_GNU_CXX() ? DECL_NAME(variable) : NULL_TREE;
  return name && (id_equal(name, "this") || id_equal(name, captured_this));
}

// One is called `array02_real(kind=8)`, for instance.
bool is_descriptor(tree type) {
  const std::string_view name = type_name(type);
  return lang_GNU_Fortran() && name.starts_with("array") &&
         name.find_first_not_of("0123456789", 5) == 7 && name[7] == '_';
}

bool is_class_container(tree type) {
  return lang_GNU_Fortran() && type_name(type).starts_with("__class_");
}

bool is_class_pointer(tree container_type) { return type_name(container_type).ends_with("p"); }

bool is_class_array(tree container_type) {
  return is_descriptor(TREE_TYPE(TYPE_FIELDS(container_type)));
}

bool is_fortran_table(tree type) {
  return lang_GNU_Fortran() && type_name(type).starts_with("__vtype_");
}

bool has_descriptor(tree variable) {
  return lang_hooks.decls.omp_array_data(variable, true) != NULL_TREE;
}

// Such an array's private copy takes its shape from the original.
bool is_allocatable(tree variable) {
  return has_descriptor(variable) && lang_hooks.decls.omp_private_outer_ref(variable);
}

bool is_dummy_allocatable_scalar(tree variable) {
  return refers_to_pointer(variable) && lang_hooks.decls.omp_allocatable_p(variable);
}

// Associate names have a sharing of their own.  No hook tells such a descriptor from a pointer's.
bool is_assumed_shape(tree variable) {
  if (!VAR_P(variable) || !POINTER_TYPE_P(TREE_TYPE(variable)) || !has_descriptor(variable) ||
      lang_hooks.decls.omp_predetermined_sharing(variable) != OMP_CLAUSE_DEFAULT_UNSPECIFIED)
    return false;
  const auto* facts = reinterpret_cast<const FortranArrayFacts*>(
      TYPE_LANG_SPECIFIC(TREE_TYPE(TREE_TYPE(variable))));
  return facts->kind == FortranArrayFacts::assumed_shape ||
         facts->kind == FortranArrayFacts::contiguous_assumed_shape;
}

tree element_type_of(tree variable) {
  return TREE_TYPE(TREE_TYPE(lang_hooks.decls.omp_array_data(variable, true)));
}

bool is_plain_allocatable(tree variable) {
  return is_allocatable(variable) &&
         !lang_hooks.decls.omp_private_outer_ref(create_tmp_var_raw(element_type_of(variable)));
}

tree data_of(tree descriptor) { return scalars_of(descriptor, SIZE_MAX).front(); }

tree element_bytes_of(tree descriptor) { return scalars_of(descriptor, SIZE_MAX).at(2); }

tree span_of(tree descriptor) { return scalars_of(descriptor, SIZE_MAX).at(7); }

// They end the descriptor, whose type has room for the most if the rank is assumed.
std::vector<ArrayDimension> dimensions_of(tree descriptor) {
  constexpr size_t most_dimensions = 15;
  std::vector<tree> members = scalars_of(descriptor, SIZE_MAX);
  std::erase_if(members,
                [](tree member) { return TREE_CODE(TREE_OPERAND(member, 0)) != ARRAY_REF; });
  std::vector<ArrayDimension> dimensions;
  for (size_t i = 0; i < members.size(); i += 3)
    dimensions.push_back({members[i], members[i + 1], members[i + 2]});
  return dimensions.size() < most_dimensions ? dimensions : std::vector<ArrayDimension>{};
}

tree extent_of(const ArrayDimension& dimension) {
  tree last = in_long(MINUS_EXPR, dimension.upper, dimension.lower);
  return in_long(MAX_EXPR, in_long(PLUS_EXPR, last, long_constant(1)), long_constant(0));
}

tree bytes_in(tree descriptor) {
  tree bytes = element_bytes_of(descriptor);
  for (const ArrayDimension& dimension : dimensions_of(descriptor))
    bytes = in_long(MULT_EXPR, bytes, extent_of(dimension));
  return fold_convert(size_type_node, bytes);
}

tree bytes_across(tree descriptor, tree span, tree element_bytes) {
  tree last = long_constant(0);
  tree has_elements = boolean_true_node;
  for (const ArrayDimension& dimension : dimensions_of(descriptor)) {
    last = in_long(PLUS_EXPR, last, way_along(dimension));
    has_elements = both(has_elements, in_long(LE_EXPR, dimension.lower, dimension.upper));
  }
  return unshare_expr(
      zero_unless(has_elements, in_long(PLUS_EXPR, in_long(MULT_EXPR, last, span), element_bytes)));
}

tree bytes_to_map(tree descriptor, tree span, tree element_bytes) {
  tree runs_backwards = boolean_false_node;
  for (const ArrayDimension& dimension : dimensions_of(descriptor)) {
    runs_backwards =
        either(runs_backwards, both(in_long(LT_EXPR, dimension.lower, dimension.upper),
                                    in_long(LT_EXPR, dimension.stride, integer_zero_node)));
  }
  return unshare_expr(fold_build3(COND_EXPR, long_integer_type_node, runs_backwards,
                                  long_constant(refused_size),
                                  bytes_across(descriptor, span, element_bytes)));
}

// A container has its data, a pointer to its type's table, and for `class(*)` a length.  The table
// starts with a hash and the size.
tree polymorphic_element_bytes(tree container) {
  tree data_field = TYPE_FIELDS(TREE_TYPE(container));
  tree table = build_fold_indirect_ref(member_of(container, DECL_CHAIN(data_field)));
  tree bytes = member_of(table, DECL_CHAIN(TYPE_FIELDS(TREE_TYPE(table))));
  if (tree length = DECL_CHAIN(DECL_CHAIN(data_field)))
    bytes = in_long(MULT_EXPR, bytes,
                    in_long(MAX_EXPR, member_of(container, length), integer_one_node));
  return unshare_expr(bytes);
}

tree polymorphic_bytes(tree container) {
  tree bytes = polymorphic_element_bytes(container);
  if (is_class_array(TREE_TYPE(container)))
    bytes = bytes_to_map(member_of(container, TYPE_FIELDS(TREE_TYPE(container))), bytes, bytes);
  return unshare_expr(zero_unless(compare(NE_EXPR, data_of(container), null_pointer_node),
                                  fold_convert(sizetype, bytes)));
}

tree emit_data_bytes(Emitter& out, tree descriptor) {
  tree element = element_bytes_of(descriptor);
  tree bytes = fold_convert(size_type_node, bytes_to_map(descriptor, element, element));
  return out.value(zero_unless(compare(NE_EXPR, data_of(descriptor), null_pointer_node), bytes));
}

void emit_own_data(Emitter& out, tree descriptor, bool copies,
                   const std::function<tree(tree)>& allocate) {
  tree bytes = emit_data_bytes(out, descriptor);
  tree memory = allocate(bytes);
  tree old = out.value(data_of(descriptor));
  out.when(compare(NE_EXPR, old, null_pointer_node), [&] {
    if (copies) out.call(builtin_decl_explicit(BUILT_IN_MEMCPY), {memory, old, bytes});
    out.assign(data_of(descriptor), memory);
  });
}

}  // namespace gangway::plugin
