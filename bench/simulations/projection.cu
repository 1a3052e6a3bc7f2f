// SPDX-License-Identifier: GPL-3.0-or-later
/* The CUDA twin of projection.f90.  */
#include "yardstick.h"
enum { SWEEPS = 3 };

/* Offsets in each array, from the subscripts that Fortran uses.  */
struct Grid {
  int nx, ny, nz;
  __device__ int u(int i, int j, int k) const { return ((k - 1) * ny + j - 1) * (nx + 1) + i; }
  __device__ int v(int i, int j, int k) const { return ((k - 1) * (ny + 1) + j) * nx + i - 1; }
  __device__ int w(int i, int j, int k) const { return (k * ny + j - 1) * nx + i - 1; }
  __device__ int p(int i, int j, int k) const { return (k * (ny + 2) + j) * (nx + 2) + i; }
  __device__ int cell(int i, int j, int k) const { return w(i, j, k - 1); }
};
static Grid G;
static int Padded;
static double *U, *V, *W, *P, *Divergence, *History;

static double* velocity(int n) { return randomize(zero_f64(n, RESULT_F64), n, -1, 2); }

static void setup(void) {
  int nx = pick(200, 37), ny = pick(180, 14), nz = pick(160, 11);
  G = {nx, ny, nz}, Padded = (nx + 2) * (ny + 2) * (nz + 2);
  U = velocity((nx + 1) * ny * nz), V = velocity(nx * (ny + 1) * nz),
  W = velocity(nx * ny * (nz + 1));
  P = zero_f64(Padded, RESULT_F64), History = zero_f64(SWEEPS, RESULT_F64);
  Divergence = zero_f64(nx * ny * nz, INPUT);
}

typedef const double* __restrict__ input;
typedef double* __restrict__ output;

__global__ void find_divergence(Grid g, input u, input v, input w, output divergence) {
  int i = 1 + blockIdx.x * 32 + threadIdx.x, j = 1 + blockIdx.y * 8 + threadIdx.y,
      k = 1 + blockIdx.z;
  if (i > g.nx || j > g.ny) return;
  divergence[g.cell(i, j, k)] = u[g.u(i, j, k)] - u[g.u(i - 1, j, k)] + v[g.v(i, j, k)] -
                                v[g.v(i, j - 1, k)] + w[g.w(i, j, k)] - w[g.w(i, j, k - 1)];
}

/* A warp for each row.  Doubles that aren't negative are ordered as their bits are.  */
__global__ void relax(Grid g, int colour, double omega, input divergence, output p,
                      double* result) {
  __shared__ double part[8];
  int j = 1 + blockIdx.x * 8 + threadIdx.y, k = 1 + blockIdx.y;
  double largest = 0;
  if (j <= g.ny)
    for (int i = 1 + (j + k + colour) % 2 + 2 * threadIdx.x; i <= g.nx; i += 64) {
      double around = p[g.p(i - 1, j, k)] + p[g.p(i + 1, j, k)] + p[g.p(i, j - 1, k)] +
                      p[g.p(i, j + 1, k)] + p[g.p(i, j, k - 1)] + p[g.p(i, j, k + 1)];
      double change = omega * ((around - divergence[g.cell(i, j, k)]) / 6 - p[g.p(i, j, k)]);
      p[g.p(i, j, k)] += change;
      largest = fmax(largest, fabs(change));
    }
  largest = warp_max(largest);
  if (threadIdx.x == 0) part[threadIdx.y] = largest;
  __syncthreads();
  if (threadIdx.y) return;
  largest = warp_max(part[threadIdx.x % 8]);
  if (threadIdx.x == 0) atomicMax((long long*)result, __double_as_longlong(largest));
}

__global__ void correct(Grid g, input p, output u, output v, output w) {
  int i = blockIdx.x * 32 + threadIdx.x, j = blockIdx.y * 8 + threadIdx.y, k = blockIdx.z;
  if (i > g.nx || j > g.ny) return;
  double own = p[g.p(i, j, k)];
  if (j && k) u[g.u(i, j, k)] -= p[g.p(i + 1, j, k)] - own;
  if (i && k) v[g.v(i, j, k)] -= p[g.p(i, j + 1, k)] - own;
  if (i && j) w[g.w(i, j, k)] -= p[g.p(i, j, k + 1)] - own;
}

static void step(void) {
  dim3 block(32, 8);
  check(cudaMemsetAsync(dev(P), 0, Padded * sizeof(double)));
  find_divergence<<<dim3(blocks(G.nx, 32), blocks(G.ny, 8), G.nz), block>>>(
      G, dev(U), dev(V), dev(W), dev(Divergence));
  wait_for_device();
  for (int sweep = 0; sweep < SWEEPS; sweep++) {
    double* largest = cleared_scalar();
    dim3 grid(blocks(G.ny, 8), G.nz);
    relax<<<grid, block>>>(G, 0, 1.6, dev(Divergence), dev(P), largest), wait_for_device();
    relax<<<grid, block>>>(G, 1, 1.6, dev(Divergence), dev(P), largest);
    History[sweep] = fetch_scalar(largest) * G.nx;
  }
  check(cudaMemcpy(dev(History), History, SWEEPS * sizeof(double), cudaMemcpyHostToDevice));
  correct<<<dim3(blocks(G.nx + 1, 32), blocks(G.ny + 1, 8), G.nz + 1), block>>>(G, dev(P), dev(U),
                                                                                dev(V), dev(W));
  wait_for_device();
}
