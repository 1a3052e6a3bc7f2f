// SPDX-License-Identifier: GPL-3.0-or-later
// Each case is a plain loop, chosen by the argument.  It prints a checksum of what it computed.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { side = 40, area = side * side };
static double a[area], b[area], total;
static int size = side - 3;

static double blend(double x, double y) { return 0.25 * x + sqrt(y); }

static void smooth(int n, double* to, const double* from) {
  for (int i = 1; i < n; i++)
    for (int j = 0; j < n - 1; j++) to[i * side + j] = blend(from[(i - 1) * side + j + 1], j);
}

static void steps(void) {
  for (int t = 0; t < 5; t++) {
    smooth(size, b, a);
    smooth(size, a, b);
  }
}

static double converges(double change, int most) {
  int round = 0;
  while (change > 2 && round < most) {
    smooth(size, b, a);
    change = 0;
    for (int i = side; i < size * side; i++) {
      if (b[i] - a[i] > change) change = b[i] - a[i];
      a[i] = b[i];
    }
    round++;
  }
  return change + 100 * round;
}

static long results(void) {
  long count = 0;
  int i, j = 0;
  for (i = 0; i < size; i++)
    for (j = 0; j < size; j++) count += a[i * side + j] > 7;
  return count + 1000 * i + 100000 * j;
}

static void ordered_sum(void) {
  for (int i = 0; i < size; i++)
    for (int j = 0; j < size; j++) total += a[i * side + j] / 3;
}

// `few` ends with its page, and the condition keeps the loop inside it.
static void beyond_the_end(void) {
  const long page = sysconf(_SC_PAGESIZE);
  char* pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages + page, page, PROT_NONE);
  const double* few = (double*)(pages + page) - 2;
  for (int i = 0; i < size; i++)
    for (int j = 0; j < size; j++)
      if (a[j] < 2) b[i * side + j] = j < 2 * a[j] + 1 ? few[j] + 1 : 2;
}

static void wraps(unsigned start) {
  for (unsigned i = 0; i < (unsigned)size; i++)
    for (unsigned j = 0; j < (unsigned)size; j++) b[start * start + i * size + j] = a[j];
}

struct {
  int rows, columns;
  double* cells;
} grid = {side, side, b};

static void bounds_in_structure(void) {
  for (int i = 0; i < grid.rows; i++)
    for (int j = 0; j < grid.columns; j++) grid.cells[i * grid.columns + j] = i + j;
}

static const double steel[] = {7800, 210}, water[] = {1000, 2};
const double* materials[area];
double (*laws[area])(double, double);

static void table(void) {
  for (int i = 0; i < area; i++) b[i] = (a[i] > 3 ? steel[i % 2] : 1) + water[i % 2];
}

__attribute__((noinline)) static const double* material(double x) { return x > 3 ? steel : water; }

static void addresses(void) {
  for (int i = 0; i < area; i++) materials[i] = a[i] > 3 ? steel : water;
  for (int i = 0; i < area; i++) b[i] = materials[i] == water;
  for (int i = 0; i < area; i++) laws[i] = a[i] > 3 ? blend : NULL;
  for (int i = 0; i < area; i++) materials[i] = material(a[i]);
  total = *materials[5] + laws[5](1, 4);
}

static union {
  int flag;
  char page[1 << 16];
} owned __attribute__((aligned(1 << 16)));

static void raise_flag(void) {
  for (int i = 0; i < area; i++) {
    b[i] = 2 * a[i];
    if (a[i] < 0) owned.flag |= 1;
  }
}

// A flag that the loop does not store to may be another thread's, so a store must not happen.
static void flags(void) {
  mprotect(&owned, sizeof owned, PROT_READ);
  raise_flag();
  mprotect(&owned, sizeof owned, PROT_READ | PROT_WRITE);
  a[7] = -1;
  raise_flag();
  total = owned.flag;
}

int main(int argc, char** argv) {
  for (int i = 0; i < area; i++) a[i] = strtol("13", NULL, 10) * i % 12;
  const char* name = argv[argc - 1];
  if (!strcmp(name, "steps")) steps();
  if (!strcmp(name, "converges")) total = converges(9, argc * 10);
  if (!strcmp(name, "overlap")) smooth(size, a + 1, a);
  if (!strcmp(name, "results")) total = results();
  if (!strcmp(name, "ordered_sum")) ordered_sum();
  if (!strcmp(name, "beyond_the_end")) beyond_the_end();
  if (!strcmp(name, "wraps")) wraps(argc << 15);
  if (!strcmp(name, "bounds_in_structure")) bounds_in_structure();
  if (!strcmp(name, "table")) table();
  if (!strcmp(name, "addresses")) addresses();
  if (!strcmp(name, "flag")) flags();
  for (int i = 0; i < area; i++) total = total * 0.99 + a[i] + 2 * b[i];
  printf("%a\n", total);
}
