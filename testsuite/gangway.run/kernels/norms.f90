! SPDX-License-Identifier: GPL-3.0-or-later
! `norm2` is a reduction that does not overflow, and a flag joined with a test is one too.
! { dg-option-sets "-O0" "-O2" "-O2 -ffast-math" }
! { dg-options "-fopt-info-omp" }
! { dg-final { scan-messages-not {stays sequential} } }
module checks
  implicit none
contains
  subroutine norms(x, a)
    real, intent(in) :: x(:)
    real(8), intent(in) :: a(:, :)
    real :: r
    real(8) :: s, columns(size(a, 2))
    integer :: j
    !$acc kernels
    r = norm2(x)
    s = norm2(a) + norm2(a(:, 1) - a(:, 2))
    do j = 1, size(a, 2)
      columns(j) = norm2(a(:, j))
    end do
    !$acc end kernels
    if (.not. abs(r - norm2(x)) <= 1e-5 * norm2(x)) stop 1
    if (.not. abs(s - norm2(a) - norm2(a(:, 1) - a(:, 2))) <= 1d-12 * norm2(a)) stop 2
    if (.not. all(abs(columns - norm2(a, 1)) <= 1d-12 * norm2(a, 1))) stop 3
  end subroutine

  subroutine flags(x, n, limit, first)
    integer, intent(in) :: n, x(n, 3), limit
    logical, intent(in) :: first
    logical :: ok, found, both
    integer :: i, j
    ok = first
    found = .not. first
    both = first
    !$acc kernels
    do j = 1, min(n, 3)
      do i = 1, n
        ok = ok .and. x(i, j) < limit
        found = found .or. x(i, j) == limit
        both = x(i, j) > 0 .and. both .and. x(i, j) /= limit
      end do
    end do
    !$acc end kernels
    if (ok .neqv. (first .and. all(x < limit))) stop 4
    if (found .neqv. (.not. first .or. any(x == limit))) stop 5
    if (both .neqv. (first .and. all(x /= limit))) stop 6
  end subroutine
end module

program reductions
  use checks
  implicit none
  integer :: n, e, i
  do n = 0, 300, 100
    do e = -8, 33
      call norms([(sin(real(i)) * 10.0**e, i=1, n)], &
                 reshape([(cos(real(i, 8)) * 10d0**(7 * e), i=1, 3 * n)], [n, 3]))
    end do
    do e = 1, 1000, 333
      call flags([(i, i=1, 3 * n)], n, e, .true.)
      call flags([(i, i=1, 3 * n)], n, e, .false.)
    end do
  end do
end program
