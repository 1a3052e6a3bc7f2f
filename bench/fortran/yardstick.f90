! SPDX-License-Identifier: GPL-3.0-or-later
! The harness as Fortran sees it.  A program has the bind(c) subroutines program_setup and
! program_step, maps its own arrays, and names those that the checksum covers.
module yardstick
  use iso_c_binding
  implicit none
  integer, parameter :: dp = c_double

  interface
    integer(c_int) function pick(on_gpu, on_cpu) bind(c, name='yardstick_pick')
      import
      integer(c_int), value :: on_gpu, on_cpu
    end function

    ! Uniform in [low, low + width), from the sequence that the C programs get.
    subroutine randomize(array, count, low, width) bind(c, name='yardstick_randomize')
      import
      real(c_double), intent(out) :: array(*)
      integer(c_int), value :: count
      real(c_double), value :: low, width
    end subroutine

    subroutine time_each_of(launches) bind(c, name='yardstick_time_each_of')
      import
      integer(c_int), value :: launches
    end subroutine

    subroutine result_array(array, count) bind(c, name='yardstick_result_array')
      import
      real(c_double), target :: array(*)
      integer(c_int), value :: count
    end subroutine
  end interface
end module
