// SPDX-License-Identifier: GPL-3.0-or-later
/* Monte Carlo transport by delta tracking in voxels: a generator for each history, and tallies.  */
#include "yardstick.h"
static int Histories, Side, *Absorbed;
static double *Total, *Capture;

/* Cross-sections are fractions of the majorant, and the box is twelve of its free paths wide.  */
static void setup(void) {
  Histories = pick(2000000, 10007), Side = pick(96, 19);
  int voxels = Side * Side * Side;
  Total = randomize(zero_f64(voxels, INPUT), voxels, 0.4, 0.6);
  Capture = randomize(zero_f64(voxels, INPUT), voxels, 0.02, 0.1);
  Absorbed = (int*)resident(voxels * sizeof(int), RESULT_I32);
}

ACC(routine seq)
static DEVICE double draw(uint64_t* seed) {
  uint64_t z = *seed += 0x9e3779b97f4a7c15u;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9u;
  z = (z ^ z >> 27) * 0x94d049bb133111ebu;
  return ((z >> 12) + 0.5) * 0x1p-52;
}

typedef struct {
  int voxel, collisions;
  double path;
} fate;

/* Follows a neutron to the voxel that absorbs it, or to -1 if it leaks.  */
ACC(routine seq)
static DEVICE fate follow(int history, int side, const double* total, const double* capture) {
  uint64_t seed = (uint64_t)history * 0x2545f4914f6cdd1du;
  double x = 0.2 + 0.6 * draw(&seed), y = 0.2 + 0.6 * draw(&seed), z = 0.2 + 0.6 * draw(&seed);
  fate f = {-1, 0, 0};
  for (;; f.collisions++) {
    double w = 2 * draw(&seed) - 1, azimuth = 2 * M_PI * draw(&seed), across = sqrt(1 - w * w);
    double u = across * cos(azimuth), v = across * sin(azimuth), choice;
    int voxel;
    do {
      double flight = -log(draw(&seed)) * (1.0 / 12);
      x += flight * u, y += flight * v, z += flight * w, f.path += flight;
      if (x < 0 || x >= 1 || y < 0 || y >= 1 || z < 0 || z >= 1) return f;
      voxel = ((int)(z * side) * side + (int)(y * side)) * side + (int)(x * side);
      choice = draw(&seed);
    } while (choice >= total[voxel]);
    if (choice < capture[voxel]) {
      f.voxel = voxel;
      return f;
    }
  }
}

static void report(double path, double leaked, double collisions, int longest) {
  scalar_result = path + 3 * leaked + collisions + (double)longest * Histories / 16;
}

#ifndef __CUDACC__
static void step(void) {
  int n = Histories, side = Side, *absorbed = Absorbed, leaked = 0, longest = 0;
  const double *total = Total, *capture = Capture;
  long collisions = 0;
  double path = 0;
  ACC(parallel loop default(present) reduction(+: path, leaked, collisions) reduction(max: longest))
  OMP(target teams distribute parallel for reduction(+: path, leaked, collisions) reduction(max: longest))
  for (int h = 0; h < n; h++) {
    fate f = follow(h, side, total, capture);
    path += f.path, collisions += f.collisions;
    if (f.collisions > longest) longest = f.collisions;
    if (f.voxel < 0) {
      leaked++;
    } else {
      ACC(atomic update)
      OMP(atomic update)
      absorbed[f.voxel]++;
    }
  }
  report(path, leaked, collisions, longest);
}
#else
struct Tally {
  double path;
  unsigned long long collisions;
  int leaked, longest;
};

__global__ void transport(int n, int side, const double* __restrict__ total,
                          const double* __restrict__ capture, int* absorbed, Tally* tally) {
  double path = 0;
  int collisions = 0, leaked = 0, longest = 0;
  for (int h = blockIdx.x * blockDim.x + threadIdx.x; h < n; h += gridDim.x * blockDim.x) {
    fate f = follow(h, side, total, capture);
    path += f.path, collisions += f.collisions, longest = max(longest, f.collisions);
    if (f.voxel < 0)
      leaked++;
    else
      atomicAdd(&absorbed[f.voxel], 1);
  }
  path = warp_sum(path), collisions = warp_sum(collisions);
  leaked = warp_sum(leaked), longest = warp_max(longest);
  if (threadIdx.x % 32) return;
  atomicAdd(&tally->path, path), atomicAdd(&tally->collisions, (unsigned long long)collisions);
  atomicAdd(&tally->leaked, leaked), atomicMax(&tally->longest, longest);
}

static void step(void) {
  static Tally* tally;
  if (!tally) check(cudaMalloc(&tally, sizeof *tally));
  check(cudaMemsetAsync(tally, 0, sizeof *tally));
  transport<<<blocks(Histories, 4 * 128), 128>>>(Histories, Side, dev(Total), dev(Capture),
                                                 dev(Absorbed), tally);
  Tally t;
  check(cudaGetLastError());
  check(cudaMemcpy(&t, tally, sizeof t, cudaMemcpyDeviceToHost));
  report(t.path, t.leaked, t.collisions, t.longest);
}
#endif
