// SPDX-License-Identifier: GPL-3.0-or-later
// A copy of old values keeps the array's alignment, and reads nothing that the program does not.
// { dg-options "-fopt-info-omp" }
// { dg-final { scan-messages-times {a copy of old values, then} 4 } }
#include "check.h"

enum { rows = 6, columns = 700, cells = rows * columns };

static void fields(void) {
  static struct {
    int id, alive;
    double x;
  } p[cells];
  for (int i = 0; i < cells; i++) p[i].alive = i % 3, p[i].x = i;
#pragma acc kernels copy(p)
  for (int i = 0; i < cells - 1; i++)
    if (p[i].alive) p[i].x = p[i + 1].x - p[i].x;
  for (int i = 0; i < cells - 1; i++) CHECK(p[i].x == (i % 3 ? 1 : i));
}

static void masked(double* a, int* has_north) {
  for (int c = 0; c < cells; c++) a[c] = c, has_north[c] = c < cells - columns;
#pragma acc kernels copy(a[:cells]) copyin(has_north[:cells])
  for (int c = 0; c < cells; c++)
    if (has_north[c]) a[c] = a[c + 1] + a[c + columns];
  for (int c = 0; c < cells; c++) CHECK(a[c] == (has_north[c] ? 2 * c + 1 + columns : c));
}

// The far corner of the box around a triangle is not mapped.
static void triangle(double* a, int n) {
  for (int c = 0; c <= n * n; c++) a[c] = c;
#pragma acc kernels copy(a[:n * n + 1])
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n - 1 - i; j++) a[i * n + j] = a[(i + 2) * n + j] + a[i * n + j + 1];
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n - 1 - i; j++) CHECK(a[i * n + j] == 2 * (i * n + j + n) + 1);
}

static void shift(double* a, int n) {
  for (int c = 0; c < n * n; c++) a[c] = c;
#pragma acc kernels copy(a[:n * n])
  for (int c = 0; c < n * n - 1; c++) a[c] = a[c + 1];
  for (int c = 0; c < n * n - 1; c++) CHECK(a[c] == c + 1);
}

int main(int argc, char** argv) {
  static double a[cells];
  static int mask[cells];
  fields();
  masked(a, mask);
  triangle(a, 59 + argc);
  shift(a, 59 + argc);
}
