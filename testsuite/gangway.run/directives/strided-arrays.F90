! SPDX-License-Identifier: GPL-3.0-or-later
! A part of an array with gaps is found inside its parent, or mapped by itself.
! { dg-option-sets "-O0 -fopenacc" "-O2 -fopenmp" }
program strided_arrays
  implicit none
  real, target :: a(10, 10), expected(10, 10)
  real, pointer :: part(:, :)
  integer :: round

  a = 1
  expected = 1
  do round = 0, 1
    !$acc data copy(a) if(round == 1)
    !$omp target data map(a) if(round == 1)
    call add(a(2:9, :), 1.0)
    call add(a(1:10:3, 1:10:3), 2.0, expected(10:10, 1:10:3))
    call add(a(3:2, :), 4.0)
    part => a(4:10, 6:)
    call double(part)
    if (round == 1) call map_again(a(2:9, :))
    !$omp end target data
    !$acc end data
    expected(2:9, :) = expected(2:9, :) + 1
    expected(1:10:3, 1:10:3) = expected(1:10:3, 1:10:3) + 2
    expected(4:10, 6:) = 2 * expected(4:10, 6:)
    if (any(a /= expected)) error stop 1
  end do
contains
  subroutine add(b, amount, unused)
    real :: b(:, :)
    real, value :: amount
    real, optional :: unused(:, :)
    integer :: i, j

    !$omp parallel num_threads(2)
    !$omp single
    !$omp task
    !$acc parallel loop collapse(2)
    !$omp target teams distribute parallel do collapse(2)
    do j = 1, size(b, 2)
      do i = 1, size(b, 1)
        b(i, j) = b(i, j) + amount
        if (amount < 0) b(i, j) = unused(1, 1)
      end do
    end do
    !$omp end task
    !$omp end single
    !$omp end parallel
  end subroutine

  subroutine map_again(b)
    real :: b(:, :)

    !$acc data copy(b)
    !$omp target data map(b)
    !$acc enter data copyin(b)
    !$omp target enter data map(to: b)
    call add(b, 0.0)
    !$acc update self(b)
    !$acc exit data copyout(b)
    !$omp target exit data map(from: b)
    !$omp end target data
    !$acc end data
  end subroutine

  subroutine double(p)
    real, pointer :: p(:, :)
    integer :: j

    !$acc parallel loop copy(p)
    !$omp target teams distribute parallel do map(p)
    do j = 1, size(p, 2)
      p(:, j) = 2 * p(:, j)
    end do
  end subroutine
end program
