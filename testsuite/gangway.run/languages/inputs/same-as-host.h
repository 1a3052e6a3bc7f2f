// SPDX-License-Identifier: GPL-3.0-or-later
// The main program of a test that defines `compute`: it runs that on the host and in a region, and
// compares what each run kept.  No function needs a directive, as every body is in sight.
#pragma once

#include <math.h>

#include "check.h"

enum { most_results = 4096 };

struct Result {
  int line;
  long long exact;
  double approximate;
  double tolerance;
};

struct Results {
  int one;  // no compiler knows its value
  int count;
  struct Result kept[most_results];
};

static void compute(struct Results* results);

__attribute__((noinline)) static void keep(struct Results* results, int line, long long exact,
                                           double approximate, double tolerance) {
  const struct Result result = {line, exact, approximate, tolerance};
  results->kept[results->count++] = result;
}

#define ONE (results->one)
#define KEEP(value) keep(results, __LINE__, (long long)(value), 0, 0)
#define KEEP_NEAR(value, tolerance) keep(results, __LINE__, 0, value, tolerance)
#define KEEP_FLOAT(value) KEEP_NEAR(value, 0)

static int is_near(double a, double b, double tolerance) {
  if (isnan(a) || isnan(b)) return isnan(a) && isnan(b);
  return a == b ? !signbit(a) == !signbit(b) : fabs(a - b) <= tolerance * fabs(a);
}

int main(void) {
  struct Results* host = (struct Results*)calloc(2, sizeof *host);
  struct Results* device = host + 1;
  host->one = device->one = 1;
  compute(host);
#ifdef _OPENACC
#pragma acc serial copy(device[:1])
#else
#pragma omp target map(device[:1])
#endif
  compute(device);

  CHECK(host->count > 0 && host->count == device->count);
  int wrong = 0;
  for (int i = 0; i < host->count; i++) {
    const struct Result* a = &host->kept[i];
    const struct Result* b = &device->kept[i];
    if (a->exact == b->exact && is_near(a->approximate, b->approximate, a->tolerance)) continue;
    printf("line %d: host %lld %.17g, device %lld %.17g\n", a->line, a->exact, a->approximate,
           b->exact, b->approximate);
    wrong++;
  }
  free(host);
  return wrong != 0;
}
