// SPDX-License-Identifier: GPL-3.0-or-later
// Members of *this in the private clauses of a lone `target`, and behind a reference to a pointer.
#include "check.h"

struct Counter {
  int scratch = 1;
  int start = 2;
  int table[3] = {3, 4, 5};
  int result = 0;
  int* cells = table;

  void run() {
#pragma omp target private(scratch) firstprivate(start, table)
    {
      scratch = ++start;
      table[1] += scratch;
      result = table[1];
    }
  }
};

static void through_reference(Counter*& counter, int* cells) {
  counter->cells = cells;
#pragma acc serial copy(counter->cells [0:2])
  counter->cells[1] = counter->start;
}

int main() {
  Counter counter;
  int cells[2] = {};
  Counter* pointer = &counter;
  through_reference(pointer, cells);
  CHECK(cells[1] == 2 && counter.cells == cells);

  counter.run();
  CHECK(counter.result == 7 && counter.scratch == 1 && counter.start == 2 && counter.table[1] == 4);
}
