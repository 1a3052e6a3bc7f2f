! SPDX-License-Identifier: GPL-3.0-or-later
! Pointer components in data clauses, whether or not their structure is present.
! { dg-option-sets "-O2 -fopenacc" "-O0 -fopenmp" }
module fields
  implicit none
  type field
    integer :: n = 5
    integer, pointer :: now(:) => null(), next(:) => null()
    integer :: step = 2
  end type
contains
  subroutine advance_one(f, i)
    !$acc routine seq
    !$omp declare target
    type(field) :: f
    integer, value :: i
    f%now(i) = f%now(i) + f%step
  end subroutine

  subroutine advance_in_a_callee(f)
    type(field) :: f
    integer :: i
    !$acc parallel loop copy(f)
    !$omp target teams distribute parallel do
    do i = 1, f%n
      call advance_one(f, i)
    end do
  end subroutine

  subroutine advance_polymorphic(f)
    class(field) :: f
    integer :: i
    !$acc parallel loop
    !$omp target teams distribute parallel do
    do i = 1, f%n
      f%now(i) = f%now(i) + f%step
    end do
  end subroutine

  subroutine advance_element(all, k)
    type(field) :: all(:)
    integer :: k, i
    !$acc parallel loop copy(all(k)%now)
    !$omp target teams distribute parallel do map(all(k)%now)
    do i = 1, size(all(k)%now)
      all(k)%now(i) = all(k)%now(i) + all(1)%step
    end do
  end subroutine
end module

program stored_pointers
  use fields
  implicit none
  type(field) :: f, pair(2)
  integer, pointer :: old(:)
  integer :: i

  ! The structure comes first, before its components have bounds.
  !$acc enter data copyin(f)
  !$omp target enter data map(to: f)
  allocate(f%now(5), f%next(3), source=0)
  !$acc enter data copyin(f%now, f%next)
  !$omp target enter data map(to: f%now, f%next)
  call advance_in_a_callee(f)
  old => f%now
  f%now => f%next
  f%next => old
  !$acc parallel loop present(f%now)
  !$omp target teams distribute parallel do map(f%now)
  do i = 1, size(f%now)
    f%now(i) = size(f%now)
  end do
  !$acc exit data copyout(f%now, f%next)
  !$acc exit data copyout(f)
  !$omp target exit data map(from: f%now, f%next)
  !$omp target exit data map(from: f)
  if (any(f%next /= 2) .or. any(f%now /= 3)) stop 1

  ! A component alone.
  f%now => old
  !$acc data copy(f%now)
  !$omp target data map(f%now)
  call advance_in_a_callee(f)
  call advance_polymorphic(f)
  !$omp end target data
  !$acc end data
  pair(2) = f
  call advance_element(pair, 2)
  if (any(old /= 8)) stop 2
end program
