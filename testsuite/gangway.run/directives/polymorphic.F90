! SPDX-License-Identifier: GPL-3.0-or-later
! A `class` object is mapped whole, at the size of its dynamic type.
! { dg-option-sets "-O0 -fopenacc" "-O2 -fopenacc" "-O0 -fopenmp" "-O2 -fopenmp" }
#ifdef _OPENMP
#define LOOP !$omp target teams distribute parallel do
#define ONCE(x) !$omp target map(x)
#define END_ONCE !$omp end target
#define ENTER(x) !$omp target enter data map(to: x)
#define FETCH(x) !$omp target update from(x)
#define LEAVE(x) !$omp target exit data map(from: x)
#else
#define LOOP !$acc parallel loop
#define ONCE(x) !$acc serial copy(x)
#define END_ONCE !$acc end serial
#define ENTER(x) !$acc enter data copyin(x)
#define FETCH(x) !$acc update self(x)
#define LEAVE(x) !$acc exit data copyout(x)
#endif

module cells
  implicit none
  type cell
    integer :: age = 0
  contains
    procedure :: step => grow
    procedure :: total => age_of
  end type
  type, extends(cell) :: hot_cell
    real(8) :: padding(3) = 0
    integer :: heat = 0
  contains
    procedure :: step => warm
    procedure :: total => age_and_heat
  end type
contains
  subroutine grow(this)
    class(cell) :: this
    this%age = this%age + 1
  end subroutine

  subroutine warm(this)
    class(hot_cell) :: this
    this%heat = this%heat + 10
  end subroutine

  pure integer function age_of(this)
    class(cell), intent(in) :: this
    age_of = this%age
  end function

  pure integer function age_and_heat(this)
    class(hot_cell), intent(in) :: this
    age_and_heat = this%age + this%heat
  end function

  subroutine step_all(each)
    class(cell), optional :: each(:)
    integer :: i
    LOOP
    do i = 1, 4
      if (present(each)) call each(i)%step()
    end do
  end subroutine

  subroutine step_while_present(one)
    class(cell) :: one
    integer :: start
    start = one%total()
    ENTER(one)
    ONCE(one)
    call one%step()
    END_ONCE
    if (one%total() /= start) error stop 1
    FETCH(one)
    if (one%total() /= start + 10) error stop 2
    ONCE(one)
    one%age = one%age + 1
    END_ONCE
    LEAVE(one)
    if (one%total() /= start + 11) error stop 3
  end subroutine

#ifdef _OPENMP
  subroutine keep_changes_apart(each)
    class(cell) :: each(:)
    integer :: seen
    !$omp target firstprivate(each) map(from: seen)
    call each(2)%step()
    seen = each(2)%total()
    !$omp end target
    if (seen /= each(2)%total() + 10) error stop 4

    !$omp target data map(each)
    call step_all(each)
    if (seen /= each(2)%total() + 10) error stop 5
    !$omp end target data
    if (seen /= each(2)%total()) error stop 6
  end subroutine
#endif
end module

program polymorphic
  use cells
  implicit none
  class(cell), allocatable :: one, many(:)
  type(hot_cell) :: row(8)
  integer :: i

  allocate (hot_cell :: one, many(4))
  call step_while_present(one)
  call step_while_present(row(2))

  LOOP
  do i = 1, 4
    many(i)%age = i
    call many(i)%step()
  end do
  if (many(4)%total() /= 14) error stop 7

  call step_all()
  call step_all(row(1:8:2))
  if (any(row%heat /= [10, 10, 10, 0, 10, 0, 10, 0])) error stop 8

  associate (each => many)
    LOOP
    do i = 1, 4
      call each(i)%step()
    end do
  end associate
  if (many(4)%total() /= 24) error stop 9

  select type (one)
  class is (cell)
    ONCE(one)
    call one%step()
    END_ONCE
  end select
  if (one%total() /= 21) error stop 10
#ifdef _OPENMP
  call keep_changes_apart(many)
#endif
end program
