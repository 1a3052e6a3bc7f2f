! SPDX-License-Identifier: GPL-3.0-or-later
! A region gets its own copy of an optional allocatable array, which may be absent.
! { dg-require-effective-target gcc-13 }
program optional_firstprivate
  implicit none
  integer, allocatable :: values(:)

  values = [1, 2, 3]
  if (total(.true., values) /= 12 .or. any(values /= [1, 2, 3])) error stop 1
  if (total(.false.) /= 0) error stop 2
contains
  integer function total(given, array)
    logical, value :: given
    integer, allocatable, optional :: array(:)
    integer :: result

    result = 0
    !$omp target firstprivate(array) map(result)
    if (given) then
      array(:) = 2 * array
      result = sum(array)
    end if
    !$omp end target
    total = result
  end function
end program
