# SPDX-License-Identifier: GPL-3.0-or-later
# The scalars of a common block that a module declares are the device's, in any file.
source "$TESTSUITE/lib/test.sh"

cat >user.F90 <<'EOF'
subroutine set
  use shared
  !$acc serial CLAUSE
  scale = 3
  a(2) = 4
  !$acc end serial
end subroutine

subroutine get(r)
  use shared
  !$acc serial copyout(r)
  r = scale + a(2) + other
  !$acc end serial
end subroutine

program user
  use shared
  scale = 10
  other = 100
  !$acc enter data copyin(other)
  other = 200
  call set
  call get(r)
  print '(f5.1)', r
end program
EOF

write_module() {
  printf '%s\n' 'module shared' 'common /work/ scale, a(10)' 'common /works/ other' "$1" \
    'end module' >shared.f90
}

for clause in 'create(/work/)' 'device_resident( /WORK/ )' 'copyin(a, scale)'; do
  write_module "!\$acc declare $clause"
  cat shared.f90 user.F90 >whole.F90
  silent gangway-gfortran -fopenacc -O2 -DCLAUSE= whole.F90
  launches 2 ./a.out
  output_has 207.0
  silent gangway-gfortran -fopenacc -O2 '-DCLAUSE=present(scale)' shared.f90 user.F90
  prints 207.0 ./a.out
  silent gangway-gfortran -fopenacc -DCLAUSE= shared.f90 user.F90
  fails_with "needs 'scale', of a common block that another file declares" ./a.out
done

mkdir headers
echo "!\$acc declare create(/work/)" >'headers/device data.inc'
write_module "include 'device data.inc'"
cat shared.f90 user.F90 >whole.F90
silent gangway-gfortran -fopenacc -O2 -Iheaders -DCLAUSE= whole.F90
prints 207.0 ./a.out

write_module $'#if RESIDENT\n!$acc declare device_resident(/work/)\n#endif'
cat shared.f90 user.F90 >whole.F90
silent gangway-gfortran -fopenacc -O2 -DRESIDENT=1 -DCLAUSE= whole.F90
prints 207.0 ./a.out
silent gangway-gfortran -fopenacc -O2 -DRESIDENT=0 -DCLAUSE= whole.F90
prints 214.0 ./a.out

# Other variables have the same name.
others=('real scale' "!\$acc declare create(scale)")
write_module "$(printf '%s\n' 'end' 'module later ! a comment' "${others[@]}")"
printf '%s\n' 'module earlier' "${others[@]}" 'end' | cat - shared.f90 user.F90 >whole.F90
silent gangway-gfortran -fopenacc -O2 -DCLAUSE= whole.F90
prints 214.0 ./a.out
write_module "$(printf '%s\n' contains 'subroutine inner' "${others[@]}" 'end subroutine')"
silent gangway-gfortran -fopenacc -O2 -DCLAUSE= shared.f90 user.F90
prints 214.0 ./a.out

write_module '! no directive'
silent gangway-gfortran -fopenacc -O2 -flto -DCLAUSE= shared.f90 user.F90
prints 214.0 ./a.out
