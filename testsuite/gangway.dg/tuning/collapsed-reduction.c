// A collapsed nest divides nothing on the device.  Its reduction uses shuffles, and no lock or
// compare-and-swap loop.
// { dg-option-sets "-O2 -fopenacc" "-O2 -fopenmp" }
// { dg-final { scan-ptx-not {\s(div|rem)\.[su]} } }
// { dg-final { scan-ptx {shfl\.sync\.bfly} } }
// { dg-final { scan-ptx-not {\.cas\.} } }
double total(int n, int m, const double* a) {
  double sum = 0;
#pragma acc parallel loop collapse(3) reduction(+ : sum) present(a [0:n * m * m])
#pragma omp target teams distribute parallel for collapse(3) reduction(+ : sum) map(sum)
  for (int k = 0; k < n; k++)
    for (int j = 0; j < m; j++)
      for (int i = 0; i < m; i++) sum += a[(k * m + j) * m + i];
  return sum;
}

int main(void) {}
