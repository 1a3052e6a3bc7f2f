#!/bin/bash
# SPDX-License-Identifier: GPL-3.0-or-later
# The profile shows an uncoalesced access and a bank conflict, by line.
# shellcheck source=testsuite/lib/test.sh
source "$TESTSUITE/lib/test.sh"
export GANGWAY_DEVICE=cpu

cat >strides.c <<'END'
static float a[1 << 16], b[1 << 16];
int main(void) {
#pragma acc data copyin(a) copyout(b)
#pragma acc parallel loop gang vector_length(32)
  for (int g = 0; g < 100; g++) {
    float tile[32 * 4];
#pragma acc loop vector
    for (int i = 0; i < 32; i++) {
      float x = a[512 * g + 16 * i];
      tile[4 * i] = x;
    }
#pragma acc loop vector
    for (int i = 0; i < 32; i++) {
      float x = tile[4 * (i / 4)];
      b[32 * g + i] = x;
    }
  }
}
END
silent gangway-gcc -O2 -fopenacc strides.c
GANGWAY_PROFILE=1 succeeds ./a.out
output_has '^ +100 +32\.0 +4\.0 +0 +0\.0 +strides.c:9$'
output_has '^ +0 +0\.0 +0\.0 +100 +3\.0 +strides.c:10$'
output_has '^ +0 +0\.0 +0\.0 +100 +0\.0 +strides.c:14$'
output_has '^ +100 +4\.0 +4\.0 +0 +0\.0 +strides.c:15$'

GANGWAY_PROFILE=run.json silent ./a.out
prints '^9 3200$' python3 -c '
import json
worst = json.load(open("run.json"))["memoryTraffic"][0]
print(worst["line"], worst["transactions"])'
