! SPDX-License-Identifier: GPL-3.0-or-later
! A tiny kernel with ten assumed-shape arrays.
module fortran_launch
  use yardstick
  implicit none
  integer, parameter :: launches = 200
  real(dp), allocatable, target :: a(:, :)
contains
  subroutine program_setup() bind(c)
    allocate (a(pick(4096, 256), 10))
    call randomize(a, size(a), 0.0_dp, 1.0_dp)
    call result_array(a, size(a, 1))
    call time_each_of(launches)
    !$acc enter data copyin(a)
    !$omp target enter data map(to: a)
  end subroutine

  subroutine program_step() bind(c)
    integer :: k
    do k = 1, launches
      call kernel(a(:, 1), a(:, 2), a(:, 3), a(:, 4), a(:, 5), a(:, 6), a(:, 7), a(:, 8), a(:, 9), &
                  a(:, 10))
    end do
  end subroutine

  subroutine kernel(y, p, q, r, s, t, u, v, w, z)
    real(dp), intent(inout) :: y(:)
    real(dp), intent(in) :: p(:), q(:), r(:), s(:), t(:), u(:), v(:), w(:), z(:)
    integer :: i
    !$acc parallel loop present(y, p, q, r, s, t, u, v, w, z)
    !$omp target teams distribute parallel do simd
    do i = 1, size(y)
      y(i) = y(i) + (p(i) * q(i) + r(i) * s(i) + t(i) * u(i) + v(i) * w(i) + z(i))
    end do
  end subroutine
end module
