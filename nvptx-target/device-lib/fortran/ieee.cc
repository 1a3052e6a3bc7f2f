// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// The parts of ieee_arithmetic that gfortran does not expand in line.
#include <limits>

#pragma omp declare target

namespace {

// As ieee_class_type numbers them.
enum class Class {
  other,
  signaling_nan,
  quiet_nan,
  negative_infinity,
  negative_normal,
  negative_subnormal,
  negative_zero,
  positive_zero,
  positive_subnormal,
  positive_normal,
  positive_infinity,
};

template <typename T>
T example_of(Class kind) {
  using Limits = std::numeric_limits<T>;
  switch (kind) {
    case Class::signaling_nan: return Limits::signaling_NaN();
    case Class::quiet_nan: return Limits::quiet_NaN();
    case Class::negative_infinity: return -Limits::infinity();
    case Class::negative_normal: return -1;
    case Class::negative_subnormal: return -Limits::denorm_min();
    case Class::negative_zero: return -T{0};
    case Class::positive_subnormal: return Limits::denorm_min();
    case Class::positive_normal: return 1;
    case Class::positive_infinity: return Limits::infinity();
    default: return 0;
  }
}

// An ieee_class_type.
struct ClassResult {
  Class kind;
};

template <typename Bits, typename T>
ClassResult class_of(T x) {
  using Limits = std::numeric_limits<T>;
  const auto by_sign = [&](Class negative, Class positive) {
    return ClassResult{__builtin_signbit(x) ? negative : positive};
  };
  if (__builtin_isnan(x)) {
    const bool is_quiet = (__builtin_bit_cast(Bits, x) >> (Limits::digits - 2) & 1) != 0;
    return {is_quiet ? Class::quiet_nan : Class::signaling_nan};
  }
  if (__builtin_isinf(x)) return by_sign(Class::negative_infinity, Class::positive_infinity);
  if (x == 0) return by_sign(Class::negative_zero, Class::positive_zero);
  if (__builtin_isnormal(x)) return by_sign(Class::negative_normal, Class::positive_normal);
  return by_sign(Class::negative_subnormal, Class::positive_subnormal);
}

}  // namespace

extern "C" {

// A procedure that uses an IEEE module saves the exception flags and modes.  The device has none.
void _gfortran_ieee_procedure_entry(void* /*state*/) {}
void _gfortran_ieee_procedure_exit(void* /*state*/) {}

float __ieee_arithmetic_MOD_ieee_value_4(const float* /*model*/, const Class* kind) {
  return example_of<float>(*kind);
}

double __ieee_arithmetic_MOD_ieee_value_8(const double* /*model*/, const Class* kind) {
  return example_of<double>(*kind);
}

ClassResult __ieee_arithmetic_MOD_ieee_class_4(const float* x) { return class_of<unsigned>(*x); }
ClassResult __ieee_arithmetic_MOD_ieee_class_8(const double* x) {
  return class_of<unsigned long>(*x);
}

int __ieee_arithmetic_MOD_ieee_class_type_eq(const Class* a, const Class* b) { return *a == *b; }
int __ieee_arithmetic_MOD_ieee_class_type_ne(const Class* a, const Class* b) { return *a != *b; }

}  // extern "C"

#pragma omp end declare target
