// SPDX-License-Identifier: GPL-3.0-or-later
// Work that is still queued when `main` returns gets its data, prints, and copies its results back.
// { dg-output {device saw 7\nhandler saw 8} }
#include <stdio.h>
#include <stdlib.h>

enum { n = 1 << 18 };
static int a[n];

static void report(void) {
#pragma acc wait
  printf("handler saw %d\n", a[n - 1]);
}

int main(void) {
  atexit(report);
  a[n - 1] = 7;
  // The rest has to wait behind these two.
  unsigned state = 1;
#pragma acc serial copy(state) async
  for (int i = 0; i < 100000; i++) state = state * state + i;
#pragma acc serial copy(a) async
  printf("device saw %d\n", a[n - 1]++);
}
