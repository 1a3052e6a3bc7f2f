! SPDX-License-Identifier: GPL-3.0-or-later
! Scalars, array bases and descriptors travel with the launch, so nothing is copied between launches.
! { dg-option-sets "-O2 -fopenacc" "-O2 -fopenmp" }
! { dg-final { scan-trace-not {launch[^\n]*\n(gangway: (up|down)load[^\n]*\n)+gangway: launch} } }
module grid
  implicit none
  real(8), allocatable :: field(:, :)
  real(8) :: step = 0.5d0
contains
  subroutine advance(source, extra, n, rate, phase)
    real(8), intent(in) :: source(:, :), rate
    real(8), allocatable, intent(in) :: extra(:)
    complex, intent(in) :: phase
    integer, intent(in) :: n
    integer :: i, j
    !$acc parallel loop collapse(2) present(field, source, extra)
    !$omp target teams distribute parallel do simd collapse(2)
    do j = 1, size(source, 2)
      do i = 1, n
        field(i, j) = field(i, j) + step * rate * source(i, j) + extra(i) * aimag(phase)
      end do
    end do
    !$acc kernels present(field)
    !$omp target parallel do
    do j = 1, size(field, 2)
      field(n, j) = rate
    end do
    !$acc end kernels
  end subroutine
end module

program no_transfers
  use grid
  implicit none
  real(8) :: source(20, 30)
  real(8), allocatable :: extra(:)
  integer :: round

  allocate (field(20, 30), extra(20))
  field = 0; source = 1; extra = 2
  !$acc data copy(field) copyin(source, extra)
  !$omp target data map(field) map(to: source, extra)
  do round = 1, 3
    call advance(source, extra, 20, 4d0, (0, 3))
  end do
  !$omp end target data
  !$acc end data
  if (any(field(:19, :) /= 24) .or. any(field(20, :) /= 4)) stop 1
end program
