// SPDX-License-Identifier: GPL-3.0-or-later
// GCC still checks the directives that Gangway lowers.
// { dg-do compile }
void clear(int n, int* a) {
#pragma acc parallel loop vector copyout(a [0:n * n])  // { dg-message {containing loop here} }
  for (int i = 0; i < n; i++) {
#pragma acc loop worker  // { dg-error {incorrectly nested OpenACC loop parallelism} }
    for (int j = 0; j < n; j++) a[i * n + j] = 0;
  }
}
