# SPDX-License-Identifier: GPL-3.0-or-later
# The clauses of combined constructs are looked for in the source, and only some constructs wait.
# shellcheck disable=SC2016
source "$TESTSUITE/lib/test.sh"

# compile FILE DIRECTIVE-LINE...: leaves the host's code in ./output.
compile() {
  printf '%s\r\n' '      subroutine clear(a)' '      real a(9)' "${@:2}" '      do i = 1, 9' \
    '      a(i) = 0' '      end do' '      end' >"$1"
  gangway-gfortran -fopenmp -S -fdump-tree-gimple=stdout "$1"
}

waits() {
  prints GOMP_taskwait compile "$@"
  output_lacks 'omp target.*nowait'
}

runs_freely() {
  prints 'omp target.*nowait' compile "$@"
  output_lacks GOMP_taskwait
}

runs_freely 'a b.f90' '!$omp target teams distribute parallel do simd nowait ! depend(in: a)'
runs_freely ä.f90 '!$omp taskyield' '  !$omp target parallel do &' '!$omp  map(a(1:9)), nowait'
runs_freely fixed.f 'C$OMP TARGET PARALLEL DO' 'C$OMP+NO WAIT DEFAULTMAP(TOFROM)'
waits fixed.f '*$omp target parallel do de' 'c a comment' '!$omp!pend(in: a)' 'c$omp1 nowait'
waits branches.F '#if 1' '!$omp target simd depend(in: a)' '#else' '!$omp target simd' '#endif' \
  '!$omp+nowait'
runs_freely branches.F '#if 0' '!$omp target simd depend(in: a)' '#else' '!$omp target simd' \
  '#endif' '!$omp+nowait'
waits macro.F90 '#define AFTER depend(in: a)' '!$omp target simd nowait AFTER'
runs_freely macro.F90 '#define LANES simd' '!$omp target LANES nowait'
waits generated.f90 '# 1 "absent.fypp"' '!$omp target parallel do nowait depend(in: a)'
runs_freely generated.f90 '# 1 "absent.fypp"' '!$omp target parallel do nowait'

device_addresses=(addresses.f90 '!$omp target teams loop has_device_addr(a)')
if [[ $("$HOST_GCC" -dumpversion) == 12* ]]; then
  fails_with 'has_device_addr.* on a combined construct' compile "${device_addresses[@]}"
else
  prints has_device_addr compile "${device_addresses[@]}"
fi
