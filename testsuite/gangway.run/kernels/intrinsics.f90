! SPDX-License-Identifier: GPL-3.0-or-later
! Extremes of any rank and mask, `any`, `all`, and assignments to whole allocatable arrays are
! parallel loops, and only an assignment that would reallocate is an error.
! { dg-option-sets "-O0" "-O2" }
! { dg-options "-fopt-info-omp" }
! { dg-final { scan-messages-not {stays sequential} } }
! { dg-final { scan-messages {nest is rescheduled} } }
! { dg-output {all agree.*line 49 .*cannot allocate 'x' or change its shape} }
! { dg-shouldfail }
module state
  use ieee_arithmetic
  implicit none
  real(8), allocatable :: a(:, :), b(:, :), x(:), y(:)
  integer, allocatable :: order(:)
contains
  function results(on, n) result(r)
    logical, intent(in) :: on
    integer, intent(in) :: n
    real(8) :: r(11), w(3)
    integer :: i, j
    !$acc kernels if (on)
    b = a + 1
    x = y(order)
    r(1) = maxval(a)
    r(2) = minval(a, mask=a > 40)
    r(3) = maxval(merge(a, -b, a < 50), mask=b > 2)
    r(4) = minval(x)
    r(5) = maxval(x, mask=y < 3)
    r(6) = merge(1, 0, any(a > 99))
    r(7) = merge(1, 0, all(x < 12))
    do concurrent(i=1:n, j=1:n, a(i, j) > 20)
      b(i, j) = a(modulo(i, n) + 1, j)
    end do
    w = 0
    do j = 1, n
      do i = 1, n
        w = [a(i, j), b(i, j), y(j)]
        b(i, j) = maxval(w)
      end do
    end do
    r(8) = maxval(b * a) + w(2)
    !$acc end kernels
    r(9:) = [sum(b), sum(x), real(size(x), 8)]
  end function

  subroutine shorten(n)
    integer, intent(in) :: n
    !$acc kernels
    x = y(2:n)
    !$acc end kernels
  end subroutine

  subroutine compare(n, nans)
    integer, intent(in) :: n, nans
    real(8) :: host(11), device(11), values(n * n)
    integer :: k
    values = [(mod(k * 37, 101), k=1, n * n)]
    values(:nans) = ieee_value(1d0, ieee_quiet_nan)
    a = reshape(values, [n, n])
    b = a
    y = modulo(values(:n), 13d0)
    x = y
    order = [(n + 1 - k, k=1, n)]
    host = results(.false., n)
    device = results(.true., n)
    if (any(host /= device .and. .not. (ieee_is_nan(host) .and. ieee_is_nan(device)))) stop 0
  end subroutine
end module

program intrinsics
  use state
  call compare(0, 0)
  call compare(2, 0)
  call compare(40, 0)
  call compare(40, 3)
  call compare(5, 25)
  print *, 'all agree'
  call shorten(5)
end program
