// SPDX-License-Identifier: GPL-3.0-or-later
/* The CUDA twin of kinetics.f90.  Loops are unrolled, so that the arrays stay in registers.  */
#include "yardstick.h"
enum { SPECIES = 7, REACTIONS = 10 };
static int Cells, Substeps;
static double *Concentration, *Temperature, *Arrhenius;

static void setup(void) {
  Cells = pick(600000, 1237), Substeps = pick(6, 3);
  Concentration = randomize(zero_f64(Cells * SPECIES, RESULT_F64), Cells * SPECIES, 0.2, 1);
  Temperature = randomize(zero_f64(Cells, INPUT), Cells, 0.8, 0.6);
  Arrhenius = randomize(zero_f64(2 * REACTIONS, INPUT), 2 * REACTIONS, 0.5, 3);
}

#define EACH(i, low, high) UNROLL for (int i = low; i < high; i++)

__device__ __forceinline__ int mechanism(int m, int r) {
  constexpr int table[REACTIONS][4] = {{1, 2, 3, 4}, {3, 4, 1, 2}, {1, 5, 6, 3}, {6, 3, 1, 5},
                                       {2, 6, 7, 4}, {7, 4, 2, 6}, {5, 7, 1, 3}, {3, 3, 5, 2},
                                       {4, 6, 7, 1}, {2, 7, 5, 6}};
  return table[r][m] - 1;
}

__device__ __forceinline__ void tendency(const double* rate, const double* y, double* f) {
  EACH(k, 0, SPECIES) { f[k] = 0; }
  EACH(r, 0, REACTIONS) {
    double progress = rate[r] * y[mechanism(0, r)] * y[mechanism(1, r)];
    EACH(m, 0, 4) { f[mechanism(m, r)] += m < 2 ? -progress : progress; }
  }
}

__device__ __forceinline__ void factorise(const double* rate, const double* y, double scale,
                                          double a[][SPECIES]) {
  EACH(i, 0, SPECIES) {
    EACH(j, 0, SPECIES) { a[i][j] = i == j; }
  }
  EACH(r, 0, REACTIONS) {
    EACH(n, 0, 2) {
      double slope = scale * rate[r] * y[mechanism(1 - n, r)];
      EACH(m, 0, 4) { a[mechanism(m, r)][mechanism(n, r)] += m < 2 ? slope : -slope; }
    }
  }
  EACH(k, 0, SPECIES) {
    a[k][k] = 1 / a[k][k];
    EACH(i, k + 1, SPECIES) {
      a[i][k] *= a[k][k];
      EACH(j, k + 1, SPECIES) { a[i][j] -= a[i][k] * a[k][j]; }
    }
  }
}

__device__ __forceinline__ void substitute(const double a[][SPECIES], double* x) {
  EACH(k, 1, SPECIES) {
    EACH(j, 0, k) { x[k] -= a[k][j] * x[j]; }
  }
  UNROLL
  for (int k = SPECIES - 1; k >= 0; k--) {
    EACH(j, k + 1, SPECIES) { x[k] -= a[k][j] * x[j]; }
    x[k] *= a[k][k];
  }
}

__global__ void react(int cells, double* __restrict__ c, const double* __restrict__ t,
                      const double* __restrict__ constants, double h, int steps) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= cells) return;
  double rate[REACTIONS], y[SPECIES], trial[SPECIES], k1[SPECIES], k2[SPECIES], a[SPECIES][SPECIES];
  EACH(r, 0, REACTIONS) { rate[r] = 4 * constants[2 * r] * exp(-constants[2 * r + 1] / t[i]); }
  EACH(k, 0, SPECIES) { y[k] = c[k * cells + i]; }
  for (int s = 0; s < steps; s++) {
    factorise(rate, y, 1.7071067811865475 * h, a);
    tendency(rate, y, k1);
    substitute(a, k1);
    EACH(k, 0, SPECIES) { trial[k] = y[k] + h * k1[k]; }
    tendency(rate, trial, k2);
    EACH(k, 0, SPECIES) { k2[k] -= 2 * k1[k]; }
    substitute(a, k2);
    EACH(k, 0, SPECIES) { y[k] = fmax(y[k] + h * (1.5 * k1[k] + 0.5 * k2[k]), 0.0); }
  }
  EACH(k, 0, SPECIES) { c[k * cells + i] = y[k]; }
}

static void step(void) {
  react<<<blocks(Cells, 128), 128>>>(Cells, dev(Concentration), dev(Temperature), dev(Arrhenius),
                                     0.02, Substeps);
  wait_for_device();
}
