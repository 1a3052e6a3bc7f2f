// SPDX-License-Identifier: GPL-3.0-or-later
// Each mix of single and partitioned modes runs each statement as often as OpenACC says.
// { dg-option-sets "-O0 -fopenacc" "-O2 -fopenacc" }
#include <string.h>

#include "check.h"
#include "inputs/models.h"

enum { gangs = 3, outer = 5, middle = 7, inner = 70 };
static int counts[4][outer * middle * inner];

static void expect(int repeats) {
  const int sizes[] = {1, outer, outer * middle, outer * middle * inner};
  for (int depth = 0; depth < 4; depth++)
    for (int i = 0; i < sizes[3]; i++)
      CHECK(counts[depth][i] == (i >= sizes[depth] ? 0 : depth == 0 ? 2 * gangs : 2 * repeats));
  memset(counts, 0, sizeof counts);
}

#define COUNT(depth, position) ACC(atomic) counts[depth][position]++

// Counts before and after each loop.  Without a gang loop, every gang does everything.
#define NEST(sizes, first, second, third, repeats)                    \
  do {                                                                \
    ACC(parallel num_gangs(gangs) sizes copy(counts)) {               \
      COUNT(0, 0);                                                    \
      ACC(loop first) for (int i = 0; i < outer; i++) {               \
        COUNT(1, i);                                                  \
        ACC(loop second) for (int j = 0; j < middle; j++) {           \
          COUNT(2, i* middle + j);                                    \
          ACC(loop third) for (int k = 0; k < inner; k++) {           \
            ACC(atomic) counts[3][(i * middle + j) * inner + k] += 2; \
          }                                                           \
          COUNT(2, i* middle + j);                                    \
        }                                                             \
        COUNT(1, i);                                                  \
      }                                                               \
      COUNT(0, 0);                                                    \
    }                                                                 \
    expect(repeats);                                                  \
  } while (0)

static void sizes_at_run_time(int workers, int lanes) {
  NEST(num_workers(workers) vector_length(lanes), gang, worker, vector, 1);
}

int main(void) {
  NEST(, gang, worker, vector, 1);
  NEST(, gang, worker, seq, 1);
  NEST(, gang, seq, vector, 1);
  NEST(, gang, seq, seq, 1);
  NEST(, seq, worker, vector, gangs);
  NEST(, worker, seq, seq, gangs);
  NEST(, seq, vector, seq, gangs);
  NEST(, seq, seq, seq, gangs);
  NEST(, gang worker, seq, vector, 1);
  NEST(, gang, worker vector, seq, 1);
  NEST(, gang vector, seq, seq, 1);
  NEST(, gang worker vector, seq, seq, 1);
  NEST(, independent, independent, independent, 1);
  NEST(, gang(static : 2), auto, vector, 1);
  NEST(num_workers(4) vector_length(64), gang, worker, vector, 1);
  NEST(num_workers(2) vector_length(512), gang, worker, vector, 1);
  NEST(vector_length(1024), gang, seq, vector, 1);
  sizes_at_run_time(3, 32);
  sizes_at_run_time(2, 128);
}
