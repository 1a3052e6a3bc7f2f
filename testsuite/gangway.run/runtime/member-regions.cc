// SPDX-License-Identifier: GPL-3.0-or-later
// A region in a member function maps *this, and attaches each pointer that it uses.  That takes one
// copy each way, and leaves the object with its own pointers and the region's changes.
// { dg-final { scan-trace-not {upload[^\n]* bytes=8\n} } }
#include "check.h"

struct Grid {
  int* before;
  int last = 0;
  int* after;
  int n = 50;

  void step() {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < n; i++) {
      after[i] = before[i] + i;
      if (i == n - 1) last = after[i];
    }
  }
};

int main() {
  int a[50] = {}, b[50];
  a[49] = 3;
  Grid grid{a, 0, b};
#pragma omp target data map(to : a) map(from : b)
  grid.step();
  CHECK(grid.before == a && grid.after == b && grid.last == 52 && b[7] == 7);
}
