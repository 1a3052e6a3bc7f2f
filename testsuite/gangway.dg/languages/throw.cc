// SPDX-License-Identifier: GPL-3.0-or-later
// The error names the chain of calls.
static int checked(int n) {
  if (n < 0) throw n;  // { dg-error {cannot throw an exception} }
  return n;
}

static int doubled(int n) {
  return 2 * checked(n);  // { dg-message {in 'checked', called from here} }
}

int main(int count, char** /*arguments*/) {
#pragma omp target map(count)
  count = doubled(count);  // { dg-message {in 'doubled', called from here} }
  return count;
}
