// SPDX-License-Identifier: GPL-3.0-or-later
// Heat flow on a plate that is cut into strips, one for each MPI rank and its GPU.  While the device
// updates the inside of a strip, the ranks exchange the rows at its edges.
//
//     OMPI_CC=gangway-gcc mpicc -O2 -fopenacc mpi-halo.c -o mpi-halo && mpirun -n 2 ./mpi-halo
#include <mpi.h>
#include <openacc.h>
#include <stdio.h>
#include <stdlib.h>

enum { HEIGHT = 240, WIDTH = 256, STEPS = 50 };
enum { EDGES = 1, INSIDE = 2 };  // queues

// The ranks on one machine share out its devices.
static void choose_device(void) {
  MPI_Comm machine;
  int local_rank;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  MPI_Comm_rank(machine, &local_rank);
  MPI_Comm_free(&machine);
  const int devices = acc_get_num_devices(acc_device_nvidia);
  if (devices > 0) acc_set_device_num(local_rank % devices, acc_device_nvidia);
}

static void relax(const double* now, double* next, int first_row, int end_row, int queue) {
#pragma acc parallel loop collapse(2) present(now[0:1], next[0:1]) async(queue)
  for (int row = first_row; row < end_row; row++)
    for (int column = 1; column < WIDTH - 1; column++) {
      const int at = row * WIDTH + column;
      next[at] = (now[at - WIDTH] + now[at + WIDTH] + now[at - 1] + now[at + 1]) / 4;
    }
}

// Rows 1 and `rows` go out; rows 0 and `rows` + 1, the halo, come in.
static void exchange(double* strip, int rows, int above, int below) {
#pragma acc update self(strip[WIDTH:WIDTH]) async(EDGES)
#pragma acc update self(strip[rows * WIDTH:WIDTH]) async(EDGES)
#pragma acc wait(EDGES)
  MPI_Sendrecv(strip + WIDTH, WIDTH, MPI_DOUBLE, above, 0, strip + (rows + 1) * WIDTH, WIDTH,
               MPI_DOUBLE, below, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Sendrecv(strip + rows * WIDTH, WIDTH, MPI_DOUBLE, below, 0, strip, WIDTH, MPI_DOUBLE, above,
               0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
#pragma acc update device(strip[0:WIDTH]) async(EDGES)
#pragma acc update device(strip[(rows + 1) * WIDTH:WIDTH]) async(EDGES)
}

int main(int argc, char** argv) {
  int rank, ranks;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  choose_device();

  const int above = rank > 0 ? rank - 1 : MPI_PROC_NULL;
  const int below = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;
  const int top = HEIGHT * rank / ranks;
  const int rows = HEIGHT * (rank + 1) / ranks - top;
  const int cells = (rows + 2) * WIDTH;
  double* const strips = calloc(2 * cells, sizeof *strips);
  if (strips == NULL || rows < 2) MPI_Abort(MPI_COMM_WORLD, 1);
  double* now = strips;
  double* next = strips + cells;
  // A hot line just above the middle of the plate.
  const int hot_row = HEIGHT / 2 - 3 - top;
  if (hot_row >= 0 && hot_row < rows + 2)
    for (int column = 1; column < WIDTH - 1; column++) now[hot_row * WIDTH + column] = 100;

  double squares = 0;
#pragma acc data copyin(strips[0:2 * cells])
  {
    for (int step = 0; step < STEPS; step++) {
      relax(now, next, 1, 2, EDGES);
      relax(now, next, rows, rows + 1, EDGES);
      relax(now, next, 2, rows, INSIDE);
      exchange(next, rows, above, below);
#pragma acc wait
      double* const spare = now;
      now = next;
      next = spare;
    }
#pragma acc parallel loop reduction(+:squares) present(now[0:cells])
    for (int at = WIDTH; at < cells - WIDTH; at++) squares += now[at] * now[at];
  }

  double total;
  MPI_Reduce(&squares, &total, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0) printf("sum of squares after %d steps: %.3f\n", STEPS, total);
  free(strips);
  MPI_Finalize();
}
