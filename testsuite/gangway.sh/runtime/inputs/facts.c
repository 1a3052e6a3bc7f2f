// SPDX-License-Identifier: GPL-3.0-or-later
// One kernel, whose launches break its facts one by one; or, with an argument, never do.
#include <stdio.h>
#include <stdlib.h>

enum { size = 1024 };

// With `to` equal to `from`, a load that is moved above the store before it goes wrong.
static void scan(double* to, const double* from, int rows, int width) {
#line 10
#pragma acc parallel loop present(to [0:rows * width], from [0:rows * width])
  for (int row = 0; row < rows; row++)
#pragma acc loop seq
    for (int k = 1; k < width; k++) to[row * width + k] = from[row * width + k - 1] + 1;
}

static void step(const char* name, double* to, const double* from, int width) {
  fprintf(stderr, "== %s\n", name);
  scan(to, from, 100, width);
#pragma acc wait
#pragma acc update self(to [0:100 * width])
  double sum = 0;
  for (int i = 0; i < 100 * width; i++) sum += to[i] * (1 + i % 7);
  printf("%s %.0f\n", name, sum);
}

// Only the member is mapped, so the pointer to the structure is outside its allocation.
static void scan_member(void) {
  static struct { double unmapped[size + size / 4], mapped[size]; } s;
  static double neighbour[size];
  double* same = s.mapped;
#pragma acc enter data copyin(neighbour)
#pragma acc enter data copyin(s.mapped)
  fprintf(stderr, "== member\n");
#line 10
#pragma acc parallel loop present(s.mapped, same [0:size])
  for (int row = 0; row < 100; row++)
#pragma acc loop seq
    for (int k = 1; k < 4; k++) s.mapped[row * 4 + k] = same[row * 4 + k - 1] + 1;
#pragma acc update self(s.mapped)
  printf("member %.0f\n", s.mapped[399]);
}

int main(int argc, char** argv) {
  double *a = calloc(size, sizeof *a), *b = calloc(size, sizeof *b);
#pragma acc enter data copyin(a [0:size])
#pragma acc enter data copyin(b [0:size])
  step("first", a, b, 4);
  if (argc > 1) {
    // Just enough launches for a variant, however short they are.
    for (int round = 0; round < 500; round++) scan(a, b, 100, 4);
#pragma acc wait
    return 0;
  }
  step("swapped", b, a, 4);
  step("shifted", a + 1, b, 4);
  step("wider", a, b, 6);
  step("same", a, a, 4);
  step("again", a, b, 4);
  scan_member();
}
