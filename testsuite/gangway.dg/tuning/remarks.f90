! SPDX-License-Identifier: GPL-3.0-or-later
! Remarks name a dummy array as the source does, and leave out what a clause names or goes by value.
! { dg-options "-fopt-info-omp" }
! { dg-final { scan-messages-times {implicitly copied} 1 } }
subroutine shift(a, b, n)
  implicit none
  integer :: n, i
  real :: a(n), b(:)

  !$acc kernels copy(a) ! { dg-message {'b' is implicitly copied in.* known at run time} }
  do i = 2, n ! { dg-message {stays sequential: .*use 'acc loop independent'} }
    a(i) = a(i - 1) + b(i)
  end do
  !$acc end kernels
end subroutine

end
