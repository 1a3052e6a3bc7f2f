# SPDX-License-Identifier: GPL-3.0-or-later
# The wrappers' options, and plain gcc with the specs file.
source "$TESTSUITE/lib/test.sh"
cp "$TESTSUITE"/gangway.sh/build/inputs/{both-models,device-api}.c .
both=(-O2 -fopenacc -fopenmp)

silent "$HOST_GCC" -specs="$(gangway-info --specs)" -foffload=nvptx-none "${both[@]}" both-models.c
launches 2 ./a.out

printf '%s\n' "${both[@]}" both-models.c >arguments
silent gangway-gcc @arguments
launches 2 ./a.out

silent gangway-gcc "${both[@]}" -foffload=disable both-models.c
launches 0 ./a.out
silent gangway-gcc "${both[@]}" -c both-models.c
silent gangway-gcc "${both[@]}" -foffload=disable both-models.o
launches 0 ./a.out

silent gangway-gcc -fopenacc device-api.c
succeeds ./a.out

silent gangway-gcc "${both[@]}" -save-temps both-models.c -o kept
prints '\.entry' cat kept.xnvptx-none.1.ptx
# The table that NVIDIA's tools read.
silent "$PTXAS" -arch=sm_90 kept.xnvptx-none.1.ptx -o kept.cubin
prints '^both-models\.c +[0-9]+ +0x' readelf --debug-dump=decodedline kept.cubin

prints '\.entry' gangway-gcc "${both[@]}" -fgangway-dump=ptx both-models.o
# Given to the compiler, it takes effect in the link.
silent gangway-gcc "${both[@]}" -fgangway-dump=ptx -c both-models.c -o dumping.o
prints '\.entry' gangway-gcc "${both[@]}" dumping.o
prints 'both-models\.c:[0-9]+' gangway-gcc "${both[@]}" -fopt-info-omp both-models.o
silent gangway-gcc "${both[@]}" -fopt-info-omp=remarks both-models.o
prints 'optimized: loop runs on' cat remarks

prints 'pragma acc' gangway-gcc "${both[@]}" -E both-models.c
prints 'fgangway-dump' gangway-gfortran --help
prints "^$GCC_MAJOR" gangway-g++ -dumpversion
fails_with 'unrecognized command-line option' gangway-gcc -fgangway-dumb -c both-models.c
fails_with 'nvptx only' gangway-gcc -foffload=amdgcn-amdhsa -c both-models.c
