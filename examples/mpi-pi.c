// SPDX-License-Identifier: GPL-3.0-or-later
// Pi by the midpoint rule.  Each MPI rank sums its share on a GPU.
//
//     OMPI_CC=gangway-gcc mpicc -O2 -fopenacc mpi-pi.c -o mpi-pi && mpirun -n 2 ./mpi-pi
#include <mpi.h>
#include <openacc.h>
#include <stdio.h>

int main(int argc, char** argv) {
  int rank, ranks;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  const int devices = acc_get_num_devices(acc_device_nvidia);
  if (devices > 0) acc_set_device_num(rank % devices, acc_device_nvidia);

  const int steps = 1 << 20;
  double share = 0;
#pragma acc parallel loop reduction(+:share)
  for (int i = rank; i < steps; i += ranks) {
    const double x = (i + 0.5) / steps;
    share += 4 / (1 + x * x) / steps;
  }

  double pi;
  MPI_Reduce(&share, &pi, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0) printf("pi is %.12f\n", pi);
  MPI_Finalize();
}
