// SPDX-License-Identifier: GPL-3.0-or-later
// Chained regions in a random order with copies, frees, queues and changes of the pointers that
// they follow.  The host does the same to a model of the device's memory.
// { dg-option-sets "-O2 -fopenacc" "-O2 -fopenmp" }
// { dg-set-target-env-var GANGWAY_CHAIN 1 }
#include "check.h"

#define PRAGMA(...) _Pragma(#__VA_ARGS__)
#ifdef _OPENACC
#define DIRECTIVE(openacc, openmp) PRAGMA(acc openacc)
#else
#define DIRECTIVE(openacc, openmp) PRAGMA(omp openmp)
#endif
#define EACH for (int i = 0; i < n; i++)
#define ON_DEVICE(openacc, openmp) DIRECTIVE(parallel loop openacc, target teams loop openmp) EACH

enum { n = 40, rows = 4 };
static unsigned data[rows][n], model[rows][n];
static struct Pair { unsigned *to, *from; } pair = {data[0], data[1]};
static int to_row = 0;

// A call of `rand` would end the chain.
static unsigned draw(unsigned limit) {
  static unsigned long state = 1;
  state = state * 6364136223846793005 + 1;
  return (state >> 33) % limit;
}

static void mix(int x, int y) {
  unsigned *a = data[x], *b = data[y];
  ON_DEVICE(, ) a[i] = a[i] * 3 + b[n - 1 - i] + 1;
  EACH model[x][i] = model[x][i] * 3 + model[y][n - 1 - i] + 1;
}

static void follow_pair(void) {
  const struct Pair* p = &pair;
  ON_DEVICE(, ) p->to[i] += p->from[n - 1 - i];
  EACH model[to_row][i] += model[1 - to_row][n - 1 - i];
}

static void swap_pair(void) {
  struct Pair* p = &pair;
  DIRECTIVE(serial present(p [0:1]), target)
  *p = (struct Pair){p->from, p->to};
  to_row = 1 - to_row;
}

static void pass_through_temporary(int x, int y) {
  unsigned *a = data[x], *b = data[y], temporary[n];
  DIRECTIVE(data copyout(temporary), target data map(from : temporary)) {
    ON_DEVICE(, ) temporary[i] = a[i] + 1;
    ON_DEVICE(, ) b[i] += temporary[n - 1 - i];
  }
  EACH CHECK(temporary[i] == model[x][i] + 1);
  EACH model[y][i] += temporary[n - 1 - i];
}

static void use_queues(int x, int y) {
  unsigned *a = data[x], *b = data[y];
  ON_DEVICE(async(1), nowait depend(out : a[0])) a[i] *= 5;
  ON_DEVICE(async(2) wait(1), nowait depend(in : a[0])) b[i] += a[i];
  DIRECTIVE(wait, taskwait)
  EACH model[y][i] += model[x][i] *= 5;
}

static void upload(int x) {
  unsigned* a = data[x];
  EACH a[i] = model[x][i] = draw(1000);
  DIRECTIVE(update device(a [0:n]), target update to(a [0:n]))
}

static void check_sum(int x) {
  unsigned *a = data[x], sum = 0;
  ON_DEVICE(reduction(+ : sum), reduction(+ : sum)) sum += a[i];
  EACH sum -= model[x][i];
  CHECK(sum == 0);
}

int main(void) {
  DIRECTIVE(enter data copyin(data, pair), target enter data map(to : data, pair))
  DIRECTIVE(enter data attach(pair.to, pair.from),
            target enter data map(to
                                  : pair.to [0:n], pair.from [0:n]))
  for (int step = 0; step < 500; step++) {
    const int x = draw(rows), y = (x + 1 + draw(rows - 1)) % rows;
    switch (draw(7)) {
      case 0:
        for (int count = draw(30); count > 0; count--) mix(x, y), follow_pair();
        break;
      case 1: follow_pair(); break;
      case 2: swap_pair(); break;
      case 3: pass_through_temporary(x, y); break;
      case 4: use_queues(x, y); break;
      case 5: upload(x); break;
      default: check_sum(x);
    }
  }
}
