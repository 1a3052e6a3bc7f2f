// SPDX-License-Identifier: GPL-3.0-or-later
/* The CUDA twin of tridiagonal.f90: a thread for each column.  */
#include "yardstick.h"
enum { MAX_LEVELS = 96 };
static int Columns, NZ;
static double *Temperature, *Diffusivity, *Thickness;

static void setup(void) {
  Columns = pick(420, 45) * pick(360, 19), NZ = pick(60, 21);
  Temperature = random_f64(Columns * NZ, RESULT_F64), Diffusivity = random_f64(Columns * NZ, INPUT);
  Thickness = randomize(zero_f64(NZ, INPUT), NZ, 1, 1);
}

__global__ void diffuse(int columns, int nz, double dt, const double *__restrict__ diffusivity,
                        const double *__restrict__ thickness, double *__restrict__ temperature) {
  int column = blockIdx.x * blockDim.x + threadIdx.x;
  if (column >= columns) return;
  double upper[MAX_LEVELS], right[MAX_LEVELS], above = 0, last_upper = 0, last = 0;
  for (int k = 0; k < nz; k++) {
    double below = above;
    above = k < nz - 1 ? dt * diffusivity[k * columns + column] : 0;
    double pivot = 1 / (thickness[k] + below + above - below * last_upper);
    upper[k] = last_upper = above * pivot;
    right[k] = last = (thickness[k] * temperature[k * columns + column] + below * last) * pivot;
  }
  for (int k = nz - 1; k >= 0; k--)
    temperature[k * columns + column] = last = right[k] + upper[k] * last;
}

static void step(void) {
  diffuse<<<blocks(Columns, 128), 128>>>(Columns, NZ, 0.3, dev(Diffusivity), dev(Thickness),
                                         dev(Temperature));
  wait_for_device();
}
