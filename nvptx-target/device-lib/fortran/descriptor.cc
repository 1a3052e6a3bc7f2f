// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "nvptx-target/device-lib/fortran/descriptor.h"

#include <cstdlib>

#include "nvptx-target/device-lib/services.h"

#pragma omp declare target

namespace gangway::fortran {

[[gnu::noinline]] Index Array::step(int dimension) const {
  Index product = 1;
  for (int i = 0; i < dimension; i++) product *= extent(i);
  return product;
}

[[gnu::noinline]] char* Array::element(Index position) const {
  Index elements = 0;
  for (int i = 0; i < rank - 1; i++) {
    elements += position % extent(i) * dimensions[i].stride;
    position /= extent(i);
  }
  if (rank > 0) elements += position * dimensions[rank - 1].stride;
  return data + elements * element_bytes;
}

[[gnu::noinline]] void Array::prepare_result(int result_rank, const Index* extents, Index bytes) {
  rank = static_cast<signed char>(result_rank);
  element_bytes = bytes;
  if (data) return;
  Index count = 1;
  for (int i = 0; i < rank; i++) {
    dimensions[i] = {count, 0, extents[i] - 1};
    count *= extents[i];
  }
  offset = 0;
  data = static_cast<char*>(allocate(count * bytes));
}

[[gnu::noinline]] void* allocate(Index bytes) {
  void* memory = std::malloc(bytes > 0 ? bytes : 1);
  if (!memory) gangway_fail(1, "no device memory for a temporary of %ld bytes", bytes);
  return memory;
}

// The start of the table that gfortran makes for each derived type.
struct TypeTable {
  int hash;
  Index bytes;
  const TypeTable* parent;
};

extern "C" {

int _gfortran_is_extension_of(const TypeTable* type, const TypeTable* ancestor) {
  if (!ancestor) return 1;  // an unallocated class(*)
  while (type && type->hash != ancestor->hash) type = type->parent;
  return type != nullptr;
}

int _gfortran_is_contiguous0(const Array* array) {
  for (int i = 0; i < array->rank; i++)
    if (array->dimensions[i].stride != array->step(i) && array->extent(i) != 1) return 0;
  return 1;
}

// The array's own storage if that is contiguous, or else a copy that the caller frees.
void* _gfortran_internal_pack(const Array* array) {
  const Index count = array->data ? array->size() : 0;
  if (count == 0 || _gfortran_is_contiguous0(array)) return array->data;
  const Index bytes = array->element_bytes;
  char* packed = static_cast<char*>(allocate(count * bytes));
  for (Index i = 0; i < count; i++) __builtin_memcpy(packed + i * bytes, array->element(i), bytes);
  return packed;
}

void _gfortran_internal_unpack(Array* array, const char* packed) {
  if (!packed || packed == array->data) return;
  const Index bytes = array->element_bytes;
  for (Index i = 0, count = array->size(); i < count; i++)
    __builtin_memcpy(array->element(i), packed + i * bytes, bytes);
}

int _gfortran_associated(const Array* pointer, const Array* target) {
  if (!pointer->data || pointer->data != target->data || pointer->span != target->span ||
      pointer->category != target->category || pointer->rank != target->rank)
    return 0;
  for (int i = 0; i < pointer->rank; i++) {
    const Index extent = pointer->extent(i);
    if (extent == 0 || extent != target->extent(i)) return 0;
    if (extent > 1 && pointer->dimensions[i].stride != target->dimensions[i].stride) return 0;
  }
  return 1;
}

}  // extern "C"

}  // namespace gangway::fortran

#pragma omp end declare target
