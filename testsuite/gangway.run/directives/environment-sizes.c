// SPDX-License-Identifier: GPL-3.0-or-later
// GOMP_OPENACC_DIM gives the sizes that a region leaves open.
// { dg-set-target-env-var GOMP_OPENACC_DIM 7:3 }
// { dg-final { scan-trace {gangs=7 workers=3 } } }
// { dg-final { scan-trace {gangs=2 workers=3 } } }
#include "check.h"

enum { rows = 20, columns = 9 };
static int a[rows][columns];

int main(void) {
#pragma acc parallel loop gang copy(a)
  for (int i = 0; i < rows; i++) {
#pragma acc loop worker
    for (int j = 0; j < columns; j++) a[i][j] = __builtin_goacc_parlevel_size(0);
  }
#pragma acc parallel loop gang num_gangs(2) copy(a)
  for (int i = 0; i < rows; i++) {
#pragma acc loop worker
    for (int j = 0; j < columns; j++) a[i][j] += 10 * __builtin_goacc_parlevel_size(1);
  }
  CHECK(a[0][0] == 37 && a[rows - 1][columns - 1] == 37);
}
