// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// The real functions of glibc's libm that NVIDIA's libdevice lacks, and those that glibc's macros
// call under -Os or -fsignaling-nans.
enum { class_nan, class_infinite, class_zero, class_subnormal, class_normal };

// F is the suffix of the names for type T.
#define DEFINE(T, F)                                                                      \
  T nan##F(const char* payload __attribute__((unused))) { return __builtin_nan##F(""); }  \
  T roundeven##F(T x) { return __builtin_rint##F(x); }                                    \
  T nextup##F(T x) { return __builtin_nextafter##F(x, __builtin_inf##F()); }              \
  T nextdown##F(T x) { return -nextup##F(-x); }                                           \
  T drem##F(T x, T y) { return __builtin_remainder##F(x, y); }                            \
  T significand##F(T x) {                                                                 \
    int exponent = 0;                                                                     \
    return 2 * __builtin_frexp##F(x, &exponent);                                          \
  }                                                                                       \
  T lgamma##F##_r(T x, int sign[]) {                                                      \
    const T whole = __builtin_floor##F(x);                                                \
    const int is_between_poles = whole != x && __builtin_fmod##F(whole, 2) < 0;           \
    *sign = is_between_poles || (x == 0 && __builtin_signbit(x)) ? -1 : 1;                \
    return __builtin_lgamma##F(x);                                                        \
  }                                                                                       \
  int __fpclassify##F(T x) {                                                              \
    return __builtin_fpclassify(class_nan, class_infinite, class_normal, class_subnormal, \
                                class_zero, x);                                           \
  }                                                                                       \
  int __isnan##F(T x) { return __builtin_isnan(x); }                                      \
  int __isinf##F(T x) { return __builtin_isinf_sign(x); }                                 \
  int __finite##F(T x) { return __builtin_isfinite(x); }

#pragma omp declare target
DEFINE(double, )
DEFINE(float, f)
#pragma omp end declare target
