! SPDX-License-Identifier: GPL-3.0-or-later
! A mapped dummy argument of type c_ptr is a reference to a pointer.
program c_pointer_argument
  use iso_c_binding
  implicit none
  integer, target :: x
  type(c_ptr) :: from, to

  from = c_loc(x)
  to = c_null_ptr
  call copy(from, to)
  if (.not. c_associated(to, from)) error stop
contains
  subroutine copy(from, to)
    type(c_ptr) :: from, to

    !$acc serial copyin(from) copyout(to)
    to = from
    !$acc end serial
  end subroutine
end program
