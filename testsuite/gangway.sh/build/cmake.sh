# SPDX-License-Identifier: GPL-3.0-or-later
# An unchanged CMake project, with FindOpenMP and FindOpenACC.
source "$TESTSUITE/lib/test.sh"
need cmake

CC=gangway-gcc FC=gangway-gfortran succeeds cmake "$TESTSUITE/gangway.sh/build/inputs/project"
succeeds cmake --build .
launches 2 ./openmp
launches 1 ./openacc
