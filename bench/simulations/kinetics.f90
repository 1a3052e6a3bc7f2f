! SPDX-License-Identifier: GPL-3.0-or-later
! Stiff chemistry in each cell: a two-stage Rosenbrock method, with routines and array syntax.
module kinetics
  use yardstick
  implicit none
  integer, parameter :: species = 7, reactions = 10
  ! Each reaction turns the first two species of its column into the last two.
  integer, parameter :: mechanism(4, reactions) = reshape([ &
    1, 2, 3, 4,  3, 4, 1, 2,  1, 5, 6, 3,  6, 3, 1, 5,  2, 6, 7, 4, &
    7, 4, 2, 6,  5, 7, 1, 3,  3, 3, 5, 2,  4, 6, 7, 1,  2, 7, 5, 6], [4, reactions])
  integer :: cells, substeps
  real(dp), allocatable, target :: concentration(:, :), temperature(:), arrhenius(:, :)
contains
  subroutine program_setup() bind(c)
    cells = pick(600000, 1237)
    substeps = pick(6, 3)
    allocate (concentration(cells, species), temperature(cells), arrhenius(2, reactions))
    call randomize(concentration, size(concentration), 0.2_dp, 1.0_dp)
    call randomize(temperature, cells, 0.8_dp, 0.6_dp)
    call randomize(arrhenius, size(arrhenius), 0.5_dp, 3.0_dp)
    call result_array(concentration, size(concentration))
    !$acc enter data copyin(concentration, temperature, arrhenius)
    !$omp target enter data map(to: concentration, temperature, arrhenius)
  end subroutine

  pure subroutine tendency(rate, y, f)
    !$acc routine seq
    !$omp declare target
    real(dp), intent(in) :: rate(reactions), y(species)
    real(dp), intent(out) :: f(species)
    real(dp) :: progress
    integer :: r, m
    f = 0
    do r = 1, reactions
      progress = rate(r) * y(mechanism(1, r)) * y(mechanism(2, r))
      do m = 1, 4
        f(mechanism(m, r)) = f(mechanism(m, r)) + merge(-progress, progress, m <= 2)
      end do
    end do
  end subroutine

  ! The LU factors of I - scale * Jacobian, with the pivots inverted.
  pure subroutine factorise(rate, y, scale, a)
    !$acc routine seq
    !$omp declare target
    real(dp), intent(in) :: rate(reactions), y(species), scale
    real(dp), intent(out) :: a(species, species)
    real(dp) :: slope
    integer :: r, m, n, j, k
    a = 0
    do k = 1, species
      a(k, k) = 1
    end do
    do r = 1, reactions
      do n = 1, 2
        j = mechanism(n, r)
        slope = scale * rate(r) * y(mechanism(3 - n, r))
        do m = 1, 4
          a(mechanism(m, r), j) = a(mechanism(m, r), j) + merge(slope, -slope, m <= 2)
        end do
      end do
    end do
    do k = 1, species
      a(k, k) = 1 / a(k, k)
      a(k + 1:, k) = a(k + 1:, k) * a(k, k)
      do j = k + 1, species
        a(k + 1:, j) = a(k + 1:, j) - a(k + 1:, k) * a(k, j)
      end do
    end do
  end subroutine

  pure subroutine substitute(a, x)
    !$acc routine seq
    !$omp declare target
    real(dp), intent(in) :: a(species, species)
    real(dp), intent(inout) :: x(species)
    integer :: k
    do k = 2, species
      x(k) = x(k) - dot_product(a(k, :k - 1), x(:k - 1))
    end do
    do k = species, 1, -1
      x(k) = (x(k) - dot_product(a(k, k + 1:), x(k + 1:))) * a(k, k)
    end do
  end subroutine

  subroutine react(c, t, constants, h, steps)
    real(dp), intent(inout) :: c(:, :)
    real(dp), intent(in) :: t(:), constants(:, :), h
    integer, intent(in) :: steps
    real(dp), parameter :: implicitness = 1.7071067811865475_dp
    real(dp) :: rate(reactions), y(species), trial(species), k1(species), k2(species)
    real(dp) :: a(species, species)
    integer :: i, s
    !$acc parallel loop gang vector private(rate, y, trial, k1, k2, a) present(c, t, constants)
    !$omp target teams distribute parallel do private(rate, y, trial, k1, k2, a)
    do i = 1, size(t)
      rate = 4 * constants(1, :) * exp(-constants(2, :) / t(i))
      y = c(i, :)
      do s = 1, steps
        call factorise(rate, y, implicitness * h, a)
        call tendency(rate, y, k1)
        call substitute(a, k1)
        trial = y + h * k1
        call tendency(rate, trial, k2)
        k2 = k2 - 2 * k1
        call substitute(a, k2)
        y = max(y + h * (1.5_dp * k1 + 0.5_dp * k2), 0.0_dp)
      end do
      c(i, :) = y
    end do
  end subroutine

  subroutine program_step() bind(c)
    call react(concentration, temperature, arrhenius, 0.02_dp, substeps)
  end subroutine
end module
