! SPDX-License-Identifier: GPL-3.0-or-later
module counters
  implicit none
  type :: counter
    integer :: start = 7
  contains
    procedure :: after
    procedure :: show
  end type
contains
  integer function after(self, steps)
    !$acc routine seq
    class(counter), intent(in) :: self
    integer, intent(in) :: steps
    after = self%start + steps
  end function

  ! It is in the type's table, and cannot run on the device.
  subroutine show(self)
    class(counter), intent(in) :: self
    print '(i4)', self%start
  end subroutine
end module
