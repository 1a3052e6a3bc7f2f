// SPDX-License-Identifier: GPL-3.0-or-later
/* One round of k-means: short loops with run-time bounds, and atomics on a small table.  The CUDA
   build stages points, centres and sums in shared memory.  */
#include "yardstick.h"
static int N, K, Dimensions, *Labels;
static float *Points, *Centres;
/* For each cluster, the sum of each coordinate and then the count.  */
static double *Sums;

static void setup(void) {
  N = pick(1000000, 3001), K = pick(20, 7), Dimensions = pick(12, 9);
  Centres = random_f32(K * Dimensions, INPUT), Points = random_f32(N * Dimensions, INPUT);
  for (int i = 0; i < N; i++) {
    const float *centre = &Centres[(int)(uniform() * K) * Dimensions];
    for (int d = 0; d < Dimensions; d++)
      Points[i * Dimensions + d] = centre[d] + 0.2f * (Points[i * Dimensions + d] - 0.5f);
  }
  Labels = (int *)resident(N * sizeof(int), RESULT_I32);
  Sums = zero_f64(K * (Dimensions + 1), RESULT_F64);
}

ACC(routine seq)
static DEVICE int nearest(const float *point, const float *centres, int k, int dimensions) {
  int best = 0;
  float least = INFINITY;
  for (int c = 0; c < k; c++) {
    float distance = 0;
    for (int d = 0; d < dimensions; d++) {
      float difference = point[d] - centres[c * dimensions + d];
      distance += difference * difference;
    }
    if (distance < least) least = distance, best = c;
  }
  return best;
}

#ifndef __CUDACC__
static void assign(int n, int k, int dimensions, const float *points, const float *centres,
                   int *labels, double *sums) {
  int row = dimensions + 1;
  ACC(parallel loop present(sums[0:k * row]))
  OMP(target teams distribute parallel for)
  for (int i = 0; i < k * row; i++) sums[i] = 0;

  ACC(parallel loop present(points[0:n * dimensions], centres[0:k * dimensions], labels[0:n],
                            sums[0:k * row]))
  OMP(target teams distribute parallel for map(tofrom: sums[0:k * row]))
  for (int i = 0; i < n; i++) {
    int label = labels[i] = nearest(&points[i * dimensions], centres, k, dimensions);
    for (int d = 0; d < dimensions; d++) {
      ACC(atomic update)
      OMP(atomic update)
      sums[label * row + d] += points[i * dimensions + d];
    }
    ACC(atomic update)
    OMP(atomic update)
    sums[label * row + dimensions] += 1;
  }
}
static void step(void) { assign(N, K, Dimensions, Points, Centres, Labels, Sums); }
#else
__global__ void assign(int n, int k, int dimensions, const float *__restrict__ points,
                       const float *__restrict__ centres, int *__restrict__ labels, double *sums) {
  extern __shared__ double own_sums[];
  int row = dimensions + 1, pitch = dimensions | 1;
  float *own_centres = (float *)(own_sums + k * row);
  float *point = own_centres + k * dimensions + threadIdx.x * pitch;
  for (int i = threadIdx.x; i < k * row; i += 256) own_sums[i] = 0;
  for (int i = threadIdx.x; i < k * dimensions; i += 256) own_centres[i] = centres[i];
  __syncthreads();
  for (int i = blockIdx.x * 256 + threadIdx.x; i < n; i += gridDim.x * 256) {
    for (int d = 0; d < dimensions; d++) point[d] = points[i * dimensions + d];
    int label = labels[i] = nearest(point, own_centres, k, dimensions);
    for (int d = 0; d < dimensions; d++) atomicAdd(&own_sums[label * row + d], (double)point[d]);
    atomicAdd(&own_sums[label * row + dimensions], 1.0);
  }
  __syncthreads();
  for (int i = threadIdx.x; i < k * row; i += 256) atomicAdd(&sums[i], own_sums[i]);
}
static void step(void) {
  size_t table = K * (Dimensions + 1) * sizeof(double);
  size_t shared = table + (K * Dimensions + 256 * (Dimensions | 1)) * sizeof(float);
  check(cudaMemsetAsync(dev(Sums), 0, table)), wait_for_device();
  assign<<<1056, 256, shared>>>(N, K, Dimensions, dev(Points), dev(Centres), dev(Labels), dev(Sums));
  wait_for_device();
}
#endif
