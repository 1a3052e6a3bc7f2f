! SPDX-License-Identifier: GPL-3.0-or-later
! { dg-options "-fcray-pointer" }
! { dg-option-sets "-O0 -fopenacc" "-O2 -fopenacc" "-O2 -fopenmp" }
program cray_pointees
  implicit none
  real(8) :: pool(50)
  pool = 1
  call by_size(loc(pool), 50)
  if (pool(50) /= 51) error stop 1
  call of_assumed_size(pool)
  if (pool(50) /= 408) error stop 2
contains
  subroutine by_size(address, n)
    integer :: n, i
    real(8) :: view(n)
    pointer (address, view)
    !$acc parallel loop
    !$omp target teams distribute parallel do
    do i = 1, n
      view(i) = view(i) + i
    end do
  end subroutine

  subroutine of_assumed_size(whole)
    real(8), target :: whole(50)
    real(8) :: view(*)
    pointer (address, view)
    !$acc data copy(whole)
    !$omp target data map(whole)
    address = loc(whole)
    !$acc serial
    !$omp target
    view(50) = 2 * view(50)
    !$omp end target
    !$acc end serial

    !$acc host_data use_device(whole)
    !$omp target data use_device_addr(whole)
    address = loc(whole)
    !$omp end target data
    !$acc end host_data
    !$acc serial
    !$omp target
    view(50) = 2 * view(50)
    !$omp end target
    !$acc end serial

    !$acc serial
    !$omp target
    address = loc(whole(41))
    view(10) = 2 * view(10)
    !$omp end target
    !$acc end serial
    !$omp end target data
    !$acc end data
  end subroutine
end program
