// SPDX-License-Identifier: GPL-3.0-or-later
// Every real and complex function of libm, in both precisions.
// { dg-option-sets "-O0 -fopenmp" "-Os -fopenacc" }
// { dg-options "-lm" }
#define _GNU_SOURCE
#include <complex.h>

#include "inputs/same-as-host.h"

static const double double_error = 1e-13;
static const double float_error = 2e-5;

#define BOTH(name, ...)                       \
  KEEP_NEAR(name(__VA_ARGS__), double_error); \
  KEEP_NEAR(name##f(__VA_ARGS__), float_error)
#define EXACT(name, ...)         \
  KEEP_FLOAT(name(__VA_ARGS__)); \
  KEEP_FLOAT(name##f(__VA_ARGS__))
#define KEEP_COMPLEX(type, value, error) \
  do {                                   \
    const type complex w = value;        \
    KEEP_NEAR(creal(w), error);          \
    KEEP_NEAR(cimag(w), error);          \
  } while (0)
#define COMPLEX(name, ...)                               \
  KEEP_COMPLEX(double, name(__VA_ARGS__), double_error); \
  KEEP_COMPLEX(float, name##f(__VA_ARGS__), float_error)

static void real_functions(struct Results* results, double x) {
  BOTH(sin, x);
  BOTH(cos, x);
  BOTH(tan, x);
  BOTH(asin, x);
  BOTH(acos, x);
  BOTH(atan, x);
  BOTH(sinh, x);
  BOTH(cosh, x);
  BOTH(tanh, x);
  BOTH(asinh, x);
  BOTH(acosh, x);
  BOTH(atanh, x);
  BOTH(exp, x);
  BOTH(exp2, x);
  BOTH(exp10, x);
  BOTH(expm1, x);
  BOTH(log, x);
  BOTH(log2, x);
  BOTH(log10, x);
  BOTH(log1p, x);
  BOTH(cbrt, x);
  BOTH(erf, x);
  BOTH(erfc, x);
  BOTH(lgamma, x);
  BOTH(tgamma, x);
  BOTH(j0, x);
  BOTH(j1, x);
  BOTH(y0, x);
  BOTH(y1, x);
  BOTH(pow, x, 1.75);
  BOTH(atan2, x, 1.75);
  BOTH(hypot, x, 1.75);
  BOTH(pow, x, 2);
  BOTH(pow, x, -1);
  BOTH(__builtin_powi, x, 5 * ONE);
  BOTH(jn, 2 * ONE, x);
  BOTH(yn, 2 * ONE, x);
  EXACT(sqrt, x);
  EXACT(fabs, x);
  EXACT(floor, x);
  EXACT(ceil, x);
  EXACT(trunc, x);
  EXACT(round, x);
  EXACT(rint, x);
  EXACT(nearbyint, x);
  EXACT(lround, x);
  EXACT(llround, x);
  EXACT(lrint, x);
  EXACT(llrint, x);
  EXACT(logb, x);
  EXACT(ilogb, x);
  EXACT(fmod, x, 0.625);
  EXACT(remainder, x, 0.625);
  EXACT(fmin, x, 0.625);
  EXACT(fmax, x, 0.625);
  EXACT(fdim, x, 0.625);
  EXACT(copysign, x, 0.625);
  EXACT(nextafter, x, 0.625);
  EXACT(ldexp, x, 3 * ONE);
  EXACT(scalbn, x, 3 * ONE);
  EXACT(scalbln, x, 3 * ONE);
  EXACT(fma, x, x, -0.5);
  EXACT(roundeven, x);
  EXACT(nextup, x);
  EXACT(nextdown, x);
  EXACT(significand, x);
  EXACT(drem, x, 0.625);
  int whole = 0;
  KEEP_NEAR(lgamma_r(x + 1, &whole), double_error);
  KEEP(whole);
  EXACT(frexp, x, &whole);
  KEEP(whole);
  EXACT(remquo, x, 0.625, &whole);
  KEEP(whole % 8);
  double first = 0;
  double second = 0;
  KEEP_FLOAT(modf(x, &first));
  KEEP_FLOAT(first);
  sincos(x, &first, &second);
  KEEP_NEAR(first + 2 * second, double_error);
  const double y = 1 / (x - 2.5);
  KEEP(!isnan(y) + 2 * !isinf(y) + 4 * !isfinite(y) + 8 * !signbit(y) + 16 * fpclassify(y));
}

static void complex_functions(struct Results* results, double complex z) {
  BOTH(cabs, z);
  BOTH(carg, z);
  COMPLEX(cproj, z);
  COMPLEX(cexp, z);
  COMPLEX(clog, z);
  COMPLEX(clog10, z);
  COMPLEX(csqrt, z);
  COMPLEX(csin, z);
  COMPLEX(ccos, z);
  COMPLEX(ctan, z);
  COMPLEX(csinh, z);
  COMPLEX(ccosh, z);
  COMPLEX(ctanh, z);
  COMPLEX(casin, z);
  COMPLEX(cacos, z);
  COMPLEX(catan, z);
  COMPLEX(casinh, z);
  COMPLEX(cacosh, z);
  COMPLEX(catanh, z);
  COMPLEX(cpow, z, 1.25 - 0.5 * I);
}

// An infinite operand gives an infinite product, though the plain formula gives two NaNs.
static void infinities(struct Results* results) {
  const double complex infinite = CMPLX(INFINITY * ONE, INFINITY);
  const double complex finite = CMPLX(ONE, ONE - 1);
  KEEP_COMPLEX(double, infinite* finite, 0);
  KEEP_COMPLEX(double, finite / infinite, 0);
  KEEP_COMPLEX(double, CMPLX(1e300, 1e300) / (finite * 1e300), double_error);
  KEEP_COMPLEX(double, csqrt(infinite), 0);
  KEEP_COMPLEX(double, cexp(CMPLX(-INFINITY * ONE, 0)), 0);
}

static void compute(struct Results* results) {
  const double reals[] = {0.375, 2.5, -1.5};
  // The last four lie on the two sides of branch cuts.
  const double complex points[] = {CMPLX(0.5, 0.25), CMPLX(-3, 2),    CMPLX(25, -0.75),
                                   CMPLX(-2, 0.0),   CMPLX(-2, -0.0), CMPLX(0.0, 3),
                                   CMPLX(-0.0, 3)};
  for (int i = 0; i < 3 * ONE; i++) real_functions(results, reals[i]);
  for (int i = 0; i < 7 * ONE; i++) complex_functions(results, points[i]);
  infinities(results);
}
