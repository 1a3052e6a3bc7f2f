! SPDX-License-Identifier: GPL-3.0-or-later
! What the IR is told about a Fortran loop nest.
! { dg-options "-fgangway-dump=link -fopt-info-omp" }
! { dg-final { scan-messages-not {assigned OpenACC} } }
! { dg-final { scan-messages {to b[0-9]+, b[0-9]+ \[order=independent levels=gang,vector tile=} } }
! { dg-final { scan-messages-times {index i32 \[[^\]]*flags=nsw} 2 } }
! { dg-final { scan-messages-times {load ptr %[0-9]+ \[flags=restrict} 3 } }
! { dg-final { scan-messages-times {combine [^\n]*combiner=fmax} 1 } }
! { dg-final { scan-messages-not {alloca} } }
subroutine smooth(new, old, n, m, largest)
  implicit none
  integer :: n, m, i, j
  real :: new(n, m), old(n, m), largest, value
  !$acc parallel loop gang vector tile(32, 4) reduction(max:largest)
  do j = 2, m
    do i = 1, n
      value = old(i, j) + old(i, j - 1)
      new(i, j) = value
      largest = max(largest, value)
    end do
  end do
end subroutine

program markers
end program
