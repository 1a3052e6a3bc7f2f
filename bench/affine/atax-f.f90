! SPDX-License-Identifier: GPL-3.0-or-later
! y = A' A x, with A stored by rows, over assumed-shape arrays.
module atax
  use yardstick
  implicit none
  integer :: m, n
  real(dp), allocatable, target :: a(:, :), x(:), y(:), t(:)
contains
  subroutine apply(a, x, y, t)
    real(dp), intent(in) :: a(:, :), x(:)
    real(dp), intent(out) :: y(:), t(:)
    integer :: i
    !$acc kernels
    y = 0
    do i = 1, size(a, 2)
      t(i) = dot_product(a(:, i), x)
      y = y + a(:, i) * t(i)
    end do
    !$acc end kernels
  end subroutine

  subroutine program_setup() bind(c)
    m = pick(1800, 131)
    n = pick(2200, 301)
    allocate (a(n, m), x(n), y(n), t(m))
    call randomize(a, size(a), 0.0_dp, 1.0_dp)
    call randomize(x, size(x), 0.0_dp, 1.0_dp)
    call randomize(y, size(y), 0.0_dp, 1.0_dp)
    call randomize(t, size(t), 0.0_dp, 1.0_dp)
    call result_array(y, size(y))
    call result_array(t, size(t))
    !$acc enter data copyin(a, x, y, t)
  end subroutine

  subroutine program_step() bind(c)
    call apply(a, x, y, t)
  end subroutine
end module
