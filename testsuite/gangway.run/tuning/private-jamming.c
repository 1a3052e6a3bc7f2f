// SPDX-License-Identifier: GPL-3.0-or-later
// Iterations that one thread runs together keep their private arrays apart, and those that don't
// exist read nothing.
#include "check.h"

enum { rows = 128, columns = 256, most_levels = 3 };
static int a[most_levels][rows + 1][columns], out[rows][columns];

#define FILL_AND_FOLD(column)                                                 \
  for (int k = 0; k < levels; k++) (column)[k] = a[k][j][i] + a[k][j + 1][i]; \
  int sum = 0;                                                                \
  for (int k = levels - 1; k >= 0; k--) sum = 2 * sum + (column)[k]

static void check_out(int levels) {
  for (int j = 0; j < rows; j++)
    for (int i = 0; i < columns; i++) {
      int column[most_levels];
      FILL_AND_FOLD(column);
      CHECK(out[j][i] == sum);
    }
}

static void columns_of(int levels) {
#pragma acc parallel loop collapse(2) copyin(a) copyout(out)
  for (int j = 0; j < rows; j++)
    for (int i = 0; i < columns; i++) {
      int large[2100];
      FILL_AND_FOLD(large);
      out[j][i] = sum;
    }
  check_out(levels);

#pragma acc parallel loop collapse(2) copyin(a) copyout(out)
  for (int j = 0; j < rows; j++)
    for (int i = 0; i < columns; i++) {
      int first[64], second[64];
      int* chosen = levels > 2 ? first : second;
      FILL_AND_FOLD(chosen);
      out[j][i] = sum;
    }
  check_out(levels);

  int of_gang[levels];
#pragma acc parallel private(of_gang) copyin(a) copyout(out)
#pragma acc loop gang collapse(2)
  for (int j = 0; j < rows; j++)
    for (int i = 0; i < columns; i++) {
      FILL_AND_FOLD(of_gang);
      out[j][i] = sum;
    }
  check_out(levels);
}

static void short_vector_loop(int length) {
#pragma acc parallel loop gang vector_length(128) copyout(out)
  for (int j = 0; j < 8; j++) {
    int table[80];
    table[0] = j;
    for (int k = 1; k < length; k++) table[k] = table[k - 1] + 1;
#pragma acc loop vector
    for (int i = 0; i < length; i++) out[j][i] = table[i];
  }
  CHECK(out[7][length - 1] == 6 + length);
}

int main(int argc, char** argv) {
  for (int k = 0; k < most_levels; k++)
    for (int j = 0; j <= rows; j++)
      for (int i = 0; i < columns; i++) a[k][j][i] = (k + 3 * j + 7 * i) % 101;
  columns_of(argc + 2);
  short_vector_loop(argc + 69);
}
