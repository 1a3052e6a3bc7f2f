! SPDX-License-Identifier: GPL-3.0-or-later
! No directive stands in this file.
module parameters
  implicit none
  real, parameter :: weights(3) = [0.25, 0.5, 4.0]
end module
