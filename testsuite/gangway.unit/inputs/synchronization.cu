// SPDX-License-Identifier: GPL-3.0-or-later
// A catalogue of barriers, shuffles, atomics and waits.
#include "kernel-test.h"

constexpr unsigned full = ~0u;

__device__ __forceinline__ void named_barrier(unsigned number, unsigned threads) {
  asm volatile("barrier.sync %0, %1;" ::"r"(number), "r"(threads) : "memory");
}

TEST(barrier_in_loop, 5, 100, 1) {
  __shared__ unsigned ring[100];
  unsigned value = t + blockIdx.x;
  for (unsigned step = 0; step < opaque(37); ++step) {
    ring[t] = value;
    __syncthreads();
    value = ring[(t + 1) % 100];
    __syncthreads();
  }
  EXPECT(value == (t + 37) % 100 + blockIdx.x);
}

TEST(barrier_under_condition, 4, 32, 32) {
  __shared__ unsigned cells[1024];
  cells[t] = t;
  if (blockIdx.x % 2) {
    __syncthreads();
    EXPECT(cells[1023 - t] == 1023 - t);
  }
}

TEST(barrier_after_exits, 2, 128, 1) {
  __shared__ unsigned cells[40];
  if (t >= 40) return;
  cells[t] = 2 * t;
  asm volatile("barrier.sync 0;" ::: "memory");
  EXPECT(cells[39 - t] == 78 - 2 * t);
}

__device__ __noinline__ unsigned tree_sum(unsigned* cells, unsigned t, unsigned half) {
  __syncthreads();
  if (half == 0) return cells[0];
  if (t < half) cells[t] += cells[t + half];
  return tree_sum(cells, t, half / 2) + opaque(1);
}

TEST(barrier_in_recursion, 3, 64, 4) {
  __shared__ unsigned cells[256];
  cells[t] = t;
  EXPECT(tree_sum(cells, t, 128) == 255 * 128 + 8);
}

TEST(barrier_for_each_worker, 2, 64, 5) {
  __shared__ unsigned cells[5][64];
  const unsigned x = threadIdx.x, y = threadIdx.y;
  for (unsigned round = 0; round <= y; ++round) {
    cells[y][x] = round * x;
    named_barrier(y + 1, 64);
    EXPECT(cells[y][63 - x] == round * (63 - x));
    named_barrier(y + 1, 64);
  }
}

__device__ __noinline__ void wait_in_callee(unsigned threads) { named_barrier(1, threads); }

TEST(barrier_from_different_places, 2, 96, 1) {
  __shared__ unsigned cells[96];
  if (t % 3 == 0 || t >= 64) {
    cells[t] = t;
    wait_in_callee(96);
  } else {
    cells[t] = opaque(t);
    named_barrier(1, 96);
  }
  EXPECT(cells[95 - t] == 95 - t);
}

TEST(producer_and_consumer, 2, 64, 1) {
  __shared__ unsigned cells[32];
  for (unsigned round = 0; round < 4; ++round) {
    if (t < 32) {
      if (round > 0) named_barrier(2, 64);
      cells[t] = round + t;
      asm volatile("bar.arrive 1, 64;" ::: "memory");
    } else {
      named_barrier(1, 64);
      EXPECT(cells[t - 32] == round + t - 32);
      if (round < 3) asm volatile("bar.arrive 2, 64;" ::: "memory");
    }
  }
}

TEST(barrier_reductions, 1, 70, 1) {
  EXPECT(__syncthreads_count(t % 7 == 0) == 10);
  EXPECT(__syncthreads_and(t < 70) && !__syncthreads_and(t != 69));
  EXPECT(__syncthreads_or(t == 33) && !__syncthreads_or(t > 69));
}

TEST(shuffles, 2, 64, 1) {
  const unsigned lane = t % 32;
  for (unsigned width = 2; width <= opaque(32); width *= 2) {
    const unsigned place = lane % width;
    for (unsigned n = 0; n < width; ++n) {
      const unsigned up = __shfl_up_sync(full, t, n, width);
      const unsigned down = __shfl_down_sync(full, t, n, width);
      const double across = __shfl_xor_sync(full, t + 0.5, n, width);
      const unsigned picked = __shfl_sync(full, t, n + lane, width);
      EXPECT(up == (place >= n ? t - n : t));
      EXPECT(down == (place + n < width ? t + n : t));
      EXPECT(across == (t ^ n) + 0.5);
      EXPECT(picked == t - place + (n + lane) % width);
    }
  }
}

TEST(narrow_vectors_diverge, 3, 8, 9) {
  const unsigned mask = 0xffu << t % 32 / 8 * 8;
  for (unsigned round = 0; round <= threadIdx.y; ++round) {
    unsigned sum = 0;
    for (unsigned i = threadIdx.x; i < 10 + round; i += 8) sum += opaque(i);
    for (unsigned distance = 4; distance > 0; distance /= 2)
      sum += __shfl_xor_sync(mask, sum, distance);
    EXPECT(sum == (10 + round) * (9 + round) / 2);
  }
}

__device__ __noinline__ unsigned swap_in_callee(unsigned value) {
  return __shfl_xor_sync(full, value, 1);
}

TEST(shuffle_from_different_places, 1, 32, 1) {
  const unsigned other = t % 2 ? swap_in_callee(3 * t) : __shfl_xor_sync(full, 5 * t, 1);
  EXPECT(other == (t % 2 ? 5 : 3) * (t ^ 1));
}

TEST(warp_barrier, 2, 16, 3) {
  __shared__ unsigned cells[48];
  if (t % 2) {
    for (unsigned i = 0; i <= t; ++i) cells[t] = opaque(i);
  } else {
    cells[t] = t;
  }
  __syncwarp(0xffffu << (t & 16));
  EXPECT(cells[t ^ 1] == (t ^ 1));
}

TEST(votes, 1, 32, 1) {
  const unsigned ballot = __ballot_sync(full, t % 4 == 1);
  const unsigned peers = __match_any_sync(full, t / 8ull << 40);
  int same = 0;
  const unsigned all = __match_all_sync(full, opaque(7), &same);
  const int least = __reduce_min_sync(full, 5 - int(t));
  const unsigned total = __reduce_add_sync(full, t);
  EXPECT(ballot == 0x22222222 && peers == 0xffu << t / 8 * 8 && all == full && same);
  EXPECT(least == -26 && total == 496);
  if (t % 2) return;
  const int every = __all_sync(0x55555555, t < 31), some = __any_sync(0x55555555, t == 3);
  const int uniform = __uni_sync(0x55555555, t == 2);
  EXPECT(every && !some && !uniform);
}

TEST(matrix_product, 1, 32, 1) {
  const auto a = [](unsigned i, unsigned k) { return 1.0 + i + 10 * k; };
  const auto b = [](unsigned k, unsigned j) { return 3.0 * j - k; };
  const unsigned row = t / 4, column = t % 4 * 2;
  double c[2] = {1.0 * t, 0.5};
  asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
      : "+d"(c[0]), "+d"(c[1])
      : "d"(a(row, t % 4)), "d"(b(t % 4, t / 4)));
  for (unsigned k = 0; k < 4; ++k) {
    c[0] -= a(row, k) * b(k, column);
    c[1] -= a(row, k) * b(k, column + 1);
  }
  EXPECT(c[0] == t && c[1] == 0.5);
}

// True in the last block to get here.
__device__ bool is_last_block(unsigned* counter, unsigned t) {
  __shared__ bool last;
  __threadfence();
  __syncthreads();
  if (t == 0) last = atomicAdd(counter, 1) == gridDim.x - 1;
  __syncthreads();
  __threadfence();
  return last;
}

TEST(atomics, 200, 96, 1) {
  __shared__ unsigned in_block;
  const int id = blockIdx.x * 96 + t, n = 200 * 96;
  if (t == 0) in_block = 0;
  __syncthreads();
  atomicAdd(&in_block, t);
  atomicMin((int*)&s->words[1], -id);
  atomicMax(&s->words[2], -id);
  atomicOr(&s->words[3], 1u << id % 20);
  atomicXor(&s->words[4], id + 1);
  atomicInc(&s->words[5], 6);
  atomicDec(&s->words[6], 6);
  atomicAdd(&s->longs[0], 1ull << 33);
  atomicMin((long long*)&s->longs[1], -(1ll << 33) * id);
  atomicAdd(&s->longs[3], atomicExch(&s->longs[2], id + 1));
  atomicAdd(&s->floats[0], 0.5f);
  atomicAdd(&s->doubles[0], id);
  for (unsigned seen = 0, old; (old = atomicCAS(&s->words[8 + id % 64], seen, seen + 3)) != seen;)
    seen = old;
  if (!is_last_block(&s->words[0], t)) return;
  EXPECT(in_block == 95 * 48 && int(s->words[1]) == 1 - n && s->words[2] == ~0u);
  EXPECT(s->words[3] == 0xfffff && s->words[4] == n);
  EXPECT(s->words[5] == n % 7 && s->words[6] == 7 - n % 7 && s->words[8 + t % 64] == 3 * n / 64);
  EXPECT(s->longs[0] == (1ull << 33) * n && (long long)s->longs[1] == (1ll << 33) * (1 - n));
  EXPECT(s->longs[2] + s->longs[3] == n * (n + 1ull) / 2);
  EXPECT(s->floats[0] == n / 2 && s->doubles[0] == n * (n - 1.0) / 2);
}

TEST(spin_lock, 4, 40, 1) {
  while (atomicCAS(&s->words[1], 0, 1) != 0) {
  }
  __threadfence();
  s->words[2] = *(volatile unsigned*)&s->words[2] + 1;
  __threadfence();
  atomicExch(&s->words[1], 0);
  if (is_last_block(&s->words[0], t)) EXPECT(s->words[2] == 160);
}

// The highest thread goes first, so every lane waits for one that would otherwise run after it.
TEST(waits_between_lanes, 2, 70, 1) {
  __shared__ volatile unsigned turn;
  if (t == 0) turn = 69;
  __syncthreads();
  // If the store came after the loop, ptxas could make the lanes meet before it.
  for (unsigned seen; (seen = turn) != ~0u;) {
    if (seen == t) turn = t - 1;
    if (t % 2) __nanosleep(10);
  }
  __syncthreads();
  EXPECT(turn == ~0u);
}
