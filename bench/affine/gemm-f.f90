! SPDX-License-Identifier: GPL-3.0-or-later
! C = alpha A B + beta C, over explicit-shape arrays.
module gemm
  use yardstick
  implicit none
  integer :: ni, nj, nk
  real(dp), allocatable, target :: c(:, :), a(:, :), b(:, :)
contains
  subroutine multiply(ni, nj, nk, alpha, beta, c, a, b)
    integer, intent(in) :: ni, nj, nk
    real(dp), intent(in) :: alpha, beta, a(ni, nk), b(nk, nj)
    real(dp), intent(inout) :: c(ni, nj)
    integer :: j, k
    !$acc kernels
    do j = 1, nj
      c(:, j) = beta * c(:, j)
      do k = 1, nk
        c(:, j) = c(:, j) + alpha * b(k, j) * a(:, k)
      end do
    end do
    !$acc end kernels
  end subroutine

  subroutine program_setup() bind(c)
    ni = pick(2300, 45)
    nj = pick(2000, 37)
    nk = pick(2600, 29)
    allocate (c(ni, nj), a(ni, nk), b(nk, nj))
    call randomize(c, size(c), 0.0_dp, 1.0_dp)
    call randomize(a, size(a), 0.0_dp, 1.0_dp)
    call randomize(b, size(b), 0.0_dp, 1.0_dp)
    call result_array(c, size(c))
    !$acc enter data copyin(c, a, b)
  end subroutine

  subroutine program_step() bind(c)
    call multiply(ni, nj, nk, 1.5_dp, 0.5_dp, c, a, b)
  end subroutine
end module
