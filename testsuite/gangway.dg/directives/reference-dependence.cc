// SPDX-License-Identifier: GPL-3.0-or-later
// { dg-do compile }
struct Gauge {
  int& level;
  void raise();
};

void Gauge::raise() {
#pragma omp target map(level) depend(inout : level)  // { dg-error {a dependence on .*level} }
  level++;
}
