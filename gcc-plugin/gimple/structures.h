// SPDX-License-Identifier: GPL-3.0-or-later
// Structures as the scalars that they consist of, and Fortran's array descriptors.
#pragma once

#include "gcc-plugin/gimple/emitter.h"

namespace gangway::plugin {

// The scalars of an object, in order, as expressions.  None if there are more than `limit`, or if
// they are not all of it, as with unions and bit-fields.
std::vector<tree> scalars_of(tree place, size_t limit);

// Empty if it has none.
std::string_view type_name(tree type);

// The type of a C++ lambda.
bool is_closure(tree type);

// In a member function, or in a lambda that has captured it.
bool is_this(tree variable);
// Its name there, as C++ lets no variable with storage be called `this`.
inline constexpr const char* captured_this = "__this";

// GCC keeps the variables that internal procedures share with their host in one structure, the
// frame.  These are for its type, a place in it, and a variable that stands for such a place.
bool is_frame(tree type);
bool is_in_frame(tree node);
bool lives_in_frame(tree variable);
// Whether it stands for any other expression, such as a part of a common block.
inline bool is_member(tree variable) {
  return DECL_HAS_VALUE_EXPR_P(variable) && !lives_in_frame(variable);
}

// The types in which gfortran keeps an array, and a polymorphic variable.  Both start with the
// pointer to the data.
bool is_descriptor(tree type);
bool is_class_container(tree type);
// The container of a dummy argument that is no pointer or allocatable, which the caller makes.
bool is_class_argument(tree type);

// For a Fortran variable, or a reference to one.
bool has_descriptor(tree variable);
bool is_allocatable(tree variable);
// For one that has a descriptor, or for any such place.
tree element_type_of(tree variable);
// Whether it is an allocatable array whose elements have no allocatable components.
bool is_plain_allocatable(tree variable);

// These take the place of an array's descriptor.
tree data_of(tree descriptor);
tree element_bytes_of(tree descriptor);
// The bytes that a stride of 1 stands for.
tree span_of(tree descriptor);
struct ArrayDimension {
  tree stride, lower, upper;
};
// None if the rank is assumed.
std::vector<ArrayDimension> dimensions_of(tree descriptor);
tree extent_of(const ArrayDimension& dimension);
// Of all its elements.
tree bytes_in(tree descriptor);
// The same, or zero if it is not allocated.
tree emit_data_bytes(Emitter& out, tree descriptor);
// If it is allocated, makes it point to what `allocate` gives for a size, with or without the old
// contents.
void emit_own_data(Emitter& out, tree descriptor, bool copies,
                   const std::function<tree(tree)>& allocate);

}  // namespace gangway::plugin
