! SPDX-License-Identifier: GPL-3.0-or-later
! LU decomposition in place, column by column and without pivoting.
module lu
  use yardstick
  implicit none
  integer :: n
  real(dp), allocatable, target :: a(:, :)
contains
  subroutine decompose(n, a)
    integer, intent(in) :: n
    real(dp), intent(inout) :: a(n, n)
    integer :: i, j, k
    !$acc kernels
    do j = 1, n
      do i = 1, j - 1
        do k = 1, i - 1
          a(i, j) = a(i, j) - a(k, j) * a(i, k)
        end do
        a(i, j) = a(i, j) / a(i, i)
      end do
      do i = j, n
        do k = 1, j - 1
          a(i, j) = a(i, j) - a(k, j) * a(i, k)
        end do
      end do
    end do
    !$acc end kernels
  end subroutine

  subroutine program_setup() bind(c)
    integer :: i
    n = pick(1200, 47)
    allocate (a(n, n))
    call randomize(a, size(a), 0.0_dp, 1.0_dp)
    forall (i = 1:n) a(i, i) = a(i, i) + n
    call result_array(a, size(a))
    !$acc enter data copyin(a)
  end subroutine

  subroutine program_step() bind(c)
    call decompose(n, a)
  end subroutine
end module
