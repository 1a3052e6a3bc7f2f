// SPDX-License-Identifier: GPL-3.0-or-later
// { dg-require-effective-target gcc-14 }
// { dg-do compile }
int twice(int x) { return 2 * x; }  // { dg-error {'indirect' clause on 'twice'} }
#pragma omp declare target enter(twice) indirect
