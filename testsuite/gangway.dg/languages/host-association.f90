! SPDX-License-Identifier: GPL-3.0-or-later
! An internal procedure on the device cannot reach its host's allocatable array.
! { dg-do compile }
program host_association
  implicit none
  integer, allocatable :: v(:)
  integer :: i, x(100)
  v = [(i, i=1, 100)]
  !$acc parallel loop ! { dg-error {a region that needs .v. cannot call an internal procedure} }
  do i = 1, 100
    x(i) = element(i)
  end do
  print *, x
contains
  integer function element(k)
    !$acc routine seq
    integer :: k
    element = v(k)
  end function
end program
