// SPDX-License-Identifier: GPL-3.0-or-later
/* Harness shared by the yardstick programs.  One source builds four ways:
   serial, -fopenacc, -fopenmp, and as hand-written CUDA (nvcc -x cu).

   A program defines setup() and step().  The harness times steps with the
   data resident, and prints the median and a checksum of one step's results,
   taken both before and after the timing, so that it covers any tuned variant.
   Argument "small" picks sizes for a CPU.  Every size is a run-time value.  */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define PRAGMA(...) _Pragma(#__VA_ARGS__)
#ifdef _OPENACC
#define ACC(...) PRAGMA(acc __VA_ARGS__)
#else
#define ACC(...)
#endif
#ifdef _OPENMP
#define OMP(...) PRAGMA(omp __VA_ARGS__)
#else
#define OMP(...)
#endif

/* For what the directive and CUDA builds of a program have in common.  */
#ifdef __CUDACC__
#define DEVICE __device__
#define UNROLL PRAGMA(unroll)
#else
#define DEVICE
#define UNROLL
#endif

static void setup(void);
static void step(void);

static int small;
static int launches_per_step = 1;
static double scalar_result;

static int pick(int on_gpu, int on_cpu) { return small ? on_cpu : on_gpu; }

/* Uniform in [0, 1), the same sequence in every build.  */
static double uniform(void) {
  static uint64_t state = 88172645463325252u;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return (double)(state >> 11) / 9007199254740992.0;
}

enum element { INPUT, RESULT_F32, RESULT_F64, RESULT_I32 };
static struct buffer {
  char *host, *device, *initial;
  size_t bytes;
  enum element element;
  int mapped_by_step;
} buffers[32];
static int buffer_count;

static void *adopt(void *host, size_t bytes, enum element element) {
  if (!host || buffer_count == sizeof buffers / sizeof *buffers) abort();
  struct buffer *b = &buffers[buffer_count++];
  b->host = (char *)host;
  b->bytes = bytes;
  b->element = element;
  return b->host;
}

static void *resident(size_t bytes, enum element element) {
  return adopt(calloc(bytes, 1), bytes, element);
}

static float *random_f32(size_t n, enum element element) {
  float *p = (float *)resident(n * sizeof *p, element);
  for (size_t i = 0; i < n; i++) p[i] = (float)uniform();
  return p;
}

static double *zero_f64(size_t n, enum element element) {
  return (double *)resident(n * sizeof(double), element);
}

static double *randomize(double *p, size_t n, double low, double width) {
  for (size_t i = 0; i < n; i++) p[i] = low + width * uniform();
  return p;
}

static double *random_f64(size_t n, enum element element) {
  return randomize(zero_f64(n, element), n, 0, 1);
}

#ifdef __CUDACC__
static void check(cudaError_t e) {
  if (e == cudaSuccess) return;
  fprintf(stderr, "%s\n", cudaGetErrorString(e));
  exit(1);
}
/* Directive launches are synchronous, so the CUDA builds wait too.  */
static void wait_for_device(void) {
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
}
template <class T> T *dev(T *host) {
  for (int i = 0; i < buffer_count; i++)
    if (buffers[i].host == (const char *)host) return (T *)buffers[i].device;
  abort();
}
static unsigned blocks(size_t n, unsigned size) { return (n + size - 1) / size; }
template <class T> __device__ T warp_sum(T v) {
  for (int d = 16; d; d /= 2) v += __shfl_xor_sync(~0u, v, d);
  return v;
}
template <class T> __device__ T warp_max(T v) {
  for (int d = 16; d; d /= 2) v = max(v, __shfl_xor_sync(~0u, v, d));
  return v;
}
/* Adds every thread's V to *TOTAL, with one atomic a block.  */
__device__ inline void add_to_total(double *total, double v) {
  __shared__ double part[32];
  int thread = threadIdx.y * blockDim.x + threadIdx.x;
  v = warp_sum(v);
  if (thread % 32 == 0) part[thread / 32] = v;
  __syncthreads();
  if (thread >= 32) return;
  v = warp_sum(thread < blockDim.x * blockDim.y / 32 ? part[thread] : 0);
  if (thread == 0) atomicAdd(total, v);
}
/* One device scalar for reductions: cleared before, fetched after.  */
static double *cleared_scalar(void) {
  static double *p;
  if (!p) check(cudaMalloc(&p, sizeof *p));
  check(cudaMemsetAsync(p, 0, sizeof *p));
  return p;
}
static double fetch_scalar(const double *p) {
  double v;
  check(cudaMemcpy(&v, p, sizeof v, cudaMemcpyDeviceToHost));
  return v;
}
#endif

static void upload(struct buffer *b) {
  char *p = b->host;
  size_t n = b->bytes;
  if (b->element != INPUT) b->initial = (char *)memcpy(malloc(n), p, n);
  if (b->mapped_by_step) return;
#ifdef __CUDACC__
  check(cudaMalloc(&b->device, n));
  check(cudaMemcpy(b->device, p, n, cudaMemcpyHostToDevice));
#endif
  ACC(enter data copyin(p[0:n]))
  OMP(target enter data map(to: p[0:n]))
}

static void restore(struct buffer *b) {
  char *p = b->host;
  size_t n = b->bytes;
  memcpy(p, b->initial, n);
  if (b->mapped_by_step) return;
#ifdef __CUDACC__
  check(cudaMemcpy(b->device, p, n, cudaMemcpyHostToDevice));
#endif
  ACC(update device(p[0:n]))
  OMP(target update to(p[0:n]))
}

/* Weighted by position, so that a misplaced element changes it.  */
static double checksum(struct buffer *b) {
  char *p = b->host;
  size_t n = b->bytes;
  if (!b->mapped_by_step) {
#ifdef __CUDACC__
    check(cudaMemcpy(p, b->device, n, cudaMemcpyDeviceToHost));
#endif
    ACC(update self(p[0:n]))
    OMP(target update from(p[0:n]))
  }
  double sum = 0;
  for (size_t i = 0; i < n / (b->element == RESULT_F64 ? 8 : 4); i++) {
    double v = b->element == RESULT_F64   ? ((double *)p)[i]
               : b->element == RESULT_F32 ? ((float *)p)[i]
                                          : ((int *)p)[i];
    sum += (v - 0.5) * (v - 0.5) * (double)(1 + i % 61);
  }
  return sum;
}

static double checked_step(void) {
  for (int i = 0; i < buffer_count; i++)
    if (buffers[i].element != INPUT) restore(&buffers[i]);
  step();
  double sum = scalar_result;
  for (int i = 0; i < buffer_count; i++)
    if (buffers[i].element != INPUT) sum += checksum(&buffers[i]);
  return sum;
}

#ifndef STEP_CLOCK
#define STEP_CLOCK CLOCK_MONOTONIC
#endif

static double now_ms(void) {
  struct timespec t;
  clock_gettime(STEP_CLOCK, &t);
  return t.tv_sec * 1e3 + t.tv_nsec / 1e6;
}

static int ascending(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv) {
  small = argc > 1 && !strcmp(argv[1], "small");
  setup();
  for (int i = 0; i < buffer_count; i++) upload(&buffers[i]);
  double sum = checked_step();

  double ms[41], start = now_ms();
  int runs = 0;
  while (runs < 41 && (runs == 0 || now_ms() - start < 400)) {
    double t = now_ms();
    step();
    ms[runs++] = (now_ms() - t) / launches_per_step;
  }
  double again = checked_step();
  if (!(fabs(again - sum) <= 1e-9 * fabs(sum))) {
    fprintf(stderr, "checksum %.12g before the timing, %.12g after\n", sum, again);
    return 1;
  }
  qsort(ms, runs, sizeof *ms, ascending);
  printf("%.6g %.12g\n", ms[runs / 2], sum);
  return 0;
}
