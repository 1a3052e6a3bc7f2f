# SPDX-License-Identifier: GPL-3.0-or-later
# libgfortran buffers what goes to a file, yet it stays in order and survives a failure.
source "$TESTSUITE/lib/test.sh"
cat >order.f90 <<'END'
program order
  print *, 1
  !$acc serial
  print *, 2
  !$acc end serial
  print *, 3
  !$acc serial
  error stop 7
  !$acc end serial
end program
END
silent gangway-gfortran -O2 -fopenacc order.f90
status=0
./a.out >printed 2>output || status=$?
((status == 7)) || fail "exit status $status"
output_has 'ERROR STOP 7'
[[ $(tr -d ' \n' <printed) == 123 ]] || fail "printed: $(cat printed)"
