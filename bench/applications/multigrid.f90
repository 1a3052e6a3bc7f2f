! SPDX-License-Identifier: GPL-3.0-or-later
! A V-cycle for Poisson's equation in three dimensions: assumed-shape arrays, a red-black smoother,
! and grids that shrink to a few points.
module multigrid
  use yardstick
  implicit none
  type level
    real(dp), allocatable, dimension(:, :, :) :: u, f, r
  end type
  type(level), allocatable, target :: levels(:)
contains
  subroutine new_grid(grid, n, random)
    real(dp), allocatable, intent(out) :: grid(:, :, :)
    integer, intent(in) :: n
    logical, intent(in) :: random
    allocate (grid(0:n + 1, 0:n + 1, 0:n + 1), source=0.0_dp)
    if (random) call randomize(grid, size(grid), -1.0_dp, 2.0_dp)
    call to_device(grid)
  end subroutine

  subroutine to_device(grid)
    real(dp), contiguous :: grid(:, :, :)
    !$acc enter data copyin(grid)
    !$omp target enter data map(to: grid)
  end subroutine

  subroutine program_setup() bind(c)
    integer :: l, n
    allocate (levels(pick(7, 4)))
    do l = 1, size(levels)
      n = 3 * 2**(size(levels) - l) - 1
      call new_grid(levels(l)%u, n, .false.)
      call new_grid(levels(l)%f, n, l == 1)
      call new_grid(levels(l)%r, n, .false.)
    end do
    call result_array(levels(1)%u, size(levels(1)%u))
  end subroutine

  subroutine smooth(u, f)
    real(dp), intent(inout) :: u(0:, 0:, 0:)
    real(dp), intent(in) :: f(0:, 0:, 0:)
    integer :: n, colour, i, j, k
    n = size(u, 1) - 2
    do colour = 0, 1
      !$acc parallel loop gang collapse(2) present(u, f)
      !$omp target teams distribute collapse(2)
      do k = 1, n
        do j = 1, n
          !$acc loop vector
          !$omp parallel do
          do i = 1 + mod(j + k + colour, 2), n, 2
            u(i, j, k) = (f(i, j, k) + u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) &
                          + u(i, j + 1, k) + u(i, j, k - 1) + u(i, j, k + 1)) * (1 / 6.0_dp)
          end do
        end do
      end do
    end do
  end subroutine

  subroutine residual(u, f, r)
    real(dp), intent(in) :: u(0:, 0:, 0:), f(0:, 0:, 0:)
    real(dp), intent(inout) :: r(0:, 0:, 0:)
    integer :: n, i, j, k
    n = size(u, 1) - 2
    !$acc parallel loop collapse(3) present(u, f, r)
    !$omp target teams distribute parallel do collapse(3)
    do k = 1, n
      do j = 1, n
        do i = 1, n
          r(i, j, k) = f(i, j, k) + u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) &
                     + u(i, j + 1, k) + u(i, j, k - 1) + u(i, j, k + 1) - 6 * u(i, j, k)
        end do
      end do
    end do
  end subroutine

  ! Full weighting of R into the coarse F; the coarse U starts at zero.
  subroutine coarsen(r, f, u)
    real(dp), intent(in) :: r(0:, 0:, 0:)
    real(dp), intent(inout) :: f(0:, 0:, 0:), u(0:, 0:, 0:)
    real(dp) :: total
    integer :: n, i, j, k, a, b, c
    n = size(f, 1) - 2
    !$acc parallel loop collapse(3) present(r, f, u)
    !$omp target teams distribute parallel do collapse(3) private(total)
    do k = 1, n
      do j = 1, n
        do i = 1, n
          total = 0
          do c = -1, 1
            do b = -1, 1
              do a = -1, 1
                total = total + (2 - abs(a)) * (2 - abs(b)) * (2 - abs(c)) &
                              * r(2 * i + a, 2 * j + b, 2 * k + c)
              end do
            end do
          end do
          f(i, j, k) = total / 16
          u(i, j, k) = 0
        end do
      end do
    end do
  end subroutine

  subroutine correct(e, u)
    real(dp), intent(in) :: e(0:, 0:, 0:)
    real(dp), intent(inout) :: u(0:, 0:, 0:)
    integer :: n, i, j, k, i0, i1, j0, j1, k0, k1
    n = size(u, 1) - 2
    !$acc parallel loop collapse(3) present(e, u)
    !$omp target teams distribute parallel do collapse(3) private(i0, i1, j0, j1, k0, k1)
    do k = 1, n
      do j = 1, n
        do i = 1, n
          i0 = i / 2; i1 = (i + 1) / 2
          j0 = j / 2; j1 = (j + 1) / 2
          k0 = k / 2; k1 = (k + 1) / 2
          u(i, j, k) = u(i, j, k) &
                     + 0.125_dp * (e(i0, j0, k0) + e(i1, j0, k0) + e(i0, j1, k0) + e(i1, j1, k0) &
                                   + e(i0, j0, k1) + e(i1, j0, k1) + e(i0, j1, k1) + e(i1, j1, k1))
        end do
      end do
    end do
  end subroutine

  recursive subroutine v_cycle(l)
    integer, intent(in) :: l
    call smooth(levels(l)%u, levels(l)%f)
    if (l < size(levels)) then
      call residual(levels(l)%u, levels(l)%f, levels(l)%r)
      call coarsen(levels(l)%r, levels(l + 1)%f, levels(l + 1)%u)
      call v_cycle(l + 1)
      call correct(levels(l + 1)%u, levels(l)%u)
    end if
    call smooth(levels(l)%u, levels(l)%f)
  end subroutine

  subroutine program_step() bind(c)
    call v_cycle(1)
  end subroutine
end module
