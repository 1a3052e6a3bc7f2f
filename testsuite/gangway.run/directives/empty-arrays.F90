! SPDX-License-Identifier: GPL-3.0-or-later
! Several arrays that are empty or not allocated, on the device at once.
! { dg-option-sets "-O0 -fopenacc" "-O2 -fopenmp" }
program empty_arrays
  implicit none
  integer, allocatable :: left(:), right(:), unset(:), freed(:)
  integer :: other(4), found

  allocate(left(0), right(0), freed(10))
  deallocate(freed)
  !$acc enter data copyin(left, unset) create(right, freed)
  !$omp target enter data map(to: left, unset) map(alloc: right, freed)
  call count_allocated
  call assign(left, right, 0)
  !$acc update self(left)
  !$acc exit data copyout(left, unset) delete(right, freed)
  !$omp target exit data map(from: left, unset) map(release: right, freed)
  call count_allocated
  call assign(other, other(3:), 0)
contains
  subroutine count_allocated
    !$acc serial copyout(found)
    !$omp target map(from: found)
    found = count([allocated(left), allocated(right), allocated(unset)]) + size(left)
    !$omp end target
    !$acc end serial
    if (found /= 2) stop 1
  end subroutine

  subroutine assign(to, from, n)
    integer :: n, to(n), from(n), i
    !$acc data copy(to, from)
    !$omp target data map(to, from)
    !$acc parallel loop present(to, from)
    !$omp target teams distribute parallel do
    do i = 1, n
      to(i) = from(i)
    end do
    !$omp end target data
    !$acc end data
  end subroutine
end program
