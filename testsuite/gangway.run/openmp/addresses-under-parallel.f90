! SPDX-License-Identifier: GPL-3.0-or-later
! Device addresses of arguments with descriptors, inside the host's `parallel`.
! { dg-no-launch }
module addresses
  implicit none
contains
  subroutine compare(a, b) bind(c)
    real :: a(:)
    real, allocatable, optional :: b(:)
    integer(8) :: on_device(2)
    !$omp parallel num_threads(2)
    !$omp single
    !$omp target data map(alloc: a, b)
    !$omp target data use_device_addr(a, b)
    on_device = [loc(a(1)), loc(b(1))]
    !$omp end target data
    !$omp end target data
    !$omp end single
    !$omp end parallel
    if (any(on_device == [loc(a(1)), loc(b(1))])) stop 1
  end subroutine
end module

program addresses_under_parallel
  use addresses
  use omp_lib
  implicit none
  real, allocatable :: a(:), b(:)
  allocate(a(4), b(4))
  ! With mandatory offloading, libgomp 14 finds no device if it first looks inside `parallel`.
  if (omp_get_num_devices() == 0) stop 2
  call compare(a, b)
end program
