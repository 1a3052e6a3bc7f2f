! SPDX-License-Identifier: GPL-3.0-or-later
! Two `map` clauses for one variable do what both say.
program repeated_variables
  implicit none
  integer :: x, fixed(4), shaped(4)
  integer, allocatable :: grown(:)
  x = 1
  fixed = 2
  grown = [3, 3, 3, 3]
  shaped = 4
  !$omp target map(to: x, fixed, grown) map(from: grown, fixed, x)
  x = x + 10
  fixed = fixed + 10
  grown = grown + 10
  !$omp end target
  call add_ten(shaped, grown)
  if (x /= 11 .or. any(fixed /= 12) .or. any(grown /= 23) .or. any(shaped /= 14)) error stop
contains
  subroutine add_ten(a, b)
    integer :: a(:), i
    integer, allocatable :: b(:)
    !$omp target data map(from: a, b) map(to: a, b)
    !$omp target teams distribute map(a, a)
    do i = 1, 4
      a(i) = a(i) + 10
      b(i) = b(i) + 10
    end do
    !$omp end target data
  end subroutine
end program
