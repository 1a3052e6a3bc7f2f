// SPDX-License-Identifier: GPL-3.0-or-later
/* Lattice QCD: the staggered Dirac operator and link products, over arrays of SU(3) structs.  */
#include "yardstick.h"
typedef struct {
  double re, im;
} complex_number;
typedef struct {
  complex_number c[3];
} su3_vector;
typedef struct {
  complex_number e[3][3];
} su3_matrix;
static int Sites, *Forward, *Backward;
static su3_matrix *Links, *Corners;
static su3_vector *Source, *Image;
static double Mass = 0.05;

static void setup(void) {
  int extent[4] = {pick(24, 5), pick(24, 6), pick(24, 3), pick(40, 7)};
  Sites = extent[0] * extent[1] * extent[2] * extent[3];
  Links = (su3_matrix*)randomize(zero_f64(72 * Sites, INPUT), 72 * Sites, -0.5, 1);
  Source = (su3_vector*)randomize(zero_f64(6 * Sites, INPUT), 6 * Sites, -1, 2);
  Image = (su3_vector*)zero_f64(6 * Sites, RESULT_F64);
  Corners = (su3_matrix*)zero_f64(18 * Sites, RESULT_F64);
  Forward = (int*)resident(4 * Sites * sizeof(int), INPUT);
  Backward = (int*)resident(4 * Sites * sizeof(int), INPUT);
  for (int s = 0; s < Sites; s++)
    for (int mu = 0, stride = 1; mu < 4; stride *= extent[mu++]) {
      int x = s / stride % extent[mu], next = s + ((x + 1) % extent[mu] - x) * stride;
      Forward[4 * s + mu] = next, Backward[4 * next + mu] = s;
    }
}

#ifndef __CUDACC__
OMP(declare target)
ACC(routine seq)
static void matrix_times_vector(const su3_matrix* a, const su3_vector* b, su3_vector* c) {
  for (int i = 0; i < 3; i++) {
    c->c[i].re = c->c[i].im = 0;
    for (int j = 0; j < 3; j++) {
      c->c[i].re += a->e[i][j].re * b->c[j].re - a->e[i][j].im * b->c[j].im;
      c->c[i].im += a->e[i][j].re * b->c[j].im + a->e[i][j].im * b->c[j].re;
    }
  }
}

ACC(routine seq)
static void adjoint_times_vector(const su3_matrix* a, const su3_vector* b, su3_vector* c) {
  for (int i = 0; i < 3; i++) {
    c->c[i].re = c->c[i].im = 0;
    for (int j = 0; j < 3; j++) {
      c->c[i].re += a->e[j][i].re * b->c[j].re + a->e[j][i].im * b->c[j].im;
      c->c[i].im += a->e[j][i].re * b->c[j].im - a->e[j][i].im * b->c[j].re;
    }
  }
}

ACC(routine seq)
static void add_scaled(su3_vector* sum, double s, const su3_vector* v) {
  for (int i = 0; i < 3; i++) sum->c[i].re += s * v->c[i].re, sum->c[i].im += s * v->c[i].im;
}
OMP(end declare target)

static void dirac(int sites, double mass, const int* forward, const int* backward,
                  const su3_matrix* links, const su3_vector* in, su3_vector* out) {
  ACC(parallel loop present(forward [0:4 * sites], backward [0:4 * sites], links [0:4 * sites],
                            in [0:sites], out [0:sites]))
  OMP(target teams distribute parallel for)
  for (int s = 0; s < sites; s++) {
    su3_vector sum = {0}, hop;
    add_scaled(&sum, mass, &in[s]);
    for (int mu = 0; mu < 4; mu++) {
      int up = forward[4 * s + mu], down = backward[4 * s + mu];
      matrix_times_vector(&links[4 * s + mu], &in[up], &hop);
      add_scaled(&sum, 0.5, &hop);
      adjoint_times_vector(&links[4 * down + mu], &in[down], &hop);
      add_scaled(&sum, -0.5, &hop);
    }
    out[s] = sum;
  }
}

/* The path from each site along MU and then along NU.  */
static void turn(int sites, int mu, int nu, const int* forward, const su3_matrix* links,
                 su3_matrix* out) {
  ACC(parallel loop collapse(3) present(forward [0:4 * sites], links [0:4 * sites], out [0:sites]))
  OMP(target teams distribute parallel for collapse(3))
  for (int s = 0; s < sites; s++)
    for (int i = 0; i < 3; i++)
      for (int j = 0; j < 3; j++) {
        const su3_matrix *a = &links[4 * s + mu], *b = &links[4 * forward[4 * s + mu] + nu];
        complex_number sum = {0, 0};
        for (int k = 0; k < 3; k++) {
          sum.re += a->e[i][k].re * b->e[k][j].re - a->e[i][k].im * b->e[k][j].im;
          sum.im += a->e[i][k].re * b->e[k][j].im + a->e[i][k].im * b->e[k][j].re;
        }
        out[s].e[i][j] = sum;
      }
}

static void step(void) {
  dirac(Sites, Mass, Forward, Backward, Links, Source, Image);
  turn(Sites, 1, 2, Forward, Links, Corners);
}
#else
typedef const double2* __restrict__ input;
__device__ void add_product(double2& sum, double2 a, double2 b) {
  sum.x += a.x * b.x - a.y * b.y, sum.y += a.x * b.y + a.y * b.x;
}

/* A thread for each colour of each site.  */
__global__ void dirac(int sites, double mass, const int* __restrict__ forward,
                      const int* __restrict__ backward, input links, input in,
                      double2* __restrict__ out) {
  int t = blockIdx.x * blockDim.x + threadIdx.x, s = t / 3, i = t % 3;
  if (s >= sites) return;
  double2 hops = {0, 0}, own = in[t];
  UNROLL
  for (int mu = 0; mu < 4; mu++) {
    int up = forward[4 * s + mu], down = backward[4 * s + mu];
    UNROLL
    for (int j = 0; j < 3; j++) {
      add_product(hops, links[9 * (4 * s + mu) + 3 * i + j], in[3 * up + j]);
      double2 u = links[9 * (4 * down + mu) + 3 * j + i];
      add_product(hops, {-u.x, u.y}, in[3 * down + j]);
    }
  }
  out[t] = {mass * own.x + 0.5 * hops.x, mass * own.y + 0.5 * hops.y};
}

__global__ void turn(int sites, int mu, int nu, const int* __restrict__ forward, input links,
                     double2* __restrict__ out) {
  int t = blockIdx.x * blockDim.x + threadIdx.x, s = t / 9, i = t % 9 / 3, j = t % 3;
  if (s >= sites) return;
  int a = 9 * (4 * s + mu), b = 9 * (4 * forward[4 * s + mu] + nu);
  double2 sum = {0, 0};
  for (int k = 0; k < 3; k++) add_product(sum, links[a + 3 * i + k], links[b + 3 * k + j]);
  out[t] = sum;
}

static void step(void) {
  double2* links = (double2*)dev(Links);
  dirac<<<blocks(3 * Sites, 192), 192>>>(Sites, Mass, dev(Forward), dev(Backward), links,
                                         (double2*)dev(Source), (double2*)dev(Image));
  wait_for_device();
  turn<<<blocks(9 * Sites, 256), 256>>>(Sites, 1, 2, dev(Forward), links, (double2*)dev(Corners));
  wait_for_device();
}
#endif
