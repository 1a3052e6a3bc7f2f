// SPDX-License-Identifier: GPL-3.0-or-later
// { dg-options "-fopenacc -fopenmp" }
// { dg-additional-sources "../../gangway.run/openmp/inputs/orphans.c" }
#pragma acc routine seq
int thread_number(void);

int main(void) {
  int number;
#pragma acc serial copyout(number)  // { dg-error {uses OpenMP's threads or teams} }
  number = thread_number();
  return number;
}
