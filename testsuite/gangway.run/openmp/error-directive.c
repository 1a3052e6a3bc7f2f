// SPDX-License-Identifier: GPL-3.0-or-later
// The `error` directive prints its message as it stands, and ends the program unless it only warns.
// { dg-shouldfail }
// { dg-output {error directive encountered: 100% mild\n.*fatal error: error directive encountered\n} }
int main(void) {
#pragma omp target
  {
#pragma omp error at(execution) severity(warning) message("100% mild")
#pragma omp error at(execution)
  }
}
