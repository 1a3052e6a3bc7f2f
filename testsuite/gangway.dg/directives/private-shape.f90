! SPDX-License-Identifier: GPL-3.0-or-later
! { dg-do compile }
subroutine fill(scratch, results) bind(c)
  real :: scratch(:), results(10)
  !$acc parallel loop private(scratch) ! { dg-error {a private copy of .*scratch} }
  do i = 1, 10
    scratch(1) = i
    results(i) = scratch(1)
  end do
end subroutine
