# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash
# -fgangway-auto gives the serial bits, and uses the device only where it may and where it pays.
source "$TESTSUITE/lib/test.sh"

program=$TESTSUITE/gangway.sh/kernels/inputs/plain.c
"$HOST_GCC" -ffp-contract=off "$program" -o serial -lm

# agrees CASE device|host
agrees() {
  GANGWAY_TRACE=1 prints "^$(./serial "$1" | sed 's/+/./')$" ./a.out "$1"
  if [[ $2 == device ]]; then output_has 'gangway: launch'; else output_lacks 'gangway: launch'; fi
}

for level in -O0 '-O2 -g'; do
  # shellcheck disable=SC2086 # Two options.
  silent gangway-gcc $level -Wall -ffp-contract=off -fgangway-auto=always "$program" -lm
  for time_loop in steps converges; do
    agrees $time_loop device
    (($(grep -c 'gangway: upload' output) == 2)) || fail 'the arrays left the device between steps'
  done
  agrees results device
  agrees ordered_sum host
  agrees beyond_the_end host
  agrees bounds_in_structure device
  agrees table device
  agrees addresses host
  agrees flag device
  for failing in overlap wraps; do
    agrees $failing host
    # Where there is no GPU this would be an error, if the program looked for one.
    GANGWAY_DEVICE=gpu CUDA_VISIBLE_DEVICES='' succeeds ./a.out $failing
  done
done

silent gangway-gcc -O2 -ffp-contract=off -fgangway-auto "$program" -lm
agrees steps host
silent gangway-gcc -O2 -ffp-contract=off -frounding-math -fgangway-auto=always "$program" -lm
agrees steps host
fails_with 'takes only' gangway-gcc -fgangway-auto=never "$program" -lm
