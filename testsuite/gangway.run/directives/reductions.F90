! SPDX-License-Identifier: GPL-3.0-or-later
! The operators, atomics and array reductions that only Fortran has.
! { dg-option-sets "-O0 -fopenacc" "-O2 -fopenmp" }
program reductions
  implicit none
  integer, parameter :: n = 301
  logical :: every, some, even, odd
  logical(1) :: same
  integer :: i, j, both, either, differ, top, counts(40), few(2, 2)
  integer(8) :: least
  real :: peak
  complex :: turn
  complex(8) :: total, spun

  every = .true.; some = .false.; even = .true.; odd = .false.; same = .false.
  both = -1; either = 0; differ = 0; least = 0; turn = (2, 0)
  !$acc parallel loop reduction(.and.:every) reduction(.or.:some) reduction(.eqv.:even, same) &
  !$acc   reduction(.neqv.:odd) reduction(iand:both) reduction(ior:either) reduction(ieor:differ) &
  !$acc   reduction(min:least) reduction(*:turn)
  !$omp target teams distribute parallel do reduction(.and.:every) reduction(.or.:some) &
  !$omp   reduction(.eqv.:even, same) reduction(.neqv.:odd) reduction(iand:both) &
  !$omp   reduction(ior:either) reduction(ieor:differ) reduction(min:least) reduction(*:turn)
  do i = 1, n
    every = every .and. i /= 200
    some = some .or. i == 200
    even = even .eqv. i > 3
    same = same .eqv. i > 3
    odd = odd .neqv. i > 4
    both = iand(both, ior(i, 1024))
    either = ior(either, i)
    differ = ieor(differ, i)
    least = min(least, -10000000000_8 * i)
    turn = turn * (0, 1)
  end do
  if (every .or. .not. some .or. even .or. .not. same .or. .not. odd) stop 1
  if (both /= 1024 .or. either /= 511 .or. differ /= 1) stop 2
  if (least /= -10000000000_8 * n .or. turn /= (0, 2)) stop 3

  top = 0; peak = 0; total = 0; spun = 1; some = .false.
  !$acc parallel loop copy(top, peak, total, spun, some)
  !$omp target teams distribute parallel do map(top, peak, total, spun, some)
  do i = 1, n
    !$acc atomic
    !$omp atomic
    top = max(top, i, 7)
    !$acc atomic
    !$omp atomic
    peak = max(0.5 * i, peak)
    !$acc atomic
    !$omp atomic
    total = total + cmplx(1, i, 8)
    !$acc atomic
    !$omp atomic
    spun = spun * (0d0, 1d0)
    !$acc atomic
    !$omp atomic
    some = some .neqv. i > 2
  end do
  if (top /= n .or. peak /= 0.5 * n .or. .not. some) stop 4
  if (total /= cmplx(n, n * (n + 1) / 2, 8) .or. spun /= (0d0, 1d0)) stop 5

  ! Each number that is read lies on the diagonal.
  total = 0; some = .false.
  !$acc parallel loop copy(total) private(spun) reduction(.or.:some)
  !$omp target teams distribute parallel do map(total) private(spun) reduction(.or.:some)
  do i = 1, n
    !$acc atomic
    !$omp atomic
    total = total + (1d0, 1d0)
    !$acc atomic read
    !$omp atomic read
    spun = total
    some = some .or. spun%re /= spun%im
  end do
  if (some .or. total /= cmplx(n, n, 8)) stop 7

#ifdef _OPENMP
  counts = 1; few = 0
  !$omp target teams distribute parallel do reduction(+:counts, few) lastprivate(j)
  do i = 1, 400
    j = mod(i, 40) + 1
    counts(j) = counts(j) + 1
    few = few + reshape([1, 2, 3, j], [2, 2])
  end do
  if (any(counts /= 11) .or. few(1, 2) /= 1200 .or. few(2, 2) /= 8200 .or. j /= 1) stop 6
#endif
end program
