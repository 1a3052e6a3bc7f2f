! SPDX-License-Identifier: GPL-3.0-or-later
! Pressure projection: array syntax under kernels, and red-black SOR with a maximum reduction.
module projection
  use yardstick
  implicit none
  integer, parameter :: sweeps = 3
  integer :: nx, ny, nz
  real(dp) :: omega = 1.6_dp
  real(dp), allocatable, target, dimension(:, :, :) :: u, v, w, p, divergence
  real(dp), allocatable, target :: history(:)
  ! OpenMP can't share array syntax among teams, so it gets loops.
  logical :: array_syntax = .true.
contains
  subroutine program_setup() bind(c)
    !$ array_syntax = .false.
    nx = pick(200, 37)
    ny = pick(180, 14)
    nz = pick(160, 11)
    allocate (u(0:nx, ny, nz), v(nx, 0:ny, nz), w(nx, ny, 0:nz))
    allocate (p(0:nx + 1, 0:ny + 1, 0:nz + 1), divergence(nx, ny, nz), history(sweeps))
    call randomize(u, size(u), -1.0_dp, 2.0_dp)
    call randomize(v, size(v), -1.0_dp, 2.0_dp)
    call randomize(w, size(w), -1.0_dp, 2.0_dp)
    p = 0
    history = 0
    call result_array(u, size(u))
    call result_array(v, size(v))
    call result_array(w, size(w))
    call result_array(p, size(p))
    call result_array(history, sweeps)
    !$acc enter data copyin(u, v, w, p, history) create(divergence)
    !$omp target enter data map(to: u, v, w, p, history) map(alloc: divergence)
  end subroutine

  subroutine find_divergence()
    integer :: i, j, k
    if (array_syntax) then
      !$acc kernels default(present)
      p(:, :, :) = 0
      divergence(:, :, :) = u(1:nx, :, :) - u(0:nx - 1, :, :) + v(:, 1:ny, :) - v(:, 0:ny - 1, :) &
                          + w(:, :, 1:nz) - w(:, :, 0:nz - 1)
      !$acc end kernels
      return
    end if
    !$omp target teams distribute parallel do collapse(3)
    do k = 0, nz + 1
      do j = 0, ny + 1
        do i = 0, nx + 1
          p(i, j, k) = 0
        end do
      end do
    end do
    !$omp target teams distribute parallel do collapse(3)
    do k = 1, nz
      do j = 1, ny
        do i = 1, nx
          divergence(i, j, k) = u(i, j, k) - u(i - 1, j, k) + v(i, j, k) - v(i, j - 1, k) &
                              + w(i, j, k) - w(i, j, k - 1)
        end do
      end do
    end do
  end subroutine

  subroutine relax(colour, largest)
    integer, intent(in) :: colour
    real(dp), intent(inout) :: largest
    integer :: i, j, k
    real(dp) :: change
    !$acc parallel loop collapse(2) reduction(max: largest) default(present)
    !$omp target teams distribute collapse(2) reduction(max: largest)
    do k = 1, nz
      do j = 1, ny
        !$acc loop reduction(max: largest) private(change)
        !$omp parallel do reduction(max: largest) private(change)
        do i = 1 + mod(j + k + colour, 2), nx, 2
          change = omega * ((p(i - 1, j, k) + p(i + 1, j, k) + p(i, j - 1, k) + p(i, j + 1, k) &
                 + p(i, j, k - 1) + p(i, j, k + 1) - divergence(i, j, k)) / 6 - p(i, j, k))
          p(i, j, k) = p(i, j, k) + change
          largest = max(largest, abs(change))
        end do
      end do
    end do
  end subroutine

  subroutine correct()
    integer :: i, j, k
    if (array_syntax) then
      !$acc kernels default(present)
      u(:, :, :) = u - (p(1:nx + 1, 1:ny, 1:nz) - p(0:nx, 1:ny, 1:nz))
      v(:, :, :) = v - (p(1:nx, 1:ny + 1, 1:nz) - p(1:nx, 0:ny, 1:nz))
      w(:, :, :) = w - (p(1:nx, 1:ny, 1:nz + 1) - p(1:nx, 1:ny, 0:nz))
      !$acc end kernels
      return
    end if
    !$omp target teams distribute parallel do collapse(3)
    do k = 0, nz
      do j = 0, ny
        do i = 0, nx
          if (j > 0 .and. k > 0) u(i, j, k) = u(i, j, k) - (p(i + 1, j, k) - p(i, j, k))
          if (i > 0 .and. k > 0) v(i, j, k) = v(i, j, k) - (p(i, j + 1, k) - p(i, j, k))
          if (i > 0 .and. j > 0) w(i, j, k) = w(i, j, k) - (p(i, j, k + 1) - p(i, j, k))
        end do
      end do
    end do
  end subroutine

  subroutine program_step() bind(c)
    integer :: sweep
    real(dp) :: largest
    call find_divergence()
    do sweep = 1, sweeps
      largest = 0
      call relax(0, largest)
      call relax(1, largest)
      ! Scaled to count in the checksum.
      history(sweep) = largest * nx
    end do
    !$acc update device(history)
    !$omp target update to(history)
    call correct()
  end subroutine
end module
