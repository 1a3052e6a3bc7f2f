// SPDX-License-Identifier: GPL-3.0-or-later
/* Joins a Fortran program to the harness; yardstick.f90 declares these functions.  */
#include "yardstick.h"

void program_setup(void);
void program_step(void);
static void setup(void) { program_setup(); }
static void step(void) { program_step(); }

int yardstick_pick(int on_gpu, int on_cpu) { return pick(on_gpu, on_cpu); }
void yardstick_time_each_of(int launches) { launches_per_step = launches; }
void yardstick_result_array(double *array, int count) {
  adopt(array, count * sizeof *array, RESULT_F64);
}
void yardstick_randomize(double *array, int count, double low, double width) {
  randomize(array, count, low, width);
}
