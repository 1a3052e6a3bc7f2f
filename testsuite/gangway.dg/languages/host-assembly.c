// SPDX-License-Identifier: GPL-3.0-or-later
int main(void) {
  unsigned low = 0, high = 0;
#pragma omp target map(low, high)
  __asm__ volatile("rdtsc" : "=a"(low), "=d"(high));  // { dg-error {this asm is for x86} }
  return low == high;
}
