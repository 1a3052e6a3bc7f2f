# SPDX-License-Identifier: GPL-3.0-or-later
# List-directed output, `stop` and run-time errors give what they give on the host.
source "$TESTSUITE/lib/test.sh"

program=$TESTSUITE/gangway.sh/languages/inputs/print.f90
flags=(-fcheck=bounds -fno-backtrace -ffpe-summary=none)
silent gangway-gfortran "${flags[@]}" "$program" -o host
silent gangway-gfortran "${flags[@]}" -fopenacc "$program" -o device
launches 1 ./device 0

export GFORTRAN_UNBUFFERED_PRECONNECTED=y

for ending in 0 1 2 3 4 5 6; do
  for side in host device; do
    status=0
    "./$side" "$ending" >"$side.out" 2>"$side.err" || status=$?
    echo "status $status" >>"$side.out"
  done
  diff host.out device.out
  diff host.err device.err
done
