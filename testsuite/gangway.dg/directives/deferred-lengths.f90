! SPDX-License-Identifier: GPL-3.0-or-later
! { dg-do compile }
character(:), allocatable :: names(:)
allocate(names(8), source='abcde')
!$acc parallel loop copyout(names(3:6)) ! { dg-error {whose size GCC gets wrong} }
do i = 3, 6
  names(i) = 'vwxyz'
end do
end
