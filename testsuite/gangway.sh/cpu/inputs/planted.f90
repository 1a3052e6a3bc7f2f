! SPDX-License-Identifier: GPL-3.0-or-later
! The argument names a bug.  A comment with that name marks the line of its finding.
program planted
  use iso_c_binding
  use omp_lib
  implicit none
  integer, parameter :: n = 1000
  type :: vector_type
    real(8), allocatable :: values(:)
  end type
  real(8), allocatable :: a(:), b(:)
  type(vector_type) :: vector
  character(32) :: bug
  real(8) :: total, window(100)
  integer :: i, bins(n / 2), passed, seen
  type(c_ptr) :: memory
  real(8), pointer :: view(:)

  a = [(i, i = 1, n)]
  b = a
  call get_command_argument(1, bug)
  select case (bug)
  case ('past-the-end')
    !$acc enter data copyin(a)
    !$acc parallel loop present(a) copyout(b)
    do i = 1, n
      b(i) = a(i + 1) ! past-the-end
    end do
  case ('into-neighbour')
    vector%values = a
    !$acc enter data copyin(vector)
    !$acc data copyin(a, vector%values) copyout(b)
    !$acc parallel loop
    do i = 1, n
      b(i) = a(i) + vector%values(i + 1) ! into-neighbour
    end do
    !$acc end data
  case ('before-the-start')
    call shift(a, b)
  case ('private-overrun')
    !$acc parallel loop copy(a) private(window)
    do i = 1, n
      window = a(i)
      window(mod(i, 100) + 1) = 0
      a(i) = window(mod(i, 101) + 1) ! private-overrun
    end do
  case ('unmapped')
    vector%values = a
    !$acc parallel loop copy(vector)
    do i = 1, n
      vector%values(i) = i ! unmapped
    end do
  case ('freed', 'misaligned')
    memory = omp_target_alloc(8_c_size_t * (n + 1), omp_get_default_device())
    if (bug == 'freed') call omp_target_free(memory, omp_get_default_device())
    if (bug == 'misaligned') memory = transfer(transfer(memory, 0_c_intptr_t) + 2, memory)
    call c_f_pointer(memory, view, [n])
    call fill(view)
  case ('unwritten')
    !$acc parallel loop create(a) copyout(b)
    do i = 1, n
      b(i) = 2 * a(i) ! unwritten
    end do
  case ('no-reduction')
    total = 0
    !$omp target teams distribute parallel do map(tofrom: total)
    do i = 1, n
      total = total + a(i) ! no-reduction
    end do
    print *, total
  case ('no-atomic')
    bins = 0
    !$acc parallel loop copy(bins)
    do i = 1, n
      bins(mod(i, n / 2) + 1) = bins(mod(i, n / 2) + 1) + 1 ! no-atomic
    end do
  case ('dependence')
    !$acc parallel loop copy(a, b)
    do i = 2, n
      b(i) = a(i - 1) ! dependence-read
      a(i) = -i ! dependence-write
    end do
  case ('barrier')
    passed = 0
    !$omp target parallel num_threads(64) map(passed) private(seen)
    seen = merge(1, 0, omp_get_thread_num() < 40)
    do while (seen == 0)
      !$omp atomic read ! barrier
      seen = passed
    end do
    !$omp barrier
    !$omp atomic write
    passed = 1
    !$omp end target parallel
  end select

contains

  subroutine shift(from, to)
    real(8) :: from(:), to(:)
    integer :: j
    !$omp target teams distribute parallel do map(from, to(1:n))
    do j = 1, size(to)
      to(j - 1) = from(j) ! before-the-start
    end do
  end subroutine

  subroutine fill(p)
    real(8) :: p(n)
    integer :: j
    !$omp target teams distribute parallel do is_device_ptr(p)
    do j = 1, n
      p(j) = j ! freed, misaligned
    end do
  end subroutine
end program
