// SPDX-License-Identifier: GPL-3.0-or-later
// Loops that look fit for tiles, gathered atomics or a variant, and hold a trap for each.  Every
// one runs on the host and on the device, with its arrays apart, shifted and overlapping.
// { dg-option-sets "-O2 -fopenacc" "-O2 -fopenmp" }
// { dg-environments "GANGWAY_SPECIALISE=0" "GANGWAY_SPECIALISE=always" }
#include <math.h>
#include <stdint.h>
#include <string.h>

#include "../directives/inputs/models.h"
#include "check.h"

enum { side = 450, depth = 17, room = side * side + 8 };

#define KERNEL(name)                                                                        \
  __attribute__((noipa)) static void name(int offloads, int n, int m, double* a, double* b, \
                                          double* c)
#define PARALLEL(...)                                                       \
  ACC(parallel loop if (offloads) present(a[:1], b[:1], c[:1]) __VA_ARGS__) \
  OMP(target teams distribute parallel for if (offloads) __VA_ARGS__)
#define ATOMIC ACC(atomic) OMP(atomic)
#define EACH(i, n) for (int i = 0; i < n; i++)

KERNEL(transpose_in_place) {
  PARALLEL(collapse(2))
  EACH(i, n) EACH(j, n) if (j < i) {
    const double below = c[i * n + j], above = c[j * n + i];
    c[i * n + j] = above, c[j * n + i] = below;
  }
}

// Where b is c, the load sees the store.
KERNEL(store_then_strided_load) {
  PARALLEL(collapse(2))
  EACH(i, n) EACH(j, n) {
    c[j * n + i] = a[i * n + j] + 1;
    c[j * n + i] += b[j * n + i];
  }
}

// Padding must not turn an infinity into a NaN, nor change the sign of a zero.
KERNEL(product_of_extremes) {
  PARALLEL(collapse(2))
  EACH(i, n) EACH(j, n) {
    double sum = -0.0;
    const double row = i % 5 ? 1 : -0.0, column = j == 7 ? INFINITY : 1;
    EACH(k, m) sum += (row * fabs(a[i * m + k])) * (column * (a[k * n + j] + 6));
    c[i * n + j] = sum;
  }
}

KERNEL(product_that_reads_its_sum) {
  PARALLEL(collapse(2))
  EACH(i, n) EACH(j, n) EACH(k, m) c[i * n + j] += a[i * m + k] * a[j * m + k] + b[i * n + j];
}

KERNEL(wedge_of_product) {
  PARALLEL(collapse(2))
  EACH(i, n) EACH(j, n) if (2 * j > i + 300) EACH(k, m) {
    c[i * n + j] += a[i * m + k] * a[k * n + j];
  }
}

// The first of each row alone reads what it writes.
KERNEL(row_leader) {
  PARALLEL(collapse(2))
  EACH(i, n) EACH(j, n) if (j == 0) EACH(k, m) c[i] += a[i * m + k] * b[i] * (k == 3);
}

KERNEL(neighbours_through_two_pointers) {
  PARALLEL()
  EACH(i, n * n / 4) {
    c[4 * i] = b[4 * i] + 1, c[4 * i + 1] = b[4 * i] + 2;
    c[4 * i + 3] = b[4 * i + 1] + b[4 * i + 2], c[4 * i + 2] = b[4 * i + 3];
  }
}

KERNEL(bytes_of_a_store) {
  PARALLEL()
  EACH(i, n * n) {
    c[i] = a[i] + 3;
    ((unsigned char*)b)[8 * i + 7] ^= 0x80;
    uint32_t high;
    memcpy(&high, (char*)&c[i] + 4, 4);
    c[i] += high >> 20;
  }
}

KERNEL(bins_on_both_sides) {
  PARALLEL()
  EACH(i, n * n) {
    ATOMIC c[5000 + (int)a[i] * (i % 700)] += 1;
    ATOMIC(c + 20000)[(int)a[i]] += 2;
  }
}

KERNEL(own_bin_read_back) {
  PARALLEL()
  EACH(i, n * n / 2) {
    const int own = i ^ 1;
    ATOMIC c[2 * own] += a[i];
    c[2 * own + 1] = b[2 * own];
  }
}

// The counters are aligned, and the pointer that they are reached from is not.
KERNEL(bins_after_a_header) {
  char* a_byte_in = (char*)c + 1;
  ACC(parallel loop if (offloads) present(a[:1], a_byte_in[:1]))
  OMP(target teams distribute parallel for if (offloads))
  EACH(i, n * n) { ATOMIC*(double*)(a_byte_in + 7 + 8 * (int)fabs(a[i])) += 1; }
}

static void (*const kernels[])(int, int, int, double*, double*, double*) = {
    transpose_in_place,
    store_then_strided_load,
    product_of_extremes,
    product_that_reads_its_sum,
    wedge_of_product,
    row_leader,
    neighbours_through_two_pointers,
    bytes_of_a_store,
    bins_on_both_sides,
    own_bin_read_back,
    bins_after_a_header};

static double data[2][3][room];

static void run(int offloads, int kernel, int shift, int overlaps) {
  double *a = data[offloads][0], *b = data[offloads][1], *c = data[offloads][2];
  EACH(i, 3 * room) data[offloads][i / room][i % room] = i * 7 % 11 - 5;
  ACC(data if (offloads) copyin(a[:room]))
  OMP(target data if (offloads) map(to : a[:room]))
  ACC(data if (offloads) copy(b[:room]))
  OMP(target data if (offloads) map(b[:room]))
  ACC(data if (offloads) copy(c[:room]))
  OMP(target data if (offloads) map(c[:room]))
  kernels[kernel](offloads, side - shift, depth - shift, a + shift, (overlaps ? c : b) + shift,
                  c + shift);
}

int main(void) {
  int wrong = 0;
  EACH(kernel, (int)(sizeof kernels / sizeof *kernels)) EACH(round, 3) {
    EACH(offloads, 2) run(offloads, kernel, round == 2, round == 1);
    EACH(i, room) {
      const double host = data[0][2][i], device = data[1][2][i];
      if (isnan(host) ? isnan(device) : !memcmp(&host, &device, sizeof host)) continue;
      printf("kernel %d, round %d: element %d is %g, not %g\n", kernel, round, i, device, host);
      wrong++;
      break;
    }
  }
  return wrong;
}
