! SPDX-License-Identifier: GPL-3.0-or-later
! A routine uses a parameter array and a type-bound procedure of other files, with no `declare`.
! { dg-additional-sources "inputs/parameters.f90 inputs/counters.f90" }
! { dg-option-sets "-O0" "-O2" }
module users
  use counters
  use parameters
  implicit none
contains
  real function weighted(i)
    !$acc routine seq
    integer, intent(in) :: i
    type(counter) :: steps
    weighted = weights(i) * steps%after(i)
  end function
end module

program main
  use users
  implicit none
  real :: results(3)
  integer :: i
  !$acc parallel loop copyout(results)
  do i = 1, 3
    results(i) = weighted(i) + weights(4 - i)
  end do
  if (any(results /= [6.0, 5.0, 40.25])) stop 1
end program
