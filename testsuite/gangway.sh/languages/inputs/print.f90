! SPDX-License-Identifier: GPL-3.0-or-later
! Prints from a region, and then ends in the way that its argument chooses.
program main
  use iso_fortran_env, only: error_unit
  implicit none
  character :: argument
  integer :: ending, i
  real :: reals(9) = [0.0, -0.0, 1.0, 0.1, -0.099999994, 999999999.0, 123456.789, 1e-42, huge(1.0)]
  real(8) :: doubles(6) = [0.1d0, -1d17, 99999999999999984d0, 5d-324, huge(1d0), 2d0 / 3]
  call get_command_argument(1, argument)
  read (argument, *) ending
  !$acc serial copyin(reals, doubles)
  print *, 'text', ' and more', ending, -127_1, 300_2, -huge(1_8), .true., 'x', ending > 0
  print *, reals, reals(9) * (2 + ending), sqrt(reals(5))
  print *, doubles(6:1:-1)
  print *, cmplx(reals(3), reals(8)), cmplx(doubles(1), doubles(2), 8)
  print *
  print *, (i, 'a long line', i = 1, 40)
  write (error_unit, *) 'to standard error', [.true., .false.]
  select case (ending)
  case (1); stop
  case (2); stop 42
  case (3); stop 'with a message'
  case (4); error stop 7
  case (5); error stop 'with 100% failure'
  case (6); reals(2 * ending) = 0
  end select
  !$acc end serial
  print *, 'after the region'
end program
