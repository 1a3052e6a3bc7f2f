! SPDX-License-Identifier: GPL-3.0-or-later
! An array that runs backwards in memory cannot be mapped, and the message says so.
! { dg-shouldfail }
! { dg-no-launch }
! { dg-output {backward-array.f90:[0-9]+: .*runs backwards} }
program backward_array
  implicit none
  real :: a(10, 10)

  a = 1
  call add(a(10:1:-1, :))
contains
  subroutine add(b)
    real :: b(:, :)
    integer :: j

    !$acc data copy(b)
    !$acc parallel loop
    do j = 1, size(b, 2)
      b(:, j) = b(:, j) + 1
    end do
    !$acc end data
  end subroutine
end program
