// SPDX-License-Identifier: GPL-3.0-or-later
// { dg-do compile }
double cells[10];
double* const first = cells;

double* device_address(void) {
  double* address;
#pragma acc host_data use_device(first)  // { dg-error {replaced by its constant value} }
  address = first;
  return address;
}
