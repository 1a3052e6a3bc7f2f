// SPDX-License-Identifier: GPL-3.0-or-later
// Sections of member pointers and of rows, whether or not what holds the pointer is present.
// { dg-option-sets "-O0 -fopenacc" "-O2 -fopenmp" }
#include <stdlib.h>

#include "check.h"
#include "inputs/models.h"

#ifdef _OPENACC
#include <openacc.h>
#define IS_PRESENT(address) acc_is_present(address, 1)
#else
#include <omp.h>
#define IS_PRESENT(address) omp_target_is_present(address, omp_get_default_device())
#endif

enum { n = 20, height = 3 };

typedef struct Field {
  int size;
  int *now, *next;
  int step;
  int** rows;
  struct Field* inner;
} Field;

static int now[n], next[n], total;

#define ADVANCE(field) \
  for (int i = 0; i < (field).size; i++) (field).now[i] += (field).step

static void check_advanced(Field* field) {
  total += field->step;
  CHECK(field->now == now && field->next == next && now[0] == total && now[n - 1] == total);
  CHECK(!IS_PRESENT(now) && !IS_PRESENT(next) && !IS_PRESENT(field) && !IS_PRESENT(&field->now));
}

// A region finds the other members, though no directive has named them.
static void sections_alone(Field* field) {
  DATA_COPY(field->now [0:n]) {
    PARALLEL_LOOP
    ADVANCE(*field);
  }
  check_advanced(field);

  Field own = *field;
  own.now[0] += own.step;
  ENTER(own.now [1:n - 1])
  PARALLEL_LOOP
  for (int i = 1; i < own.size; i++) own.now[i] += own.step;
  LEAVE(own.now [1:n - 1])
  check_advanced(&own);
}

// No clause names these members, so they keep their distance.
static void unnamed_members(void) {
  static struct { int *begin, *end; } range = {next, next + n};
  long length[1] = {0};
  DATA_COPY(next, length) {
    PARALLEL_LOOP
    for (int i = 0; i < 1; i++) length[i] = range.end - range.begin;
  }
  CHECK(length[0] == n);
}

static void in_regions(Field* field, int none) {
  PARALLEL_LOOP_COPYING(field->now [0:n], field->next [0:none])
  ADVANCE(*field);
  check_advanced(field);

  PARALLEL_LOOP_COPYING(field->step, field->now [0:n])
  ADVANCE(*field);
  check_advanced(field);

  Field outer = {.inner = field};
  PARALLEL_LOOP_COPYING(outer.inner->now [0:n])
  ADVANCE(*outer.inner);
  check_advanced(field);
}

static void beside_other_members(Field* field) {
  DATA_COPY(field->size, field->step, field->now [0:n]) {
    PARALLEL_LOOP
    ADVANCE(*field);
  }
  check_advanced(field);

  ENTER(field->size, field->step, field->now [0:n])
  PARALLEL_LOOP
  ADVANCE(*field);
  LEAVE(field->now [0:n])
  LEAVE(field->size, field->step)
  check_advanced(field);
}

// The first is never attached, and so must not be detached.
static void before_the_structure(Field* field) {
  ENTER(field->next [0:n])
  ENTER(field [0:1], field->now [0:n])
  PARALLEL_LOOP
  ADVANCE(*field);
  LEAVE(field->next [0:n])
  LEAVE(field->now [0:n], field [0:1])
  check_advanced(field);
}

static void swap(Field* field) {
  int* old = field->now;
  field->now = field->next;
  field->next = old;
}

static void swapped(Field* field) {
  ENTER(field [0:1])
  ENTER(field->now [0:n], field->next [0:n])
  for (int round = 0; round < 2; round++) {
    PARALLEL_LOOP_COPYING(field->now [0:n])
    ADVANCE(*field);
    swap(field);
  }
  LEAVE(field->now [0:n], field->next [0:n])
  LEAVE(field [0:1])
  CHECK(next[n - 1] == field->step);
  check_advanced(field);
}

static void row_pointers(Field* field, int from) {
  int** rows = field->rows;
  ENTER(rows [0:height])
  for (int i = 0; i < height; i++) {
    ENTER(rows[i] [from:n - from])
  }
  PARALLEL_LOOP
  for (int i = 0; i < height; i++)
    for (int j = from; j < n; j++) rows[i][j] = i + j;
  for (int i = 0; i < height; i++) {
    LEAVE(rows[i] [from:n - from])
  }
  LEAVE(rows [0:height])

  for (int i = 0; i < height; i++) {
    PARALLEL_LOOP_COPYING(field->rows[i] [0:n])
    for (int j = 0; j < n; j++) field->rows[i][j] += field->step;
    CHECK(rows[i][0] == field->step && rows[i][n - 1] == i + n - 1 + field->step);
    CHECK(!IS_PRESENT(rows) && !IS_PRESENT(&rows[i][from]));
  }
}

int main(void) {
  int cells[height][n] = {0};
  int* rows[height] = {cells[2], cells[0], cells[1]};
  Field field = {n, now, next, 3, rows, NULL};
  // Nothing is mapped yet, and the device is not open.
  LEAVE(field.now [0:n])
  sections_alone(&field);
  unnamed_members();
  in_regions(&field, 0);
  beside_other_members(&field);
  before_the_structure(&field);
  swapped(&field);
  row_pointers(&field, 2);
}
