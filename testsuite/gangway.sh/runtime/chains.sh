# SPDX-License-Identifier: GPL-3.0-or-later
# A launch leaves out its wait only where the program cannot tell.
source "$TESTSUITE/lib/test.sh"
use_mock_driver
export MOCK_CUDA_LOG=1 GANGWAY_SPECIALISE=0

# calls CASE PATTERN: its launches (L), waits (w) and copies to the host (c) match the pattern.
calls() {
  local found
  found=$(sed -n "/^== $1/,/^==\$/{s/^cuLaunchKernelEx/L/p; s/^cuStreamSynchronize/w/p; s/^cuMemcpyDtoH.*/c/p}" output)
  [[ ${found//$'\n'/} =~ ^$2$ ]] || fail "$1 made these calls: ${found//$'\n'/}"
}

for flags in -fopenacc '-fopenmp -flto -g'; do
  # shellcheck disable=SC2086
  silent gangway-g++ -O2 $flags -I"$TESTSUITE/lib" "$TESTSUITE/gangway.sh/runtime/inputs/chains.cc"
  succeeds ./a.out
  calls loop LLLw
  calls clock_between LwLw
  calls unknown_caller LwLw
  calls thrown LLw
  calls loaded_pointer LLwLw
  calls device_members 'w?cw*LLLw'
  calls host_member '(w?cw*Lw){3}'
  calls copy_back 'LLw+c[cw]*Lw'
  calls last_on_host Lw
  calls second_thread LwLwLwLw
done

GANGWAY_CHAIN=0 succeeds ./a.out
calls loop LwLwLw
