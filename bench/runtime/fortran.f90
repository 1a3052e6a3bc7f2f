! SPDX-License-Identifier: GPL-3.0-or-later
subroutine add_products(n, times, addresses) bind(c)
  use iso_c_binding
  implicit none
  integer(c_int), value :: n, times
  type(c_ptr), intent(in) :: addresses(10)
  type array
    real(c_double), pointer :: x(:)
  end type
  type(array) :: a(10)
  integer :: k

  do k = 1, 10
    call c_f_pointer(addresses(k), a(k)%x, [n])
  end do
  do k = 1, times
    call kernel(a(1)%x, a(2)%x, a(3)%x, a(4)%x, a(5)%x, a(6)%x, a(7)%x, a(8)%x, a(9)%x, a(10)%x)
  end do

contains

  subroutine kernel(y, p, q, r, s, t, u, v, w, z)
    real(c_double), intent(inout) :: y(:)
    real(c_double), intent(in) :: p(:), q(:), r(:), s(:), t(:), u(:), v(:), w(:), z(:)
    integer :: i
    !$acc parallel loop present(y, p, q, r, s, t, u, v, w, z)
    !$omp target teams distribute parallel do simd
    do i = 1, size(y)
      y(i) = y(i) + (p(i) * q(i) + r(i) * s(i) + t(i) * u(i) + v(i) * w(i) + z(i))
    end do
  end subroutine
end subroutine
