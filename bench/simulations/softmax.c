// SPDX-License-Identifier: GPL-3.0-or-later
/* Layer normalisation of long rows, then a causal softmax of short ones, in float.  */
#include "yardstick.h"
static int Tokens, Features, Heads, Length;
static float *Activation, *Gain, *Bias, *Normal, *Score, *Attention;

static void setup(void) {
  Tokens = pick(16384, 211), Features = pick(1536, 333), Heads = pick(192, 5),
  Length = pick(384, 77);
  size_t values = (size_t)Tokens * Features, scores = (size_t)Heads * Length * Length;
  Activation = random_f32(values, INPUT), Normal = (float*)resident(4 * values, RESULT_F32);
  Gain = random_f32(Features, INPUT), Bias = random_f32(Features, INPUT);
  Score = random_f32(scores, INPUT), Attention = (float*)resident(4 * scores, RESULT_F32);
}

#ifndef __CUDACC__
static void normalise(int rows, int n, const float* gain, const float* bias, const float* in,
                      float* out) {
  ACC(parallel loop gang present(gain [0:n], bias [0:n], in [0:rows * n], out [0:rows * n]))
  OMP(target teams distribute)
  for (int r = 0; r < rows; r++) {
    const float* x = in + (size_t)r * n;
    float *y = out + (size_t)r * n, mean = 0, variance = 0;
    ACC(loop vector reduction(+ : mean))
    OMP(parallel for reduction(+: mean))
    for (int i = 0; i < n; i++) mean += x[i];
    mean /= n;
    ACC(loop vector reduction(+ : variance))
    OMP(parallel for reduction(+: variance))
    for (int i = 0; i < n; i++) variance += (x[i] - mean) * (x[i] - mean);
    float scale = 1 / sqrtf(variance / n + 1e-5f);
    ACC(loop vector)
    OMP(parallel for)
    for (int i = 0; i < n; i++) y[i] = (x[i] - mean) * scale * gain[i] + bias[i];
  }
}

/* Query Q sees keys 0 to Q, and their weights average one.  */
static void softmax(int heads, int n, float sharpness, const float* in, float* out) {
  ACC(parallel loop collapse(2) present(in [0:heads * n * n], out [0:heads * n * n]))
  OMP(target teams distribute parallel for collapse(2))
  for (int h = 0; h < heads; h++)
    for (int q = 0; q < n; q++) {
      size_t row = ((size_t)h * n + q) * n;
      float top = -INFINITY, sum = 0;
      ACC(loop reduction(max : top))
      OMP(simd reduction(max : top))
      for (int k = 0; k <= q; k++) top = fmaxf(top, in[row + k]);
      ACC(loop reduction(+ : sum))
      OMP(simd reduction(+ : sum))
      for (int k = 0; k <= q; k++) {
        out[row + k] = expf(sharpness * (in[row + k] - top));
        sum += out[row + k];
      }
      float scale = (q + 1) / sum;
      ACC(loop)
      OMP(simd)
      for (int k = 0; k < n; k++) out[row + k] = k <= q ? out[row + k] * scale : 0;
    }
}

static void step(void) {
  normalise(Tokens, Features, Gain, Bias, Activation, Normal);
  softmax(Heads, Length, 3, Score, Attention);
}
#else
/* Both kernels give a row to a warp, which keeps it in shared memory.  */
enum { WARPS = 4 };
extern __shared__ float kept[];

__global__ void normalise(int rows, int n, const float* __restrict__ gain,
                          const float* __restrict__ bias, const float* __restrict__ in,
                          float* __restrict__ out) {
  int r = blockIdx.x * WARPS + threadIdx.y;
  if (r >= rows) return;
  size_t row = (size_t)r * n;
  float *x = kept + threadIdx.y * n, mean = 0, variance = 0;
  for (int i = threadIdx.x; i < n; i += 32) mean += x[i] = in[row + i];
  mean = warp_sum(mean) / n;
  for (int i = threadIdx.x; i < n; i += 32) variance += (x[i] - mean) * (x[i] - mean);
  float scale = 1 / sqrtf(warp_sum(variance) / n + 1e-5f);
  for (int i = threadIdx.x; i < n; i += 32)
    out[row + i] = (x[i] - mean) * scale * gain[i] + bias[i];
}

__global__ void softmax(int rows, int n, float sharpness, const float* __restrict__ in,
                        float* __restrict__ out) {
  int r = blockIdx.x * WARPS + threadIdx.y, q = r % n;
  if (r >= rows) return;
  size_t row = (size_t)r * n;
  float *x = kept + threadIdx.y * n, top = -INFINITY, sum = 0;
  for (int k = threadIdx.x; k <= q; k += 32) top = fmaxf(top, x[k] = in[row + k]);
  top = warp_max(top);
  for (int k = threadIdx.x; k <= q; k += 32) sum += x[k] = expf(sharpness * (x[k] - top));
  float scale = (q + 1) / warp_sum(sum);
  for (int k = threadIdx.x; k < n; k += 32) out[row + k] = k <= q ? x[k] * scale : 0;
}

static void step(void) {
  dim3 block(32, WARPS);
  normalise<<<blocks(Tokens, WARPS), block, WARPS * Features * sizeof(float)>>>(
      Tokens, Features, dev(Gain), dev(Bias), dev(Activation), dev(Normal));
  wait_for_device();
  softmax<<<blocks(Heads * Length, WARPS), block, WARPS * Length * sizeof(float)>>>(
      Heads * Length, Length, 3, dev(Score), dev(Attention));
  wait_for_device();
}
#endif
