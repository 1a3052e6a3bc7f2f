! SPDX-License-Identifier: GPL-3.0-or-later
! Fortran's arrays, types, arguments, intrinsics and strings: the device must agree with the host.
! { dg-options "-Wl,--no-warn-execstack" }
! { dg-timeout 180 }
! { dg-option-sets "-O0 -fopenacc" "-O2 -fcheck=bounds -fopenmp" }
module checks
  implicit none

  type :: results
    integer :: one = 1  ! no compiler knows its value
    integer :: count = 0
    integer :: lines(1000)
    real(8) :: values(1000)
  end type

  type :: particle
    real :: position(3)
    character(4) :: name = 'none'
    real(8), allocatable :: history(:)
  end type

  type :: figure
    real :: width = 2
  contains
    procedure :: area => square_area
  end type

  type, extends(figure) :: triangle
  contains
    procedure :: area => triangle_area
  end type

#define KEEP(x) call keep(r, __LINE__, [real(8) :: x])
contains

  subroutine keep(r, line, values)
    type(results), intent(inout) :: r
    integer, value :: line
    real(8), intent(in) :: values(:)
    r%lines(r%count + 1:r%count + size(values)) = line
    r%values(r%count + 1:r%count + size(values)) = values
    r%count = r%count + size(values)
  end subroutine

  subroutine negate_explicit(n, a)
    integer, intent(in) :: n
    real, intent(inout) :: a(n)
    a = -a
  end subroutine

  integer function describe(a)
    real, intent(in) :: a(..)
    describe = 100 * rank(a) + size(a) + merge(1000, 0, is_contiguous(a))
  end function

  real function scaled(x, factor, shift)
    real, value :: x
    real, optional, intent(in) :: factor
    integer, optional, value :: shift
    if (present(factor)) x = x * factor
    if (present(shift)) x = x + shift
    scaled = x
  end function

  function squares(n)
    integer, intent(in) :: n
    integer :: squares(n), work(0:n), i
    work = [(i, i = 0, n)]
    squares = work(1:)**2
  end function

  recursive integer function factorial(n) result(product)
    integer, intent(in) :: n
    product = 1
    if (n > 1) product = n * factorial(n - 1)
  end function

  real function square_area(self)
    class(figure), intent(in) :: self
    square_area = self%width**2
  end function

  real function triangle_area(self)
    class(triangle), intent(in) :: self
    triangle_area = self%width**2 / 2
  end function

  real function twice(f)
    real, external :: f
    twice = f() + f()
  end function

  subroutine classes(r)
    type(results), intent(inout) :: r
    class(figure), allocatable :: object
    procedure(square_area), pointer :: measure
    measure => square_area
    if (r%one == 1) object = triangle(5)
    select type (object)
    type is (figure); KEEP(0)
    class is (triangle); KEEP(object%area() + 100 * measure(object) + host_width())
    end select
    KEEP(twice(host_width))
  contains
    real function host_width()
      host_width = object%width
    end function
  end subroutine

  subroutine arrays(r)
    type(results), intent(inout) :: r
    real, target :: grid(4, -1:1)
    real, pointer :: row(:)
    type(particle) :: a, b
    integer :: i
    grid = reshape([(i * r%one, i = 1, 12)], shape(grid))
    row => grid(2, :)
    call negate_explicit(3, row)
    where (grid > 8) grid = grid / 2
    grid(2:4, :) = grid(1:3, :) + grid(2:4, :)
    KEEP(grid)
    KEEP(describe(row) + describe(grid))
    KEEP(merge(1, 0, associated(row, grid(2, :))) + merge(2, 0, associated(row, grid(3, :))))
    a%position = row
    a%history = squares(4 * r%one)
    b = a
    a%history = [a%history, 0.5d0]
    KEEP(sum(a%history) + size(b%history) + norm2(b%position) + ichar(b%name(2:2)))
    KEEP(scaled(2.0) + scaled(2.0, 3.0) + scaled(2.0, shift=r%one) + factorial(5 * r%one))
  end subroutine

  subroutine transformations(r)
    type(results), intent(inout) :: r
    real(8) :: a(3, 4), b(4, 2)
    integer :: n(2, 3, 2), i
    a = reshape([(modulo(i * 7 * r%one, 5), i = 1, 12)], [3, 4])
    b = reshape(a(1, :), [4, 2], pad=[9d0, 8d0], order=[2, r%one])
    n = reshape(nint(a), shape(n))
    KEEP(matmul(a, b))
    KEEP(matmul(a(:, 2), a) + matmul(transpose(a), a(:, 1)))
    KEEP(sum(n, 1 + r%one))
    KEEP(product(a, r%one, a > 0))
    KEEP(maxval(a, 2) - minval(a, 2, a > 1))
    KEEP(maxloc(n) + 10 * minloc(n, mask=n > 0) + 100 * maxloc(n, back=.true.))
    KEEP(maxloc(a, 1) + 10 * minloc(a, 1, a > 9))
    KEEP(findloc(n, 3) + 10 * findloc(n, 4, back=.true.))
    KEEP(findloc(a, 3d0, 1, a > 0) + norm2(a, 1))
    KEEP(count(a > 1, 1) + merge(10, 0, any(a > 3, 1)) + merge(100, 0, all(a > 0, 1)))
    KEEP(maxloc(n, kind=8) + 10 * minloc(a, 2, a > 0, kind=8) + 100 * count(a > 1, 2, kind=8))
    KEEP(merge(1, 0, any(logical(a > 3, 8), 1)) + merge(10, 0, all(logical(a > 0, 1), 1)))
    KEEP(findloc(cmplx(a, 1, 8), (3d0, 1d0)) + 10 * findloc(cmplx(a, 2), (3.0, 1.0)))
    KEEP(cshift(a, -r%one, 2) + 10 * eoshift(a, r%one, 5d0) + 100 * eoshift(a, -2))
    KEEP(spread(a(:, 1), 1, 2 * r%one))
    KEEP(spread(r%one, 1, 3))
    KEEP(pack(n, n > 2))
    KEEP(unpack(b(:, 1), a(:, 1) > 0, -1d0) + dot_product(a(1, :), b(:, 2)))
  end subroutine

  subroutine numbers(r)
    use ieee_arithmetic
    type(results), intent(inout) :: r
    real(8) :: x
    complex(8) :: z
    integer :: n
    type(ieee_class_type), parameter :: classes(5) = [ieee_negative_normal, ieee_positive_normal, &
      ieee_negative_zero, ieee_negative_inf, ieee_negative_denormal]
    n = 7 * r%one
    x = -2.625d0 * r%one
    z = cmplx(x, 1, 8)
    KEEP(n**n + 2_8**(5 * n) + (-r%one)**(-n) + n**(-r%one))
    KEEP(x**n + x**int(-n, 8) + abs(x)**x + real(x)**3)
    z = z**n / z**(-2 * r%one) + z**z + sqrt(z) * exp(z) - conjg(log(z)) + sin(cmplx(z, kind=8))
    KEEP(z%re)
    KEEP(aimag(z) + abs(z))
    KEEP(mod(-n, 3) + 10 * modulo(-n, 3) + mod(x, 2d0) + modulo(x, 2d0) + sign(1d0, x) + dim(n, 2))
    KEEP(nint(x) + 10 * floor(x) + 100 * ceiling(x) + aint(x) + anint(x) + max(x, 1d0, x * x))
    KEEP(exponent(x) + fraction(x) + scale(x, n) + set_exponent(x, 2) + rrspacing(real(x)))
    KEEP(merge(1, 0, ieee_is_nan(ieee_value(x, ieee_quiet_nan)) .and. ieee_is_finite(x)))
    KEEP(merge(1, 0, ieee_class([x, -x, 0 * x, x / (r%one - 1), tiny(x) / x]) == classes))
    KEEP(merge(1, 0, ieee_class(ieee_value(real(x), ieee_quiet_nan)) /= ieee_quiet_nan))
    KEEP(spacing(x))
    KEEP(nearest(x, 1d0) - x)
    KEEP(gamma(x) + log_gamma(-x) + erf(x) + bessel_j0(x) + bessel_yn(2, -x) + atan2(x, 1d0))
    KEEP(erfc_scaled(-x) + erfc_scaled(20 * n * 1d0) + hypot(x, 2d0) + asinh(x) + log10(-x))
    KEEP(ishft(n, 3) + ishftc(n, -1) + ishftc(n, 2, 4) + ibits(n, 1, 2) + ieor(n, 9) + popcnt(n))
    KEEP(leadz(n) + trailz(8 * n) + transfer(real(x), n))
  end subroutine

  subroutine strings(r)
    type(results), intent(inout) :: r
    character(12) :: a, b
    character(:), allocatable :: c
    character(3, 4) :: wide
    integer :: i
    a = repeat(' ', r%one) // 'gangway'
    b = adjustr(a)
    c = trim(adjustl(b)) // '-' // max(a(2:5), 'ship', 'g')
    wide = 4_'ab'
    wide(3:3) = char(300 * r%one, 4)
    KEEP([(ichar(c(i:i)), i = 1, len(c))])
    KEEP(merge(1, 0, a < b) + merge(2, 0, a(2:) == 'gangway') + merge(4, 0, wide > 4_'abc'))
    KEEP(len_trim(a) + 100 * index(c, 'g', back=.true.) + 10000 * index(c, 'way'))
    KEEP(scan(c, 'yw') + 100 * verify(c, 'gan'))
    do i = 1, 8
      select case (c(i:i + 1))
      case ('ga', 'ay'); KEEP(1)
      case ('h':'p'); KEEP(2)
      case ('x':); KEEP(3)
      case default; KEEP(4)
      end select
    end do
  end subroutine

  subroutine compute(r)
    type(results), intent(inout) :: r
    call classes(r)
    call arrays(r)
    call transformations(r)
    call numbers(r)
    call strings(r)
  end subroutine
end module

program main
  use checks
  implicit none
  type(results) :: host, device
  logical, allocatable :: agrees(:)
  integer :: i, n
  call compute(host)
  !$acc serial copy(device)
  !$omp target map(device)
  call compute(device)
  !$omp end target
  !$acc end serial
  n = host%count
  if (n == 0 .or. n /= device%count) stop 1
  agrees = abs(host%values(:n) - device%values(:n)) <= 1d-12 * abs(host%values(:n))
  do i = 1, n
    if (.not. agrees(i)) print *, 'line', host%lines(i), host%values(i), device%values(i)
  end do
  if (.not. all(agrees)) stop 2
end program
