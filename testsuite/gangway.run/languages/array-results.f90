! SPDX-License-Identifier: GPL-3.0-or-later
! An intrinsic's result goes into the storage that a mapped allocatable array has.  A result of
! another shape would need that to be freed.
! { dg-option-sets "-O0" "-O2" }
! { dg-output {all agree.*frees or reallocates memory that it did not allocate} }
! { dg-shouldfail }
program array_results
  implicit none
  real(8), allocatable :: a(:, :), b(:, :), x(:)
  integer :: k
  a = reshape([(k, k=1, 1400)], [40, 35])
  allocate (b(0:39, 35), x(40))
  !$acc kernels
  b = cshift(a, 1)
  !$acc end kernels
  !$acc serial
  x = eoshift(a(:, 2), 3)
  block
    real(8), allocatable :: own(:)
    own = maxval(a, dim=1)
    own = maxval(a, dim=2)
    x = mod(x, 7d0) + own
  end block
  !$acc end serial
  if (lbound(b, 1) /= 0 .or. any(b /= cshift(a, 1))) stop 0
  if (any(x /= mod(eoshift(a(:, 2), 3), 7d0) + a(:, 35))) stop 0
  print *, 'all agree'
  !$acc serial
  x = maxval(a, dim=1)
  !$acc end serial
end program
