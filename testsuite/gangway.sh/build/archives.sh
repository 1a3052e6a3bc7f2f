# SPDX-License-Identifier: GPL-3.0-or-later
# Separate compilation, archives and partial links, with each linker and with -flto.
source "$TESTSUITE/lib/test.sh"
cp "$TESTSUITE"/gangway.sh/build/inputs/{main,library,unused}.c .

for compile in '-O0 -g' '-O2 -g -flto' '-O2 -ffunction-sections -fdata-sections'; do
  read -r -a flags <<<"$compile"
  silent gangway-gcc -fopenmp "${flags[@]}" -c main.c library.c unused.c
  rm -f libparts.a
  gcc-ar cr libparts.a unused.o library.o

  silent gangway-gcc -fopenmp "${flags[@]}" -Wl,--gc-sections main.o libparts.a
  launches 2 ./a.out
  readelf -SdW a.out >output
  output_lacks 'gangway\.ir|offload_lto|TEXTREL'

  silent gangway-gcc -fopenmp "${flags[@]}" -r library.o main.o -o joined.o
  silent gangway-gcc -fopenmp "${flags[@]}" joined.o
  launches 2 ./a.out
done

silent gangway-gcc -fopenmp -fuse-ld=gold -no-pie library.o main.o
launches 2 ./a.out

rm libparts.a
ar crT libparts.a unused.o library.o
silent gangway-gcc main.o -L. -lparts -lgomp
launches 2 ./a.out

ld -r main.o library.o -o joined.o
strip -g joined.o
silent gangway-gcc -fopenmp joined.o
launches 2 ./a.out

# Only one of the two is optimised at link time, which changes their order.
silent gangway-gcc -fopenmp -O2 -flto -c main.c
silent gangway-gcc -fopenmp -O2 -flto=2 -flto-partition=max main.o library.o
launches 2 ./a.out
