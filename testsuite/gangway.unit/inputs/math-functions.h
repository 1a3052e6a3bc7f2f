// SPDX-License-Identifier: GPL-3.0-or-later
// F(name, lowest argument, highest argument, error allowed in units of the last place)
#pragma once

#define MATH_FUNCTIONS(F) \
  F(sin, -1e9, 1e9, 3)    \
  F(cos, -10, 10, 3)      \
  F(tan, -1e5, 1e5, 5)    \
  F(asin, -1, 1, 3)       \
  F(atan, -50, 50, 3)     \
  F(tanh, -4, 4, 4)       \
  F(exp, -100, 80, 3)     \
  F(expm1, -2, 2, 2)      \
  F(log, 0, 1000, 2)      \
  F(log2, 0, 3, 2)        \
  F(cbrt, -1e6, 1e6, 4)   \
  F(erfc, -3, 8, 8)       \
  F(tgamma, 0.1, 20, 12)  \
  F(sqrt, 0, 1e20, 0)     \
  F(round, -300, 300, 0)

#define MATH_FUNCTIONS_OF_TWO(F) \
  F(pow, 0.1, 12, 5)             \
  F(atan2, -5, 5, 4)             \
  F(hypot, -1e9, 1e9, 4)         \
  F(fmod, -1e4, 1e4, 0)
