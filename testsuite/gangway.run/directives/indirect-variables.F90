! SPDX-License-Identifier: GPL-3.0-or-later
! Variables that gfortran reaches through pointers or temporaries of its own.
! { dg-option-sets "-O0 -fopenacc" "-O2 -fopenacc" "-O0 -fopenmp" "-O2 -fopenmp" }
module cases
  implicit none
  type counter
    integer :: unused = -1, count = 0, history(4) = 0
  end type
contains
  function squares(n) result(values)
    integer, intent(in) :: n
    integer, allocatable :: values(:)
    integer :: i
    allocate(values(n), source=0)
    !$acc parallel loop
    !$omp target teams distribute parallel do
    do i = 1, n
      values(i) = i * i
    end do
  end function

  subroutine double(values)
    class(*) :: values(:)
    select type (values)
    type is (integer)
      !$acc kernels
      !$omp target
      values = 2 * values
      !$omp end target
      !$acc end kernels
    end select
  end subroutine

  integer function count_of(tally) result(count)
    type(counter), pointer :: tally
    !$acc serial copyout(count)
    !$omp target map(from: count)
    count = tally%count
    !$omp end target
    !$acc end serial
  end function

  integer function private_sum(step, values) result(total)
    integer, allocatable :: step
    integer, allocatable, optional :: values(:)
    !$acc serial firstprivate(step, values) copyout(total)
    !$omp target firstprivate(step, values) map(from: total)
    step = step + 1
    total = step
    if (present(values)) then
      values(1) = 0
      total = total + sum(values)
    end if
    !$omp end target
    !$acc end serial
  end function

  integer function second_in_parallel(values) result(second)
    integer, allocatable :: values(:)
    integer :: copy(size(values))
    copy = values
    !$omp parallel num_threads(1)
    !$omp target data map(to: values) use_device_addr(values)
    !$acc serial firstprivate(copy) copyout(second)
    !$omp target firstprivate(copy) map(from: second)
    copy(2) = copy(2) + 1
    second = copy(2)
    !$omp end target
    !$acc end serial
    !$omp end target data
    !$omp end parallel
  end function
end module

program main
  use cases
  implicit none
  integer, allocatable :: values(:), step
  type(counter), pointer :: tally, original
  type(counter) :: local

  values = squares(3)
  call double(values)
  if (any(values /= [2, 8, 18])) error stop 1
  step = 100
  if (private_sum(step, values) /= 127 .or. private_sum(step) /= 101) error stop 2
  if (step /= 100 .or. values(1) /= 2) error stop 3

  allocate(tally)
  !$acc serial copy(tally%count)
  !$omp target
  tally%count = 5
  !$omp end target
  !$acc end serial
  if (count_of(tally) /= 5) error stop 4

  original => tally
  !$acc data copyin(tally)
  !$omp target data map(to: tally)
  tally%count = 0
  !$acc update self(tally)
  !$omp target update from(tally)
  !$omp end target data
  !$acc end data
  if (tally%count /= 5 .or. .not. associated(tally, original)) error stop 7
  if (second_in_parallel(values) /= 9 .or. values(2) /= 8) error stop 8

  !$acc serial copy(local%history(2:3))
  !$omp target
  local%history(3) = 6
  !$omp end target
  !$acc end serial
  if (any(local%history /= [0, 0, 6, 0])) error stop 6

  associate (last => values(3))
    !$acc data copyin(last)
    !$omp target data map(to: last)
    !$acc serial present(last)
    !$omp target map(last)
    last = last + 1
    !$omp end target
    !$acc end serial
    !$acc update self(last)
    !$omp target update from(last)
    !$omp end target data
    !$acc end data
  end associate
  if (values(3) /= 19) error stop 5
end program
