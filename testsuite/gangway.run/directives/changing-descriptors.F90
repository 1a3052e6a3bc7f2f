! SPDX-License-Identifier: GPL-3.0-or-later
! Arrays that change places on the host while they are present, and then go to a routine.
! { dg-option-sets "-O0 -fopenacc" "-O2 -fopenacc" "-O2 -fopenmp" }
module steps
  implicit none
  integer, parameter :: n = 10
  real, pointer :: old(:), new(:)
  !$acc declare create(old, new)
  !$omp declare target(old, new)
contains
  subroutine step(to, from, i)
    !$acc routine seq
    !$omp declare target
    real :: to(:), from(:)
    integer :: i
    to(i) = from(i) + 1
  end subroutine

  subroutine step_targets(to, from, i)
    !$acc routine seq
    !$omp declare target
    real, target :: to(:), from(:)
    integer :: i
    to(i) = from(i) + 1
  end subroutine

  subroutine step_globals(i)
    !$acc routine seq
    !$omp declare target
    integer :: i
    new(i) = old(i) + 1
  end subroutine

  subroutine step_optional(to, from)
    real, allocatable, optional :: to(:), from(:)
    integer :: i
    !$acc parallel loop present(to, from)
    !$omp target teams distribute parallel do
    do i = 1, n
      to(i) = from(i) + 1
    end do
  end subroutine
end module

program changing_descriptors
  use steps
  implicit none
  call move_allocations
  call swap_with_an_absent_array
  call swap_declared_pointers
contains
  subroutine move_allocations
    real, allocatable :: a(:), b(:), spare(:)
    integer :: round, i
    allocate(a(n), source=0.0)
    allocate(b(n), source=100.0)
    !$acc enter data copyin(a, b)
    !$omp target enter data map(to: a, b)
    do round = 1, 6
      select case (mod(round, 3))
      case (0)
        !$acc parallel loop present(a, b)
        !$omp target teams distribute parallel do
        do i = 1, n
          call step(b, a, i)
        end do
      case (1)
        !$acc parallel loop present(a, b)
        !$omp target teams distribute parallel do
        do i = 1, n
          call step_targets(b, a, i)
        end do
      case default
        call step_optional(b, a)
      end select
      call move_alloc(a, spare)
      call move_alloc(b, a)
      call move_alloc(spare, b)
    end do
    !$acc exit data copyout(a, b)
    !$omp target exit data map(from: a, b)
    if (any(a /= 6) .or. any(b /= 5)) stop 1
  end subroutine

  subroutine swap_with_an_absent_array
    real, allocatable :: a(:), b(:), spare(:)
    integer :: i
    allocate(a(n), source=1.0)
    allocate(b(n), source=100.0)
    !$acc data copy(a(3:n))
    !$omp target data map(a(3:n))
    !$acc parallel loop
    !$omp target teams distribute parallel do
    do i = 3, n
      call step_targets(a, a, i)
    end do
    call move_alloc(a, spare)
    call move_alloc(b, a)
    !$acc parallel loop
    !$omp target teams distribute parallel do
    do i = 1, n
      call step_targets(a, a, i)
    end do
    !$omp end target data
    !$acc end data
    if (any(a /= 101) .or. any(spare(3:) /= 2)) stop 3
  end subroutine

  subroutine swap_declared_pointers
    real, pointer :: spare(:)
    integer :: round, i
    allocate(old(n), source=0.0)
    allocate(new(n), source=100.0)
    !$acc enter data copyin(old, new)
    !$omp target enter data map(to: old, new)
    do round = 1, 4
      !$acc parallel loop present(old, new)
      !$omp target teams distribute parallel do map(old, new)
      do i = 1, n
        call step_globals(i)
      end do
      spare => old
      old => new
      new => spare
    end do
    !$acc exit data copyout(old, new)
    !$omp target exit data map(from: old, new)
    if (any(old /= 4) .or. any(new /= 3)) stop 2
    deallocate(old, new)
  end subroutine
end program
