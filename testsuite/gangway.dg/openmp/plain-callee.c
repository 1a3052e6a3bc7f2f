// SPDX-License-Identifier: GPL-3.0-or-later
// A callee in another file that needs no team leaves the region on gangs and vectors, without the
// library, though its file has others that do.
// { dg-additional-sources "../../gangway.run/openmp/inputs/orphans.c" }
// { dg-final { scan-ptx-not {\.shared|barrier} } }
#pragma omp declare target
int plain_square(int n);
#pragma omp end declare target

int main(void) {
  int squares[1000];
#pragma omp target teams distribute parallel for map(from : squares)
  for (int i = 0; i < 1000; i++) squares[i] = plain_square(i);
  return squares[0];
}
