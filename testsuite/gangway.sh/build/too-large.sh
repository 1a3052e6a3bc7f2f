# SPDX-License-Identifier: GPL-3.0-or-later
# Code of over a million operations is refused: a region as it is compiled, and what inlining makes
# as it is linked.
source "$TESTSUITE/lib/test.sh"

cat >long.c <<'END'
#define TEN(x) x x x x x x x x x x
void f(double x, double y) {
#pragma acc serial
  {TEN(TEN(TEN(TEN(TEN(x = x * y / x * y / x * y / x * y / x * y / x * y;)))))}
}
END
fails_with 'long.c:3:.*more than 1000000 operations' gangway-gcc -fopenacc -c long.c

# A function with an array of run-time size is always inlined.
{
  echo '#define TEN(x) x x x x x x x x x x'
  echo 'static void f0(int n, volatile int *p) { volatile int a[n]; TEN(TEN(TEN(*p = a[0];))) }'
  echo 'static void f1(int n, volatile int *p) { TEN(f0(n, p); f0(n, p); f0(n, p);) }'
  echo 'static void f2(int n, volatile int *p) { TEN(TEN(f1(n, p);)) }'
  printf '%s\n' 'int main(int n, char **words) {' '#pragma acc serial' 'f2(n, &n);' '}'
} >deep.c
fails_with 'deep.c:4:.*more than 1000000 operations' gangway-gcc -fopenacc deep.c
