// SPDX-License-Identifier: GPL-3.0-or-later
// isl would take many minutes to find the range of these subscripts, in few of its operations.
// { dg-options "-fopt-info-omp" }
// { dg-final { scan-messages {the nest is too complex} } }
void f(int n, int* a) {
#pragma acc kernels copy(a[:20000])
  for (int i = 0; i < n - 1; i++)
    a[(i + i % 1000 * 2 + 1) % 20000] = a[(i - i % 1000) % 20000] + a[12927];
}

int main(void) {}
