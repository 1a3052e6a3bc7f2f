! SPDX-License-Identifier: GPL-3.0-or-later
! No directive is in this file.
module shapes
  implicit none
  type shape
    integer :: number = 1
  end type
  type, extends(shape) :: polygon
    integer :: sides = 3
  end type
  type, extends(polygon) :: square
    real(8) :: side = 2
  end type
end module
