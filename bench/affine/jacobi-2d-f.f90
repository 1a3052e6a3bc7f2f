! SPDX-License-Identifier: GPL-3.0-or-later
! A five-point average in array syntax, there and back in each time step.
module jacobi_2d
  use yardstick
  implicit none
  integer :: steps, n
  real(dp), allocatable, target :: a(:, :), b(:, :)
contains
  subroutine relax(steps, n)
    integer, intent(in) :: steps, n
    integer :: t
    !$acc kernels
    do t = 1, steps
      b(2:n-1, 2:n-1) = 0.2_dp * (a(2:n-1, 2:n-1) + a(1:n-2, 2:n-1) + a(3:n, 2:n-1) &
                                  + a(2:n-1, 3:n) + a(2:n-1, 1:n-2))
      a(2:n-1, 2:n-1) = 0.2_dp * (b(2:n-1, 2:n-1) + b(1:n-2, 2:n-1) + b(3:n, 2:n-1) &
                                  + b(2:n-1, 3:n) + b(2:n-1, 1:n-2))
    end do
    !$acc end kernels
  end subroutine

  subroutine program_setup() bind(c)
    steps = pick(1000, 3)
    n = pick(2800, 67)
    allocate (a(n, n), b(n, n))
    call randomize(a, size(a), 0.0_dp, 1.0_dp)
    call randomize(b, size(b), 0.0_dp, 1.0_dp)
    call result_array(a, size(a))
    call result_array(b, size(b))
    !$acc enter data copyin(a, b)
  end subroutine

  subroutine program_step() bind(c)
    call relax(steps, n)
  end subroutine
end module
