! SPDX-License-Identifier: GPL-3.0-or-later
! A `bind(c)` procedure has the same descriptor for an assumed-shape array as for a pointer.
! { dg-option-sets "-O0" "-O2" }
module bound
  implicit none
contains
  subroutine change(shaped, pointed) bind(c)
    integer, target :: shaped(:)
    integer, pointer :: pointed(:)
    integer :: seen
    !$omp target firstprivate(shaped) map(from: seen)
    shaped(1) = 10
    seen = sum(shaped)
    !$omp end target
    if (seen /= 18 .or. shaped(1) /= 1) error stop 1

    !$omp target parallel private(pointed) num_threads(1) map(shaped)
    pointed => shaped
    pointed(2) = 0
    !$omp end target parallel
    if (shaped(2) /= 0) error stop 2
  end subroutine
end module

program bound_arguments
  use bound
  implicit none
  integer, target :: numbers(5) = [1, 2, 3, 4, 5]
  integer, pointer :: nothing(:) => null()
  call change(numbers(1:5:2), nothing)
end program
