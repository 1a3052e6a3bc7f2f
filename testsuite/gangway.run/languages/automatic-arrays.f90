! SPDX-License-Identifier: GPL-3.0-or-later
! Automatic arrays on both sides of the size up to which they live on the stack: one for each lane,
! and one that the lanes of a gang share.
module columns
  implicit none
contains
  integer function weighted(n, seed)
    !$acc routine seq
    integer, value :: n, seed
    integer :: work(n), k
    work = [(seed + k, k = 1, n)]
    work = work(n:1:-1)
    weighted = sum(work * [(k, k = 1, n)])
  end function

  subroutine reverse(n, column)
    !$acc routine vector
    integer, value :: n
    integer :: column(n), work(n), k
    !$acc loop vector
    do k = 1, n
      work(n + 1 - k) = column(k)
    end do
    !$acc loop vector
    do k = 1, n
      column(k) = work(k)
    end do
  end subroutine
end module

program main
  use columns
  implicit none
  integer, parameter :: count = 100
  integer :: sums(count), table(count, count), i
  table = spread([(i, i = 1, count)], 2, count)
  !$acc parallel loop gang vector copyout(sums)
  do i = 1, count
    sums(i) = weighted(i, 2 * i) + weighted(3, i)
  end do
  !$acc parallel loop gang copy(table)
  do i = 1, count
    call reverse(i, table(:, i))
  end do
  do i = 1, count
    if (sums(i) /= weighted(i, 2 * i) + weighted(3, i)) stop 1
    if (table(1, i) /= i .or. table(i, i) /= 1) stop 2
  end do
end program
