// SPDX-License-Identifier: GPL-3.0-or-later
/* Breadth-first search of a random graph: atomics claim vertices and append them to the next
   frontier, whose size the host reads.  The CUDA build gives each vertex eight lanes.  */
#include "yardstick.h"
static int N, *Start, *Edges, *Depth, *Seen, *Frontier[2];

static int *integers(int n, enum element element) { return (int *)resident(n * sizeof(int), element); }
static void setup(void) {
  N = pick(1500000, 5003);
  Start = integers(N + 1, INPUT);
  for (int v = 0; v < N; v++) {
    double u = uniform();
    Start[v + 1] = Start[v] + 2 + (int)(40 * u * u * u);
  }
  Edges = integers(Start[N], INPUT);
  for (int e = 0; e < Start[N]; e++) Edges[e] = (int)(uniform() * N);
  Depth = integers(N, RESULT_I32), Seen = integers(N, INPUT);
  Frontier[0] = integers(N, INPUT), Frontier[1] = integers(N, INPUT);
}

#ifndef __CUDACC__
static void begin(int n, int *depth, int *seen, int *frontier) {
  ACC(parallel loop present(depth[0:n], seen[0:n], frontier[0:n]))
  OMP(target teams distribute parallel for)
  for (int v = 0; v < n; v++) {
    depth[v] = v == 0 ? 0 : -1, seen[v] = v == 0;
    if (v == 0) frontier[0] = 0;
  }
}

static int expand(int size, int level, const int *start, const int *edges, const int *frontier,
                  int *next, int *depth, int *seen) {
  int found = 0;
  ACC(parallel loop copy(found)
      present(start[0:N + 1], edges[0:1], frontier[0:N], next[0:N], depth[0:N], seen[0:N]))
  OMP(target teams distribute parallel for map(tofrom: found))
  for (int i = 0; i < size; i++) {
    int v = frontier[i];
    for (int e = start[v]; e < start[v + 1]; e++) {
      int w = edges[e], claimed, place;
      ACC(atomic read)
      OMP(atomic read)
      claimed = seen[w];
      if (claimed) continue;
      ACC(atomic capture)
      OMP(atomic capture)
      { claimed = seen[w]; seen[w] = 1; }
      if (claimed) continue;
      ACC(atomic capture)
      OMP(atomic capture)
      place = found++;
      next[place] = w, depth[w] = level;
    }
  }
  return found;
}

static void step(void) {
  begin(N, Depth, Seen, Frontier[0]);
  for (int level = 1, size = 1; size; level++)
    size = expand(size, level, Start, Edges, Frontier[~level & 1], Frontier[level & 1], Depth, Seen);
}
#else
__global__ void begin(int n, int *depth, int *seen, int *frontier) {
  int v = blockIdx.x * blockDim.x + threadIdx.x;
  if (v < n) depth[v] = v == 0 ? 0 : -1, seen[v] = v == 0;
  if (v == 0) frontier[0] = 0;
}

__global__ void expand(int size, int level, const int *__restrict__ start,
                       const int *__restrict__ edges, const int *__restrict__ frontier,
                       int *__restrict__ next, int *__restrict__ depth, int *seen, int *found) {
  int i = blockIdx.x * 32 + threadIdx.y;
  if (i >= size) return;
  int v = frontier[i];
  for (int e = start[v] + threadIdx.x; e < start[v + 1]; e += 8) {
    int w = edges[e];
    if (!seen[w] && !atomicExch(&seen[w], 1)) next[atomicAdd(found, 1)] = w, depth[w] = level;
  }
}

static void step(void) {
  begin<<<blocks(N, 256), 256>>>(N, dev(Depth), dev(Seen), dev(Frontier[0])), wait_for_device();
  for (int level = 1, size = 1; size; level++) {
    int *found = (int *)cleared_scalar();
    expand<<<blocks(size, 32), dim3(8, 32)>>>(size, level, dev(Start), dev(Edges),
                                              dev(Frontier[~level & 1]), dev(Frontier[level & 1]),
                                              dev(Depth), dev(Seen), found);
    check(cudaMemcpy(&size, found, sizeof size, cudaMemcpyDeviceToHost));
  }
}
#endif
