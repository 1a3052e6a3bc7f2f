! SPDX-License-Identifier: GPL-3.0-or-later
! Atomic updates in which gfortran takes a complex value apart lose no iteration.
! { dg-option-sets "-O0 -fopenacc" "-O2 -fopenmp" "-Ofast -fopenacc" }
module deposits
contains
  subroutine deposit(cell, charge)
    !$acc routine seq
    !$omp declare target
    complex :: cell
    complex(8), value :: charge
    !$acc atomic
    !$omp atomic
    cell = cell + charge
  end subroutine
end module

program converted_atomics
  use deposits
  implicit none
  integer, parameter :: n = 301
  complex :: cells(0:1), turned(0:1), counter, tickets(n)
  real :: level
  integer :: i

  cells = 0; turned = 1; counter = 0; level = 0
  !$acc parallel loop copy(counter, level)
  !$omp target teams distribute parallel do map(counter, level)
  do i = 1, n
    call deposit(cells(mod(i, 2)), (1d0, 2d0))
    !$acc atomic
    !$omp atomic
    turned(mod(i, 2)) = turned(mod(i, 2)) * (0, 1)
    !$acc atomic
    !$omp atomic
    level = level - (1d0, 5d0)
    !$acc atomic capture
    !$omp atomic capture
    counter = 1d0 + counter
    tickets(i) = counter
    !$omp end atomic
    !$acc end atomic
  end do
  if (any(cells /= [150, 151] * (1, 2))) stop 1
  if (any(turned /= [(-1, 0), (0, -1)])) stop 2
  if (level /= -n) stop 3
  if (counter /= n .or. sum(tickets) /= n * (n + 1) / 2) stop 4
end program
