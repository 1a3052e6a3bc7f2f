// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// The array intrinsics that combine elements, in the cases that gfortran does not expand in line:
// those whose result is an array.
#include <math.h>

#include <limits>

#include "nvptx-target/device-lib/fortran/descriptor.h"
#include "nvptx-target/device-lib/libc/complex.h"

#pragma omp declare target

namespace gangway::fortran {
namespace {

// The elements of an array that lie along one dimension, by their places in array element order.
struct Line {
  Index first;
  Index step;
  Index count;

  Index operator[](Index i) const { return first + i * step; }
};

// Prepares the result, which lacks that dimension, and gives the line of its first element.
[[gnu::noinline]] Line lines_along(Array& result, Index element_bytes, const Array& array,
                                   Index dimension) {
  const int dropped = static_cast<int>(dimension) - 1;
  Index extents[most_dimensions];
  for (int i = 0; i + 1 < array.rank; i++) extents[i] = array.extent(i < dropped ? i : i + 1);
  result.prepare_result(array.rank - 1, extents, element_bytes);
  return {0, array.step(dropped), array.extent(dropped)};
}

template <typename Result, typename Reduction>
void reduce_along(Array& result, const Array& array, Index dimension, Reduction reduce) {
  Line line = lines_along(result, sizeof(Result), array, dimension);
  for (Index i = 0, count = result.size(); i < count; i++) {
    line.first = i / line.step * line.step * line.count + i % line.step;
    result.at<Result>(i) = reduce(line);
  }
}

template <typename T>
[[gnu::noinline]] void accumulate(Array& result, const Array& array, Index dimension,
                                  const Array* mask, bool multiplies) {
  reduce_along<T>(result, array, dimension, [&](Line line) {
    T total = multiplies ? T{1} : T{0};
    for (Index i = 0; i < line.count; i++) {
      if (!Array::holds(mask, line[i])) continue;
      const T next = array.at<T>(line[i]);
      total = multiplies ? total * next : total + next;
    }
    return total;
  });
}

struct Search {
  const Array* mask;
  bool wants_largest;
  bool wants_last;
};

// Counted from 1 along the line, or 0 if the mask leaves nothing.  Any number beats a NaN.
template <typename T>
[[gnu::noinline]] Index locate(const Array& array, Line line, Search search) {
  Index found = 0;
  T best{};
  for (Index i = 0; i < line.count; i++) {
    if (!Array::holds(search.mask, line[i])) continue;
    const T next = array.at<T>(line[i]);
    const bool is_better = search.wants_largest ? next > best : next < best;
    const bool replaces_nan = __builtin_isnan(double(best)) && !__builtin_isnan(double(next));
    if (found == 0 || is_better || replaces_nan || (search.wants_last && next == best)) {
      found = i + 1;
      best = next;
    }
  }
  return found;
}

template <typename T>
[[gnu::noinline]] void extreme_values(Array& result, const Array& array, Index dimension,
                                      Search search) {
  using Limits = std::numeric_limits<T>;
  reduce_along<T>(result, array, dimension, [&](Line line) {
    if (const Index found = locate<T>(array, line, search)) return array.at<T>(line[found - 1]);
    return search.wants_largest ? Limits::lowest() : Limits::max();
  });
}

template <typename Integer, typename T>
[[gnu::noinline]] void extreme_places(Array& result, const Array& array, Index dimension,
                                      Search search) {
  reduce_along<Integer>(result, array, dimension, [&](Line line) {
    return static_cast<Integer>(locate<T>(array, line, search));
  });
}

template <typename Integer>
[[gnu::noinline]] void give_subscripts(Array& result, const Array& array, Index found) {
  const Index rank = array.rank;
  result.prepare_result(1, &rank, sizeof(Integer));
  for (int i = 0; i < rank; i++)
    result.at<Integer>(i) =
        found == 0 ? 0 : static_cast<Integer>((found - 1) / array.step(i) % array.extent(i) + 1);
}

template <typename Integer, typename T>
void extreme_subscripts(Array& result, const Array& array, Search search) {
  give_subscripts<Integer>(result, array, locate<T>(array, {0, 1, array.size()}, search));
}

template <typename T>
[[gnu::noinline]] Index find(const Array& array, Line line, T value, const Array* mask,
                             bool wants_last) {
  for (Index i = 0; i < line.count; i++) {
    const Index place = wants_last ? line.count - 1 - i : i;
    if (Array::holds(mask, line[place]) && array.at<T>(line[place]) == value) return place + 1;
  }
  return 0;
}

template <typename T>
void norms(Array& result, const Array& array, Index dimension) {
  reduce_along<T>(result, array, dimension, [&](Line line) {
    T norm = 0;
    for (Index i = 0; i < line.count; i++) norm = hypot(norm, array.at<T>(line[i]));
    return norm;
  });
}

[[gnu::noinline]] Index count_true(const Array& mask, Line line) {
  Index count = 0;
  for (Index i = 0; i < line.count; i++) count += Array::holds(&mask, line[i]);
  return count;
}

// A vector is a row on the left and a column on the right.
template <typename T>
void multiply(Array& result, const Array& a, const Array& b) {
  const Index rows = a.rank == 2 ? a.extent(0) : 1;
  const Index columns = b.rank == 2 ? b.extent(1) : 1;
  const Index extents[] = {rows, columns};
  result.prepare_result(a.rank + b.rank - 2, extents + (2 - a.rank), sizeof(T));
  const Index a_step = a.dimensions[a.rank - 1].stride;
  const Index b_step = b.dimensions[0].stride;
  for (Index column = 0; column < columns; column++)
    for (Index row = 0; row < rows; row++) {
      const T* left = reinterpret_cast<const T*>(a.data) + row * a.dimensions[0].stride;
      const T* right =
          reinterpret_cast<const T*>(b.data) + column * b.dimensions[b.rank - 1].stride;
      T sum{0};
      for (Index k = 0; k < b.extent(0); k++) sum = sum + left[k * a_step] * right[k * b_step];
      result.at<T>(row + column * rows) = sum;
    }
}

}  // namespace

// An intrinsic with an array for its mask has an `m` before its name.
#define DEFINE_ALONG(NAME, BODY)                                                     \
  void _gfortran_m##NAME(Array* result, const Array* array, const Index* dimension,  \
                         const Array* mask) {                                        \
    BODY;                                                                            \
  }                                                                                  \
  void _gfortran_##NAME(Array* result, const Array* array, const Index* dimension) { \
    _gfortran_m##NAME(result, array, dimension, nullptr);                            \
  }

#define DEFINE_ARITHMETIC(KIND, T)                                                              \
  DEFINE_ALONG(sum_##KIND, accumulate<T>(*result, *array, *dimension, mask, false))             \
  DEFINE_ALONG(product_##KIND, accumulate<T>(*result, *array, *dimension, mask, true))          \
  void _gfortran_matmul_##KIND(Array* result, const Array* a, const Array* b, int /*use_blas*/, \
                               int /*blas_limit*/, void* /*gemm*/) {                            \
    multiply<T>(*result, *a, *b);                                                               \
  }

#define DEFINE_PLACES(NAME, LARGEST, KINDS, Integer, T)                                        \
  void _gfortran_m##NAME##0_##KINDS(Array* result, const Array* array, const Array* mask,      \
                                    int back) {                                                \
    extreme_subscripts<Integer, T>(*result, *array, {mask, LARGEST, back != 0});               \
  }                                                                                            \
  void _gfortran_##NAME##0_##KINDS(Array* result, const Array* array, int back) {              \
    _gfortran_m##NAME##0_##KINDS(result, array, nullptr, back);                                \
  }                                                                                            \
  void _gfortran_m##NAME##1_##KINDS(Array* result, const Array* array, const Index* dimension, \
                                    const Array* mask, int back) {                             \
    extreme_places<Integer, T>(*result, *array, *dimension, {mask, LARGEST, back != 0});       \
  }                                                                                            \
  void _gfortran_##NAME##1_##KINDS(Array* result, const Array* array, const Index* dimension,  \
                                   int back) {                                                 \
    _gfortran_m##NAME##1_##KINDS(result, array, dimension, nullptr, back);                     \
  }

#define DEFINE_EXTREMES(NAME, LARGEST, KIND, T)                                        \
  DEFINE_ALONG(NAME##val_##KIND,                                                       \
               extreme_values<T>(*result, *array, *dimension, {mask, LARGEST, false})) \
  DEFINE_PLACES(NAME##loc, LARGEST, 4_##KIND, int, T)                                  \
  DEFINE_PLACES(NAME##loc, LARGEST, 8_##KIND, long, T)

#define DEFINE_FINDLOC(KIND, T)                                                                 \
  [[gnu::noinline]] void _gfortran_mfindloc0_##KIND(Array* result, const Array* array, T value, \
                                                    const Array* mask, int back) {              \
    give_subscripts<Index>(*result, *array,                                                     \
                           find(*array, {0, 1, array->size()}, value, mask, back));             \
  }                                                                                             \
  void _gfortran_findloc0_##KIND(Array* result, const Array* array, T value, int back) {        \
    _gfortran_mfindloc0_##KIND(result, array, value, nullptr, back);                            \
  }                                                                                             \
  [[gnu::noinline]] void _gfortran_mfindloc1_##KIND(Array* result, const Array* array, T value, \
                                                    const Index* dimension, const Array* mask,  \
                                                    int back) {                                 \
    reduce_along<Index>(*result, *array, *dimension,                                            \
                        [&](Line line) { return find(*array, line, value, mask, back); });      \
  }                                                                                             \
  void _gfortran_findloc1_##KIND(Array* result, const Array* array, T value,                    \
                                 const Index* dimension, int back) {                            \
    _gfortran_mfindloc1_##KIND(result, array, value, dimension, nullptr, back);                 \
  }

#define DEFINE_ORDERED(KIND, T)       \
  DEFINE_ARITHMETIC(KIND, T)          \
  DEFINE_FINDLOC(KIND, T)             \
  DEFINE_EXTREMES(max, true, KIND, T) \
  DEFINE_EXTREMES(min, false, KIND, T)

#define DEFINE_LOGICAL(KIND, Integer)                                                         \
  void _gfortran_count_##KIND##_l(Array* result, const Array* mask, const Index* dimension) { \
    reduce_along<Integer>(*result, *mask, *dimension,                                         \
                          [&](Line line) { return count_true(*mask, line); });                \
  }                                                                                           \
  void _gfortran_any_l##KIND(Array* result, const Array* mask, const Index* dimension) {      \
    reduce_along<Integer>(*result, *mask, *dimension,                                         \
                          [&](Line line) { return count_true(*mask, line) > 0; });            \
  }                                                                                           \
  void _gfortran_all_l##KIND(Array* result, const Array* mask, const Index* dimension) {      \
    reduce_along<Integer>(*result, *mask, *dimension,                                         \
                          [&](Line line) { return count_true(*mask, line) == line.count; });  \
  }

extern "C" {

DEFINE_ORDERED(i4, int)
DEFINE_ORDERED(i8, long)
DEFINE_ORDERED(r4, float)
DEFINE_ORDERED(r8, double)
DEFINE_ARITHMETIC(c4, Complex<float>)
DEFINE_ARITHMETIC(c8, Complex<double>)
DEFINE_FINDLOC(c4, Complex<float>)
DEFINE_FINDLOC(c8, Complex<double>)
DEFINE_LOGICAL(1, signed char)
DEFINE_LOGICAL(4, int)
DEFINE_LOGICAL(8, long)

void _gfortran_norm2_r4(Array* result, const Array* array, const Index* dimension) {
  norms<float>(*result, *array, *dimension);
}

void _gfortran_norm2_r8(Array* result, const Array* array, const Index* dimension) {
  norms<double>(*result, *array, *dimension);
}

}  // extern "C"

}  // namespace gangway::fortran

#pragma omp end declare target
