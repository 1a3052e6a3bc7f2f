! SPDX-License-Identifier: GPL-3.0-or-later
! Routines, module data and `kernels` in Fortran.
! { dg-option-sets "-O0" "-O2" }
module model
  implicit none
  real, allocatable :: table(:)
  real :: gain
  !$acc declare create(gain)
contains
  subroutine normalize(row, n, total)
    !$acc routine vector
    integer, intent(in) :: n
    real, intent(inout) :: row(n)
    real, intent(out) :: total
    integer :: i
    total = 0
    !$acc loop vector reduction(+:total)
    do i = 1, n
      total = total + row(i)
    end do
    !$acc loop vector
    do i = 1, n
      row(i) = gain * row(i) / total
    end do
  end subroutine

  function weighted(n, by) result(total)
    integer, intent(in) :: n
    real, intent(in) :: by
    real :: total
    integer :: i
    total = 0
    !$acc kernels
    table = by * table
    !$acc loop independent reduction(+:total)
    do i = 1, n
      total = total + table(i)
    end do
    !$acc end kernels
  end function
end module

program routines
  use model
  implicit none
  integer, parameter :: n = 64, m = 9
  real :: a(n, m), totals(m), total, work(n), seed(n)
  integer :: j

  gain = 128
  !$acc update device(gain)
  seed = 1
  !$acc parallel loop gang worker num_workers(2) private(total, work) firstprivate(seed)
  do j = 1, m
    work = j * seed
    call normalize(work, n, total)
    a(:, j) = work
    totals(j) = total
  end do
  if (any(a /= 2) .or. any(totals /= [(n * j, j=1, m)])) stop 1

  table = totals
  if (weighted(m, 0.5) /= 32 * 45) stop 2
  call with_dummies(a(:, 1), seed, work, n)
  if (any(a(:, 1) /= 3) .or. any(seed /= 1)) stop 3
contains
  ! The region's own copies of arrays whose size is known only at run time.
  subroutine with_dummies(result, start, scratch, count)
    integer :: count, i
    real :: result(count), start(count), scratch(count)
    !$acc parallel num_gangs(2) firstprivate(start) private(scratch) copyout(result)
    start = start + 1
    scratch = start + 1
    !$acc loop gang
    do i = 1, count
      result(i) = scratch(count + 1 - i)
    end do
    !$acc end parallel
  end subroutine
end program
