// SPDX-License-Identifier: GPL-3.0-or-later
// Control flow and variables in code that one thread of a gang or worker runs for the others.
// { dg-option-sets "-O0" "-O2" }
#include "check.h"

enum { rows = 13, columns = 100 };
static int a[rows][columns], b[rows];

#define EXPECT(value)            \
  for (int i = 0; i < rows; i++) \
    for (int j = 0; j < columns; j++) CHECK(a[i][j] == (value))

static void condition(void) {
  for (int i = 0; i < rows; i++) b[i] = i % 3;
#pragma acc parallel loop gang worker num_workers(4) vector_length(64) copy(a, b)
  for (int i = 0; i < rows; i++) {
    if (b[i]++ == 0) {
#pragma acc loop vector
      for (int j = 0; j < columns; j++) a[i][j] = j;
    } else {
#pragma acc loop vector
      for (int j = 0; j < columns; j++) a[i][j] = -b[i];
    }
  }
  EXPECT(i % 3 == 0 ? j : -(i % 3 + 1));
}

static void choice(void) {
#pragma acc parallel loop gang num_gangs(2) copyout(a)
  for (int i = 0; i < rows; i++) {
    int base = 0;
    switch (i % 4) {
      case 0: base = 7;  // fall through
      case 1:
#pragma acc loop worker vector
        for (int j = 0; j < columns; j++) a[i][j] = base + j;
        break;
      default:
#pragma acc loop worker
        for (int j = 0; j < columns; j++) a[i][j] = i;
    }
  }
  EXPECT(i % 4 == 0 ? 7 + j : i % 4 == 1 ? j : i);
}

// Each round reads what other lanes wrote in the round before.
static void rounds(void) {
#pragma acc parallel loop gang worker num_workers(3) copyout(a)
  for (int i = 0; i < rows; i++) {
    int turned[columns];
#pragma acc loop vector
    for (int j = 0; j < columns; j++) a[i][j] = j;
    while (a[i][0] != i) {
#pragma acc loop vector
      for (int j = 0; j < columns; j++) turned[j] = a[i][(j + 1) % columns];
#pragma acc loop vector
      for (int j = 0; j < columns; j++) a[i][j] = turned[j];
    }
  }
  EXPECT((i + j) % columns);
}

#pragma acc routine seq
__attribute__((noinline)) static int next_ticket(int* counter) { return ++*counter; }

static void call(void) {
  for (int i = 0; i < rows; i++) b[i] = 10 * i;
#pragma acc parallel loop gang num_workers(2) vector_length(64) copy(b) copyout(a)
  for (int i = 0; i < rows; i++) {
    const int ticket = next_ticket(&b[i]);
#pragma acc loop worker vector
    for (int j = 0; j < columns; j++) a[i][j] = ticket;
  }
  EXPECT(10 * i + 1);
  for (int i = 0; i < rows; i++) CHECK(b[i] == 10 * i + 1);
}

#pragma acc routine vector
__attribute__((noinline)) static int fill_unless_odd(int* row, int i) {
  if (i % 2 != 0) return -1;
#pragma acc loop vector
  for (int j = 0; j < columns; j++) row[j] = i + j;
  return row[columns - 1];
}

static void early_return(void) {
#pragma acc parallel loop gang worker num_workers(4) copyout(a)
  for (int i = 0; i < rows; i++) {
    int row[columns];
    const int last = fill_unless_odd(row, i);
#pragma acc loop vector
    for (int j = 0; j < columns; j++) a[i][j] = last < 0 ? 0 : last - row[j];
  }
  EXPECT(i % 2 != 0 ? 0 : columns - 1 - j);
}

// One iteration's write is seen after the loop, at each level.
static void shared_scalars(void) {
#pragma acc parallel loop gang num_gangs(3) num_workers(4) copyout(a)
  for (int i = 0; i < rows; i++) {
    int of_gang = -1;
#pragma acc loop worker
    for (int k = 0; k < 9; k++) {
      int of_worker = -1;
#pragma acc loop vector
      for (int j = 0; j < columns; j++)
        if (j == 7 * k + i) of_worker = j;
      if (k == i % 10) of_gang = of_worker;
    }
#pragma acc loop vector
    for (int j = 0; j < columns; j++) a[i][j] = of_gang;
  }
  EXPECT(i == 9 ? -1 : 7 * (i % 10) + i);
}

static void shared_arrays(void) {
  int of_gang[10];
#pragma acc parallel loop gang num_gangs(3) num_workers(4) private(of_gang) copyout(a)
  for (int i = 0; i < rows; i++) {
#pragma acc loop worker
    for (int k = 0; k < 10; k++) {
      int of_worker[40];
      int* through = of_worker;
#pragma acc loop vector
      for (int j = 0; j < 40; j++) through[j] = i + k * j;
      of_gang[k] = of_worker[39 - k];
    }
#pragma acc loop worker vector
    for (int j = 0; j < columns; j++) a[i][j] = of_gang[j % 10];
  }
  EXPECT(i + j % 10 * (39 - j % 10));
}

// Scalars that the directives forget to make private, as old C code declares them.
static void unlisted_scalars(void) {
  int i, j, k, sum, sign;
#pragma acc parallel loop gang copyout(a)
  for (i = 0; i < rows; i++) {
#pragma acc loop vector
    for (j = 0; j < columns; j++) {
      if (j % 2 == 0) sign = 1;
      if (j % 2 != 0) sign = -1;
      sum = 0;
      for (k = 0; k <= j; k++) sum += i;
      a[i][j] = sign * sum;
    }
  }
  EXPECT((j % 2 == 0 ? i : -i) * (j + 1));
}

static void carried_by_gang(void) {
  int count = 100;
#pragma acc parallel num_gangs(1) firstprivate(count) copyout(b)
#pragma acc loop gang
  for (int i = 0; i < rows; i++) b[i] = count++;
  for (int i = 0; i < rows; i++) CHECK(b[i] == 100 + i);
  CHECK(count == 100);
}

int main(void) {
  condition();
  choice();
  rounds();
  call();
  early_return();
  shared_scalars();
  shared_arrays();
  unlisted_scalars();
  carried_by_gang();
}
