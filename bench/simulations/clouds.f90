! SPDX-License-Identifier: GPL-3.0-or-later
! Warm-rain microphysics in columns: automatic private work arrays and sequential vertical loops.
module clouds
  use yardstick
  implicit none
  integer :: columns, levels
  ! Level 1 is the top.  Water is in g/kg, and warmth is the departure from a standard profile.
  real(dp), allocatable, target, dimension(:, :) :: warmth, vapour, cloud, rain, thickness
  real(dp), allocatable, target :: rainfall(:)
contains
  subroutine program_setup() bind(c)
    columns = pick(120000, 333)
    levels = pick(60, 23)
    allocate (warmth(columns, levels), rainfall(columns))
    allocate (vapour, cloud, rain, thickness, mold=warmth)
    call randomize(warmth, size(warmth), -2.0_dp, 4.0_dp)
    call randomize(vapour, size(vapour), 0.5_dp, 6.0_dp)
    call randomize(cloud, size(cloud), 0.0_dp, 2.0_dp)
    call randomize(rain, size(rain), 0.0_dp, 1.5_dp)
    call randomize(thickness, size(thickness), 6000.0_dp / levels, 3000.0_dp / levels)
    rainfall = 0
    call result_array(warmth, size(warmth))
    call result_array(vapour, size(vapour))
    call result_array(cloud, size(cloud))
    call result_array(rain, size(rain))
    call result_array(rainfall, size(rainfall))
    !$acc enter data copyin(warmth, vapour, cloud, rain, thickness, rainfall)
    !$omp target enter data map(to: warmth, vapour, cloud, rain, thickness, rainfall)
  end subroutine

  elemental real(dp) function saturation(t, p)
    !$acc routine seq
    !$omp declare target
    real(dp), intent(in) :: t, p
    saturation = 3.8e5_dp / p * exp(17.27_dp * (t - 273) / (t - 36))
  end function

  subroutine microphysics(ncol, nlev, dt, dz, dtemp, qv, qc, qr, surface)
    integer, intent(in) :: ncol, nlev
    real(dp), intent(in) :: dt, dz(ncol, nlev)
    real(dp), intent(inout) :: dtemp(ncol, nlev), qv(ncol, nlev), qc(ncol, nlev), qr(ncol, nlev)
    real(dp), intent(out) :: surface(ncol)
    real(dp) :: temperature(nlev), pressure(nlev), density(nlev)
    real(dp) :: height, p, inflow, mass, speed, falling, made, qs, condensed, dried
    integer :: i, k
    !$acc parallel loop gang vector default(present) private(temperature, pressure, density)
    !$omp target teams distribute parallel do private(temperature, pressure, density) &
    !$omp private(height, p, inflow, mass, speed, falling, made, qs, condensed, dried)
    do i = 1, ncol
      ! Hydrostatic balance, upwards.
      height = 0
      p = 1.0e5_dp
      !$acc loop seq
      do k = nlev, 1, -1
        temperature(k) = 295 - 0.0065_dp * height + dtemp(i, k)
        pressure(k) = p
        density(k) = p / (287 * temperature(k))
        p = p - 9.81_dp * density(k) * dz(i, k)
        height = height + dz(i, k)
      end do

      ! Rain falls implicitly, and each level then changes phase.
      inflow = 0
      !$acc loop seq
      do k = 1, nlev
        mass = density(k) * dz(i, k)
        speed = 5.5_dp * (density(k) * qr(i, k) + 1.0e-6_dp)**0.1364_dp / sqrt(density(k))
        falling = (qr(i, k) + inflow / mass) / (1 + dt * speed / dz(i, k))
        inflow = dt * speed * density(k) * falling
        made = 0.001_dp * max(qc(i, k) - 1, 0.0_dp)
        if (falling > 1.0e-9_dp) made = made + 0.0052_dp * qc(i, k) * falling**0.875_dp
        made = min(dt * made, qc(i, k))
        qs = saturation(temperature(k), pressure(k))
        condensed = max((qv(i, k) - qs) / (1 + 10200 * qs / (temperature(k) - 36)**2), &
                        made - qc(i, k))
        dried = 0
        if (qv(i, k) - condensed < qs) &
          dried = min(falling, 0.002_dp * dt * (1 - (qv(i, k) - condensed) / qs) * sqrt(falling))
        qv(i, k) = qv(i, k) - condensed + dried
        qc(i, k) = qc(i, k) - made + condensed
        qr(i, k) = max(falling + made - dried, 0.0_dp)
        dtemp(i, k) = dtemp(i, k) + 2.49_dp * (condensed - dried)
      end do
      surface(i) = inflow
    end do
  end subroutine

  subroutine program_step() bind(c)
    call microphysics(columns, levels, 5.0_dp, thickness, warmth, vapour, cloud, rain, rainfall)
  end subroutine
end module
