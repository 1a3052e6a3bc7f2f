! SPDX-License-Identifier: GPL-3.0-or-later
! An internal procedure gets the host's value of a scalar, so the device must not have its own.
! { dg-output {as it should.*cannot read the device's copy of 'step'} }
! { dg-shouldfail }
program present_host_scalar
  implicit none
  integer :: step, x(100)
  step = 2
  call fill
  if (all(x == 2)) print *, 'as it should'
  flush (6)
  !$acc data copy(step)
  call fill
  !$acc end data
contains
  integer function current()
    !$acc routine seq
    current = step
  end function

  subroutine fill
    integer :: i
    !$acc parallel loop
    do i = 1, 100
      x(i) = current()
    end do
  end subroutine
end program
