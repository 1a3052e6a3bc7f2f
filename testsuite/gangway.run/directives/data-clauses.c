// SPDX-License-Identifier: GPL-3.0-or-later
// How OpenACC's clauses and directives bring variables to a region.
// { dg-option-sets "-O0" "-O2" }
#include <complex.h>
#include <openacc.h>

#include "check.h"

enum { n = 50 };

static int table[n], scale = 1;
#pragma acc declare create(table, scale)
static int linked[n];
#pragma acc declare link(linked)

#pragma acc routine seq
static int look_up(int i) { return scale * table[i]; }

static void declared(void) {
  int a[n];
  for (int i = 0; i < n; i++) table[i] = i, linked[i] = 1000;
  scale = 3;
#pragma acc update device(table, scale)
  scale = -1;
#pragma acc parallel loop copyout(a) copyin(linked)
  for (int i = 0; i < n; i++) a[i] = look_up(i) + scale + linked[i];
  for (int i = 0; i < n; i++) CHECK(a[i] == 3 * i + 1003);
}

static void scalars(_Bool flag, signed char tiny, float single, double real, double complex z) {
  struct {
    int values[3];
  } pair = {{1, 2, 3}}, changed = {{4, 5, 6}};
  double complex results[n];
#pragma acc parallel loop gang firstprivate(pair, changed) copyout(results) if (flag)
  for (int i = 0; i < n; i++) {
    changed.values[0] = i;
    results[i] = z * real + single + tiny + flag + pair.values[i % 3] + changed.values[0] +
                 changed.values[1];
  }
  for (int i = 0; i < n; i++) CHECK(results[i] == z * real + single + tiny + flag + i % 3 + i + 6);
  CHECK(changed.values[0] == 4);
}

static void device_pointers(void) {
  int a[n];
  int* raw = acc_malloc(sizeof a);
  int* unlisted = a;
#pragma acc parallel loop deviceptr(raw)
  for (int i = 0; i < n; i++) raw[i] = i;
#pragma acc enter data create(a)
    // A pointer that no clause names leads to the device's copy, if there is one.
#pragma acc parallel loop
  for (int i = 0; i < n; i++) unlisted[i] = 2 * raw[i];
#pragma acc host_data use_device(a)
  unlisted = a;
  CHECK(unlisted == acc_deviceptr(a));
#pragma acc parallel loop deviceptr(unlisted)
  for (int i = 0; i < n; i++) unlisted[i]++;
#pragma acc exit data copyout(a)
  for (int i = 0; i < n; i++) CHECK(a[i] == 2 * i + 1);
  acc_free(raw);
}

static void attached(void) {
  int first[n] = {0}, second[n] = {0};
  struct {
    int count, *values;
  } list = {n, first};
#pragma acc data copy(list, first, second)
  for (int round = 1; round <= 2; round++) {
    list.values = round == 1 ? first : second;
#pragma acc enter data attach(list.values)
#pragma acc parallel loop present(list)
    for (int i = 0; i < list.count; i++) list.values[i] = round;
#pragma acc exit data detach(list.values)
  }
  CHECK(list.values == second && first[n - 1] == 1 && second[0] == 2);
}

static void variable_lengths(int rows, int columns, int from) {
  double grid[rows][columns], scratch[columns], start[columns];
  for (int j = 0; j < columns; j++) start[j] = j;
#pragma acc parallel loop gang private(scratch) firstprivate(start) copyout(grid [from:rows - from])
  for (int i = from; i < rows; i++) {
#pragma acc loop vector
    for (int j = 0; j < columns; j++) scratch[j] = i + start[j];
#pragma acc loop vector
    for (int j = 0; j < columns; j++) grid[i][j] = scratch[columns - 1 - j];
  }
  for (int i = from; i < rows; i++)
    for (int j = 0; j < columns; j++) CHECK(grid[i][j] == i + columns - 1 - j);
}

// GCC copies these scalars, though they are firstprivate like any other.
static void declared_inside_data(void) {
  int a[4][n];
#pragma acc data copyout(a)
  {
    for (int round = 0; round < 4; round++) {
      int scratch, *row = a[round];
#pragma acc parallel loop async(round == 1 ? acc_async_sync : 1)
      for (int i = 0; i < n; i++) {
        scratch = round + i;
        row[i] = scratch;
      }
    }
#pragma acc wait
  }
  for (int i = 0; i < 4 * n; i++) CHECK(a[i / n][i % n] == i / n + i % n);
}

// Such a scalar is firstprivate, unless a construct names it or a loop reduces it.
static void scalars_inside_data(void) {
  int seen = 0;
#pragma acc data copy(seen)
  {
    int unnamed = 1, named = 2, sum = 3, serial_sum = 4;
#pragma acc enter data copyin(unnamed)
    unnamed = 5;
#pragma acc data copy(named)
#pragma acc parallel num_gangs(1)
    {
      seen = unnamed++;
      named++;
#pragma acc loop reduction(+ : sum)
      for (int i = 0; i < n; i++) sum++;
    }
#pragma acc exit data delete (unnamed)
#pragma acc serial
    {
      unnamed = named = 0;
#pragma acc loop reduction(+ : serial_sum)
      for (int i = 0; i < n; i++) serial_sum++;
    }
    CHECK(unnamed == 5 && named == 3 && sum == n + 3 && serial_sum == n + 4);
  }
  CHECK(seen == 5);
}

static void not_created(void) {
  int absent[n];
  int* seen;
#pragma acc data no_create(absent)
#pragma acc serial copyout(seen)
  seen = absent;
  CHECK(seen == absent);
}

// `later` is based on `values`, so restrict does not keep the two apart.
static void related_pointers(int* restrict values) {
  int* restrict same = values;
  int* later = same + 1;
#pragma acc parallel loop copy(same [0:2 * n]) present(later [0:1])
  for (int i = 0; i < 2 * n; i += 2) {
    same[i] = later[i];
    later[i] = i;
    same[i] += same[i + 1];
  }
}

int main(void) {
  int values[2 * n] = {0};
  declared();
  scalars(1, -3, 0.5F, 1e10, 2 + 3 * I);
  scalars(0, 7, -0.25F, 3, I);
  device_pointers();
  attached();
  not_created();
  declared_inside_data();
  scalars_inside_data();
  variable_lengths(9, 70, 2);
#pragma acc data copy(values)
  related_pointers(values);
  for (int i = 0; i < 2 * n; i++) CHECK(values[i] == (i & ~1));
}
