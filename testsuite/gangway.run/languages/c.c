// SPDX-License-Identifier: GPL-3.0-or-later
// The C language and its GNU extensions.
// { dg-option-sets "-O0 -fopenacc" "-O2 -g -fopenmp" }
// { dg-options "-latomic" }
#include <alloca.h>
#include <complex.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "inputs/same-as-host.h"

static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
static bool is_odd(unsigned n);
static bool is_even(unsigned n) { return n == 0 || is_odd(n - 1); }
static bool is_odd(unsigned n) { return n != 0 && is_even(n - 1); }

int twice(int n) { return 2 * n; }
int doubled(int n) __attribute__((alias("twice")));
static int (*const operations[])(int) = {fibonacci, twice, doubled};

struct Mixed {
  char tag;
  double weight;
  short pair[2];
};

__attribute__((noinline)) static struct Mixed changed(struct Mixed m, signed char by) {
  m.tag += by;
  m.pair[1] = m.pair[0];
  return m;
}

static double sum_of(const char* kinds, ...) {
  va_list rest;
  va_start(rest, kinds);
  double sum = 0;
  for (; *kinds; kinds++) {
    if (*kinds == 'i') sum += va_arg(rest, int);
    if (*kinds == 'd') sum += va_arg(rest, double);
    if (*kinds == 'm') sum += va_arg(rest, struct Mixed).weight;
  }
  va_end(rest);
  return sum;
}

static int next_ticket(void) {
  static int tickets = 40;
  return ++tickets;
}

static void calls(struct Results* results) {
  KEEP(fibonacci(11 * ONE));
  KEEP(is_even(9 * ONE));
  for (int i = 0; i < 3 * ONE; i++) KEEP(operations[i](7));
  struct Mixed m = {'a', 2.5, {3, 4}};
  const struct Mixed n = changed(m, -ONE);
  m = changed(m, 2);
  KEEP(m.tag + 1000 * n.tag + n.pair[1]);
  KEEP_FLOAT(sum_of("idimd", ONE, 0.5F, 3, m, 8.0));
  KEEP(next_ticket());
  KEEP(next_ticket());
}

static int classify(long n) {
  switch (n) {
    case -5000000000: return 1;
    case 0:
    case 2 ... 5: n += 10;  // fall through
    case 7: return (int)n;
    case 100 ... 100000: return 3;
    default: return -1;
  }
}

static void control(struct Results* results) {
  const long cases[] = {-5000000000, 0, 1, 2, 5, 6, 7, 99, 100, 100000, 100001};
  for (int i = 0; i < 11 * ONE; i++) KEEP(classify(cases[i]));
  int steps = 0;
  if (ONE) goto inside;
  while (steps < 10) {
    steps += 3;
  inside:
    steps++;
  }
  KEEP(steps);
}

struct Bits {
  unsigned low : 3;
  int negative : 9;
  bool flag : 1;
  unsigned long long wide : 50;
};

struct __attribute__((packed)) Packed {
  char first;
  int middle;
  long long straddles : 61;
  double last;
};

static const struct Bits bit_table[] = {{5, -200, true, 1ULL << 49}, [2] = {.negative = 7}};
static const struct {
  const char* name;
  const struct Bits* bits;
} directory[] = {{"first", bit_table}, {"the third" + 4, &bit_table[2]}};

static void layout(struct Results* results) {
  struct Bits bits = bit_table[ONE - 1];
  bits.low += 4 * ONE;
  bits.negative -= 100;
  bits.wide += bits.wide + 3;
  KEEP(bits.low);
  KEEP(bits.negative);
  KEEP(bits.wide + bits.flag);
  KEEP(directory[ONE].name[1] + directory[ONE].bits->negative);
  struct Packed packed[2] = {{0}, {1, -2, -3, 4.5}};
  packed[ONE].middle *= 77;
  packed[ONE].straddles *= 1LL << 40;
  KEEP(packed[ONE].middle + packed[ONE].straddles);
  KEEP_FLOAT(packed[ONE].last);
  union {
    double number;
    uint64_t word;
    unsigned char bytes[8];
  } view = {.number = -1.5 * ONE};
  view.bytes[ONE] = 9;
  KEEP(view.word);
}

static void stack(struct Results* results) {
  for (int n = ONE; n < 40; n += 19) {
    double grid[n][n + 1];
    for (int i = 0; i < n; i++)
      for (int j = 0; j <= n; j++) grid[i][j] = i - 2 * j;
    KEEP_FLOAT(grid[n / 2][n] + sizeof grid);
  }
  int* few = alloca(5 * ONE * sizeof *few);
  int many[10000];
  for (int i = 0; i < 10000; i++) few[i % 5] = many[i] = i * ONE;
  KEEP(few[ONE] + many[7777 * ONE]);
}

static void integers(struct Results* results) {
  const __int128 big = ((__int128)0x123456789abcdef * ONE << 60) + 12345;
  const __int128 values[] = {big * 3,
                             big / -98765,
                             big % 1000000007,
                             -big >> 70,
                             big / (big >> 9),
                             (unsigned __int128)-big / 7,
                             (__int128)(-1e30 * ONE),
                             (unsigned __int128)(3e38F * ONE)};
  for (int i = 0; i < 8; i++) {
    KEEP(values[i]);
    KEEP(values[i] >> 64);
    KEEP(values[i] < big);
    KEEP_FLOAT((double)values[i]);
    KEEP_FLOAT((float)(unsigned __int128)values[i]);
  }
  const uint64_t word = 0x00f0123400005600 * ONE;
  KEEP(__builtin_popcountll(word) + 100 * __builtin_clzll(word) + 10000 * __builtin_ctzll(word));
  KEEP(__builtin_ffs((int)word) + 100 * __builtin_parityll(word) + 1000 * __builtin_clrsb(-ONE));
  KEEP(__builtin_bswap64(word) + __builtin_bswap16(word));
  KEEP(word << 13 * ONE | word >> (64 - 13 * ONE));
  int narrow = 0;
  long wide = 0;
  KEEP(__builtin_add_overflow(INT32_MAX, ONE, &narrow) + 2L * narrow);
  KEEP(__builtin_mul_overflow(word, -300 * ONE, &wide) + wide);
  KEEP(__builtin_sub_overflow(0U, ONE, &wide) + wide);
  KEEP((signed char)(200 * ONE) / 3 + (unsigned short)-ONE % 7);
}

typedef float Floats __attribute__((vector_size(16)));
typedef int Ints __attribute__((vector_size(16)));

__attribute__((noinline)) static double complex rotated(double complex z) { return z * I; }

static void floats(struct Results* results) {
  const double complex z = rotated(3.0 * ONE + 4.0 * I);
  const float complex w = (float complex)z * (2 - I * ONE) / (1 + I * ONE);
  KEEP_FLOAT(crealf(w) + 100 * cimagf(w));
  KEEP(z == conj(z));
  const double nan = 0.0 / (ONE - 1);
  KEEP((nan < 1) + 2 * (nan != nan) + 4 * isunordered(nan, z == 0) + 8 * !isgreater(nan, 0));
  KEEP((unsigned)(3e9 * ONE) + (long)(-2.7 * ONE) + (unsigned char)(200.5F * ONE));
#ifdef __FLT16_MAX__
  _Float16 half[2] = {0.1F16, 3.0F16};
  half[0] = half[ONE - 1] * half[ONE] + (_Float16)ONE;
  KEEP_FLOAT(half[0]);
#endif
  Floats v = {1, 2, 3, 4};
  v = v * v + (float)ONE;
  v[2 * ONE] = -1;
  const Ints order = {3, 2, ONE, 0};
  const Ints is_large = __builtin_shuffle(v, order) > 4;
  for (int i = 0; i < 4; i++) KEEP(is_large[i] + 10 * __builtin_convertvector(v, Ints)[i]);
}

static void atomics(struct Results* results) {
  _Atomic short small = 5;
  _Atomic double real = 0.5;
  unsigned word = 12;
  small -= 7 * ONE;
  real += ONE;
  short expected = 0;
  KEEP(atomic_compare_exchange_strong(&small, &expected, 9) + expected);
  KEEP(atomic_compare_exchange_strong(&small, &expected, 9) + atomic_exchange(&small, 1));
  KEEP(__atomic_nand_fetch(&word, 6, __ATOMIC_RELAXED));
  KEEP(__sync_fetch_and_xor(&word, 1) + __sync_bool_compare_and_swap(&word, 0, 1));
  KEEP_FLOAT(real);
}

static void compute(struct Results* results) {
  calls(results);
  control(results);
  layout(results);
  stack(results);
  integers(results);
  floats(results);
  atomics(results);
}
