! SPDX-License-Identifier: GPL-3.0-or-later
! has_device_addr of an allocatable array, which gfortran 12 writes as firstprivate.
program device_addresses
  implicit none
  integer, allocatable :: values(:)

  allocate(values(3), source=1)
  !$omp target data map(values)
  !$omp target data use_device_addr(values)
  call double(values)
  !$omp end target data
  !$omp end target data
  !$omp target firstprivate(values)
  values(:) = values + 1
  !$omp end target
  if (any(values /= 2)) stop 1
contains
  subroutine double(on_device)
    integer, allocatable :: on_device(:)
    !$omp target has_device_addr(on_device)
    on_device(:) = 2 * on_device
    !$omp end target
  end subroutine
end program
