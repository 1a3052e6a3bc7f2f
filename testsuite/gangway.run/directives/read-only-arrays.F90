! SPDX-License-Identifier: GPL-3.0-or-later
! An array that a region only reads is not copied back, so it may be a constant.
! { dg-option-sets "-O2 -fopenacc" "-O0 -fopenmp" }
! { dg-final { scan-trace-times {download} 2 } }
program read_only_arrays
  implicit none
  integer, parameter :: primes(5) = [2, 3, 5, 7, 11]
  integer, allocatable :: offsets(:)
  integer :: sums(5)

  offsets = [10, 20, 30, 40, 50]
  call add(sums, primes, offsets, 5)
  if (any(sums /= primes + offsets)) stop 1
  ! Not standard, but common: the result is an input too.
  call add(sums, sums, offsets, 5)
  if (any(sums /= primes + 2 * offsets)) stop 2
contains
  subroutine add(result, explicit, allocated, n)
    integer :: n, i, result(:), explicit(n)
    integer, allocatable :: allocated(:)
    !$acc parallel loop copy(explicit, result, allocated)
    !$omp target teams distribute parallel do
    do i = 1, n
      result(i) = explicit(i) + allocated(i)
    end do
  end subroutine
end program
