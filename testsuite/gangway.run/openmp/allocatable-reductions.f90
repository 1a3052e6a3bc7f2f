! SPDX-License-Identifier: GPL-3.0-or-later
! gfortran joins the copies of a dummy allocatable scalar as if they were pointers.
! { dg-option-sets "-O0" "-O2" }
program allocatable_reductions
  implicit none
  integer, allocatable :: total, least
  logical, allocatable :: found
  total = 1
  least = 0
  found = .false.
  call survey(total, least, found)
  if (total /= 5051 .or. least /= -100 .or. .not. found) error stop
contains
  subroutine survey(total, least, found)
    integer, allocatable :: total, least
    logical, allocatable :: found
    integer :: i
    !$omp target teams distribute parallel do reduction(+: total) reduction(min: least) &
    !$omp reduction(.or.: found)
    do i = 1, 100
      total = total + i
      least = min(least, -i)
      found = found .or. i == 7
    end do
  end subroutine
end program
