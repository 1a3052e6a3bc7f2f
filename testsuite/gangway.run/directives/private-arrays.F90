! SPDX-License-Identifier: GPL-3.0-or-later
! Private allocatable arrays, optional scalars and host association, on the device and on the host.
! { dg-option-sets "-O0 -fopenacc" "-O2 -fopenacc" "-O2 -fopenmp" }
program private_arrays
  implicit none
  integer, parameter :: n = 20
  integer, allocatable :: work(:, :), start(:)
  integer :: a(n), i, j, round, bias
  logical :: offload

  allocate (work(2, 0:n), start(3))
  do round = 1, 2
    offload = round == 1
    work = -1
    start = [1, 2, 3]
    !$acc parallel num_gangs(3) private(work) firstprivate(start) copyout(a) if(offload)
    !$omp target private(work) firstprivate(start) map(from: a) if(offload)
    start(2) = start(1) + start(3)
    work(2, n) = start(2)
    !$acc loop gang
    do i = 1, n
      a(i) = work(2, ubound(work, 2)) * i
    end do
    !$omp end target
    !$acc end parallel
    if (any(a /= [(4 * i, i=1, n)]) .or. any(work /= -1) .or. start(2) /= 2) stop 1
  end do

  !$acc parallel loop gang vector private(work)
  !$omp target teams distribute parallel do private(work) firstprivate(start)
  do i = 1, n
    do j = 0, n
      work(1, j) = i + j
    end do
#ifdef _OPENMP
    start(1) = i
    work(1, 0) = start(1)
#endif
    a(i) = sum(work(1, :))
  end do
  if (any(a /= [((n + 1) * i + 210, i=1, n)]) .or. start(1) /= 1) stop 2

  call fill(a)
  if (any(a /= 7)) stop 3
  call fill(a, 2, 1.5)
  if (any(a /= 3)) stop 4
  call biased(a, 5)
  if (any(a /= [(i + 8, i=1, n)])) stop 5
contains
  subroutine fill(a, count, factor)
    integer :: a(:), i
    integer, optional :: count
    real, optional :: factor
    !$acc parallel loop
    !$omp target teams distribute parallel do
    do i = 1, size(a)
      a(i) = 7
      if (present(count)) a(i) = int(count * factor)
    end do
  end subroutine

  subroutine biased(a, by)
    integer :: a(n), by, i
    bias = by
    !$acc parallel loop
    !$omp target teams distribute parallel do
    do i = 1, n
      a(i) = a(i) + i + bias
    end do
  end subroutine
end program
