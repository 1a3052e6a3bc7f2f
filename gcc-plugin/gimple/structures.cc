// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/gimple/structures.h"

namespace gangway::plugin {
namespace {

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
    tree member = build3(COMPONENT_REF, TREE_TYPE(field), place, field, NULL_TREE);
    if (DECL_BIT_FIELD_TYPE(field) || !add_scalars(member, limit, scalars)) return false;
  }
  return true;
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

bool is_class_argument(tree type) {
  return is_class_container(type) && type_name(type).ends_with("_t");
}

bool has_descriptor(tree variable) {
  return lang_hooks.decls.omp_array_data(variable, true) != NULL_TREE;
}

// Such an array's private copy takes its shape from the original.
bool is_allocatable(tree variable) {
  return has_descriptor(variable) && lang_hooks.decls.omp_private_outer_ref(variable);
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

tree emit_data_bytes(Emitter& out, tree descriptor) {
  tree is_allocated = compare(NE_EXPR, data_of(descriptor), null_pointer_node);
  tree bytes = in_long(MULT_EXPR, bytes_in(descriptor), is_allocated);
  return out.value(fold_convert(size_type_node, bytes));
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
