! SPDX-License-Identifier: GPL-3.0-or-later
! The steady temperature of a plate with one hot edge, by Jacobi sweeps.  The grids stay on the GPU.
!
!     gangway-gfortran -O2 -fopenacc heat.f90 -o heat && ./heat
program heat
  implicit none
  integer, parameter :: n = 33
  real(8), allocatable :: a(:, :), b(:, :)
  real(8) :: change
  integer :: sweeps

  allocate (a(n, n), source=0d0)
  a(1, :) = 100
  b = a

  !$acc data copy(a) copyin(b)
  do sweeps = 2, 100000, 2
    call sweep(a, b, change)
    call sweep(b, a, change)
    if (change < 1d-5) exit
  end do
  !$acc end data

  ! By symmetry the centre has a quarter of the hot edge's temperature.
  print '(a, i0, a, f0.2)', 'after ', sweeps, ' sweeps the centre is at ', a(17, 17)
  if (abs(a(17, 17) - 25) > 0.01) error stop

contains

  subroutine sweep(old, new, change)
    real(8), intent(in) :: old(:, :)
    real(8), intent(inout) :: new(:, :)
    real(8), intent(out) :: change
    integer :: i, j

    change = 0
    !$acc parallel loop collapse(2) present(old, new) reduction(max:change)
    do j = 2, n - 1
      do i = 2, n - 1
        new(i, j) = (old(i - 1, j) + old(i + 1, j) + old(i, j - 1) + old(i, j + 1)) / 4
        change = max(change, abs(new(i, j) - old(i, j)))
      end do
    end do
  end subroutine

end program
