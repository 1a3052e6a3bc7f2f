// SPDX-License-Identifier: GPL-3.0-or-later
// A declared variable's constructor attaches a member and runs a region, and then the device gets
// the rest of the object.  Another initializer uses it at once.
// { dg-option-sets "-O0" "-O2" }
#include "check.h"

struct Table {
  Table() : heap(new long[10]{0, 1, 2}), length(10) {
#pragma acc enter data copyin(heap [0:10])
    long* cells = inside;
#pragma acc parallel loop present(cells [0:10])
    for (int i = 0; i < 10; i++) cells[i] = 10 * i;
  }
  long* heap;
  long length;
  long inside[10];
};

Table table;
#pragma acc declare copyin(table)

static long read_table() {
  long sum = 0;
#pragma acc serial copyout(sum)
  sum = table.heap[2] + table.inside[3] + 100 * table.length;
  return sum;
}

const long early = read_table();

int main() { CHECK(early == 1032 && read_table() == 1032); }
