// SPDX-License-Identifier: GPL-3.0-or-later
/* The CUDA twin of ordinates.f90.  */
#include "yardstick.h"
struct Sizes {
  int nx, ny, nz, angles, groups;
};
static Sizes S;
static int Fronts, *Front;
static int3* Cell;
static double *Mu, *Eta, *Xi, *Weight, *Total, *Source, *Flux, *FaceX, *FaceY, *FaceZ;

static double* filled(int n, double low, double width) {
  return randomize(zero_f64(n, INPUT), n, low, width);
}

static void setup(void) {
  S = {pick(28, 7), pick(24, 5), pick(20, 6), pick(48, 11), pick(40, 3)};
  int cells = S.nx * S.ny * S.nz, rays = S.angles * S.groups;
  Mu = filled(S.angles, 0.2, 1.8), Eta = filled(S.angles, 0.2, 1.8),
  Xi = filled(S.angles, 0.2, 1.8);
  Weight = filled(S.angles, 0.1, 0.1);
  Total = filled(S.groups * cells, 0.5, 1), Source = filled(S.groups * cells, 0, 2);
  Flux = zero_f64(S.groups * cells, RESULT_F64);
  FaceX = zero_f64(rays * S.ny * S.nz, INPUT), FaceY = zero_f64(rays * S.nx * S.nz, INPUT);
  FaceZ = zero_f64(rays * S.nx * S.ny, INPUT);
  Cell = (int3*)resident(cells * sizeof *Cell, INPUT);
  Fronts = S.nx + S.ny + S.nz - 2, Front = new int[Fronts + 1];
  for (int d = 0, n = 0; d <= Fronts; d++) {
    Front[d] = n;
    for (int k = 0; k < S.nz; k++)
      for (int j = 0; j < S.ny; j++)
        if (d - j - k >= 0 && d - j - k < S.nx) Cell[n++] = {d - j - k, j, k};
  }
}

typedef const double* __restrict__ input;
typedef double* __restrict__ output;

/* A warp for each group of each cell of the front.  */
__global__ void sweep(Sizes s, const int3* __restrict__ front, input mu, input eta, input xi,
                      input weight, input total, input source, output face_x, output face_y,
                      output face_z, output flux) {
  int g = blockIdx.x * blockDim.y + threadIdx.y;
  if (g >= s.groups) return;
  int3 cell = front[blockIdx.y];
  int i = cell.x, j = cell.y, k = cell.z, at = ((k * s.ny + j) * s.nx + i) * s.groups + g;
  int fx = ((k * s.ny + j) * s.groups + g) * s.angles,
      fy = ((k * s.nx + i) * s.groups + g) * s.angles;
  int fz = ((j * s.nx + i) * s.groups + g) * s.angles;
  double phi = 0;
  for (int a = threadIdx.x; a < s.angles; a += 32) {
    double x = i ? face_x[fx + a] : 0, y = j ? face_y[fy + a] : 0, z = k ? face_z[fz + a] : 0;
    double psi =
        (source[at] + mu[a] * x + eta[a] * y + xi[a] * z) / (total[at] + mu[a] + eta[a] + xi[a]);
    face_x[fx + a] = fmax(2 * psi - x, 0.0);
    face_y[fy + a] = fmax(2 * psi - y, 0.0);
    face_z[fz + a] = fmax(2 * psi - z, 0.0);
    phi += weight[a] * psi;
  }
  phi = warp_sum(phi);
  if (threadIdx.x == 0) flux[at] = phi;
}

static void step(void) {
  for (int d = 0; d < Fronts; d++) {
    sweep<<<dim3(blocks(S.groups, 4), Front[d + 1] - Front[d]), dim3(32, 4)>>>(
        S, dev(Cell) + Front[d], dev(Mu), dev(Eta), dev(Xi), dev(Weight), dev(Total), dev(Source),
        dev(FaceX), dev(FaceY), dev(FaceZ), dev(Flux));
    wait_for_device();
  }
}
