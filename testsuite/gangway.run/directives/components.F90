! SPDX-License-Identifier: GPL-3.0-or-later
! Components by their associate names, and those that are empty or not allocated.
! { dg-option-sets "-O0 -fopenacc" "-O2 -fopenmp" }
program components
  implicit none
  type row
    integer :: cells(10) = 0, factor = 2
  end type
  type model
    integer :: n = 10, step = 3, count = 0
    type(row) :: inner
    integer, allocatable :: full(:), empty(:), unset(:)
  end type
  type(model) :: m
  integer :: i

  associate(n => m%n, step => m%step, count => m%count, inner => m%inner)
    !$acc parallel loop
    !$omp target teams distribute parallel do
    do i = 1, n
      inner%cells(i) = inner%factor * step + n
    end do
    !$acc data copy(count)
    !$omp target data map(count)
    !$acc kernels
    !$omp target
    count = inner%cells(n) + step
    !$omp end target
    !$acc end kernels
    !$omp end target data
    !$acc end data
  end associate
  if (any(m%inner%cells /= 16) .or. m%count /= 19) stop 1

#ifdef _OPENACC
  allocate(m%full(3), m%empty(0))
  !$acc enter data copyin(m)
  !$acc enter data create(m%full, m%empty, m%unset)
  !$acc kernels present(m%full, m%empty, m%unset)
  m%full(:) = 5 + size(m%empty)
  !$acc end kernels
  !$acc exit data copyout(m%full, m%empty, m%unset)
  !$acc exit data delete(m)
  if (any(m%full /= 5)) stop 2
#endif
end program
