// SPDX-License-Identifier: GPL-3.0-or-later
// Directives fill two matrices on the GPU, and cuBLAS multiplies them there.  It needs a real GPU.
//
//     gangway-gcc -O2 -fopenacc cublas.c -I/usr/local/cuda/include -L/usr/local/cuda/lib64 -lcublas
#include <cublas_v2.h>
#include <openacc.h>
#include <stdio.h>
#include <stdlib.h>

static void check(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  fprintf(stderr, "cuBLAS: %s\n", cublasGetStatusString(status));
  exit(1);
}

int main(void) {
  enum { n = 1024 };
  static double a[n * n], b[n * n], c[n * n];
  const double one = 1, zero = 0;
  double trace = 0;

#pragma acc data create(a, b, c)
  {
#pragma acc parallel loop async(1)
    for (int i = 0; i < n * n; i++) {
      a[i] = 2;
      b[i] = 3;
    }

    cublasHandle_t cublas;
    check(cublasCreate(&cublas));
    // On the stream of queue 1, the product comes between the two loops.
    check(cublasSetStream(cublas, acc_get_cuda_stream(1)));
#pragma acc host_data use_device(a, b, c)
    check(cublasDgemm(cublas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, a, n, b, n, &zero, c, n));

#pragma acc parallel loop reduction(+:trace) async(1)
    for (int i = 0; i < n; i++) trace += c[i * n + i];
#pragma acc wait(1)
    check(cublasDestroy(cublas));
  }

  printf("the trace is %.0f\n", trace);
  return trace != 6.0 * n * n;
}
