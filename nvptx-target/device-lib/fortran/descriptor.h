// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// gfortran's array descriptor.
#pragma once

#include <cstddef>

#ifdef _OPENMP
#pragma omp declare target
#endif

namespace gangway::fortran {

using Index = std::ptrdiff_t;
inline constexpr int most_dimensions = 15;

enum class Category : signed char { integer = 1, logical, real, complex, derived, character };

struct Dimension {
  Index stride;  // in elements
  Index lower;
  Index upper;
};

struct Array {
  char* data;
  Index offset;
  Index element_bytes;
  int version;
  signed char rank;
  Category category;
  short attribute;
  Index span;
  Dimension dimensions[most_dimensions];  // only `rank` of them exist

  [[nodiscard]] Index extent(int dimension) const {
    const Dimension& bounds = dimensions[dimension];
    return bounds.upper < bounds.lower ? 0 : bounds.upper - bounds.lower + 1;
  }
  // The product of the extents below this dimension: the step between its neighbours in array
  // element order.
  [[nodiscard]] Index step(int dimension) const;
  [[nodiscard]] Index size() const { return step(rank); }
  // Counted from 0, in array element order.
  [[nodiscard]] char* element(Index position) const;
  template <typename T>
  [[nodiscard]] T& at(Index position) const {
    return *reinterpret_cast<T*>(element(position));
  }
  // For a mask of any kind; one that is absent holds everywhere.
  static bool holds(const Array* mask, Index position) {
    return !mask || *mask->element(position) != 0;
  }

  // Makes an intrinsic's result ready for elements of this size.  The caller either provides the
  // storage, or leaves `data` null and frees what is allocated here.
  void prepare_result(int result_rank, const Index* extents, Index bytes);
};

// Ends the program if there is no memory.
void* allocate(Index bytes);

}  // namespace gangway::fortran

#ifdef _OPENMP
#pragma omp end declare target
#endif
