! SPDX-License-Identifier: GPL-3.0-or-later
! Regions on variables that internal procedures share with their host, in the host and in them.
! { dg-option-sets "-O0 -fopenacc" "-O2 -fopenacc" "-O0 -fopenmp" "-O2 -fopenmp" }
subroutine with_arguments(n, x, step)
  implicit none
  integer :: n, x(n), step, i, automatic(n), fixed(100)
  integer, allocatable :: own(:)
  allocate (own(n))
  own = 1; automatic = 2; fixed = 3; x = 0
  !$acc data copy(x, fixed)
  !$omp target data map(x, fixed)
  !$acc parallel loop
  !$omp target teams distribute parallel do
  do i = 1, n
    x(i) = step + automatic(i) + own(i) + fixed(i)
  end do
  call again
  !$omp end target data
  !$acc end data
  if (any(x /= 2 * (step + 6))) stop 1
contains
  subroutine again
    !$acc parallel loop
    !$omp target teams distribute parallel do
    do i = 1, n
      x(i) = x(i) + step + automatic(i) + own(i) + fixed(i)
    end do
  end subroutine
end subroutine

subroutine with_writing_routine
  implicit none
  integer :: cells(100), value, i
  value = 7
  !$acc parallel loop
  !$omp target teams distribute parallel do
  do i = 1, 100
    call put(i)
  end do
  if (any(cells /= 7)) stop 2
  value = 8
  call again
  if (any(cells /= 8)) stop 3
contains
  subroutine put(k)
    !$acc routine seq
    !$omp declare target
    integer :: k
    cells(k) = value
  end subroutine

  subroutine again
    integer :: k
    !$acc parallel loop
    !$omp target teams distribute parallel do
    do k = 1, 100
      call put(k)
    end do
  end subroutine
end subroutine

subroutine with_local_pointers
  use iso_c_binding
  implicit none
  integer, target :: cells(100), own
  integer, pointer :: p
  integer, allocatable :: scalar
  integer, allocatable, target :: values(:)
  integer :: i, queue
  allocate (scalar)
  allocate (values(5))
  queue = 1
  call fill
  if (sum(cells) /= 10100) stop 6
  call find(c_loc(cells(1)), c_loc(values(5)))
contains
  subroutine fill
    !$acc parallel loop private(p, own, scalar) async(queue)
    !$omp target teams distribute parallel do private(p, own, scalar)
    do i = 1, 100
      p => own
      p = i
      scalar = i
      cells(i) = own + scalar
    end do
    !$acc wait
  end subroutine

  subroutine find(cell, value)
    type(c_ptr) :: cell, value
    !$acc data copy(cells)
    !$omp target data map(cells, values)
    !$acc host_data use_device(cells)
    !$omp target data use_device_addr(cells, values)
    if (c_associated(cell, c_loc(cells(1))) .or. size(values) /= 5) stop 7
#ifdef _OPENMP
    if (c_associated(value, c_loc(values(5)))) stop 8
#endif
    !$omp end target data
    !$acc end host_data
    !$omp end target data
    !$acc end data
  end subroutine
end subroutine

module dummies
  implicit none
  type square
    integer :: side = 2
  end type
contains
  subroutine with_descriptors(x, scratch, table, empty, void, object, extra)
    integer :: x(:), scratch(:), empty(:), void(:), i
    integer, allocatable :: table(:)
    class(square) :: object
    integer, optional :: extra
    call enter
    call add
    !$acc exit data copyout(x)
    !$omp target exit data map(from: x)
  contains
    subroutine enter
      !$acc enter data copyin(x)
      !$omp target enter data map(to: x)
    end subroutine

    subroutine add
      !$acc parallel loop private(scratch) firstprivate(table)
      !$omp target teams distribute parallel do private(scratch) firstprivate(table)
      do i = 1, size(x)
        scratch = object%side
        x(i) = x(i) + sum(scratch) + table(1) + sum(empty) + sum(void)
        if (present(extra)) x(i) = x(i) + extra
      end do
    end subroutine
  end subroutine
end module

program internal_procedures
  use dummies
  implicit none
  type block
    integer :: cells(100) = 0
  end type
  type(block) :: b
  integer, allocatable :: v(:), x(:)
  integer, pointer :: p(:)
  integer :: i, n, scale, total, t
  n = 100; total = 0; scale = 3
  allocate (v(n), x(n), p(n))
  v = 1; p = 2

  !$acc parallel loop reduction(+:total) private(t) copy(b%cells)
  !$omp target teams distribute parallel do reduction(+:total) private(t) map(b%cells)
  do i = 1, n
    t = v(i) + p(i)
    x(i) = twice(t)
    b%cells(i) = t
    total = total + t
  end do
  if (total /= 300 .or. any(b%cells /= 3)) stop 4
  call expect(6)

  !$acc data copy(x, v)
  !$omp target data map(x, v)
  !$acc parallel loop
  !$omp target teams distribute parallel do
  do i = 1, n
    x(i) = x(i) + scaled(v(i))
  end do
  scale = 5
  call advance
  !$omp end target data
  !$acc end data
  call expect(22)

  call with_arguments(n, x, 4)
  call with_writing_routine
  call with_local_pointers
  x = 0
  call with_descriptors(x, p(1:3), v, p(5:4), p(9:8), square(2))
  call with_descriptors(x, p(1:3), v, p(5:4), p(9:8), square(3), 100)
  call expect(117)
contains
  integer function twice(k)
    !$acc routine seq
    !$omp declare target
    integer :: k
    twice = 2 * k
  end function

  integer function scaled(k)
    !$acc routine seq
    !$omp declare target
    integer :: k
    scaled = twice(k) * scale
  end function

  subroutine advance
    !$acc parallel loop private(t)
    !$omp target teams distribute parallel do private(t)
    do i = 1, n
      t = scaled(v(i))
      x(i) = x(i) + t
    end do
  end subroutine

  subroutine expect(value)
    integer :: value
    if (any(x /= value) .or. any(p /= 2) .or. sum(b%cells) /= total) stop 5
  end subroutine
end program
