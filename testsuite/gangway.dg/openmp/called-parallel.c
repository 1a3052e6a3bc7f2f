// SPDX-License-Identifier: GPL-3.0-or-later
// A `parallel for` with reductions in a callee costs no call, no lock and no stack, and its loads
// know their address space.
// { dg-options "-fopt-info-omp" }
// { dg-final { scan-messages {calls uses OpenMP's threads} } }
// { dg-final { scan-ptx-not {\tcall|nanosleep|\.local|ld\.f64} } }
// { dg-final { scan-ptx {shfl\.sync} } }
#pragma omp declare target
__attribute__((weak)) double spread(const double* row, int count) {
  double sum = 0;
  double squares = 0;
#pragma omp parallel for reduction(+ : sum, squares)
  for (int i = 0; i < count; i++) {
    sum += row[i];
    squares += row[i] * row[i];
  }
  return squares - sum * sum / count;
}
#pragma omp end declare target

double matrix[100][500];
double spreads[100];

int main(void) {
#pragma omp target teams distribute map(to : matrix) map(from : spreads)
  for (int i = 0; i < 100; i++) spreads[i] = spread(matrix[i], 500);
}
