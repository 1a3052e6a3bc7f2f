! SPDX-License-Identifier: GPL-3.0-or-later
! The product of a matrix that is not square goes into the storage that the host's array has.
! { dg-option-sets "-O0" "-O2" "-O2 -fcheck=bounds" }
! { dg-final { scan-messages-not {device-lib} } }
program matmul_storage
  implicit none
  real(8), allocatable :: a(:, :), v(:), w(:), x(:), y(:), z(:), c(:, :)
  real(8) :: fixed(30, 20)
  integer :: k
  a = reshape([(mod(k, 11), k=1, 600)], [30, 20])
  fixed = a
  v = [(k, k=1, 20)]
  allocate (x(0:29), y(30), z(30), w(20), c(30, 30))
  !$acc kernels
  x = matmul(a, v)
  w = matmul(x, a)
  c = matmul(a, transpose(a))
  !$acc end kernels
  !$acc serial
  y = matmul(fixed, v)
  !$acc end serial
  call multiply(30, 20, a)
  if (lbound(x, 1) /= 0 .or. any(x /= matmul(a, v))) stop 1
  if (any(w /= matmul(x, a)) .or. any(c /= matmul(a, transpose(a)))) stop 2
  if (any(y /= x) .or. any(z(30:1:-1) /= x - a(:, 1))) stop 3
contains
  subroutine multiply(m, n, b)
    integer :: m, n
    real(8) :: b(m, n)
    !$acc kernels
    z = matmul(b, v)
    !$acc end kernels
    if (any(z /= x)) stop 4
    !$acc kernels
    z = matmul(b(m:1:-1, 2:), v(2:))
    !$acc end kernels
  end subroutine
end program
