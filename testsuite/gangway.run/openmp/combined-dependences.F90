! SPDX-License-Identifier: GPL-3.0-or-later
! gfortran drops `depend` from a combined construct.
! { dg-option-sets "-O0" "-O2" }
#define AFTER_A depend(inout: a)
program combined_dependences
  use omp_lib
  implicit none
  integer, parameter :: n = 100
  integer :: a(n), seen, i
  a = 0
  ! libgomp 14 has to be asked ahead of `parallel`.
  if (omp_get_num_devices() == 0) error stop
  ! With one thread, a task runs only when something waits for it.
  !$omp parallel num_threads(1)
  call queue_doubling()
  !$omp target teams distribute parallel do depend(inout: a)
  do i = 1, n
    a(i) = a(i) + 1
  end do

  call queue_doubling()
  !$OMP TARGET PARALLEL DO NOWAIT & ! the next line
  ! splits a word
  !$OMP& DEP&
  !$OMP&END(INOUT: A) &
  !$OMP  MAP(A)
  do i = 1, n
    a(i) = a(i) + 1
  end do

  call queue_doubling()
  !$omp target teams loop nowait AFTER_A
  do i = 1, n
    a(i) = a(i) + 1
  end do
  !$omp task depend(in: a) shared(seen) if(.false.)
  seen = a(n)
  !$omp end task
  !$omp end parallel
  if (seen /= 21 .or. any(a /= 21)) error stop
contains
  subroutine queue_doubling()
    !$omp task depend(inout: a)
    a = 2 * (a + 1)
    !$omp end task
  end subroutine
end program
