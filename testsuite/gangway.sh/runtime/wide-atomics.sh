# SPDX-License-Identifier: GPL-3.0-or-later
# Each library has its own lock for wide atomics, yet two may update one variable from two queues.
source "$TESTSUITE/lib/test.sh"

cat >add.c <<'END'
void ADD(__int128* total, int queue) {
#pragma acc parallel loop present(total[0:1]) async(queue)
  for (int i = 0; i < 2000; i++) __atomic_fetch_add(total, 1, __ATOMIC_RELAXED);
}
END
cat >main.c <<'END'
#include <stdio.h>
void first(__int128*, int), second(__int128*, int);
int main(void) {
  static __int128 total[1];
#pragma acc data copy(total)
  {
    for (int round = 0; round < 10; round++) first(total, 1), first(total, 2), second(total, 3);
#pragma acc wait
  }
  printf("total %d\n", (int)total[0]);
}
END
for name in first second; do
  silent gangway-gcc -O2 -fopenacc -shared -fPIC -DADD=$name add.c -o lib$name.so -latomic
done
silent gangway-gcc -O2 -fopenacc main.c ./libfirst.so ./libsecond.so
prints 'total 60000' ./a.out

# Launches (L) of one library overlap; the other's come after a wait (w) for each stream so far.
use_mock_driver
MOCK_CUDA_LOG=1 prints 'total 60000' ./a.out
calls=$(sed -n 's/^cuLaunchKernelEx/L/p; s/^cuEventSynchronize/w/p' output | tr -d '\n')
[[ $calls == LLwwLwwwLLwwwL* ]] || fail "the calls were $calls"
