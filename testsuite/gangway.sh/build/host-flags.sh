# SPDX-License-Identifier: GPL-3.0-or-later
# Flags that are meant for the host leave the device alone.
source "$TESTSUITE/lib/test.sh"
cp "$TESTSUITE"/gangway.sh/build/inputs/both-models.c .

hardening='-O2 -D_FORTIFY_SOURCE=3 -fstack-protector-all -fstack-clash-protection -fcf-protection'
hardening+=' -Wformat -Werror=format-security -fPIE -pie -Wl,-z,relro,-z,now,-z,text'
for options in "$hardening" '-O3 -march=native' '-Og -g3 -fcompare-debug' '-O2 -pg' '-O1 --coverage' \
  '-O1 -fsanitize=address,undefined' '-Os -finstrument-functions -ftrapv -pipe' \
  '-O2 -foffload=nvptx -foffload-options=-lm -foffload-options=nvptx=-misa=sm_80'; do
  read -r -a flags <<<"$options"
  silent gangway-gcc -fopenacc -fopenmp "${flags[@]}" both-models.c
  # The GPU's driver maps memory where AddressSanitizer keeps its gap.
  ASAN_OPTIONS=protect_shadow_gap=0:detect_leaks=0 launches 2 ./a.out
done
