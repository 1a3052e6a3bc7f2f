! SPDX-License-Identifier: GPL-3.0-or-later
! The sections and elements of a `class` array have the size of its dynamic type.
! { dg-option-sets "-O0 -fopenacc" "-O2 -fopenmp" }
#ifdef _OPENMP
#define ONCE !$omp target
#define END_ONCE !$omp end target
#define ENTER !$omp target enter data
#define LEAVE !$omp target exit data
#define DATA !$omp target data
#define END_DATA !$omp end target data
#define COPYIN(x) map(to: x)
#define COPYOUT(x) map(from: x)
#define COPY(x) map(x)
#define FETCH(x) !$omp target update from(x)
#define SEND(x) !$omp target update to(x)
#else
#define ONCE !$acc serial
#define END_ONCE !$acc end serial
#define ENTER !$acc enter data
#define LEAVE !$acc exit data
#define DATA !$acc data
#define END_DATA !$acc end data
#define COPYIN(x) copyin(x)
#define COPYOUT(x) copyout(x)
#define COPY(x) copy(x)
#define FETCH(x) !$acc update self(x)
#define SEND(x) !$acc update device(x)
#endif

module cells
  implicit none
  type cell
    integer :: age = 0
  end type
  type, extends(cell) :: wide_cell
    real(8) :: padding(3) = 0
  end type
contains
  subroutine check(a, ages)
    class(cell) :: a(:)
    integer :: ages(:), i
    do i = 1, size(a)
      if (a(i)%age /= ages(i)) error stop
    end do
  end subroutine

  subroutine update_parts(a)
    class(cell) :: a(:)
    integer :: i
    ENTER COPYIN(a(:))
    a(5)%age = 50
    SEND(a(5))
    ONCE
    do i = 1, 5
      a(i)%age = a(i)%age + i
    end do
    END_ONCE
    FETCH(a(2:3))
    call check(a, [0, 2, 3, 0, 50])
    LEAVE COPYOUT(a(1:5))
    call check(a, [1, 2, 3, 4, 55])

    ONCE COPYOUT(a(2:3))
    a(2)%age = 20
    a(3)%age = 30
    END_ONCE
    call check(a, [1, 20, 30, 4, 55])
  end subroutine

  subroutine map_parts(a)
    class(cell), allocatable :: a(:)
    DATA COPY(a(2:4))
    a(1)%age = 1
    a(4)%age = 1
    ONCE
    a(4)%age = a(4)%age + 4
    END_ONCE
    END_DATA
    call check(a, [1, 0, 0, 4, 0])

    ONCE COPYOUT(a(2:3))
    a(2)%age = 2
    a(3)%age = 3
    END_ONCE
    call check(a, [1, 2, 3, 4, 0])

    ENTER COPYIN(a(3:4))
    ONCE COPY(a(4))
    a(4)%age = a(4)%age + 40
    END_ONCE
    LEAVE COPYOUT(a(3:4))
    call check(a, [1, 2, 3, 44, 0])
  end subroutine
end module

program polymorphic_sections
  use cells
  implicit none
  type(wide_cell) :: row(5), gaps(10)
  class(cell), allocatable :: many(:)
  call update_parts(row)
  call update_parts(gaps(1:10:2))
  allocate (wide_cell :: many(5))
  call map_parts(many)
end program
