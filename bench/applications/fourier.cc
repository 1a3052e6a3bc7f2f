// SPDX-License-Identifier: GPL-3.0-or-later
// A batch of Fourier transforms in radix-4 Stockham passes, on std::complex.
#include <complex>
#include <utility>

#include "yardstick.h"

using Complex = std::complex<double>;
static int N, Batch;
static Complex *Signal, *Work, *Twiddles;

// The number of passes is even, so the result ends where the signal began.
static void setup() {
  N = pick(4096, 256), Batch = pick(1000, 13);
  Signal = (Complex *)random_f64(2 * N * Batch, RESULT_F64);
  Work = (Complex *)zero_f64(2 * N * Batch, INPUT), Twiddles = (Complex *)zero_f64(2 * N, INPUT);
  for (int i = 0; i < N; i++) Twiddles[i] = std::polar(1.0, -2 * M_PI * i / N);
}

#ifndef __CUDACC__
// Joins transforms of length SPAN in fours.
template <class T>
static void pass(int n, int batch, int span, const std::complex<T> *twiddles,
                 const std::complex<T> *in, std::complex<T> *out) {
  const int quarter = n / 4, stride = quarter / span;
  ACC(parallel loop collapse(2) present(twiddles[0:n], in[0:n * batch], out[0:n * batch]))
  OMP(target teams distribute parallel for collapse(2))
  for (int b = 0; b < batch; b++)
    for (int j = 0; j < quarter; j++) {
      int k = j % span;
      auto turned = [&](int r) { return in[b * n + j + r * quarter] * twiddles[r * k * stride]; };
      std::complex<T> v0 = in[b * n + j], v1 = turned(1), v2 = turned(2), v3 = turned(3);
      std::complex<T> odd = v1 - v3, rotated(odd.imag(), -odd.real());
      std::complex<T> *to = out + b * n + 4 * (j - k) + k;
      to[0] = T(0.5) * (v0 + v2 + (v1 + v3));
      to[span] = T(0.5) * (v0 - v2 + rotated);
      to[2 * span] = T(0.5) * (v0 + v2 - (v1 + v3));
      to[3 * span] = T(0.5) * (v0 - v2 - rotated);
    }
}
#else
__device__ double2 operator+(double2 a, double2 b) { return {a.x + b.x, a.y + b.y}; }
__device__ double2 operator-(double2 a, double2 b) { return {a.x - b.x, a.y - b.y}; }
__device__ double2 operator*(double2 a, double2 b) {
  return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};
}
__device__ double2 halved(double2 a) { return {0.5 * a.x, 0.5 * a.y}; }

__global__ void butterflies(int n, int span, int stride, const double2 *__restrict__ twiddles,
                            const double2 *__restrict__ in, double2 *__restrict__ out) {
  int j = blockIdx.x * blockDim.x + threadIdx.x, k = j & (span - 1), quarter = n / 4;
  if (j >= quarter) return;
  in += blockIdx.y * n + j, out += blockIdx.y * n + 4 * (j - k) + k;
  auto turned = [&](int r) { return in[r * quarter] * twiddles[r * k * stride]; };
  double2 v0 = in[0], v1 = turned(1), v2 = turned(2), v3 = turned(3);
  double2 odd = v1 - v3, rotated = {odd.y, -odd.x};
  out[0] = halved(v0 + v2 + (v1 + v3)), out[span] = halved(v0 - v2 + rotated);
  out[2 * span] = halved(v0 + v2 - (v1 + v3)), out[3 * span] = halved(v0 - v2 - rotated);
}

static void pass(int n, int batch, int span, Complex *twiddles, Complex *in, Complex *out) {
  butterflies<<<dim3(blocks(n / 4, 256), batch), 256>>>(
      n, span, n / 4 / span, (double2 *)dev(twiddles), (double2 *)dev(in), (double2 *)dev(out));
  wait_for_device();
}
#endif

static void step() {
  Complex *in = Signal, *out = Work;
  for (int span = 1; span < N; span *= 4, std::swap(in, out)) pass(N, Batch, span, Twiddles, in, out);
}
