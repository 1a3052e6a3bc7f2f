// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// The functions of libm that NVIDIA's libdevice has.  nvcc turns this file into libdevice.ptx when
// Gangway is built; the emitter finds each function there as gangway_NAME.

#define DEFINE(result, name, callee, parameters, arguments) \
  extern "C" __device__ result gangway_##name parameters { return callee arguments; }

// T in `result` and `parameters` stands for double, and then for float.
#define BOTH(result, name, parameters, arguments)           \
  namespace in_double {                                     \
  using T = double;                                         \
  DEFINE(result, name, ::name, parameters, arguments)       \
  }                                                         \
  namespace in_float {                                      \
  using T = float;                                          \
  DEFINE(result, name##f, ::name##f, parameters, arguments) \
  }

#define UNARY(name) BOTH(T, name, (T x), (x))
#define BINARY(name) BOTH(T, name, (T x, T y), (x, y))

UNARY(acos)
UNARY(acosh)
UNARY(asin)
UNARY(asinh)
UNARY(atan)
UNARY(atanh)
UNARY(cbrt)
UNARY(ceil)
UNARY(cos)
UNARY(cosh)
UNARY(erf)
UNARY(erfc)
UNARY(exp)
UNARY(exp10)
UNARY(exp2)
UNARY(expm1)
UNARY(fabs)
UNARY(floor)
UNARY(j0)
UNARY(j1)
UNARY(lgamma)
UNARY(log)
UNARY(log10)
UNARY(log1p)
UNARY(log2)
UNARY(logb)
UNARY(nearbyint)
UNARY(rint)
UNARY(round)
UNARY(sin)
UNARY(sinh)
UNARY(sqrt)
UNARY(tan)
UNARY(tanh)
UNARY(tgamma)
UNARY(trunc)
UNARY(y0)
UNARY(y1)
BINARY(atan2)
BINARY(copysign)
BINARY(fdim)
BINARY(fmax)
BINARY(fmin)
BINARY(fmod)
BINARY(hypot)
BINARY(nextafter)
BINARY(pow)
BINARY(remainder)
BOTH(T, fma, (T x, T y, T z), (x, y, z))
BOTH(T, frexp, (T x, int* exponent), (x, exponent))
BOTH(T, jn, (int n, T x), (n, x))
BOTH(T, ldexp, (T x, int n), (x, n))
BOTH(T, modf, (T x, T* whole), (x, whole))
BOTH(T, remquo, (T x, T y, int* quotient), (x, y, quotient))
BOTH(T, scalbln, (T x, long n), (x, n))
BOTH(T, scalbn, (T x, int n), (x, n))
BOTH(T, yn, (int n, T x), (n, x))
BOTH(int, ilogb, (T x), (x))
BOTH(long, lrint, (T x), (x))
BOTH(long, lround, (T x), (x))
BOTH(long long, llrint, (T x), (x))
BOTH(long long, llround, (T x), (x))
BOTH(void, sincos, (T x, T* sine, T* cosine), (x, sine, cosine))

template <class T>
struct Pair {
  T first, second;
};
template <class T>
__device__ __forceinline__ Pair<T> sincos_pair(T x) {
  Pair<T> result;
  sincos(x, &result.first, &result.second);
  return result;
}
DEFINE(Pair<double>, __sincos_pair, sincos_pair, (double x), (x))
DEFINE(Pair<float>, __sincos_pairf, sincos_pair, (float x), (x))

extern "C" __device__ double __nv_powi(double x, int n);
extern "C" __device__ float __nv_powif(float x, int n);
DEFINE(double, __powidf2, __nv_powi, (double x, int n), (x, n))
DEFINE(float, __powisf2, __nv_powif, (float x, int n), (x, n))
