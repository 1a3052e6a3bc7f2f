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
  call use_pointers
  call spare_neighbours(2)
contains
  subroutine use_pointers
    integer, pointer :: a(:), b(:), absent(:)
    allocate(a(0), b(0), absent(0))
    !$acc enter data copyin(a, b)
    !$omp target enter data map(to: a, b)
    !$acc serial present(a, b, absent) copyout(found)
    !$omp target map(from: found)
    found = count([associated(a), associated(b), associated(absent)]) + size(a)
    !$omp end target
    !$acc end serial
    if (found /= 3) stop 2
    call count_given(a, b)
    !$acc update self(a) device(b)
    !$acc exit data copyout(a) delete(b)
    !$omp target exit data map(from: a) map(delete: b)
    call count_given(a, b)
    call count_given(other(2:1), other(4:3))
    deallocate(a, b, absent)
  end subroutine

  subroutine count_given(a, b, missing)
    integer, optional :: a(:), b(:), missing(:)
    !$acc serial copy(a, b, missing) copyout(found)
    !$omp target map(a, b, missing) map(from: found)
    found = count([present(a), present(b), present(missing)])
    !$omp end target
    !$acc end serial
    if (found /= 2) stop 3
  end subroutine

  ! An empty section starts at an element that is not its own.
  subroutine spare_neighbours(k)
    integer :: k, i
    integer, allocatable :: a(:)
    a = [11, 22, 33]
    !$acc parallel loop copyout(a(k:1))
    !$omp target teams distribute parallel do map(from: a(k:1))
    do i = k, 1
      a(i) = 0
    end do
    if (any(a /= [11, 22, 33])) stop 4
    !$acc enter data copyin(a)
    !$omp target enter data map(to: a)
    a = [44, 55, 66]
    !$acc update self(a(k:1))
    !$omp target data map(always, from: a(k:1))
    !$omp end target data
    if (any(a /= [44, 55, 66])) stop 5
    !$acc exit data copyout(a)
    !$omp target exit data map(from: a)
    if (any(a /= [11, 22, 33])) stop 6
  end subroutine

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
