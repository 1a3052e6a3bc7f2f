! SPDX-License-Identifier: GPL-3.0-or-later
! The Laplacian on spectral elements: small dense derivative operators, with work arrays that a
! gang's lanes share.  spectral_c.c has the same kernel in C.
module spectral
  use yardstick
  implicit none
  integer, parameter :: n = 8
  integer :: elements
  real(dp), allocatable, target :: derivative(:, :), geometry(:, :, :, :, :)
  real(dp), allocatable, target :: field(:, :, :, :), laplacian(:, :, :, :)
contains
  subroutine program_setup() bind(c)
    elements = pick(6000, 23)
    allocate (derivative(n, n), geometry(n, n, n, 6, elements), field(n, n, n, elements))
    allocate (laplacian(n, n, n, elements), source=0.0_dp)
    call randomize(derivative, size(derivative), -0.5_dp, 1.0_dp)
    call randomize(geometry, size(geometry), 0.0_dp, 1.0_dp)
    call randomize(field, size(field), 0.0_dp, 1.0_dp)
    call result_array(laplacian, size(laplacian))
    !$acc enter data copyin(derivative, geometry, field, laplacian)
    !$omp target enter data map(to: derivative, geometry, field, laplacian)
  end subroutine

  subroutine apply(count, d, g, u, w)
    integer, intent(in) :: count
    real(dp), intent(in) :: d(n, n), g(n, n, n, 6, count), u(n, n, n, count)
    real(dp), intent(out) :: w(n, n, n, count)
    real(dp) :: ur(n, n, n), us(n, n, n), ut(n, n, n), r, s, t
    integer :: e, i, j, k, l
    !$acc parallel loop gang private(ur, us, ut) present(d, g, u, w)
    !$omp target teams distribute private(ur, us, ut)
    do e = 1, count
      !$acc loop vector collapse(3) private(r, s, t)
      !$omp parallel do collapse(3) private(r, s, t)
      do k = 1, n
        do j = 1, n
          do i = 1, n
            r = 0; s = 0; t = 0
            !$acc loop seq
            do l = 1, n
              r = r + d(i, l) * u(l, j, k, e)
              s = s + d(j, l) * u(i, l, k, e)
              t = t + d(k, l) * u(i, j, l, e)
            end do
            ur(i, j, k) = g(i, j, k, 1, e) * r + g(i, j, k, 2, e) * s + g(i, j, k, 3, e) * t
            us(i, j, k) = g(i, j, k, 2, e) * r + g(i, j, k, 4, e) * s + g(i, j, k, 5, e) * t
            ut(i, j, k) = g(i, j, k, 3, e) * r + g(i, j, k, 5, e) * s + g(i, j, k, 6, e) * t
          end do
        end do
      end do
      !$acc loop vector collapse(3) private(r)
      !$omp parallel do collapse(3) private(r)
      do k = 1, n
        do j = 1, n
          do i = 1, n
            r = 0
            !$acc loop seq
            do l = 1, n
              r = r + d(l, i) * ur(l, j, k) + d(l, j) * us(i, l, k) + d(l, k) * ut(i, j, l)
            end do
            w(i, j, k, e) = r
          end do
        end do
      end do
    end do
  end subroutine

  subroutine program_step() bind(c)
    call apply(elements, derivative, geometry, field, laplacian)
  end subroutine
end module
