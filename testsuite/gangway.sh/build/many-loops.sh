# SPDX-License-Identifier: GPL-3.0-or-later
# A kernel of very many loops is not copied for each vector length, nor unrolled without end.
source "$TESTSUITE/lib/test.sh"

cat >loops.c <<'END'
#define TEN(x) x x x x x x x x x x
#define SUM _Pragma("acc loop vector reduction(+:x)") for (int j = 0; j < n; j++) x += b[j] + i;
#define STEP for (int j = 0; j < n; j++) x = x * 3 + b[j] * b[j + 1] + (b[j + 2] ^ i);
#define ROW(loops) { unsigned x = 0; loops; a[i] = x; }
unsigned a[4], b[64];
int main(int count, char **words) {
  const int n = count + 40;
  for (int j = 0; j < 64; j++) b[j] = j * j;
#pragma acc parallel loop gang copy(a, b)
  for (int i = 0; i < 4; i++) ROW(BODY)
  __builtin_printf("%u %u\n", a[0], a[3]);
}
END

# lines_for BODY: checks the result, and gives the size of the PTX.
lines_for() {
  rm -f ./*.ptx
  gcc -w "-DBODY=$1" loops.c -o serial
  gangway-gcc -fopenacc -foffload-options=-save-temps "-DBODY=$1" loops.c -o offloaded
  [[ $(./offloaded) == "$(./serial)" ]] || fail "wrong result for $1"
  cat ./*.ptx | wc -l
}

few=$(lines_for 'TEN(TEN(SUM))')
many=$(lines_for 'TEN(TEN(SUM SUM SUM))')
((many < 2 * few)) || fail "100 vector loops take $few lines, and 300 take $many"

few=$(lines_for 'TEN(TEN(STEP STEP))')
many=$(lines_for 'TEN(TEN(TEN(STEP)))')
((many < 3 * few)) || fail "200 sequential loops take $few lines, and 1000 take $many"
