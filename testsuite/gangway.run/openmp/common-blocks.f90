! SPDX-License-Identifier: GPL-3.0-or-later
! A member of a common block comes back only if its own clause says so, or if it has none.
! { dg-option-sets "-O0" "-O2" }
program main
  integer :: scratch(8), results(8), unnamed(8), total
  common /work/ scratch, results, unnamed, total
  scratch = 1
  unnamed = 0
  total = 0

  !$omp target teams distribute parallel do map(to: scratch) map(from: results) reduction(+: total)
  do i = 1, 8
    scratch(i) = scratch(i) + i
    results(i) = scratch(i)
    total = total + i
  end do
  if (any(scratch /= 1) .or. results(8) /= 9 .or. total /= 36) error stop 1

  !$omp target map(to: scratch)
  unnamed = scratch + 4
  !$omp end target
  if (any(unnamed /= 5)) error stop 2
end program
