// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// <complex.h>, and libgcc's complex product and quotient.  Branch cuts follow the sign of zero, as
// in Annex G of the C standard; the inverse functions use Kahan's formulas.
#include <math.h>

#include <limits>

#include "nvptx-target/device-lib/libc/complex.h"

#pragma omp declare target

using gangway::Complex;

namespace {

template <typename T>
constexpr T infinity = std::numeric_limits<T>::infinity();

// The library is compiled without builtins, and these are instructions.
float size_of(float x) { return __builtin_fabsf(x); }
double size_of(double x) { return __builtin_fabs(x); }
float with_sign(float x, float sign) { return __builtin_copysignf(x, sign); }
double with_sign(double x, double sign) { return __builtin_copysign(x, sign); }

template <typename T>
bool is_infinite(Complex<T> z) {
  return isinf(z.re) || isinf(z.im);
}

template <typename T>
bool is_finite(Complex<T> z) {
  return isfinite(z.re) && isfinite(z.im);
}

template <typename T>
Complex<T> times_i(Complex<T> z) {
  return {-z.im, z.re};
}

template <typename T>
Complex<T> over_i(Complex<T> z) {
  return {z.im, -z.re};
}

// The direction of an infinite number, or any other with its NaNs as zeros.
template <typename T>
Complex<T> direction(Complex<T> z) {
  const auto part = [&](T x) {
    return is_infinite(z) || isnan(x) ? with_sign(T(isinf(x) ? 1 : 0), x) : x;
  };
  return {part(z.re), part(z.im)};
}

// A product in which an exact zero wins over an infinity or a NaN.
template <typename T>
T scaled(T size, T factor) {
  return factor == 0 ? factor * with_sign(T(1), size) : size * factor;
}

template <typename T>
Complex<T> product(Complex<T> a, Complex<T> b) {
  const Complex<T> result = a * b;
  if (!isnan(result.re) || !isnan(result.im) || !(is_infinite(a) || is_infinite(b))) return result;
  const Complex<T> towards = direction(a) * direction(b);
  return {infinity<T> * towards.re, infinity<T> * towards.im};
}

template <typename T>
Complex<T> quotient(Complex<T> a, Complex<T> b) {
  const Complex<T> result = a / b;
  if (!isnan(result.re) || !isnan(result.im)) return result;
  if (b.re == 0 && b.im == 0) return {a.re / b.re, a.im / b.re};
  const bool grows = is_infinite(a) && is_finite(b);
  if (!grows && !(is_finite(a) && is_infinite(b))) return result;
  const Complex<T> towards = direction(a) * direction(Complex<T>{b.re, -b.im});
  const T size = grows ? infinity<T> : T(0);
  return {size * towards.re, size * towards.im};
}

template <typename T>
Complex<T> conjugate(Complex<T> z) {
  return {z.re, -z.im};
}

template <typename T>
Complex<T> projection(Complex<T> z) {
  return is_infinite(z) ? Complex<T>{infinity<T>, with_sign(T(0), z.im)} : z;
}

template <typename T>
Complex<T> exponential(Complex<T> z) {
  if (isinf(z.re) && !isfinite(z.im)) return z.re < 0 ? Complex<T>{0, 0} : Complex<T>{z.re, NAN};
  const T size = exp(z.re);
  if (!isinf(size)) return {size * cos(z.im), scaled(size, sin(z.im))};
  const T root = exp(z.re / 2);
  return {root * cos(z.im) * root, scaled(root, scaled(root, sin(z.im)))};
}

template <typename T>
Complex<T> logarithm(Complex<T> z) {
  const T large = fmax(size_of(z.re), size_of(z.im));
  const T small = fmin(size_of(z.re), size_of(z.im));
  const bool is_near_circle = is_finite(z) && large > T(0.5) && large < 2;
  return {is_near_circle ? log1p((large - 1) * (large + 1) + small * small) / 2
                         : log(hypot(z.re, z.im)),
          atan2(z.im, z.re)};
}

template <typename T>
Complex<T> decimal_logarithm(Complex<T> z) {
  const Complex<T> natural = logarithm(z);
  return {natural.re * T(M_LOG10E), natural.im * T(M_LOG10E)};
}

template <typename T>
Complex<T> square_root(Complex<T> z) {
  if (isinf(z.im)) return {infinity<T>, z.im};
  if (z.re == 0 && z.im == 0) return {0, z.im};
  const T larger = sqrt(size_of(z.re) / 2 + hypot(z.re / 2, z.im / 2));
  const T smaller = size_of(z.im) / (2 * larger);
  if (z.re < 0) return {smaller, with_sign(larger, z.im)};
  return {larger, with_sign(smaller, z.im)};
}

template <typename T>
Complex<T> power(Complex<T> base, Complex<T> exponent) {
  if (exponent.re == 0 && exponent.im == 0) return {1, 0};
  return exponential(product(exponent, logarithm(base)));
}

template <typename T>
Complex<T> hyperbolic_sine(Complex<T> z) {
  return {scaled(cos(z.im), sinh(z.re)), scaled(cosh(z.re), sin(z.im))};
}

template <typename T>
Complex<T> hyperbolic_cosine(Complex<T> z) {
  return {cosh(z.re) * cos(z.im), scaled(sinh(z.re), sin(z.im))};
}

template <typename T>
Complex<T> hyperbolic_tangent(Complex<T> z) {
  constexpr T saturated = 20;  // where tanh rounds to 1, well before sinh squared overflows
  const T cosine = cos(z.im);
  if (size_of(z.re) > saturated)
    return {with_sign(T(1), z.re), 4 * sin(z.im) * cosine * exp(-2 * size_of(z.re))};
  const T sine = sinh(z.re);
  const T divisor = sine * sine + cosine * cosine;
  return {sine * cosh(z.re) / divisor, sin(z.im) * cosine / divisor};
}

template <typename T>
Complex<T> arc_sine(Complex<T> z) {
  const Complex<T> a = square_root(Complex<T>{1 - z.re, -z.im});
  const Complex<T> b = square_root(Complex<T>{1 + z.re, z.im});
  return {atan2(z.re, a.re * b.re - a.im * b.im), asinh(a.re * b.im - a.im * b.re)};
}

template <typename T>
Complex<T> arc_cosine(Complex<T> z) {
  const Complex<T> a = square_root(Complex<T>{1 - z.re, -z.im});
  const Complex<T> b = square_root(Complex<T>{1 + z.re, z.im});
  return {2 * atan2(a.re, b.re), asinh(b.re * a.im - b.im * a.re)};
}

template <typename T>
Complex<T> area_cosine(Complex<T> z) {
  const Complex<T> angle = arc_cosine(z);
  return {size_of(angle.im), with_sign(angle.re, z.im)};
}

template <typename T>
Complex<T> area_tangent(Complex<T> z) {
  const T x = size_of(z.re);
  const T distance = hypot(1 - x, z.im);
  return {with_sign(log1p(4 * x / distance / distance) / 4, z.re),
          atan2(2 * z.im, (1 - x) * (1 + x) - z.im * z.im) / 2};
}

}  // namespace

// Defines NAME for double and NAME with an f for float.  The assembler names keep them apart from
// the C library's declarations.
#define DEFINE_AS(RESULT, NAME, PARAMETERS, VALUE) \
  RESULT device_##NAME PARAMETERS asm(#NAME);      \
  RESULT device_##NAME PARAMETERS { return VALUE; }
#define DEFINE(NAME, VALUE)                                    \
  DEFINE_AS(Complex<double>, NAME, (Complex<double> z), VALUE) \
  DEFINE_AS(Complex<float>, NAME##f, (Complex<float> z), VALUE)
#define DEFINE_REAL(NAME, VALUE)                      \
  DEFINE_AS(double, NAME, (Complex<double> z), VALUE) \
  DEFINE_AS(float, NAME##f, (Complex<float> z), VALUE)
#define DEFINE_BINARY(T, PRODUCT, QUOTIENT, POWER)                                     \
  DEFINE_AS(Complex<T>, PRODUCT, (T a, T b, T c, T d), (product<T>({a, b}, {c, d})))   \
  DEFINE_AS(Complex<T>, QUOTIENT, (T a, T b, T c, T d), (quotient<T>({a, b}, {c, d}))) \
  DEFINE_AS(Complex<T>, POWER, (Complex<T> a, Complex<T> b), power(a, b))

DEFINE_BINARY(double, __muldc3, __divdc3, cpow)
DEFINE_BINARY(float, __mulsc3, __divsc3, cpowf)
DEFINE_REAL(creal, z.re)
DEFINE_REAL(cimag, z.im)
DEFINE_REAL(cabs, hypot(z.re, z.im))
DEFINE_REAL(carg, atan2(z.im, z.re))
DEFINE(conj, conjugate(z))
DEFINE(cproj, projection(z))
DEFINE(cexp, exponential(z))
DEFINE(clog, logarithm(z))
DEFINE(clog10, decimal_logarithm(z))
DEFINE(csqrt, square_root(z))
DEFINE(csinh, hyperbolic_sine(z))
DEFINE(ccosh, hyperbolic_cosine(z))
DEFINE(ctanh, hyperbolic_tangent(z))
DEFINE(csin, over_i(hyperbolic_sine(times_i(z))))
DEFINE(ccos, hyperbolic_cosine(times_i(z)))
DEFINE(ctan, over_i(hyperbolic_tangent(times_i(z))))
DEFINE(casin, arc_sine(z))
DEFINE(cacos, arc_cosine(z))
DEFINE(catan, over_i(area_tangent(times_i(z))))
DEFINE(casinh, over_i(arc_sine(times_i(z))))
DEFINE(cacosh, area_cosine(z))
DEFINE(catanh, area_tangent(z))

#pragma omp end declare target
