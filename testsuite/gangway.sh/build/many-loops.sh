# SPDX-License-Identifier: GPL-3.0-or-later
# Code and analysis stay in proportion where a region has very many loops or arrays.
source "$TESTSUITE/lib/test.sh"

# A kernel of very many loops is not copied for each vector length, nor unrolled without end.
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
  gangway-gcc "${flags[@]}" -foffload-options=-save-temps "-DBODY=$1" loops.c -o offloaded
  [[ $(./offloaded) == "$(./serial)" ]] || fail "wrong result for $1"
  cat ./*.ptx | wc -l
}

flags=(-fopenacc)
few=$(lines_for 'TEN(TEN(SUM))')
many=$(lines_for 'TEN(TEN(SUM SUM SUM))')
((many < 2 * few)) || fail "100 vector loops take $few lines, and 300 take $many"

few=$(lines_for 'TEN(TEN(STEP STEP))')
many=$(lines_for 'TEN(TEN(TEN(STEP)))')
((many < 3 * few)) || fail "200 sequential loops take $few lines, and 1000 take $many"

# Each kernel of a plain loop needs the arrays' extents, which come from all the inner loops.
cat >loops.c <<'END'
#define TEN(x) x x x x x x x x x x
#define ADD(to, from) for (int j = 0; j < n; j++) to[j] += from[j + __COUNTER__ % 7];
#define STEP ADD(a, b) ADD(b, a)
unsigned a[64] = {1, 2, 3}, b[64] = {[9] = 5, [44] = 7};
int main(int count, char **words) {
  const int n = count + 40;
  for (int t = 0; t < count + 1; t++) { BODY }
  __builtin_printf("%u %u\n", a[0], b[3]);
}
END
flags=(-O1 -fgangway-auto=always)
few=$(lines_for 'TEN(STEP)')
many=$(lines_for 'TEN(STEP STEP STEP STEP)')
((many < 5 * few)) || fail "20 plain loops take $few lines, and 80 take $many"

{
  for ((k = 0; k < 600; k++)); do echo "double v${k}[8];"; done
  printf '%s\n' 'int main(int n, char **words) {' '#pragma acc kernels' 'for (int i = 0; i < n; i++) {'
  for ((k = 0; k < 600; k++)); do echo "v${k}[i] += $k.5;"; done
  echo '} return v599[0] != 599.5; }'
} >arrays.c
succeeds gangway-gcc -fopenacc -fopt-info-omp arrays.c
output_has 'too complex to analyze'
./a.out
