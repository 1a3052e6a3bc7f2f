# SPDX-License-Identifier: GPL-3.0-or-later
# Open MPI's wrapper, around ours.
source "$TESTSUITE/lib/test.sh"
need mpicc mpirun

OMPI_CC=gangway-gcc silent mpicc -O2 -fopenacc "$SOURCE/examples/mpi-pi.c"
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
launches 2 mpirun --oversubscribe --mca btl self,vader -n 2 ./a.out
output_has 'pi is 3\.14159265'
