// SPDX-License-Identifier: GPL-3.0-or-later
// GCC would give a function that is defined in a loop the original of the loop's variable.
// { dg-do compile }
void number(int* cells) {
#ifndef __clang__
#pragma acc parallel loop copyout(cells[:9])
  for (int i = 0; i < 9; i++) {
    int place(void) { return i; }  // { dg-error {'i' in a function that is defined inside} }
    cells[i] = place();
  }
#endif
}
