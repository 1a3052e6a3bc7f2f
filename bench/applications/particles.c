// SPDX-License-Identifier: GPL-3.0-or-later
/* Particle in cell: gather the field, push an array of structs, and deposit charge by atomics.  */
#include "yardstick.h"
typedef struct {
  double x, y, vx, vy;
} particle;
typedef struct {
  int side;
  double dt, *field_x, *field_y, *charge;
} mesh;
static int N;
static particle *Particles;
static mesh Mesh;

/* Positions are in [0, 1), and the particles are roughly in the order of their cells.  */
static void setup(void) {
  int side = pick(512, 24), cells = side * side;
  N = 10 * cells;
  Particles = (particle *)random_f64(4 * N, RESULT_F64);
  for (int i = 0; i < N; i++) {
    particle *p = &Particles[i];
    p->x = fmod((i / 10 % side + 4 * p->x) / side, 1);
    p->y = fmod((i / 10 / side + 4 * p->y) / side, 1);
    p->vx -= 0.5, p->vy -= 0.5;
  }
  Mesh.side = side, Mesh.dt = 0.1 / side;
  Mesh.field_x = random_f64(cells, INPUT), Mesh.field_y = random_f64(cells, INPUT);
  Mesh.charge = zero_f64(cells, RESULT_F64);
}

/* The four nodes around a particle, and its share of each.  */
ACC(routine seq)
static DEVICE void locate(const particle *p, int side, int node[4], double weight[4]) {
  int i = (int)(p->x * side), j = (int)(p->y * side);
  double fx = p->x * side - i, fy = p->y * side - j;
  for (int c = 0; c < 4; c++) {
    node[c] = (j + c / 2) % side * side + (i + c % 2) % side;
    weight[c] = (c % 2 ? fx : 1 - fx) * (c / 2 ? fy : 1 - fy);
  }
}

ACC(routine seq)
static DEVICE void push(particle *p, int side, double dt, const double *field_x,
                        const double *field_y) {
  int node[4];
  double weight[4], ex = 0, ey = 0;
  locate(p, side, node, weight);
  for (int c = 0; c < 4; c++) ex += weight[c] * field_x[node[c]], ey += weight[c] * field_y[node[c]];
  p->vx += 0.01 * (ex - 0.5), p->vy += 0.01 * (ey - 0.5);
  p->x += dt * p->vx, p->y += dt * p->vy;
  p->x -= floor(p->x), p->y -= floor(p->y);
}

#ifndef __CUDACC__
static void advance(int n, particle *particles, const mesh *m) {
  int side = m->side, cells = side * side;
  double dt = m->dt, *field_x = m->field_x, *field_y = m->field_y, *charge = m->charge;
  ACC(parallel loop present(charge[0:cells]))
  OMP(target teams distribute parallel for)
  for (int i = 0; i < cells; i++) charge[i] = 0;

  ACC(parallel loop present(particles[0:n], field_x[0:cells], field_y[0:cells]))
  OMP(target teams distribute parallel for)
  for (int i = 0; i < n; i++) push(&particles[i], side, dt, field_x, field_y);

  int node[4];
  double weight[4];
  ACC(parallel loop private(node, weight) present(particles[0:n], charge[0:cells]))
  OMP(target teams distribute parallel for private(node, weight))
  for (int i = 0; i < n; i++) {
    locate(&particles[i], side, node, weight);
    for (int c = 0; c < 4; c++) {
      ACC(atomic update)
      OMP(atomic update)
      charge[node[c]] += weight[c];
    }
  }
}
static void step(void) { advance(N, Particles, &Mesh); }
#else
__global__ void push_all(int n, int side, double dt, const double *__restrict__ field_x,
                         const double *__restrict__ field_y, double2 *__restrict__ particles) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  double2 place = particles[2 * i], velocity = particles[2 * i + 1];
  particle p = {place.x, place.y, velocity.x, velocity.y};
  push(&p, side, dt, field_x, field_y);
  particles[2 * i] = {p.x, p.y}, particles[2 * i + 1] = {p.vx, p.vy};
}

__global__ void deposit(int n, int side, const particle *__restrict__ particles, double *charge) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, node[4];
  if (i >= n) return;
  double weight[4];
  locate(&particles[i], side, node, weight);
  for (int c = 0; c < 4; c++) atomicAdd(&charge[node[c]], weight[c]);
}

static void step(void) {
  int side = Mesh.side;
  check(cudaMemsetAsync(dev(Mesh.charge), 0, side * side * sizeof(double))), wait_for_device();
  push_all<<<blocks(N, 256), 256>>>(N, side, Mesh.dt, dev(Mesh.field_x), dev(Mesh.field_y),
                                    (double2 *)dev(Particles));
  wait_for_device();
  deposit<<<blocks(N, 256), 256>>>(N, side, dev(Particles), dev(Mesh.charge)), wait_for_device();
}
#endif
