! SPDX-License-Identifier: GPL-3.0-or-later
! Device code knows the types of the host's polymorphic objects, and the host's procedures.
! { dg-option-sets "-O0 -fopenacc" "-O2 -fopenacc" "-O2 -fopenacc -fopenmp -DOPENMP" }
! { dg-additional-sources "inputs/shapes.f90" }
#ifdef OPENMP
#define REGION !$omp target map(found)
#define END_REGION !$omp end target
#else
#define REGION !$acc serial copy(found)
#define END_REGION !$acc end serial
#endif

module laws
  implicit none
  type, abstract :: law
  contains
    procedure(apply), deferred :: apply
  end type
  abstract interface
    integer function apply(this, x)
      import law
      class(law), intent(in) :: this
      integer, intent(in) :: x
    end function
  end interface
  type, extends(law) :: linear
    integer :: slope = 3
  contains
    procedure :: apply => scaled
  end type
  type, extends(law) :: quadratic
  contains
    procedure :: apply => squared
  end type
contains
  integer function scaled(this, x)
    class(linear), intent(in) :: this
    integer, intent(in) :: x
    scaled = this%slope * x
  end function

  integer function squared(this, x)
    class(quadratic), intent(in) :: this
    integer, intent(in) :: x
    squared = x * x
  end function

  integer function twice(x)
    !$acc routine seq
    integer, intent(in) :: x
    twice = 2 * x
  end function

  integer function by_binding(this) result(found)
    class(law), intent(in) :: this
    REGION
    found = this%apply(5)
    END_REGION
  end function

  integer function by_argument(step) result(found)
    procedure(twice) :: step
    REGION
    found = step(5)
    END_REGION
  end function
end module

program host_pointers
  use laws
  use shapes
  implicit none
  type, extends(shape) :: circle
  end type

  if (by_binding(linear(4)) /= 20 .or. by_binding(quadratic()) /= 25) error stop 1
  if (by_argument(twice) /= 10) error stop 2
  if (kind_of(shape()) /= 1 .or. kind_of(polygon()) /= 3) error stop 3
  if (kind_of(square()) /= 3 .or. kind_of(circle()) /= -1) error stop 4
  if (.not. is_real(1.5) .or. is_real(1)) error stop 5
contains
  integer function kind_of(object) result(found)
    class(shape), intent(in) :: object
    REGION
    select type (object)
    type is (shape)
      found = object%number
    class is (polygon)
      found = object%sides
    class default
      found = -1
    end select
    END_REGION
  end function

  logical function is_real(object) result(found)
    class(*), intent(in) :: object
    REGION
    found = .false.
    select type (object)
    type is (real)
      found = object > 1
    end select
    END_REGION
  end function
end program
