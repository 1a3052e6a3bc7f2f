// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// The array intrinsics that only move elements, and so serve every type.
#include "nvptx-target/device-lib/fortran/descriptor.h"

#pragma omp declare target

namespace gangway::fortran {
namespace {

[[gnu::noinline]] void put(const Array& to, Index position, const char* element) {
  if (element)
    __builtin_memcpy(to.element(position), element, to.element_bytes);
  else
    __builtin_memset(to.element(position), 0, to.element_bytes);
}

void prepare_like(Array& result, const Array& model, Index element_bytes) {
  Index extents[most_dimensions];
  for (int i = 0; i < model.rank; i++) extents[i] = model.extent(i);
  result.prepare_result(model.rank, extents, element_bytes);
}

// What leaves one end comes back at the other, or else the boundary or zero does.
[[gnu::noinline]] void shift(Array& result, const Array& array, Index distance, Index dimension,
                             bool is_circular, const char* boundary) {
  prepare_like(result, array, array.element_bytes);
  const Index step = array.step(static_cast<int>(dimension) - 1);
  const Index extent = array.extent(static_cast<int>(dimension) - 1);
  for (Index i = 0, count = array.size(); i < count; i++) {
    const Index place = i / step % extent;
    const Index source =
        is_circular ? (place + distance % extent + extent) % extent : place + distance;
    const bool is_inside = source >= 0 && source < extent;
    put(result, i, is_inside ? array.element(i + (source - place) * step) : boundary);
  }
}

// `field` is a scalar if `fields` is null.
void unpack(Array& result, const Array& vector, const Array& mask, const Array* fields,
            const char* field) {
  prepare_like(result, mask, vector.element_bytes);
  for (Index i = 0, next = 0, count = mask.size(); i < count; i++) {
    if (Array::holds(&mask, i))
      put(result, i, vector.element(next++));
    else
      put(result, i, fields ? fields->element(i) : field);
  }
}

}  // namespace

#define DEFINE_SHIFTS(KIND, Integer)                                                         \
  void _gfortran_cshift0_##KIND(Array* result, const Array* array, const Integer* distance,  \
                                const Integer* dimension) {                                  \
    shift(*result, *array, *distance, dimension ? *dimension : 1, true, nullptr);            \
  }                                                                                          \
  void _gfortran_eoshift0_##KIND(Array* result, const Array* array, const Integer* distance, \
                                 const char* boundary, const Integer* dimension) {           \
    shift(*result, *array, *distance, dimension ? *dimension : 1, false, boundary);          \
  }

#define DEFINE_RESHAPE(KIND)                                                            \
  void _gfortran_reshape_##KIND(Array* result, const Array* source, const Array* shape, \
                                const Array* pad, const Array* order) {                 \
    _gfortran_reshape(result, source, shape, pad, order);                               \
  }

extern "C" {

DEFINE_SHIFTS(4, int)
DEFINE_SHIFTS(8, long)

// `order` lists the result's dimensions, the one that varies fastest first.
[[gnu::noinline]] void _gfortran_reshape(Array* result, const Array* source, const Array* shape,
                                         const Array* pad, const Array* order) {
  const int rank = static_cast<int>(shape->size());
  Index extents[most_dimensions];
  for (int i = 0; i < rank; i++) extents[i] = shape->at<Index>(i);
  result->prepare_result(rank, extents, source->element_bytes);
  const Index given = source->size();
  for (Index i = 0, count = result->size(); i < count; i++) {
    Index position = order ? 0 : i;
    for (Index k = 0, rest = i; order && k < rank; k++) {
      const int dimension = static_cast<int>(order->at<Index>(k)) - 1;
      position += rest % extents[dimension] * result->step(dimension);
      rest /= extents[dimension];
    }
    put(*result, position,
        i < given ? source->element(i) : pad->element((i - given) % pad->size()));
  }
}

DEFINE_RESHAPE(4)
DEFINE_RESHAPE(8)
DEFINE_RESHAPE(r4)
DEFINE_RESHAPE(r8)
DEFINE_RESHAPE(c4)
DEFINE_RESHAPE(c8)

void _gfortran_spread(Array* result, const Array* source, const Index* along, const Index* copies) {
  const int added = static_cast<int>(*along) - 1;
  Index extents[most_dimensions];
  for (int i = 0; i < source->rank; i++) extents[i < added ? i : i + 1] = source->extent(i);
  extents[added] = *copies > 0 ? *copies : 0;
  result->prepare_result(source->rank + 1, extents, source->element_bytes);
  const Index step = source->step(added);
  for (Index i = 0, count = result->size(); i < count; i++)
    put(*result, i, source->element(i / step / *copies * step + i % step));
}

void _gfortran_spread_scalar(Array* result, const char* source, const Index* /*along*/,
                             const Index* copies) {
  const Index count = *copies > 0 ? *copies : 0;
  result->prepare_result(1, &count, result->element_bytes);
  for (Index i = 0; i < count; i++) put(*result, i, source);
}

void _gfortran_pack(Array* result, const Array* array, const Array* mask, const Array* rest) {
  const Index count = array->size();
  Index length = rest ? rest->size() : 0;
  for (Index i = 0; !rest && i < count; i++) length += Array::holds(mask, i);
  result->prepare_result(1, &length, array->element_bytes);
  Index next = 0;
  for (Index i = 0; i < count; i++)
    if (Array::holds(mask, i)) put(*result, next++, array->element(i));
  for (; next < length; next++) put(*result, next, rest->element(next));
}

void _gfortran_unpack0(Array* result, const Array* vector, const Array* mask, const char* field) {
  unpack(*result, *vector, *mask, nullptr, field);
}

void _gfortran_unpack1(Array* result, const Array* vector, const Array* mask, const Array* fields) {
  unpack(*result, *vector, *mask, fields, nullptr);
}

}  // extern "C"

}  // namespace gangway::fortran

#pragma omp end declare target
