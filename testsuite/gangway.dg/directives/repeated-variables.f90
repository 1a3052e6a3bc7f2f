! SPDX-License-Identifier: GPL-3.0-or-later
! { dg-do compile }
subroutine twice(a, b, x)
  real :: a(:)
  real, allocatable :: b(:)
  !$omp target map(to: a(4:4)) map(from: a(2:3)) ! { dg-error {.a. appears more than once} }
  a(2:3) = a(4)
  !$omp end target
  !$omp target data map(b, b(2:3)) ! { dg-error {.b. appears more than once} }
  !$omp end target data
  !$omp target map(x) firstprivate(x) ! { dg-error {.x. appears more than once} }
  x = 1
  !$omp end target
end subroutine
