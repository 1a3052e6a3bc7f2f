! SPDX-License-Identifier: GPL-3.0-or-later
! Discrete-ordinates transport: one octant swept by wavefronts, in a type with allocatable parts.
module ordinates
  use yardstick
  implicit none
  type :: problem
    integer :: nx, ny, nz, angles, groups
    integer, allocatable :: cell(:, :)
    real(dp), allocatable :: mu(:), eta(:), xi(:), weight(:)
    real(dp), allocatable, dimension(:, :, :, :) :: total, source, flux, face_x, face_y, face_z
  end type
  type(problem), target :: reactor
  ! Where each wavefront starts in the list of cells.
  integer, allocatable :: front(:)
contains
  subroutine create(s)
    type(problem), intent(inout), target :: s
    integer :: i, j, k, d, n
    s%nx = pick(28, 7)
    s%ny = pick(24, 5)
    s%nz = pick(20, 6)
    s%angles = pick(48, 11)
    s%groups = pick(40, 3)
    allocate (s%mu(s%angles), s%eta(s%angles), s%xi(s%angles), s%weight(s%angles))
    allocate (s%total(s%groups, s%nx, s%ny, s%nz))
    allocate (s%source, s%flux, mold=s%total)
    allocate (s%face_x(s%angles, s%groups, s%ny, s%nz), s%face_y(s%angles, s%groups, s%nx, s%nz))
    allocate (s%face_z(s%angles, s%groups, s%nx, s%ny))
    call randomize(s%mu, s%angles, 0.2_dp, 1.8_dp)
    call randomize(s%eta, s%angles, 0.2_dp, 1.8_dp)
    call randomize(s%xi, s%angles, 0.2_dp, 1.8_dp)
    call randomize(s%weight, s%angles, 0.1_dp, 0.1_dp)
    call randomize(s%total, size(s%total), 0.5_dp, 1.0_dp)
    call randomize(s%source, size(s%source), 0.0_dp, 2.0_dp)
    s%flux = 0
    call result_array(s%flux, size(s%flux))

    allocate (s%cell(3, s%nx * s%ny * s%nz), front(s%nx + s%ny + s%nz - 1))
    n = 1
    do d = 1, size(front)
      front(d) = n
      do k = 1, s%nz
        do j = 1, s%ny
          i = d + 2 - j - k
          if (i < 1 .or. i > s%nx) cycle
          s%cell(:, n) = [i, j, k]
          n = n + 1
        end do
      end do
    end do
    !$acc enter data copyin(s)
    !$acc enter data copyin(s%cell, s%mu, s%eta, s%xi, s%weight, s%total, s%source, s%flux) &
    !$acc create(s%face_x, s%face_y, s%face_z)
    !$ call map_parts(s%cell, s%mu, s%eta, s%xi, s%weight, s%total, s%source, s%flux, &
    !$                s%face_x, s%face_y, s%face_z)
  end subroutine

  ! Diamond differences, with a vacuum upwind.
  subroutine sweep(s, first, last)
    type(problem), intent(inout) :: s
    integer, intent(in) :: first, last
    integer :: c, g, a, i, j, k, groups, angles
    real(dp) :: x, y, z, psi, phi
    groups = s%groups
    angles = s%angles
    !$acc parallel loop gang collapse(2) present(s) private(i, j, k, phi)
    do c = first, last
      do g = 1, groups
        i = s%cell(1, c)
        j = s%cell(2, c)
        k = s%cell(3, c)
        phi = 0
        !$acc loop vector reduction(+: phi) private(x, y, z, psi)
        do a = 1, angles
          x = 0
          y = 0
          z = 0
          if (i > 1) x = s%face_x(a, g, j, k)
          if (j > 1) y = s%face_y(a, g, i, k)
          if (k > 1) z = s%face_z(a, g, i, j)
          psi = (s%source(g, i, j, k) + s%mu(a) * x + s%eta(a) * y + s%xi(a) * z) &
              / (s%total(g, i, j, k) + s%mu(a) + s%eta(a) + s%xi(a))
          s%face_x(a, g, j, k) = max(2 * psi - x, 0.0_dp)
          s%face_y(a, g, i, k) = max(2 * psi - y, 0.0_dp)
          s%face_z(a, g, i, j) = max(2 * psi - z, 0.0_dp)
          phi = phi + s%weight(a) * psi
        end do
        s%flux(g, i, j, k) = phi
      end do
    end do
  end subroutine

  ! GCC 12's OpenMP can't map a type with allocatable components, so it gets them as arguments.
  subroutine map_parts(cell, mu, eta, xi, weight, total, source, flux, face_x, face_y, face_z)
    integer, intent(in), contiguous :: cell(:, :)
    real(dp), intent(in), contiguous, dimension(:) :: mu, eta, xi, weight
    real(dp), intent(in), contiguous, dimension(:, :, :, :) :: total, source
    real(dp), intent(inout), contiguous, dimension(:, :, :, :) :: flux, face_x, face_y, face_z
    !$omp target enter data map(to: cell, mu, eta, xi, weight, total, source, flux) &
    !$omp map(alloc: face_x, face_y, face_z)
  end subroutine

  subroutine sweep_parts(cell, mu, eta, xi, weight, total, source, flux, face_x, face_y, face_z, &
                         first, last)
    integer, intent(in), contiguous :: cell(:, :)
    real(dp), intent(in), contiguous, dimension(:) :: mu, eta, xi, weight
    real(dp), intent(in), contiguous, dimension(:, :, :, :) :: total, source
    real(dp), intent(inout), contiguous, dimension(:, :, :, :) :: flux, face_x, face_y, face_z
    integer, intent(in) :: first, last
    integer :: c, g, a, i, j, k, groups, angles
    real(dp) :: x, y, z, psi, phi
    groups = size(flux, 1)
    angles = size(mu)
    !$omp target teams distribute collapse(2) private(i, j, k, phi)
    do c = first, last
      do g = 1, groups
        i = cell(1, c)
        j = cell(2, c)
        k = cell(3, c)
        phi = 0
        !$omp parallel do reduction(+: phi) private(x, y, z, psi)
        do a = 1, angles
          x = 0
          y = 0
          z = 0
          if (i > 1) x = face_x(a, g, j, k)
          if (j > 1) y = face_y(a, g, i, k)
          if (k > 1) z = face_z(a, g, i, j)
          psi = (source(g, i, j, k) + mu(a) * x + eta(a) * y + xi(a) * z) &
              / (total(g, i, j, k) + mu(a) + eta(a) + xi(a))
          face_x(a, g, j, k) = max(2 * psi - x, 0.0_dp)
          face_y(a, g, i, k) = max(2 * psi - y, 0.0_dp)
          face_z(a, g, i, j) = max(2 * psi - z, 0.0_dp)
          phi = phi + weight(a) * psi
        end do
        flux(g, i, j, k) = phi
      end do
    end do
  end subroutine

  subroutine program_setup() bind(c)
    call create(reactor)
  end subroutine

  subroutine program_step() bind(c)
    integer :: d
    do d = 1, size(front) - 1
      !$ associate (s => reactor)
      !$   call sweep_parts(s%cell, s%mu, s%eta, s%xi, s%weight, s%total, s%source, s%flux, &
      !$                    s%face_x, s%face_y, s%face_z, front(d), front(d + 1) - 1)
      !$ end associate
      !$ cycle
      call sweep(reactor, front(d), front(d + 1) - 1)
    end do
  end subroutine
end module
