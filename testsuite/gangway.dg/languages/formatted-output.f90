! SPDX-License-Identifier: GPL-3.0-or-later
program main
  !$acc serial
  print '(i4)', 1  ! { dg-error {only Fortran I/O is list-directed} }
  !$acc end serial
end program
