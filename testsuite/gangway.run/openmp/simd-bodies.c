// SPDX-License-Identifier: GPL-3.0-or-later
// Bodies of `simd` loops on which GCC crashes if it copies the loop for its own nvptx back end.
#include "check.h"

__attribute__((noipa)) static void fill(int n, int width, int* sums, double* halves) {
#pragma omp target parallel for simd map(from : sums[:n])
  for (int i = 0; i < n; i++) {
    int row[width];
    for (int j = 0; j < width; j++) row[j] = i + j;
    sums[i] = row[i % width];
  }

#pragma omp target teams distribute parallel for simd map(from : halves[:n])
  for (int i = 0; i < n; i++) {
    double half = 0.5;
#pragma omp atomic
    half += i;
    halves[i] = half;
  }
}

int main(void) {
  int sums[100];
  double halves[100];
  fill(100, 7, sums, halves);
  for (int i = 0; i < 100; i++) CHECK(sums[i] == i + i % 7 && halves[i] == i + 0.5);
}
