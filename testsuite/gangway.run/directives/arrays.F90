! SPDX-License-Identifier: GPL-3.0-or-later
! Fortran's kinds of arrays and arguments, in both models.
! { dg-option-sets "-O0 -fopenacc" "-O2 -fopenacc" "-O0 -fopenmp" "-O2 -fopenmp" }
module fields
  implicit none
  real(8), allocatable :: weight(:, :)
  real(8) :: factor = 2
contains
  subroutine relax(new, old, shift, residual)
    real(8), intent(out) :: new(:, :)
    real(8), intent(in) :: old(0:, 0:), shift
    real(8), intent(inout) :: residual
    integer :: i, j
    !$acc parallel loop collapse(2) reduction(+:residual) copyin(old, weight) copyout(new)
    !$omp target teams distribute parallel do collapse(2) reduction(+:residual)
    do j = 1, size(new, 2)
      do i = 1, size(new, 1)
        new(i, j) = factor * weight(i, j) * (old(i - 1, j) + old(i, j - 1)) + shift
        residual = residual + new(i, j)
      end do
    end do
  end subroutine

  subroutine reverse_columns(a, n, m, first, bonus)
    integer, intent(in) :: n, m
    integer, value :: first
    integer, allocatable, intent(inout) :: a(:, :)
    integer, optional, intent(in) :: bonus(n)
    integer :: column(n), i, j
    !$acc parallel loop gang private(column) copy(a(:, first:m)) copyin(bonus)
    !$omp target teams distribute private(column) map(a(:, first:m)) map(to: bonus)
    do j = first, m
      !$acc loop vector
      !$omp parallel do
      do i = 1, n
        column(i) = a(i, j)
        if (present(bonus)) column(i) = column(i) + bonus(i)
      end do
      !$acc loop vector
      !$omp parallel do simd
      do i = 1, n
        a(i, j) = column(n + 1 - i)
      end do
    end do
  end subroutine

  subroutine strided(a, n, step, scratch)
    integer :: n, step, scratch, a(-3:n), i
    !$acc parallel loop private(scratch) copy(a(1:n))
    !$omp target teams distribute parallel do private(scratch) map(a(1:n))
    do i = n, 1, step
      scratch = 3 * i
      call increment(scratch)
      a(i) = scratch
    end do
  contains
    subroutine increment(x)
      !$acc routine seq
      integer :: x
      x = x + 1
    end subroutine
  end subroutine
end module

program arrays
  use fields
  implicit none
  integer, parameter :: n = 37, m = 11
  real(8) :: old(0:n, 0:m), new(n, m), residual
  integer, allocatable :: a(:, :)
  integer, target :: line(-3:n)
  integer, pointer :: view(:)
  integer :: i, j, scratch, offset, table(3)
  common /shared/ table, offset

  allocate (weight(n, m), a(n, m))
  weight = 0.5d0
  old = reshape([(i, i=1, size(old))], shape(old))
  residual = 1
  call relax(new, old, 3d0, residual)
  if (any(new /= old(0:n - 1, 1:) + old(1:, 0:m - 1) + 3) .or. residual /= sum(new) + 1) stop 1

  a = reshape([(i, i=1, n * m)], [n, m])
  call reverse_columns(a, n, m, 3)
  if (a(1, 2) /= n + 1 .or. a(1, 3) /= 3 * n .or. a(n, m) /= n * m - n + 1) stop 2
  call reverse_columns(a, n, m, m, [(1000 * i, i=1, n)])
  if (a(1, m) /= n * m - n + 1 + 1000 * n) stop 3

  line = 0
  scratch = -1
  call strided(line, n, -4, scratch)
  if (any(line(n:1:-4) /= [(3 * i + 1, i=n, 1, -4)]) .or. count(line /= 0) /= 10) stop 4
  if (scratch /= -1) stop 5

  view(5:) => line(1:n)
  offset = 98
  table = 2
  !$acc parallel loop private(j)
  !$omp target teams distribute parallel do private(j)
  do i = lbound(view, 1), ubound(view, 1)
    j = i + offset + table(2)
    view(i) = j
  end do
  if (any(line(1:n) /= [(i + 104, i=1, n)])) stop 6
end program
