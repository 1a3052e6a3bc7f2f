! SPDX-License-Identifier: GPL-3.0-or-later
! Copies that gfortran spells out: of `class(*)` strings, and for a reduction that calls an internal
! procedure.
! { dg-option-sets "-O0" "-O2" }
program parallel_copies
  implicit none
  !$omp declare reduction(gather : real : omp_out = omp_out + omp_in) initializer(clear(omp_priv))
  real :: sums(3)
  integer :: i

  sums = 1
  !$omp target parallel do reduction(gather : sums)
  do i = 1, 64
    sums = sums + i
  end do
  if (any(sums /= 2081)) stop 1
  call change_copies('abc', 4_'wxyz')
contains
  elemental subroutine clear(x)
    real, intent(out) :: x
    x = 0
  end subroutine

  subroutine change_copies(narrow, wide)
    class(*) :: narrow, wide
    !$omp target parallel firstprivate(narrow, wide) num_threads(4)
    select type (narrow)
    type is (character(*))
      if (narrow /= 'abc') stop 2
      narrow = narrow(2:) // 'd'
    end select
    select type (wide)
    type is (character(*, 4))
      if (wide /= 4_'wxyz') stop 3
      wide = wide(2:) // 4_'a'
    end select
    !$omp end target parallel
  end subroutine
end program
