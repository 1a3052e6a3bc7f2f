! SPDX-License-Identifier: GPL-3.0-or-later
! A member of a common block comes back only if its own clause says so, or if it has none.
! { dg-option-sets "-O0" "-O2" }
program main
  integer :: scratch(8), results(8), unnamed(8), total
  common /work/ scratch, results, unnamed, total
  integer :: whole(4), tail(2)
  equivalence (whole(3), tail)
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

  ! Only one member is present.
  !$omp target data map(results)
  total = 2
  !$omp target teams distribute parallel do
  do i = 1, 8
    results(i) = total * i
  end do
  !$omp end target data
  !$omp target firstprivate(total, scratch) map(unnamed(1:1))
  total = total + 1
  scratch(1) = 7
  unnamed(1) = total + scratch(2)
  !$omp end target
  if (results(8) /= 16 .or. unnamed(1) /= 4 .or. total /= 2 .or. scratch(1) /= 1) error stop 3

  whole = 1
  !$omp target
  tail = whole(1:2) + 1
  whole(1) = tail(2)
  !$omp end target
  if (any(whole /= [2, 1, 2, 2])) error stop 4
end program
