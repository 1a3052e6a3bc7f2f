! SPDX-License-Identifier: GPL-3.0-or-later
! Implicit vertical diffusion, as in a weather model: a tridiagonal solve in each column, with
! private work arrays and the fields in a module.
module tridiagonal
  use yardstick
  implicit none
  integer, parameter :: max_levels = 96
  integer :: nx, ny, nz
  real(dp), allocatable, target :: temperature(:, :, :), diffusivity(:, :, :), thickness(:)
contains
  subroutine program_setup() bind(c)
    nx = pick(420, 45)
    ny = pick(360, 19)
    nz = pick(60, 21)
    allocate (temperature(nx, ny, nz), diffusivity(nx, ny, nz), thickness(nz))
    call randomize(temperature, size(temperature), 0.0_dp, 1.0_dp)
    call randomize(diffusivity, size(diffusivity), 0.0_dp, 1.0_dp)
    call randomize(thickness, nz, 1.0_dp, 1.0_dp)
    call result_array(temperature, size(temperature))
    !$acc enter data copyin(temperature, diffusivity, thickness)
    !$omp target enter data map(to: temperature, diffusivity, thickness)
  end subroutine

  subroutine diffuse(dt)
    real(dp), intent(in) :: dt
    real(dp) :: upper(0:max_levels), right(0:max_levels), below, above, pivot
    integer :: i, j, k
    !$acc parallel default(present)
    !$acc loop gang vector collapse(2) private(upper, right, below, above, pivot)
    !$omp target teams distribute parallel do collapse(2) private(upper, right, below, above, pivot)
    do j = 1, ny
      do i = 1, nx
        upper(0) = 0
        right(0) = 0
        above = 0
        !$acc loop seq
        do k = 1, nz
          below = above
          above = 0
          if (k < nz) above = dt * diffusivity(i, j, k)
          pivot = 1 / (thickness(k) + below + above - below * upper(k - 1))
          upper(k) = above * pivot
          right(k) = (thickness(k) * temperature(i, j, k) + below * right(k - 1)) * pivot
        end do
        temperature(i, j, nz) = right(nz)
        !$acc loop seq
        do k = nz - 1, 1, -1
          temperature(i, j, k) = right(k) + upper(k) * temperature(i, j, k + 1)
        end do
      end do
    end do
    !$acc end parallel
  end subroutine

  subroutine program_step() bind(c)
    call diffuse(0.3_dp)
  end subroutine
end module
