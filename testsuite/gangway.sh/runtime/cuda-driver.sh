# SPDX-License-Identifier: GPL-3.0-or-later
# The runtime over a mock of libcuda: the calls that a launch makes, and a failure in each call.
source "$TESTSUITE/lib/test.sh"
silent gangway-gcc -O2 -fopenacc -fopenmp "$TESTSUITE/gangway.sh/runtime/inputs/driver-calls.c"
use_mock_driver
export GANGWAY_POOL_SIZE=1G GANGWAY_SPECIALISE=0 GANGWAY_CHAIN=0

MOCK_CUDA_LOG=1 prints 'sum 500' ./a.out
cp output first-run
mapfile -t functions < <(grep '^cu' output | sort -u)
((${#functions[@]} > 30)) || fail "only these were called: ${functions[*]}"

MOCK_CUDA_LOG=1 succeeds ./a.out marked
calls=$(sed -n '/^== openacc/,/^== end/p' output | tr '\n' ' ')
# From version 13 on libgomp uploads OpenACC's arguments, and the runtime asks if they are pinned.
calls=${calls/async cuPointerGetAttributes/async}
launch=cuLaunchKernelEx
expected="== openacc $launch == openmp $launch == reduction $launch cuStreamSynchronize"
[[ $calls == "$expected == async $launch == end " ]] || fail "launches made these calls: $calls"
# A kernel with many registers is compiled again, with a limit.
MOCK_CUDA_REGISTERS=99 MOCK_CUDA_LOG=1 GANGWAY_CACHE_SIZE=0 prints 'sum 500' ./a.out
(($(grep -c -x cuLinkComplete output) > $(grep -c -x cuLinkComplete first-run))) ||
  fail "no kernel was compiled twice"
# An older GPU cannot start a kernel early.
MOCK_CUDA_SM=80 MOCK_CUDA_LOG=1 prints '^cuLaunchKernel$' ./a.out

for function in "${functions[@]}"; do
  case $function in
  cuLink*) export GANGWAY_CACHE_SIZE=0 ;;
  *) unset GANGWAY_CACHE_SIZE ;;
  esac
  case $function in
  # What only gives something back cannot spoil a result.
  *Destroy* | *Free* | *Release* | *Unload)
    MOCK_CUDA_FAIL="$function 2" prints 'sum 500' ./a.out
    ;;
  *)
    # The second call is often on another thread, or under another of libgomp's locks.
    for call in 1 2; do
      ((call <= $(grep -c -x "$function" first-run))) || continue
      if MOCK_CUDA_LOG=1 MOCK_CUDA_FAIL="$function $call" ./a.out &>output; then
        # How often the runtime polls depends on timing.
        (($(grep -c -x "$function" output) < call)) || fail "$function failed unnoticed"
      else
        output_has "^gangway: error: .*$function: mock"
        output_has_one_message
      fi
    done
    ;;
  esac
done

MOCK_CUDA_FAIL='cuInit 1' fails_with 'GPU cannot be used .*OMP_TARGET_OFFLOAD=disabled' ./a.out
MOCK_CUDA_SM=61 fails_with 'too old \(GPU 0 is sm_61' ./a.out
GANGWAY_CACHE_SIZE=0 MOCK_CUDA_FAIL='cuLinkAddData 1 222' \
  fails_with 'driver-calls.c:[0-9]+: the NVIDIA driver or GPU is too old' ./a.out
prints 'device 0: .*sm_90' gangway-info

silent gangway-gcc -O2 -fopenacc -fopenmp -I"$TESTSUITE/lib" "$TESTSUITE/gangway.run/runtime/bursts.c"
silent ./a.out

silent gangway-gcc -O2 -fopenmp -I"$TESTSUITE/lib" "$TESTSUITE/gangway.run/runtime/mixed-chains.c"
GANGWAY_CHAIN=1 silent ./a.out
silent gangway-gcc -O2 -fopenacc -I"$TESTSUITE/lib" "$TESTSUITE/gangway.run/runtime/replays.c"
GANGWAY_CHAIN=1 MOCK_CUDA_LOG=1 succeeds ./a.out
(($(grep -c -x cuGraphLaunch output) > 30)) || fail "repeated launches were not replayed"
for function in cuGraph{Create,AddKernelNode,Instantiate,Launch}; do
  GANGWAY_CHAIN=1 MOCK_CUDA_FAIL="$function 2" fails_with "^gangway: error: .*$function: mock" ./a.out
done

# Error 4 says that the driver has been shut down, under a task that the program has left running.
printf 'int main(void) {\n#pragma omp target nowait\n;\n}\n' >unwaited.c
silent gangway-gcc -fopenmp unwaited.c
MOCK_CUDA_FAIL='cuEventQuery 1 4' silent ./a.out

# Error 100 says that there is no GPU.
silent gangway-gcc -O2 -fopenacc "$SOURCE/examples/saxpy.c"
export MOCK_CUDA_FAIL='cuInit 1 100'
launches 0 ./a.out
prints 'devices: +none' gangway-info
GANGWAY_DEVICE=gpu fails_with 'GANGWAY_DEVICE is gpu, but there is no NVIDIA GPU' ./a.out
OMP_TARGET_OFFLOAD=MANDATORY fails_with 'mandatory, but there is no NVIDIA GPU' ./a.out
