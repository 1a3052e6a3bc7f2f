! SPDX-License-Identifier: GPL-3.0-or-later
! { dg-do compile }
subroutine twice(a, b, x)
  real :: a(:)
  real, allocatable :: b(:)
  !$omp target map(to: a(4:4)) map(from: a(2:3)) ! { dg-error {.a. (appears|present on)} }
  a(2:3) = a(4)
  !$omp end target
  !$omp target data map(b, b) ! { dg-error {.b. (appears|present on)} }
  !$omp end target data
  !$omp target map(x) firstprivate(x) ! { dg-error {.x. (appears|present on)} }
  x = 1
  !$omp end target
end subroutine
