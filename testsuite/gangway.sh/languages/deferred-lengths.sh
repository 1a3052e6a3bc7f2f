# SPDX-License-Identifier: GPL-3.0-or-later
# An array of character(len=:) is refused where GCC gets its size wrong, and otherwise right.
source "$TESTSUITE/lib/test.sh"

cat >names.f90 <<'END'
character(:), allocatable :: names(:)
allocate(names(8), source='abcde')
!$acc parallel loop copyout(names(3:6))
do i = 3, 6
  names(i) = 'vwxyz'
end do
if (count(names == 'abcde') /= 4 .or. any(names(3:6) /= 'vwxyz')) stop 1
end
END
if ((GCC_MAJOR < 13)); then
  fails_with 'whose size this GCC gets wrong' gangway-gfortran -fopenacc names.f90
else
  gangway-gfortran -fopenacc names.f90
  launches 1 ./a.out
fi
