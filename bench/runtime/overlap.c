// SPDX-License-Identifier: GPL-3.0-or-later
// An array in ordinary malloc memory goes through the device in pieces, so that the copies of one
// piece overlap the kernel of another.
#include "yardstick.h"

enum { PIECES = 16, QUEUES = 3 };
static int N, ROUNDS;
static double* X;

static void setup(void) {
  N = pick(1 << 20, 1003), ROUNDS = pick(4000, 10);
  X = random_f64((size_t)N * PIECES, RESULT_F64);
  buffers[0].mapped_by_step = 1;
}

#ifndef __CUDACC__
static void start_piece(int n, int rounds, double* x, int queue) {
  (void)queue;
  ACC(parallel loop copy(x[0:n]) async(queue))
  OMP(target teams distribute parallel for map(tofrom: x[0:n]) nowait)
  for (int i = 0; i < n; i++) {
    double v = x[i];
    for (int r = 0; r < rounds; r++) v = v * 0.9999 + 0.0001;
    x[i] = v;
  }
}

static void step(void) {
  for (int piece = 0; piece < PIECES; piece++) start_piece(N, ROUNDS, X + piece * N, piece % QUEUES);
  ACC(wait)
  OMP(taskwait)
}
#else
__global__ void relax(int n, int rounds, double* x) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  double v = x[i];
  for (int r = 0; r < rounds; r++) v = v * 0.9999 + 0.0001;
  x[i] = v;
}

// A download to pageable memory blocks, so each is put off until later pieces are under way.
static void step(void) {
  static double* d;
  static cudaStream_t streams[QUEUES];
  if (!d) {
    check(cudaMalloc(&d, (size_t)N * PIECES * sizeof *d));
    for (int q = 0; q < QUEUES; q++) check(cudaStreamCreate(&streams[q]));
  }
  const size_t bytes = N * sizeof *d;
  for (int next = 0; next < PIECES + QUEUES - 1; next++) {
    if (next < PIECES) {
      cudaStream_t stream = streams[next % QUEUES];
      check(cudaMemcpyAsync(d + next * N, X + next * N, bytes, cudaMemcpyHostToDevice, stream));
      relax<<<blocks(N, 256), 256, 0, stream>>>(N, ROUNDS, d + next * N);
    }
    int last = next - (QUEUES - 1);
    if (last >= 0)
      check(cudaMemcpyAsync(X + last * N, d + last * N, bytes, cudaMemcpyDeviceToHost,
                            streams[last % QUEUES]));
  }
  wait_for_device();
}
#endif
