! SPDX-License-Identifier: GPL-3.0-or-later
! { dg-do compile }
subroutine add_up(total)
  integer, allocatable :: total
  !$omp declare reduction(plus: integer: omp_out = omp_out + omp_in) initializer(omp_priv = 0)
  !$omp target parallel do reduction(plus: total) ! { dg-error {user-defined reduction on .*total} }
  do i = 1, 10
    total = total + i
  end do
end subroutine
