# SPDX-License-Identifier: GPL-3.0-or-later
# Two ranks, each with its own device where there are two, give the answer of one on the host.
source "$TESTSUITE/lib/test.sh"
need mpicc mpirun

OMPI_CC=gangway-gcc silent mpicc -O2 -fopenacc "$SOURCE/examples/mpi-halo.c"
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 GANGWAY_CPU_DEVICES=2
mpirun=(mpirun --oversubscribe --mca btl 'self,vader')
ACC_DEVICE_TYPE=host OMP_TARGET_OFFLOAD=disabled prints 'sum of squares' "${mpirun[@]}" -n 1 ./a.out
expected=$(grep 'sum of squares' output)
launches 302 "${mpirun[@]}" -n 2 ./a.out
output_has "$expected"
if [[ $GANGWAY_DEVICE == cpu ]]; then output_has 'launch .* device=cpu:1'; fi
