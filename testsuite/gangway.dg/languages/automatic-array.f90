! SPDX-License-Identifier: GPL-3.0-or-later
! Once its size is known, an automatic array needs neither the heap nor the stack.
! { dg-final { scan-ptx-not {malloc|\.local} } }
program main
  implicit none
  real :: points(3, 100)
  integer :: i
  call random_number(points)
  !$acc parallel loop copy(points)
  do i = 1, 100
    call mirror(3, points(:, i))
  end do
  print *, points
contains
  subroutine mirror(n, point)
    integer, value :: n
    real :: point(n), old(n)
    old = point
    point = old(n:1:-1)
  end subroutine
end program
