// SPDX-License-Identifier: GPL-3.0-or-later
/* Black-Scholes prices: a device routine and double-precision libm.  */
#include "yardstick.h"
static int N;
static double *Spot, *Years, *Price;
static void setup(void) {
  N = pick(1 << 25, 20011);
  Spot = random_f64(N, INPUT), Years = random_f64(N, INPUT), Price = random_f64(N, RESULT_F64);
}
ACC(routine seq)
#ifdef __CUDACC__
__device__
#endif
static double call_price(double spot, double years) {
  double spread = 0.3 * sqrt(years), d = (log(spot) + 0.065 * years) / spread;
  return 0.5 * (spot * erfc(-d * M_SQRT1_2) - exp(-0.02 * years) * erfc((spread - d) * M_SQRT1_2));
}
#ifndef __CUDACC__
static void price_all(int n, const double *spot, const double *years, double *price) {
  ACC(parallel loop present(spot[0:n], years[0:n], price[0:n]))
  OMP(target teams distribute parallel for simd)
  for (int i = 0; i < n; i++) price[i] = call_price(0.5 + spot[i], 0.25 + years[i]);
}
static void step(void) { price_all(N, Spot, Years, Price); }
#else
__global__ void price_all(int n, const double *spot, const double *years, double *price) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) price[i] = call_price(0.5 + spot[i], 0.25 + years[i]);
}
static void step(void) { price_all<<<blocks(N, 256), 256>>>(N, dev(Spot), dev(Years), dev(Price)), wait_for_device(); }
#endif
