// Arguments are parameters, loads are global and in flight together, and nothing spills.
// { dg-option-sets "-O0 -fopenacc" "-O2 -fopenmp" }
// { dg-final { scan-ptx {(\s+ld\.global\.f32[^;]*;(\s+\.loc[^\n]*)?){8}} } }
// { dg-final { scan-ptx-not {ld\.(global\.u64|f32|local)} } }
// { dg-final { scan-ptxas {0 bytes spill stores} } }
void saxpy(int n, float a, const float* x, float* y) {
#pragma acc parallel loop present(x [0:n], y [0:n])
#pragma omp target teams distribute parallel for simd
  for (int i = 0; i < n; i++) y[i] += a * x[i];
}

int main(void) {}
