// SPDX-License-Identifier: GPL-3.0-or-later
// What a device cannot do is an error where a region can reach it, and nowhere else.
// { dg-options "-O1 -fopenmp" }
#include <unistd.h>

#pragma omp declare target
long double never_called(long double x) { return x * x; }
#pragma omp end declare target

[[gnu::noinline]] static int checked(int n) {
  if (n < 0) throw n;  // { dg-error {cannot throw an exception} }
  return n;
}

int main(int count, char** /*arguments*/) {
  long double x = count;
#pragma omp target map(x)
  x *= 3;  // { dg-error {no x87 long double arithmetic} }
#pragma omp target map(count)
  count = checked(count);
#pragma omp target map(count)
  count = getpid();  // { dg-error {getpid} }
  return count;
}
