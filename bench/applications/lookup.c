// SPDX-License-Identifier: GPL-3.0-or-later
/* Cross-section look-ups, as in Monte Carlo neutron transport: binary searches in tables of
   structs, by routines that fill a private array.  */
#include "yardstick.h"
enum { CHANNELS = 5, MATERIALS = 12, MAX_PARTS = 34 };
typedef struct {
  double energy, section[CHANNELS];
} grid_point;
typedef struct {
  int parts, nuclide[MAX_PARTS];
  double concentration[MAX_PARTS];
} material;
static int Lookups, Nuclides, Points;
static grid_point *Grid;
static material *Materials;
static double *Total;

static void setup(void) {
  static const int parts[MATERIALS] = {34, 5, 4, 4, 27, 21, 21, 21, 21, 21, 9, 9};
  Lookups = pick(500000, 2003), Nuclides = 68, Points = pick(11303, 301);
  Grid = (grid_point *)random_f64((size_t)Nuclides * Points * (1 + CHANNELS), INPUT);
  for (int i = 0; i < Nuclides * Points; i++)
    Grid[i].energy = (i % Points + 0.9 * Grid[i].energy - 0.9) / (Points - 2);
  Materials = (material *)resident(MATERIALS * sizeof(material), INPUT);
  for (int m = 0; m < MATERIALS; m++)
    for (Materials[m].parts = 0; Materials[m].parts < parts[m]; Materials[m].parts++) {
      Materials[m].nuclide[Materials[m].parts] = (int)(uniform() * Nuclides);
      Materials[m].concentration[Materials[m].parts] = uniform();
    }
  Total = zero_f64(Lookups, RESULT_F64);
}

ACC(routine seq)
static DEVICE double next_random(uint64_t *seed) {
  *seed = (*seed ^ *seed >> 31) * 2806196910506780709u + 1;
  return (double)(*seed >> 11) / 9007199254740992.0;
}

ACC(routine seq)
static DEVICE void interpolate(const grid_point *grid, int points, double energy, double *section) {
  int low = 0, high = points - 1;
  while (high - low > 1) {
    int middle = low + (high - low) / 2;
    if (grid[middle].energy > energy)
      high = middle;
    else
      low = middle;
  }
  const grid_point *a = &grid[low], *b = a + 1;
  double f = (b->energy - energy) / (b->energy - a->energy);
  for (int c = 0; c < CHANNELS; c++) section[c] = b->section[c] - f * (b->section[c] - a->section[c]);
}

ACC(routine seq)
static DEVICE double largest_section(int index, int points, const grid_point *grid,
                                     const material *materials) {
  uint64_t seed = 0x9e3779b97f4a7c15u * (index + 1);
  double energy = next_random(&seed), sum[CHANNELS] = {0};
  const material *m = &materials[(int)(next_random(&seed) * MATERIALS)];
  for (int part = 0; part < m->parts; part++) {
    double section[CHANNELS];
    interpolate(grid + m->nuclide[part] * points, points, energy, section);
    for (int c = 0; c < CHANNELS; c++) sum[c] += section[c] * m->concentration[part];
  }
  double largest = 0;
  for (int c = 0; c < CHANNELS; c++)
    if (sum[c] > largest) largest = sum[c];
  return largest;
}

#ifndef __CUDACC__
static void step(void) {
  ACC(parallel loop present(Grid[0:Nuclides * Points], Materials[0:MATERIALS], Total[0:Lookups]))
  OMP(target teams distribute parallel for)
  for (int i = 0; i < Lookups; i++) Total[i] = largest_section(i, Points, Grid, Materials);
}
#else
__global__ void look_up(int n, int points, const grid_point *__restrict__ grid,
                        const material *__restrict__ materials, double *__restrict__ total) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) total[i] = largest_section(i, points, grid, materials);
}
static void step(void) {
  look_up<<<blocks(Lookups, 256), 256>>>(Lookups, Points, dev(Grid), dev(Materials), dev(Total));
  wait_for_device();
}
#endif
