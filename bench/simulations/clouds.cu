// SPDX-License-Identifier: GPL-3.0-or-later
/* The CUDA twin of clouds.f90.  */
#include "yardstick.h"
enum { MAX_LEVELS = 64 };
static int Columns, Levels;
static double *Warmth, *Vapour, *Cloud, *Rain, *Thickness, *Rainfall;

static void setup(void) {
  Columns = pick(120000, 333), Levels = pick(60, 23);
  int n = Columns * Levels;
  Warmth = randomize(zero_f64(n, RESULT_F64), n, -2, 4);
  Vapour = randomize(zero_f64(n, RESULT_F64), n, 0.5, 6);
  Cloud = randomize(zero_f64(n, RESULT_F64), n, 0, 2);
  Rain = randomize(zero_f64(n, RESULT_F64), n, 0, 1.5);
  Thickness = randomize(zero_f64(n, INPUT), n, 6000.0 / Levels, 3000.0 / Levels);
  Rainfall = zero_f64(Columns, RESULT_F64);
}

typedef double* __restrict__ output;

__global__ void microphysics(int ncol, int nlev, double dt, const double* __restrict__ dz,
                             output dtemp, output qv, output qc, output qr, output surface) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= ncol) return;
  double temperature[MAX_LEVELS], pressure[MAX_LEVELS], density[MAX_LEVELS];
  double height = 0, p = 1e5, inflow = 0;
  for (int k = nlev - 1; k >= 0; k--) {
    int at = k * ncol + i;
    temperature[k] = 295 - 0.0065 * height + dtemp[at];
    pressure[k] = p, density[k] = p / (287 * temperature[k]);
    p -= 9.81 * density[k] * dz[at], height += dz[at];
  }
  for (int k = 0; k < nlev; k++) {
    int at = k * ncol + i;
    double t = temperature[k], rho = density[k], vapour = qv[at], cloud = qc[at], rain = qr[at];
    double speed = 5.5 * pow(rho * rain + 1e-6, 0.1364) / sqrt(rho);
    double falling = (rain + inflow / (rho * dz[at])) / (1 + dt * speed / dz[at]);
    inflow = dt * speed * rho * falling;
    double made = 0.001 * fmax(cloud - 1, 0.0);
    if (falling > 1e-9) made += 0.0052 * cloud * pow(falling, 0.875);
    made = fmin(dt * made, cloud);
    double qs = 3.8e5 / pressure[k] * exp(17.27 * (t - 273) / (t - 36));
    double condensed = fmax((vapour - qs) / (1 + 10200 * qs / ((t - 36) * (t - 36))), made - cloud);
    double dried = 0;
    if (vapour - condensed < qs)
      dried = fmin(falling, 0.002 * dt * (1 - (vapour - condensed) / qs) * sqrt(falling));
    qv[at] = vapour - condensed + dried, qc[at] = cloud - made + condensed;
    qr[at] = fmax(falling + made - dried, 0.0);
    dtemp[at] += 2.49 * (condensed - dried);
  }
  surface[i] = inflow;
}

static void step(void) {
  microphysics<<<blocks(Columns, 128), 128>>>(Columns, Levels, 5, dev(Thickness), dev(Warmth),
                                              dev(Vapour), dev(Cloud), dev(Rain), dev(Rainfall));
  wait_for_device();
}
