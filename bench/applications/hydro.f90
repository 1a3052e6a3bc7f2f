! SPDX-License-Identifier: GPL-3.0-or-later
! Compressible flow on a staggered grid: a step is 20 short kernels, on explicit-shape arrays that
! come from a derived type.  hydro_c.c has the same kernels in C.
module hydro_kernels
  use yardstick
  implicit none
contains
  subroutine ideal_gas(nx, ny, density, energy, pressure, sound)
    integer, intent(in) :: nx, ny
    real(dp), dimension(-1:nx + 2, -1:ny + 2) :: density, energy, pressure, sound
    integer :: j, k
    !$acc parallel loop collapse(2) present(density, energy, pressure, sound)
    !$omp target teams distribute parallel do collapse(2)
    do k = 1, ny
      do j = 1, nx
        pressure(j, k) = 0.4_dp * density(j, k) * energy(j, k)
        sound(j, k) = sqrt(1.4_dp * pressure(j, k) / density(j, k))
      end do
    end do
  end subroutine

  subroutine reflect(nx, ny, field)
    integer, intent(in) :: nx, ny
    real(dp) :: field(-1:nx + 2, -1:ny + 2)
    integer :: j, k
    !$acc parallel loop collapse(2) present(field)
    !$omp target teams distribute parallel do collapse(2)
    do k = 1, 2
      do j = 1, nx
        field(j, 1 - k) = field(j, k)
        field(j, ny + k) = field(j, ny + 1 - k)
      end do
    end do
    !$acc parallel loop collapse(2) present(field)
    !$omp target teams distribute parallel do collapse(2)
    do k = -1, ny + 2
      do j = 1, 2
        field(1 - j, k) = field(j, k)
        field(nx + j, k) = field(nx + 1 - j, k)
      end do
    end do
  end subroutine

  subroutine artificial_viscosity(nx, ny, density, pressure, u, v, viscosity)
    integer, intent(in) :: nx, ny
    real(dp), dimension(-1:nx + 2, -1:ny + 2) :: density, pressure, u, v, viscosity
    real(dp) :: du, dv, shear, px, py, limiter
    integer :: j, k
    !$acc parallel loop collapse(2) present(density, pressure, u, v, viscosity)
    !$omp target teams distribute parallel do collapse(2) private(du, dv, shear, px, py, limiter)
    do k = 1, ny
      do j = 1, nx
        du = u(j + 1, k) + u(j + 1, k + 1) - u(j, k) - u(j, k + 1)
        dv = v(j, k + 1) + v(j + 1, k + 1) - v(j, k) - v(j + 1, k)
        shear = u(j, k + 1) + u(j + 1, k + 1) - u(j, k) - u(j + 1, k) &
              + v(j + 1, k) + v(j + 1, k + 1) - v(j, k) - v(j, k + 1)
        px = pressure(j + 1, k) - pressure(j - 1, k)
        py = pressure(j, k + 1) - pressure(j, k - 1)
        limiter = 0.5_dp * (du * px * px + dv * py * py + shear * px * py) &
                / max(px * px + py * py, 1e-16_dp)
        if (limiter > 0 .or. du + dv >= 0) then
          viscosity(j, k) = 0
        else
          viscosity(j, k) = 2 * density(j, k) * limiter * limiter
        end if
      end do
    end do
  end subroutine

  subroutine time_step(nx, ny, density, sound, viscosity, u, v, dt)
    integer, intent(in) :: nx, ny
    real(dp), dimension(-1:nx + 2, -1:ny + 2) :: density, sound, viscosity, u, v
    real(dp), intent(out) :: dt
    real(dp) :: signal
    integer :: j, k
    dt = 1
    !$acc parallel loop collapse(2) reduction(min: dt) present(density, sound, viscosity, u, v)
    !$omp target teams distribute parallel do collapse(2) reduction(min: dt) private(signal)
    do k = 1, ny
      do j = 1, nx
        signal = sqrt(sound(j, k)**2 + 2 * viscosity(j, k) / density(j, k))
        dt = min(dt, 0.25_dp / (signal + max(abs(u(j, k)), abs(v(j, k)))))
      end do
    end do
  end subroutine

  subroutine accelerate(nx, ny, dt, density, pressure, viscosity, u, v)
    integer, intent(in) :: nx, ny
    real(dp), intent(in) :: dt
    real(dp), dimension(-1:nx + 2, -1:ny + 2) :: density, pressure, viscosity, u, v
    real(dp) :: scale, ne, nw, se, sw
    integer :: j, k
    !$acc parallel loop collapse(2) present(density, pressure, viscosity, u, v)
    !$omp target teams distribute parallel do collapse(2) private(scale, ne, nw, se, sw)
    do k = 2, ny
      do j = 2, nx
        scale = 2 * dt &
              / (density(j, k) + density(j - 1, k) + density(j, k - 1) + density(j - 1, k - 1))
        ne = pressure(j, k) + viscosity(j, k)
        nw = pressure(j - 1, k) + viscosity(j - 1, k)
        se = pressure(j, k - 1) + viscosity(j, k - 1)
        sw = pressure(j - 1, k - 1) + viscosity(j - 1, k - 1)
        u(j, k) = u(j, k) - scale * (ne + se - nw - sw)
        v(j, k) = v(j, k) - scale * (ne + nw - se - sw)
      end do
    end do
  end subroutine

  subroutine volume_fluxes(nx, ny, dt, u, v, flux_x, flux_y)
    integer, intent(in) :: nx, ny
    real(dp), intent(in) :: dt
    real(dp), dimension(-1:nx + 2, -1:ny + 2) :: u, v, flux_x, flux_y
    integer :: j, k
    !$acc parallel loop collapse(2) present(u, v, flux_x, flux_y)
    !$omp target teams distribute parallel do collapse(2)
    do k = 1, ny + 1
      do j = 1, nx + 1
        flux_x(j, k) = 0.5_dp * dt * (u(j, k) + u(j, k + 1))
        flux_y(j, k) = 0.5_dp * dt * (v(j, k) + v(j + 1, k))
      end do
    end do
  end subroutine

  subroutine compress(nx, ny, density, pressure, viscosity, flux_x, flux_y, energy)
    integer, intent(in) :: nx, ny
    real(dp), dimension(-1:nx + 2, -1:ny + 2) :: density, pressure, viscosity, flux_x, flux_y
    real(dp) :: energy(-1:nx + 2, -1:ny + 2)
    integer :: j, k
    !$acc parallel loop collapse(2) present(density, pressure, viscosity, flux_x, flux_y, energy)
    !$omp target teams distribute parallel do collapse(2)
    do k = 1, ny
      do j = 1, nx
        energy(j, k) = energy(j, k) - (pressure(j, k) + viscosity(j, k)) / density(j, k) &
                     * (flux_x(j + 1, k) - flux_x(j, k) + flux_y(j, k + 1) - flux_y(j, k))
      end do
    end do
  end subroutine

  pure real(dp) function face_value(upwind, donor, downwind, courant)
    !$acc routine seq
    !$omp declare target
    real(dp), intent(in) :: upwind, donor, downwind, courant
    real(dp) :: behind, ahead
    behind = donor - upwind
    ahead = downwind - donor
    face_value = donor
    if (behind * ahead > 0) &
      face_value = donor + 0.5_dp * (1 - courant) * sign(min(abs(behind), abs(ahead)), ahead)
  end function

  ! One sweep along the direction (dj, dk).
  subroutine advect(nx, ny, dj, dk, flux, density, energy, mass_flux, energy_flux)
    integer, intent(in) :: nx, ny, dj, dk
    real(dp), dimension(-1:nx + 2, -1:ny + 2) :: flux, density, energy, mass_flux, energy_flux
    real(dp) :: mass
    integer :: j, k, jd, kd, sj, sk
    !$acc parallel loop collapse(2) present(flux, density, energy, mass_flux, energy_flux)
    !$omp target teams distribute parallel do collapse(2) private(jd, kd, sj, sk)
    do k = 1, ny + dk
      do j = 1, nx + dj
        if (flux(j, k) > 0) then
          jd = j - dj; kd = k - dk; sj = dj; sk = dk
        else
          jd = j; kd = k; sj = -dj; sk = -dk
        end if
        mass_flux(j, k) = flux(j, k) * face_value(density(jd - sj, kd - sk), density(jd, kd), &
                                                  density(jd + sj, kd + sk), abs(flux(j, k)))
        energy_flux(j, k) = mass_flux(j, k) * face_value(energy(jd - sj, kd - sk), energy(jd, kd), &
                                                         energy(jd + sj, kd + sk), abs(flux(j, k)))
      end do
    end do
    !$acc parallel loop collapse(2) present(density, energy, mass_flux, energy_flux)
    !$omp target teams distribute parallel do collapse(2) private(mass)
    do k = 1, ny
      do j = 1, nx
        mass = density(j, k) + mass_flux(j, k) - mass_flux(j + dj, k + dk)
        energy(j, k) = (energy(j, k) * density(j, k) &
                        + energy_flux(j, k) - energy_flux(j + dj, k + dk)) / mass
        density(j, k) = mass
      end do
    end do
  end subroutine
end module

module hydro
  use hydro_kernels
  implicit none
  type chunk
    integer :: nx, ny
    real(dp), allocatable, dimension(:, :) :: density, energy, u, v, pressure, sound, viscosity, &
                                              flux_x, flux_y, mass_flux, energy_flux
  end type
  type(chunk), target :: c
contains
  subroutine new_field(field, low, width)
    real(dp), allocatable, intent(out) :: field(:, :)
    real(dp), intent(in), optional :: low, width
    allocate (field(-1:c%nx + 2, -1:c%ny + 2), source=0.0_dp)
    if (present(low)) then
      call randomize(field, size(field), low, width)
      call result_array(field, size(field))
    end if
    call to_device(field, size(field))
  end subroutine

  subroutine to_device(field, count)
    integer, intent(in) :: count
    real(dp) :: field(count)
    !$acc enter data copyin(field)
    !$omp target enter data map(to: field)
  end subroutine

  subroutine program_setup() bind(c)
    c%nx = pick(1500, 75)
    c%ny = pick(1400, 61)
    call new_field(c%density, 1.0_dp, 0.2_dp)
    call new_field(c%energy, 2.0_dp, 0.4_dp)
    call new_field(c%u, -0.05_dp, 0.1_dp)
    call new_field(c%v, -0.05_dp, 0.1_dp)
    call new_field(c%pressure)
    call new_field(c%sound)
    call new_field(c%viscosity)
    call new_field(c%flux_x)
    call new_field(c%flux_y)
    call new_field(c%mass_flux)
    call new_field(c%energy_flux)
  end subroutine

  subroutine program_step() bind(c)
    real(dp) :: dt
    call ideal_gas(c%nx, c%ny, c%density, c%energy, c%pressure, c%sound)
    call reflect(c%nx, c%ny, c%pressure)
    call artificial_viscosity(c%nx, c%ny, c%density, c%pressure, c%u, c%v, c%viscosity)
    call time_step(c%nx, c%ny, c%density, c%sound, c%viscosity, c%u, c%v, dt)
    call accelerate(c%nx, c%ny, dt, c%density, c%pressure, c%viscosity, c%u, c%v)
    call volume_fluxes(c%nx, c%ny, dt, c%u, c%v, c%flux_x, c%flux_y)
    call compress(c%nx, c%ny, c%density, c%pressure, c%viscosity, c%flux_x, c%flux_y, c%energy)
    call sweep(1, 0, c%flux_x)
    call sweep(0, 1, c%flux_y)
  end subroutine

  subroutine sweep(dj, dk, flux)
    integer, intent(in) :: dj, dk
    real(dp), contiguous :: flux(:, :)
    call reflect(c%nx, c%ny, c%density)
    call reflect(c%nx, c%ny, c%energy)
    call advect(c%nx, c%ny, dj, dk, flux, c%density, c%energy, c%mass_flux, c%energy_flux)
  end subroutine
end module
