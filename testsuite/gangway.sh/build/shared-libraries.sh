# SPDX-License-Identifier: GPL-3.0-or-later
# Each shared library has an image of its own.
source "$TESTSUITE/lib/test.sh"
cp "$TESTSUITE"/gangway.sh/build/inputs/{main.c,library.c,loader.c,inline.cc} "$TESTSUITE/lib/check.h" .
export LD_LIBRARY_PATH=.${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}

silent gangway-gcc -O2 -fopenmp -fPIC -shared -Wl,-z,text,-z,defs library.c -o libshared.so
silent gangway-gcc -O2 -fopenmp -DROUTINE_OUT_OF_REACH main.c -L. -lshared
launches 2 ./a.out
fails_with 'main\.c:[0-9]+.*scaled' gangway-gcc -O2 -fopenmp main.c -L. -lshared

silent "$HOST_GCC" loader.c
launches 2 ./a.out
# libgomp looks for plugins only once.
fails_with 'error: nothing is offloaded' ./a.out omp_get_num_devices
LD_LIBRARY_PATH=$BUILD/lib/gangway:$LD_LIBRARY_PATH launches 2 ./a.out omp_get_num_devices

silent gangway-g++ -fopenmp -DMUTABLE -fPIC -c inline.cc
silent gangway-g++ -fopenmp -DMUTABLE -DMAIN inline.cc inline.o
launches 7 ./a.out

silent gangway-g++ -fopenmp -shared inline.o -o libinline.so
silent gangway-g++ -fopenmp -DMUTABLE -DMAIN inline.cc -L. -linline
launches 7 ./a.out

silent gangway-g++ -fopenmp -fPIC -shared inline.cc -o libinline.so
silent gangway-g++ -fopenmp -DMAIN inline.cc -L. -linline
launches 2 ./a.out
