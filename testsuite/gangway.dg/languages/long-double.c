// SPDX-License-Identifier: GPL-3.0-or-later
// Copying a long double is fine, and so is arithmetic that no region reaches.
#pragma acc routine seq
long double never_called(long double x) { return x * x; }

int main(void) {
  long double x[2] = {1, 2};
#pragma acc serial copy(x)
  {
    x[0] = x[1];
    x[1] *= 3;  // { dg-error {no x87 long double arithmetic} }
  }
}
