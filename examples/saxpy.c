// SPDX-License-Identifier: GPL-3.0-or-later
// y = a x + y on the GPU, then the sum of y.
//
//     gangway-gcc -O2 -fopenacc saxpy.c -o saxpy && ./saxpy
#include <openacc.h>
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  const int n = 1 << 20;
  const float a = 2;
  float* x = malloc(n * sizeof *x);
  float* y = malloc(n * sizeof *y);
  for (int i = 0; i < n; i++) {
    x[i] = i % 100;
    y[i] = 1;
  }

  double sum = 0;
#pragma acc parallel loop copyin(x[0:n]) copy(y[0:n]) reduction(+:sum)
  for (int i = 0; i < n; i++) {
    y[i] += a * x[i];
    sum += y[i];
  }

  double expected = 0;
  for (int i = 0; i < n; i++) expected += a * x[i] + 1;
  const char* device = acc_get_property_string(0, acc_get_device_type(), acc_property_name);
  printf("saxpy on %s: the sum is %.0f, which is %s\n", device, sum,
         sum == expected ? "right" : "WRONG");
  free(x);
  free(y);
  return sum != expected;
}
