! SPDX-License-Identifier: GPL-3.0-or-later
! OpenACC can start on a device that OpenMP has opened: by a routine, or by a region that first asks
! whether its scalar is present.
! { dg-option-sets "-O0 -DBY_ROUTINE" "-O2" }
program then_openacc
  use openacc
  integer :: a(50)
  !$omp target teams distribute parallel do
  do i = 1, 50
    a(i) = i
  end do
#ifdef BY_ROUTINE
  call acc_create(a)
  if (.not. acc_is_present(a)) stop 1
  call acc_delete(a)
#endif
  call add(a, 2)
  if (sum(a) /= 1375) stop 2
end program

subroutine add(a, amount)
  integer :: a(50), amount
  !$acc kernels
  a = a + amount
  !$acc end kernels
end subroutine
