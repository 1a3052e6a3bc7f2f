! SPDX-License-Identifier: GPL-3.0-or-later
! Derived types as programs pass them around: by associate names, as dummy arguments of `type` or
! `class`, and with components that are pointers, empty or not allocated.
! { dg-option-sets "-O0 -fopenacc" "-O2 -fopenacc" "-O2 -fopenmp" }
module models
  implicit none
  type row
    integer :: cells(10) = 0, factor = 2
    integer, pointer :: extra(:) => null()
  end type
  type model
    integer :: n = 10, step = 3, count = 0
    type(row) :: inner
    integer, allocatable :: full(:), empty(:), unset(:)
  end type
  integer, pointer :: kept(:)
contains
  subroutine by_associate_names(m)
    type(model) :: m
    integer :: i
    associate(n => m%n, step => m%step, count => m%count, inner => m%inner)
      !$acc parallel loop
      !$omp target teams distribute parallel do
      do i = 1, n
        inner%cells(i) = inner%factor * step + n
      end do
      !$acc data copy(count)
      !$omp target data map(count)
      !$acc kernels
      !$omp target
      count = inner%cells(n) + step
      !$omp end target
      !$acc end kernels
      !$omp end target data
      !$acc end data
    end associate
    if (any(m%inner%cells /= 16) .or. m%count /= 19) stop 1
  end subroutine

  subroutine polymorphic(self)
    class(row) :: self
    integer, allocatable :: amount
    integer :: i
    amount = 5
    !$acc parallel loop
    !$omp target teams distribute parallel do
    do i = 1, 10
      self%cells(i) = self%factor + amount
    end do
    if (any(self%cells /= 7)) stop 2
  end subroutine

  subroutine enter(r)
    type(row) :: r
    integer, pointer :: lasting(:)
    allocate(lasting(3))
    !$acc enter data create(lasting)
    !$omp target enter data map(alloc: lasting)
    kept => lasting
    !$acc enter data copyin(r)
    !$acc enter data create(r%extra)
    !$omp target enter data map(to: r)
    !$omp target enter data map(alloc: r%extra)
  end subroutine

  ! Its array takes the place of `enter`'s frame.
  subroutine fill_and_leave(r)
    type(row) :: r
    integer :: i, ones(500)
    ones = 1
    !$acc parallel loop
    !$omp target teams distribute parallel do
    do i = 1, 4
      r%extra(i) = i + ones(i)
      r%cells(i) = 0
    end do
    !$acc exit data copyout(r%extra)
    !$acc exit data copyout(r)
    !$omp target exit data map(from: r%extra)
    !$omp target exit data map(from: r)
    if (r%cells(4) /= 0) stop 3
  end subroutine

#ifdef _OPENACC
  subroutine enter_polymorphic(self)
    class(model) :: self
    !$acc enter data copyin(self)
    !$acc enter data copyin(self%full)
  end subroutine

  subroutine leave_polymorphic(self)
    class(model) :: self
    !$acc exit data copyout(self%full)
    !$acc exit data delete(self)
  end subroutine

  subroutine allocatable_structure
    type(model), allocatable :: m
    allocate(m)
    m%full = [1, 2, 3]
    call enter_polymorphic(m)
    !$acc kernels
    m%full(:) = m%full + m%step
    !$acc end kernels
    call leave_polymorphic(m)
    if (any(m%full /= [4, 5, 6])) stop 9
  end subroutine
#endif

  subroutine components_alone(m)
    type(model) :: m
    type(model) :: own
    integer :: i
    !$acc parallel loop copy(m%full)
    do i = 1, 3
      m%full(i) = m%step
    end do
    if (any(m%full /= 3)) stop 8
    own%full = m%full
    !$acc enter data copyin(m%full)
    call add
    !$acc exit data copyout(m%full)
    if (any(m%full /= 9)) stop 4
  contains
    subroutine add
      !$acc kernels present(m%full) copyin(own%full)
      m%full(:) = m%full + own%full + own%step
      !$acc end kernels
    end subroutine
  end subroutine
end module

program components
  use models
  implicit none
  type(model) :: m
  integer, target :: extra(4)
  integer :: part(10)

  call by_associate_names(m)
  call polymorphic(m%inner)
  m%inner%extra => extra
  call enter(m%inner)
  call fill_and_leave(m%inner)
  if (extra(4) /= 5) stop 5

#ifdef _OPENACC
  allocate(m%full(3), m%empty(0))
  call components_alone(m)
  call allocatable_structure
  !$acc enter data copyin(m)
  !$acc enter data create(m%full, m%empty, m%unset)
  !$acc kernels present(m)
  m%full(:) = 5 + size(m%empty)
  !$acc end kernels
  !$acc exit data copyout(m%full, m%empty, m%unset)
  !$acc exit data delete(m)
  if (any(m%full /= 5)) stop 6

  !$acc data copyout(part(3:4))
  !$acc kernels
  part(3:4) = 8
  !$acc end kernels
  !$acc end data
  if (part(4) /= 8) stop 7
#endif
end program
