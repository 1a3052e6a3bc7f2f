// SPDX-License-Identifier: GPL-3.0-or-later
// What -fopt-info-omp says about loops with directives.
// { dg-options "-fopenacc -fopenmp -fopt-info-omp" }
// { dg-final { scan-messages-times {implicitly copied} 3 } }
// { dg-final { scan-messages-times {stride from} 2 } }
enum { n = 512 };
static double a[n][n], b[n][n];

double rows(int count, const int* order) {
  const float weights[3] = {count, 2, 1};
  double top = 0;
  // { dg-message {'weights' is implicitly copied in, unless it is present: 12 bytes} .+3 }
  // { dg-message {'a' is implicitly copied in and out, .*: 2097152 bytes} .+2 }
  // { dg-message {loop runs on 40 gangs, reduction\(max:top\)} .+1 }
#pragma acc parallel loop gang num_gangs(40) reduction(max : top) copyin(order [0:n]) copy(b, top)
  for (int i = 0; i < count; i++) {
#pragma acc loop vector  // { dg-message {runs on 32 vector lanes \(or 256, by the trip counts\)} }
    for (int j = 0; j < count; j++) {
      double x = b[i][order[j]];     // { dg-message {load's stride .* is irregular} }
      a[j][i] = x * weights[i % 3];  // { dg-message {store's stride .* is 4096 bytes} }
    }
    for (int j = 0; j < count; j++)  // { dg-message {sequential: no directive.*'acc loop', with} }
      top = top > b[i][j] ? top : b[i][j];
  }
  return top;
}

void openmp(int count) {
#pragma omp target                 // { dg-message {'a' is implicitly copied} }
  for (int i = 0; i < count; i++)  // { dg-message {sequential: no directive.*'omp teams loop'} }
    a[0][i] = i;
#pragma omp target parallel map(a)  // { dg-message {OpenMP's own threads.*line 32} }
#pragma omp critical
  a[0][0]++;
}

int main(void) { return 0; }
