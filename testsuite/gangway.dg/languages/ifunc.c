// SPDX-License-Identifier: GPL-3.0-or-later
static int plain(int n) { return n + 1; }
static int (*choose(void))(int) { return plain; }
int next(int n) __attribute__((ifunc("choose")));

int main(void) {
  int n = 0;
#pragma omp target map(n)
  n = next(n);  // { dg-error {'next' has no code for the device} }
  return n;
}
