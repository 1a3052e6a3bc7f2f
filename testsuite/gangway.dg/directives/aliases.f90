! SPDX-License-Identifier: GPL-3.0-or-later
! Two names for one array overlap, though their types are those of arrays that do not.
! { dg-options "-fgangway-dump=link" }
! { dg-final { scan-messages-times {flags=restrict} 1 } }
subroutine shift(u, weights, n)
  implicit none
  integer :: n, i
  real, allocatable :: u(:)
  real :: weights(n)
  associate (left => u(1:n), right => u(2:n + 1))
    !$acc kernels
    do i = 1, n
      right(i) = left(i) * weights(i)
    end do
    !$acc end kernels
  end associate
end subroutine

program aliases
end program
