! SPDX-License-Identifier: GPL-3.0-or-later
! Fortran's loops in disguise, over descriptors.  Every one of them runs in parallel.
! { dg-option-sets "-O0" "-O2" }
! { dg-options "-fopt-info-omp" }
! { dg-final { scan-messages-not {stays sequential} } }
! { dg-final { scan-messages {parallel, with a reduction} } }
module fields
  implicit none
  real(8), allocatable :: g(:, :)
  integer :: i, j
contains
  subroutine work(on, a, b, c, n, results)
    logical, intent(in) :: on
    integer, intent(in) :: n
    real(8) :: a(:, :), b(n, n), results(6)
    real(8), allocatable :: c(:)
    real(8) :: total
    integer :: k
    total = 2
    !$acc kernels if (on)
    do j = 2, n - 1
      do i = 2, n - 1
        a(i, j) = b(i - 1, j) + g(i, j + 1)
        total = total + a(i, j)
      end do
    end do
    results(1) = maxval(b)
    results(2) = minval(a(2:, :))
    results(3) = dot_product(b(:, 1), c)
    results(4) = count(b > 40)
    c(2:n) = c(1:n - 1) + sum(b(:, 2))
    c = c(n:1:-1)
    do concurrent(k=1:n:2)
      c(k) = c(k) + k
    end do
    where (b > 50) b = -b
    g(0, :) = g(n, :)
    b(:, 1) = 0
    !$acc end kernels
    results(5) = total
    results(6) = i + 100 * j
  end subroutine

  function checksum(on, n)
    logical, intent(in) :: on
    integer, intent(in) :: n
    real(8) :: checksum(10), a(n, n), b(n, n)
    real(8), allocatable :: c(:)
    integer :: k
    allocate (g(0:n, -1:n + 1))
    g = reshape([(mod(k * 7, 31), k=1, size(g))], shape(g))
    b = reshape([(mod(k * 37, 101), k=1, n * n)], shape(b))
    a = 1
    c = [(k, k=1, n)]
    call work(on, a, b, c, n, checksum(1:6))
    checksum(7:) = [sum(a * b), sum(b), sum(c * [(k, k=1, n)]), sum(g)]
    deallocate (g)
  end function
end module

program arrays
  use fields
  if (any(checksum(.true., 37) /= checksum(.false., 37))) stop 1
  if (any(checksum(.true., 3) /= checksum(.false., 3))) stop 2
end program
