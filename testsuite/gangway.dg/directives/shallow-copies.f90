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

subroutine use_scratch(one, many)
  type cell
    integer :: age
  end type
  class(cell) :: one, many(:)
  !$acc parallel firstprivate(many) ! { dg-error {a private copy of .*many.*polymorphic} }
  many(1)%age = 1
  !$acc end parallel
  !$omp target parallel do private(one) ! { dg-error {a private copy of .*one.*polymorphic} }
  do i = 1, 10
    one%age = i
  end do
end subroutine

subroutine add_one(sums)
  real, allocatable :: sums(:)
  !$omp target in_reduction(+: sums) ! { dg-error {task reduction.*sums.*allocatable} }
  sums = sums + 1
  !$omp end target
end subroutine
