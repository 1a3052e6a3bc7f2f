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
bool is_class_pointer(tree container_type);
bool is_class_array(tree container_type);
// What a container has a pointer to, for the size and the bindings of its object's type.
bool is_fortran_table(tree type);

// For a Fortran variable, or a reference to one.
bool has_descriptor(tree variable);
bool is_allocatable(tree variable);
bool is_dummy_allocatable_scalar(tree variable);
// An assumed-shape array of a `bind(c)` procedure, which alone keeps its descriptor.
bool is_assumed_shape(tree variable);
// For one that has a descriptor, or for any such place.
tree element_type_of(tree variable);
// Whether it is an allocatable array whose elements have no allocatable components.
bool is_plain_allocatable(tree variable);

// For the place of a `class` container: the size of its object by the dynamic type, or zero if it
// has none.
tree polymorphic_bytes(tree container);
// For one that has an object.
tree polymorphic_element_bytes(tree container);

// These take the place of an array's descriptor.
tree data_of(tree descriptor);  // or of a container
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
// From its first element to the end of its last, if a stride of 1 stands for `span` bytes; zero if
// it has none.
tree bytes_across(tree descriptor, tree span, tree element_bytes);
// The same, or if a stride is negative a size for which libgomp ends the program.
tree bytes_to_map(tree descriptor, tree span, tree element_bytes);
// That, for elements with no gaps between them; or zero if it is not allocated.
tree emit_data_bytes(Emitter& out, tree descriptor);
// If it is allocated, makes it point to what `allocate` gives for a size, with or without the old
// contents.
void emit_own_data(Emitter& out, tree descriptor, bool copies,
                   const std::function<tree(tree)>& allocate);

}  // namespace gangway::plugin
