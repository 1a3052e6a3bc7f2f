# SPDX-License-Identifier: GPL-3.0-or-later
# A region that names stdout or stderr itself prints there.
source "$TESTSUITE/lib/test.sh"

cat >streams.c <<'EOF'
#include <stdio.h>
int main(void) {
#pragma acc serial
#pragma omp target
  {
    fprintf(stdout, "out %d\n", 1);
    fprintf(stderr, "err %d\n", 2);
  }
}
EOF
for model in -fopenacc -fopenmp; do
  silent gangway-gcc "$model" streams.c
  launches 1 ./a.out
  ./a.out >out 2>err
  [[ $(<out) == 'out 1' && $(<err) == 'err 2' ]]
done
