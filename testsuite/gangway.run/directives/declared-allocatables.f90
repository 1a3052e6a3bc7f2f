! SPDX-License-Identifier: GPL-3.0-or-later
! Each allocation of a `declare create` array is on the device too.
module tables
  implicit none
  integer, allocatable :: grid(:, :), weights(:)
  !$acc declare create(grid, weights)
contains
  integer function weight(i)
    !$acc routine seq
    integer, value :: i
    weight = weights(i) + size(weights)
  end function
end module

program declared_allocatables
  use tables
  implicit none
  integer :: i, j, n
  do n = 10, 30, 10
    allocate(grid(n, 0:n), weights(n))
    weights = [(i, i = 1, n)]
    if (n == 20) then
      !$acc enter data create(grid) copyin(weights)
    else
      !$acc update device(weights)
    end if
    !$acc parallel loop collapse(2) present(grid)
    do j = 0, n
      do i = 1, n
        grid(i, j) = weight(i) + j
      end do
    end do
    !$acc update self(grid)
    if (grid(3, 0) /= n + 3 .or. grid(n, n) /= 3 * n) stop 1
    if (n == 20) then
      !$acc exit data delete(grid, weights)
    end if
    deallocate(grid, weights)
  end do
end program
