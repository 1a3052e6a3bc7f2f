! SPDX-License-Identifier: GPL-3.0-or-later
! Each allocation of a `declare create` array is on the device too.
module tables
  implicit none
  integer, allocatable :: grid(:, :), weights(:), old(:), new(:)
  !$acc declare create(grid, weights, old, new)
contains
  integer function weight(i)
    !$acc routine seq
    integer, value :: i
    weight = weights(i) + size(weights)
  end function
end module

module hidden
  implicit none
  integer, allocatable :: unnamed(:)
  !$acc declare create(unnamed)
contains
  integer function length()
    !$acc routine seq
    length = size(unnamed)
  end function
end module

! No directive names the array, and the main program does not use its module.
subroutine only_in_a_routine
  use hidden
  integer :: found
  allocate(unnamed(7))
  !$acc serial copyout(found)
  found = length()
  !$acc end serial
  if (found /= 7) stop 2
end subroutine

program declared_allocatables
  use tables
  implicit none
  integer :: i, j, n
  integer, allocatable :: spare(:)
  call only_in_a_routine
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

  ! An allocation takes its data on the device along to another such array.
  allocate(old(9), new(9))
  old = 1
  !$acc update device(old)
  do n = 1, 3
    !$acc parallel loop present(old, new)
    do i = 1, 9
      new(i) = old(10 - i) + i
    end do
    call move_alloc(old, spare)
    call move_alloc(new, old)
    call move_alloc(spare, new)
  end do
  !$acc update self(old)
  if (old(2) /= 13) stop 2
end program
