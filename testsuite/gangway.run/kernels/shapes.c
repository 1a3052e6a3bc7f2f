// SPDX-License-Identifier: GPL-3.0-or-later
// What stands around and inside the nests of a `kernels` region.  Each function runs on the host
// and on the device, over whole numbers, so that the two agree in any order of summation.
// { dg-option-sets "-O0" "-O2" }
// { dg-options "-lm" }
#include <math.h>
#include <string.h>

#include "check.h"

enum { side = 23, area = side * side };
typedef struct {
  double x, y;
  int hits;
} Particle;
static struct Data {
  double a[area], b[area], c[area];
  int index[area], bins[8];
  Particle particles[side];
  double result;
} data;

static double iterate_until_still(int on, int n, double* restrict a, double* restrict b) {
  double change = 1e9;
  int rounds = 0;
#pragma acc kernels if (on)
  while (change > 1 && rounds < 40) {
    change = 0;
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) {
        b[i * n + j] = floor((a[(i - 1) * n + j] + a[i * n + j + 1]) / 2);
        change = fmax(change, fabs(b[i * n + j] - a[i * n + j]));
      }
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) a[i * n + j] = b[i * n + j];
    rounds++;
  }
  return change + 1000 * rounds;
}

static double swap_pointers(int on, int n, double* a, double* b) {
#pragma acc kernels if (on)
  {
    double *from = a, *to = b;
    for (int t = 0; t < n / 4; t++) {
      for (int i = 1; i < n; i++)
        for (int j = 0; j < n; j++) to[i * n + j] = from[(i - 1) * n + j] + t;
      double* old = from;
      from = to;
      to = old;
    }
  }
  return 0;
}

static double scalars_between_nests(int on, int n, double* a, double* b) {
  double sum = 3, largest = -1, last = -7, scale = 1, other = 2;
  int found = 0, count = 0;
#pragma acc kernels if (on)
  for (int t = 0; t < n / 7; t++) {
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        const double x = a[i * n + j];
        sum += x;
        if (x > largest) largest = x;
        if (x > 50) count++;
        last = x + i;
      }
    const double old = scale;
    scale = other + fmod(sum, 3);
    other = old;
    for (int i = 0; i < n * n; i++)
      if (a[i] == 17) found = 1;
    if (sum > 30000)
      for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) b[i * n + j] += scale + count;
  }
  return sum + 3 * largest + 5 * last + 7 * found + 11 * count + other;
}

static double choose_a_nest(int on, int n, double* a, double* b) {
#pragma acc kernels if (on)
  for (int t = 0; t < n / 3; t++) switch ((int)a[t] % 4) {
      case 0:
        for (int i = 0; i < n * n; i++) b[i] += 1;
        break;
      case 1:
      case 3:
        for (int i = 0; i < n * n; i++) b[i] *= 2;
        break;
      default: b[t] = -1;
    }
  return 0;
}

static double indirect(int on, int n, double* a, double* b) {
  int* index = data.index;
  int* bins = data.bins;
  double total = 1;
#pragma acc kernels if (on)
  {
#pragma acc loop independent
    for (int i = 0; i < n * n; i++) b[index[i]] = a[i];
    for (int i = 1; i < n; i++) a[index[i]] += a[index[i - 1]];
#pragma acc loop independent reduction(+ : total)
    for (int i = 0; i < n * n; i++) {
      total += b[index[i]];
#pragma acc atomic
      bins[index[i] % 8]++;
    }
  }
  return total;
}

static double private_array(int on, int n, double* a, double* b) {
#pragma acc kernels if (on)
  for (int i = 0; i < n; i++) {
    double row[side];
    for (int j = 0; j < n; j++) row[j] = a[i * n + j] + j;
    for (int j = 0; j < n; j++) b[i * n + j] = row[n - 1 - j];
  }
  return 0;
}

static double work_array(int on, int n, double* a, double* b) {
#pragma acc kernels if (on)
  for (int r = 0; r < n / 5; r++)
    for (int q = 0; q < 4; q++) {
      double* row = a + (r * 4 + q) * n;
      for (int j = 0; j < n; j++) b[j] = row[n - 1 - j] + j;
      for (int j = 0; j < n; j++) row[j] = b[j];
    }
  return 0;
}

static double array_across_nests(int on, int n, double* a, double* b) {
#pragma acc kernels if (on)
  {
    double work[area];
    for (int t = 0; t < n / 7; t++)
      for (int i = 0; i < n * n; i++) b[i] = work[i] = (t ? work[i] : 0) + a[i];
  }
  return 0;
}

static double unsigned_edges(int on, int count, double* a, double* b) {
  const unsigned n = count;
#pragma acc kernels if (on)
  {
    for (unsigned i = 0; i < n; i++)
      for (unsigned j = 0; j < n; j++)
        b[i * n + j] = (j > 0 ? a[i * n + j - 1] : 0) + (j >= 2 && j <= 9 ? a[j * n + i] : 1);
    for (size_t i = 0; i < n; i++) a[i * n] = a[i * n + n - 1];
    for (int i = 0; i < count * count; i++) b[(unsigned char)i] += i;
  }
  return 0;
}

static double structures(int on, int n, double* a, double* b) {
  Particle* p = data.particles;
#pragma acc kernels if (on)
  for (int i = 0; i < n; i++) {
    double fx = 0, fy = 0;
    for (int j = 0; j < n; j++) {
      fx += a[j] - a[i];
      fy += a[j] * b[i];
    }
    p[i].x += fx;
    p[i].y = fy;
    p[i].hits++;
  }
  return 0;
}

static double in_place(int on, int n, double* a, double* b) {
#pragma acc kernels if (on)
  {
    for (int i = 0; i < n * n - 1; i++) a[i] = a[i + 1] + 1;
    for (int i = 0; i < n; i++)
      for (int j = 0; j < i; j++) {
        const double t = a[i * n + j];
        a[i * n + j] = a[j * n + i];
        a[j * n + i] = t;
      }
    for (int i = 1; i < n; i++)
      for (int j = 1; j < n; j++) b[i * n + j] += fmax(b[(i - 1) * n + j], b[i * n + j - 1]);
    memset(a, 0, n * sizeof *a);
  }
  return 0;
}

static double auto_loop(int on, int n, double* a, double* b) {
#pragma acc parallel loop auto if (on)
  for (int i = 0; i < n * n; i++) b[i] = a[i] + 1;
  return 0;
}

static double outer_directive(int on, int n, double* a, double* b) {
  const int rows = a + 1 == b ? 1 : n;
#pragma acc parallel loop if (on)
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < n; j++) b[i * n + j] = a[i * n + j] + j;
  return 0;
}

typedef double Case(int on, int n, double* a, double* b);

static void run(Case* function, int on, int n, int distance) {
  memset(&data, 0, sizeof data);
  for (int i = 0; i < area; i++) {
    data.a[i] = i * 37 % 101;
    data.b[i] = i * 11 % 13;
    data.index[i] = n ? i * 29 % (n * n) : 0;
  }
  double result;
#pragma acc data copy(data) if (on)
  result = function(on, n, data.a, (double*)&data + distance);
  data.result = result;
}

static void compare(Case* function, int n, int distance) {
  run(function, 0, n, distance);
  static struct Data expected;
  memcpy(&expected, &data, sizeof data);
  run(function, 1, n, distance);
  CHECK(memcmp(&expected, &data, sizeof data) == 0);
}

int main(void) {
  Case* const apart[] = {iterate_until_still, indirect};
  Case* const overlapping[] = {swap_pointers,      scalars_between_nests,
                               choose_a_nest,      private_array,
                               array_across_nests, unsigned_edges,
                               structures,         in_place,
                               auto_loop,          work_array,
                               outer_directive};
  for (size_t i = 0; i < sizeof apart / sizeof *apart; i++) {
    compare(apart[i], side, area);
    compare(apart[i], 0, area);
  }
  for (size_t i = 0; i < sizeof overlapping / sizeof *overlapping; i++) {
    compare(overlapping[i], side, area);
    compare(overlapping[i], 0, area);
    compare(overlapping[i], side - 2, 1);
  }
}
