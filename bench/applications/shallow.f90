! SPDX-License-Identifier: GPL-3.0-or-later
! Shallow water on a small periodic grid: module arrays, a directive on each loop, and kernels so
! short that the launch counts.
module shallow
  use yardstick
  implicit none
  integer :: m, n
  real(dp) :: dt = 0.01_dp
  real(dp), allocatable, target, dimension(:, :) :: u, v, p, mass_u, mass_v, vorticity, head
contains
  subroutine program_setup() bind(c)
    m = pick(400, 50)
    n = pick(300, 37)
    allocate (u(m, n), v(m, n), p(m, n))
    allocate (mass_u(m, n), mass_v(m, n), vorticity(m, n), head(m, n))
    call randomize(u, size(u), -0.1_dp, 0.2_dp)
    call randomize(v, size(v), -0.1_dp, 0.2_dp)
    call randomize(p, size(p), 1.0_dp, 0.2_dp)
    call result_array(u, size(u))
    call result_array(v, size(v))
    call result_array(p, size(p))
    !$acc enter data copyin(u, v, p) create(mass_u, mass_v, vorticity, head)
    !$omp target enter data map(to: u, v, p) map(alloc: mass_u, mass_v, vorticity, head)
  end subroutine

  subroutine diagnose()
    integer :: i, j, east, west, north, south
    !$acc parallel loop gang default(present)
    !$omp target teams distribute private(north, south)
    do j = 1, n
      north = modulo(j, n) + 1
      south = modulo(j - 2, n) + 1
      !$acc loop vector private(east, west)
      !$omp parallel do private(east, west)
      do i = 1, m
        east = merge(1, i + 1, i == m)
        west = merge(m, i - 1, i == 1)
        mass_u(i, j) = 0.5_dp * (p(i, j) + p(west, j)) * u(i, j)
        mass_v(i, j) = 0.5_dp * (p(i, j) + p(i, south)) * v(i, j)
        vorticity(i, j) = 4 * (v(i, j) - v(west, j) - u(i, j) + u(i, south)) &
                        / (p(i, j) + p(west, j) + p(i, south) + p(west, south))
        head(i, j) = p(i, j) + 0.25_dp * (u(east, j)**2 + u(i, j)**2 + v(i, north)**2 + v(i, j)**2)
      end do
    end do
  end subroutine

  subroutine advance()
    integer :: i, j, east, west, north, south
    !$acc parallel loop gang default(present)
    !$omp target teams distribute private(north, south)
    do j = 1, n
      north = modulo(j, n) + 1
      south = modulo(j - 2, n) + 1
      !$acc loop vector private(east, west)
      !$omp parallel do private(east, west)
      do i = 1, m
        east = merge(1, i + 1, i == m)
        west = merge(m, i - 1, i == 1)
        u(i, j) = u(i, j) + dt * (head(west, j) - head(i, j) &
                + 0.125_dp * (vorticity(i, north) + vorticity(i, j)) &
                * (mass_v(i, north) + mass_v(west, north) + mass_v(west, j) + mass_v(i, j)))
        v(i, j) = v(i, j) + dt * (head(i, south) - head(i, j) &
                - 0.125_dp * (vorticity(east, j) + vorticity(i, j)) &
                * (mass_u(east, j) + mass_u(i, j) + mass_u(i, south) + mass_u(east, south)))
        p(i, j) = p(i, j) - dt * (mass_u(east, j) - mass_u(i, j) + mass_v(i, north) - mass_v(i, j))
      end do
    end do
  end subroutine

  subroutine program_step() bind(c)
    integer :: time
    do time = 1, 10
      call diagnose()
      call advance()
    end do
  end subroutine
end module
