! SPDX-License-Identifier: GPL-3.0-or-later
! A region's temporary has a type whose size is a variable of the host, which the region reads too.
! { dg-require-effective-target gcc-14 }
! { dg-option-sets "-O0" "-O2" }
program deferred_length
  implicit none
  character(len=:), pointer :: words(:)

  allocate(character(len=2) :: words(-2:0))
  words = ''
  !$omp target map(words)
  words = ['ab', 'cd', 'ef']
  !$omp end target
  if (any(words /= ['ab', 'cd', 'ef'])) error stop
  deallocate(words)
end program
