// SPDX-License-Identifier: GPL-3.0-or-later
/* Euler flow on an unstructured mesh: Rusanov fluxes on edges, gathered and scattered by node.  */
#include "yardstick.h"
enum { VARIABLES = 5 };
typedef struct {
  int nodes, edges;
  int (*ends)[2];
  double (*normal)[3];
  double* volume;
} mesh;
typedef double state[VARIABLES];
static mesh Mesh;
static state *Old, *New, *Residual;
static double* Speeds;

/* The edges of a box cut into tetrahedra, with the nodes shuffled in runs of 64.  */
static void setup(void) {
  int side = pick(88, 13), nodes = side * side * side, edges = 0;
  int* label = (int*)malloc(nodes * sizeof *label);
  for (int i = 0; i < nodes; i++) {
    int j = i - (int)(uniform() * (i % 64 + 1));
    label[i] = i, label[i] = label[j], label[j] = i;
  }
  Mesh.ends = (int(*)[2])resident(7 * nodes * sizeof *Mesh.ends, INPUT);
  Mesh.normal = (double(*)[3])randomize(zero_f64(21 * nodes, INPUT), 21 * nodes, -0.5, 1);
  Mesh.volume = randomize(zero_f64(nodes, INPUT), nodes, 0.8, 0.4);
  for (int i = 0; i < nodes; i++)
    for (int d = 1; d < 8; d++) {
      int x = i % side + d % 2, y = i / side % side + d / 2 % 2, z = i / side / side + d / 4;
      if (x == side || y == side || z == side) continue;
      Mesh.ends[edges][0] = label[i], Mesh.ends[edges++][1] = label[(z * side + y) * side + x];
    }
  free(label);
  Mesh.nodes = nodes, Mesh.edges = edges;
  Old = (state*)randomize(zero_f64(VARIABLES * nodes, INPUT), VARIABLES * nodes, -0.3, 0.6);
  for (int i = 0; i < nodes; i++) Old[i][0] += 1, Old[i][4] += 2.5;
  New = (state*)zero_f64(VARIABLES * nodes, RESULT_F64);
  Residual = (state*)zero_f64(VARIABLES * nodes, RESULT_F64), Speeds = zero_f64(nodes, INPUT);
}

/* The flux of state Q through a face, and the fastest wave times the face's area.  */
ACC(routine seq)
static DEVICE double face_flux(const double* q, const double* n, double area, double* flux) {
  double inverse = 1 / q[0], speed = (q[1] * n[0] + q[2] * n[1] + q[3] * n[2]) * inverse;
  double pressure = 0.4 * (q[4] - 0.5 * inverse * (q[1] * q[1] + q[2] * q[2] + q[3] * q[3]));
  flux[0] = q[0] * speed;
  for (int d = 0; d < 3; d++) flux[1 + d] = q[1 + d] * speed + pressure * n[d];
  flux[4] = (q[4] + pressure) * speed;
  return fabs(speed) + area * sqrt(1.4 * pressure * inverse);
}

#ifndef __CUDACC__
static void advance(const mesh* m, state* q, state* residual, double* speeds, state* next) {
  int nodes = m->nodes, edges = m->edges, (*ends)[2] = m->ends;
  double(*normal)[3] = m->normal, *volume = m->volume;
  ACC(data present(ends [0:edges], normal [0:edges], volume [0:nodes], q [0:nodes],
                   residual [0:nodes], speeds [0:nodes], next [0:nodes])) {
    ACC(parallel loop)
    OMP(target teams loop)
    for (int i = 0; i < nodes; i++) {
      speeds[i] = 0;
      for (int v = 0; v < VARIABLES; v++) residual[i][v] = 0;
    }

    ACC(parallel loop)
    OMP(target teams distribute parallel for)
    for (int e = 0; e < edges; e++) {
      int a = ends[e][0], b = ends[e][1];
      const double* n = normal[e];
      double area = sqrt(n[0] * n[0] + n[1] * n[1] + n[2] * n[2]), left[VARIABLES],
             right[VARIABLES];
      double wave = fmax(face_flux(q[a], n, area, left), face_flux(q[b], n, area, right));
      for (int v = 0; v < VARIABLES; v++) {
        double flux = 0.5 * (left[v] + right[v] - wave * (q[b][v] - q[a][v]));
        ACC(atomic update)
        OMP(atomic update)
        residual[a][v] -= flux;
        ACC(atomic update)
        OMP(atomic update)
        residual[b][v] += flux;
      }
      ACC(atomic update)
      OMP(atomic update)
      speeds[a] += wave;
      ACC(atomic update)
      OMP(atomic update)
      speeds[b] += wave;
    }

    ACC(parallel loop)
    OMP(target teams loop)
    for (int i = 0; i < nodes; i++) {
      double dt = 0.8 / (speeds[i] + volume[i]);
      for (int v = 0; v < VARIABLES; v++) next[i][v] = q[i][v] + dt * residual[i][v];
    }
  }
}
static void step(void) { advance(&Mesh, Old, Residual, Speeds, New); }
#else
__global__ void fluxes(int edges, const int2* __restrict__ ends, const double* __restrict__ normal,
                       const state* __restrict__ q, state* residual, double* speeds) {
  int e = blockIdx.x * blockDim.x + threadIdx.x;
  if (e >= edges) return;
  int2 end = ends[e];
  int a = end.x, b = end.y;
  const double* n = &normal[3 * e];
  double area = sqrt(n[0] * n[0] + n[1] * n[1] + n[2] * n[2]), left[VARIABLES], right[VARIABLES];
  double wave = fmax(face_flux(q[a], n, area, left), face_flux(q[b], n, area, right));
  for (int v = 0; v < VARIABLES; v++) {
    double flux = 0.5 * (left[v] + right[v] - wave * (q[b][v] - q[a][v]));
    atomicAdd(&residual[a][v], -flux), atomicAdd(&residual[b][v], flux);
  }
  atomicAdd(&speeds[a], wave), atomicAdd(&speeds[b], wave);
}

__global__ void update(int nodes, const double* __restrict__ volume,
                       const double* __restrict__ speeds, const double* __restrict__ q,
                       const double* __restrict__ residual, double* __restrict__ next) {
  int t = blockIdx.x * blockDim.x + threadIdx.x, i = t / VARIABLES;
  if (i < nodes) next[t] = q[t] + 0.8 / (speeds[i] + volume[i]) * residual[t];
}

static void step(void) {
  int nodes = Mesh.nodes, edges = Mesh.edges;
  check(cudaMemsetAsync(dev(Speeds), 0, nodes * sizeof(double)));
  check(cudaMemsetAsync(dev(Residual), 0, nodes * sizeof(state))), wait_for_device();
  fluxes<<<blocks(edges, 256), 256>>>(edges, (int2*)dev(Mesh.ends), (double*)dev(Mesh.normal),
                                      dev(Old), dev(Residual), dev(Speeds));
  wait_for_device();
  update<<<blocks(VARIABLES * nodes, 256), 256>>>(nodes, dev(Mesh.volume), dev(Speeds),
                                                  (double*)dev(Old), (double*)dev(Residual),
                                                  (double*)dev(New));
  wait_for_device();
}
#endif
