! SPDX-License-Identifier: GPL-3.0-or-later
! Derived types that gfortran represents more than once, and one with no components.
! At -O0, the procedures that copy a local type take a static chain.
! { dg-option-sets "-O0" "-O2" }
module boxes
  type :: box
    class(*), allocatable :: content
  end type
contains
  subroutine put(this, content)
    class(box), intent(inout) :: this
    class(*), intent(in) :: content
    allocate (this%content, source=content)
  end subroutine
end module

subroutine double_all(pairs)
  type pair
    sequence
    integer(8) :: n
  end type
  type(pair) :: pairs(2)
  pairs(1)%n = 2 * pairs(1)%n
  pairs(2)%n = 2 * pairs(2)%n
end subroutine

subroutine compute(results)
  !$omp declare target
  use boxes
  type pair
    sequence
    integer(8) :: n
  end type
  type empty
  end type
  type, extends(empty) :: counter
    integer :: n
  end type
  integer(8) :: results(5)
  type(pair) :: pairs(3)
  type(box) :: held
  class(empty), allocatable :: thing

  pairs%n = [1, 2, 3]
  call double_all(pairs(1:3:2))
  results(1:3) = pairs%n

  call put(held, 42)
  select type (content => held%content)
  type is (integer)
    results(4) = content
  end select

  allocate (thing, source=counter(9))
  select type (thing)
  type is (counter)
    results(5) = thing%n
  end select
end subroutine

program main
  integer(8) :: results(5) = 0
  !$omp target map(results)
  call compute(results)
  !$omp end target
  if (any(results /= [2, 2, 6, 42, 9])) error stop
end program
