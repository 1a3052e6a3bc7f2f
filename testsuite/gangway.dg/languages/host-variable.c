// SPDX-License-Identifier: GPL-3.0-or-later
// A copy of the variable on the device would silently differ from the host's.
int calls;

static void count_call(void) {
  calls++;  // { dg-error {the variable 'calls' is used in device code} }
}

int main(void) {
#pragma acc serial
  count_call();
}
