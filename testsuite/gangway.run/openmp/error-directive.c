// SPDX-License-Identifier: GPL-3.0-or-later
// { dg-shouldfail }
// { dg-output {error directive encountered: 100% mild\n.*fatal error: error directive encountered\n} }
int main(void) {
#pragma omp target
  {
#pragma omp error at(execution) severity(warning) message("100% mild")
#pragma omp error at(execution)
  }
}
