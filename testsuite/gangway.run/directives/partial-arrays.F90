! SPDX-License-Identifier: GPL-3.0-or-later
! Arrays that are present in part, that overlap, or whose elements lie apart.
! { dg-option-sets "-O0 -fopenacc" "-O2 -fopenmp" }
module parts
  implicit none
contains
  subroutine add_inside(a, n)
    integer :: n, a(n), i
    !$acc data copy(a(3:n - 2))
    !$omp target data map(a(3:n - 2))
    !$acc parallel loop
    !$omp target teams distribute parallel do
    do i = 3, n - 2
      a(i) = a(i) + i
    end do
    !$omp end target data
    !$acc end data
  end subroutine

  subroutine name_sections(zero)
    integer :: zero, a(6, 5), i
    a = 1
    !$acc parallel loop copyout(a(1:zero, 1:5))
    !$omp target teams distribute parallel do map(from: a(1:zero, 1:5))
    do i = 1, zero
      a(i, 1) = 0
    end do
    !$acc parallel loop copy(a(:, 4:zero))
    !$omp target teams distribute parallel do map(a(:, 4:zero))
    do i = 4, zero
      a(1, i) = 0
    end do
    !$acc parallel loop copyout(a(2:3, 2:2))
    !$omp target teams distribute parallel do map(from: a(2:3, 2:2))
    do i = 2, 3
      a(i, 2) = 2
    end do
    if (count(a == 1) /= 28 .or. any(a(2:3, 2) /= 2)) stop 7

    !$acc enter data copyin(a(1:zero + 5, 1:5))
    !$omp target enter data map(to: a(1:zero + 5, 1:5))
    !$acc serial present(a)
    !$omp target map(a)
    a = 3
    !$omp end target
    !$acc end serial
    !$acc update self(a(2:zero + 5, 4:5))
    !$omp target update from(a(2:zero + 5, 4:5))
    if (any(a(2:5, 4:5) /= 3) .or. a(1, 4) /= 1 .or. a(6, 5) /= 1) stop 8
    !$acc exit data delete(a)
    !$omp target exit data map(delete: a)
  end subroutine

  subroutine point_at_components
    type point
      real(8) :: x, y
    end type
    type(point), target :: points(100)
    real(8), pointer :: y(:)
    integer :: i
    points = point(1, 2)
    y => points%y
    !$acc parallel loop copy(y)
    !$omp target teams distribute parallel do map(y)
    do i = 1, size(y)
      y(i) = y(i) + i
    end do
    if (any(points%x /= 1) .or. any(points%y /= [(2 + i, i=1, 100)])) stop 2
  end subroutine

  subroutine overlap
    integer :: a(10), b(10)
    equivalence (a(6), b(1))
    a = 1
    b = 2
    !$acc serial
    !$omp target
    a(1) = a(1) + b(10)
    b(1) = 9
    !$omp end target
    !$acc end serial
    if (a(1) /= 3 .or. a(6) /= 9) stop 3
  end subroutine

#ifdef _OPENACC
  subroutine add_if_present(a, is_there)
    integer, allocatable :: a(:)
    logical :: is_there
    integer :: length
    !$acc data no_create(a)
    !$acc serial copyout(length)
    length = size(a)
    if (is_there) a(2) = a(2) + 1
    !$acc end serial
    !$acc end data
    if (length /= size(a)) stop 4
    !$acc serial no_create(a)
    if (is_there) a(2) = a(2) + 1
    !$acc end serial
  end subroutine

  subroutine skip_component(is_there)
    type cell
      integer :: before, values(8)
    end type
    type(cell) :: one
    logical :: is_there
    one%values = 1
    !$acc data copy(one%values(2:5)) if(is_there)
    !$acc serial no_create(one%values(2:5))
    if (is_there) one%values(3) = 2
    !$acc end serial
    !$acc end data
    if (one%values(3) /= merge(2, 1, is_there)) stop 9
  end subroutine

  subroutine copy_string
    type label
      character(:), allocatable :: text
    end type
    type(label) :: greeting
    greeting%text = 'hello'
    !$acc serial copy(greeting%text)
    greeting%text(5:5) = greeting%text(2:2)
    !$acc end serial
    if (greeting%text /= 'helle') stop 6
  end subroutine
#endif
end module

program partial_arrays
  use parts
  implicit none
  integer, allocatable :: a(:)
  a = [0, 0, 0, 0, 0, 0]
  call add_inside(a, 6)
  if (any(a /= [0, 0, 3, 4, 0, 0])) stop 1
  call name_sections(0)
  call point_at_components
  call overlap
#ifdef _OPENACC
  call add_if_present(a, .false.)
  !$acc data copy(a)
  call add_if_present(a, .true.)
  !$acc end data
  if (a(2) /= 2) stop 5
  call skip_component(.false.)
  call skip_component(.true.)
  call copy_string
#endif
end program
