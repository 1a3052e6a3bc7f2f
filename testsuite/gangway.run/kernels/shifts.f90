! SPDX-License-Identifier: GPL-3.0-or-later
! Shifts and periodic subscripts are parallel loops, with the results of the host's library.
! { dg-option-sets "-O0" "-O2" }
! { dg-options "-fopt-info-omp" }
! Only the time loop keeps its order.
! { dg-final { scan-messages-times {stays sequential} 1 } }
! { dg-final { scan-ptx-not {shift0|malloc} } }
! { dg-output {all agree.*cannot allocate 'x' or change its shape} }
! { dg-shouldfail }
module state
  implicit none
  real(8), allocatable :: a(:, :), b(:, :), x(:)
contains
  subroutine whole_arrays(k)
    integer, intent(in) :: k
    real(8) :: old(size(a, 1), size(a, 2))
    integer :: t
    old = a
    !$acc kernels
    do t = 1, 2
      b = cshift(a, 1, dim=1) + 3 * cshift(a, -1, dim=2)
      a = cshift(b, k, 2)
    end do
    b = eoshift(a, k, 7d0) - cshift(eoshift(a, -k, dim=2), int(k, 8))
    a = cshift(a, k)
    !$acc end kernels
    do t = 1, 2
      old = cshift(cshift(old, 1, dim=1) + 3 * cshift(old, -1, dim=2), k, 2)
    end do
    if (any(b /= eoshift(old, k, 7d0) - cshift(eoshift(old, -k, dim=2), k))) stop 0
    if (any(a /= cshift(old, k)) .or. lbound(a, 1) /= merge(0, 1, size(a, 1) > 0)) stop 0
  end subroutine

  subroutine sections(u, v, z, k, edge)
    integer, intent(inout) :: u(:, :, :), v(:, :, :)
    complex, intent(inout) :: z(9)
    integer, intent(in) :: k
    integer, intent(in), optional :: edge
    integer :: shifted(size(u, 1), size(u, 2), size(u, 3))
    complex :: turned(9)
    shifted = eoshift(u, k, edge, 3)
    turned = z
    turned(9:1:-2) = eoshift(z(1:5), k, (1.0, 2.0))
    !$acc kernels
    v = eoshift(u, k, edge, 3)
    z(9:1:-2) = eoshift(z(1:5), k, (1.0, 2.0))
    u = cshift(v, k, 2)
    !$acc end kernels
    if (any(v /= shifted) .or. any(u /= cshift(shifted, k, 2)) .or. any(z /= turned)) stop 0
  end subroutine

  subroutine periodic(p, q, n, k)
    integer, pointer, intent(in) :: p(:), q(:)
    integer, intent(in) :: n, k
    integer :: i
    !$acc kernels
    do i = 1, n
      q(i) = p(modulo(i + k, n) + 1) + 2 * p(mod(i, n) + 1) + p(modulo(i - 2, 4) + 1)
    end do
    !$acc end kernels
  end subroutine

  subroutine overlapping(gap, k)
    integer, intent(in) :: gap, k
    integer, target :: s(-10:20)
    integer :: expected(-10:20), i
    integer, pointer :: p(:), q(:)
    s = [(i * i, i=-10, 20)]
    expected = s
    do i = 1, 6
      expected(gap + i) = expected(modulo(i + k, 6) + 1) + 2 * expected(mod(i, 6) + 1) &
                          + expected(modulo(i - 2, 4) + 1)
    end do
    p => s(1:6)
    q => s(gap + 1:gap + 6)
    !$acc data copy(s)
    call periodic(p, q, 6, k)
    !$acc end data
    if (any(s /= expected)) stop 0
  end subroutine
end module

program shifts
  use state
  implicit none
  integer :: n, k, i, u(4, 3, 5), v(4, 3, 5)
  complex :: z(9)
  do k = -13, 13, 2
    do n = 0, 6, 3
      allocate (a(0:n - 1, 5), b(n, 5))
      a(:, :) = reshape([(i * i, i=1, 5 * n)], [n, 5])
      call whole_arrays(k)
      deallocate (a, b)
    end do
    u = reshape([(i, i=1, 60)], shape(u))
    z = [(cmplx(i, -i), i=1, 9)]
    call sections(u, v, z, k, -1)
    call sections(u, v, z, k / 4)
    do i = -7, 7
      call overlapping(i, k)
    end do
  end do
  print *, 'all agree'
  allocate (a(4, 4), x(3))
  !$acc kernels
  x = cshift(a(:, 1), 1)
  !$acc end kernels
end program
