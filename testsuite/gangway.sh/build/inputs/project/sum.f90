! SPDX-License-Identifier: GPL-3.0-or-later
program sum
  implicit none
  integer :: i, total
  total = 0
  !$acc parallel loop reduction(+:total)
  do i = 1, 100
    total = total + i
  end do
  if (total /= 5050) error stop
end program
