// SPDX-License-Identifier: GPL-3.0-or-later
/* hydro.f90 in C.  CUDA gives each cell a thread, so one text serves all builds.  */
#include "yardstick.h"
static int NX, NY;
static double *Density, *Energy, *U, *V, *Pressure, *Sound, *Viscosity, *FluxX, *FluxY, *MassFlux,
    *EnergyFlux;

static double *new_field(double low, double width) {
  size_t n = (NX + 4) * (NY + 4);
  return width ? randomize(zero_f64(n, RESULT_F64), n, low, width) : zero_f64(n, INPUT);
}
static void setup(void) {
  NX = pick(1500, 75), NY = pick(1400, 61);
  Density = new_field(1, 0.2), Energy = new_field(2, 0.4);
  U = new_field(-0.05, 0.1), V = new_field(-0.05, 0.1);
  double **work[] = {&Pressure, &Sound, &Viscosity, &FluxX, &FluxY, &MassFlux, &EnergyFlux};
  for (int i = 0; i < 7; i++) *work[i] = new_field(0, 0);
}

#define AT(j, k) (((k) + 1) * (nx + 4) + (j) + 1)
#define ALL 0:(nx + 4) * (ny + 4)
typedef const double *__restrict__ input;
typedef double *__restrict__ output;

#ifndef __CUDACC__
#define KERNEL static void
#define CELLS(j0, j1, k0, k1, ...)                      \
  ACC(parallel loop collapse(2) present(__VA_ARGS__))   \
  OMP(target teams distribute parallel for collapse(2)) \
  for (int k = k0; k <= k1; k++)                        \
    for (int j = j0; j <= j1; j++)
#define RUN(kernel, columns, rows, ...) kernel(NX, NY, __VA_ARGS__)
#define dev(field) field
#else
#define KERNEL __global__ void
#define CELLS(j0, j1, k0, k1, ...)                    \
  int j = j0 + blockIdx.x * blockDim.x + threadIdx.x; \
  int k = k0 + blockIdx.y * blockDim.y + threadIdx.y; \
  if (j <= j1 && k <= k1)
#define RUN(kernel, columns, rows, ...)                                                \
  kernel<<<dim3(blocks(columns, 64), blocks(rows, 4)), dim3(64, 4)>>>(NX, NY, __VA_ARGS__), \
      wait_for_device()
#endif

KERNEL ideal_gas(int nx, int ny, input density, input energy, output pressure, output sound) {
  CELLS(1, nx, 1, ny, density[ALL], energy[ALL], pressure[ALL], sound[ALL]) {
    pressure[AT(j, k)] = 0.4 * density[AT(j, k)] * energy[AT(j, k)];
    sound[AT(j, k)] = sqrt(1.4 * pressure[AT(j, k)] / density[AT(j, k)]);
  }
}

KERNEL reflect_rows(int nx, int ny, output field) {
  CELLS(1, nx, 1, 2, field[ALL]) {
    field[AT(j, 1 - k)] = field[AT(j, k)];
    field[AT(j, ny + k)] = field[AT(j, ny + 1 - k)];
  }
}

KERNEL reflect_columns(int nx, int ny, output field) {
  CELLS(1, 2, -1, ny + 2, field[ALL]) {
    field[AT(1 - j, k)] = field[AT(j, k)];
    field[AT(nx + j, k)] = field[AT(nx + 1 - j, k)];
  }
}

KERNEL artificial_viscosity(int nx, int ny, input density, input pressure, input u, input v,
                            output viscosity) {
  CELLS(1, nx, 1, ny, density[ALL], pressure[ALL], u[ALL], v[ALL], viscosity[ALL]) {
    int sw = AT(j, k), se = AT(j + 1, k), nw = AT(j, k + 1), ne = AT(j + 1, k + 1);
    double du = u[se] + u[ne] - u[sw] - u[nw], dv = v[nw] + v[ne] - v[sw] - v[se];
    double shear = u[nw] + u[ne] - u[sw] - u[se] + v[se] + v[ne] - v[sw] - v[nw];
    double px = pressure[se] - pressure[AT(j - 1, k)], py = pressure[nw] - pressure[AT(j, k - 1)];
    double limiter =
        0.5 * (du * px * px + dv * py * py + shear * px * py) / fmax(px * px + py * py, 1e-16);
    viscosity[sw] = limiter > 0 || du + dv >= 0 ? 0 : 2 * density[sw] * limiter * limiter;
  }
}

ACC(routine seq)
static DEVICE double stable_step(double density, double sound, double viscosity, double u, double v) {
  return 0.25 / (sqrt(sound * sound + 2 * viscosity / density) + fmax(fabs(u), fabs(v)));
}

#ifndef __CUDACC__
static double time_step(int nx, int ny, input density, input sound, input viscosity, input u,
                        input v) {
  double dt = 1;
  ACC(parallel loop collapse(2) reduction(min: dt)
      present(density[ALL], sound[ALL], viscosity[ALL], u[ALL], v[ALL]))
  OMP(target teams distribute parallel for collapse(2) reduction(min: dt))
  for (int k = 1; k <= ny; k++)
    for (int j = 1; j <= nx; j++) {
      int p = AT(j, k);
      dt = fmin(dt, stable_step(density[p], sound[p], viscosity[p], u[p], v[p]));
    }
  return dt;
}
#else
/* Finds the largest 1 - dt, so that the total can start at zero.  */
__global__ void step_margin(int nx, int ny, input density, input sound, input viscosity, input u,
                            input v, double *total) {
  __shared__ double part[8];
  int j = 1 + blockIdx.x * 256 + threadIdx.x, first = 1 + blockIdx.y * 8;
  double dt = 1;
  if (j <= nx)
    for (int k = first; k <= min(first + 7, ny); k++) {
      int p = AT(j, k);
      dt = fmin(dt, stable_step(density[p], sound[p], viscosity[p], u[p], v[p]));
    }
  double margin = warp_max(1 - dt);
  if (threadIdx.x % 32 == 0) part[threadIdx.x / 32] = margin;
  __syncthreads();
  if (threadIdx.x >= 32) return;
  margin = warp_max(part[threadIdx.x % 8]);
  if (threadIdx.x == 0) atomicMax((long long *)total, __double_as_longlong(margin));
}
static double time_step(int nx, int ny, input density, input sound, input viscosity, input u,
                        input v) {
  double *total = cleared_scalar();
  step_margin<<<dim3(blocks(nx, 256), blocks(ny, 8)), 256>>>(nx, ny, density, sound, viscosity, u,
                                                             v, total);
  return 1 - fetch_scalar(total);
}
#endif

KERNEL accelerate(int nx, int ny, double dt, input density, input pressure, input viscosity,
                  output u, output v) {
  CELLS(2, nx, 2, ny, density[ALL], pressure[ALL], viscosity[ALL], u[ALL], v[ALL]) {
    int p = AT(j, k), west = AT(j - 1, k), south = AT(j, k - 1), corner = AT(j - 1, k - 1);
    double scale = 2 * dt / (density[p] + density[west] + density[south] + density[corner]);
    double ne = pressure[p] + viscosity[p], nw = pressure[west] + viscosity[west];
    double se = pressure[south] + viscosity[south], sw = pressure[corner] + viscosity[corner];
    u[p] -= scale * (ne + se - nw - sw);
    v[p] -= scale * (ne + nw - se - sw);
  }
}

KERNEL volume_fluxes(int nx, int ny, double dt, input u, input v, output flux_x, output flux_y) {
  CELLS(1, nx + 1, 1, ny + 1, u[ALL], v[ALL], flux_x[ALL], flux_y[ALL]) {
    flux_x[AT(j, k)] = 0.5 * dt * (u[AT(j, k)] + u[AT(j, k + 1)]);
    flux_y[AT(j, k)] = 0.5 * dt * (v[AT(j, k)] + v[AT(j + 1, k)]);
  }
}

KERNEL compress(int nx, int ny, input density, input pressure, input viscosity, input flux_x,
                input flux_y, output energy) {
  CELLS(1, nx, 1, ny, density[ALL], pressure[ALL], viscosity[ALL], flux_x[ALL], flux_y[ALL],
        energy[ALL]) {
    int p = AT(j, k);
    energy[p] -= (pressure[p] + viscosity[p]) / density[p] *
                 (flux_x[AT(j + 1, k)] - flux_x[p] + flux_y[AT(j, k + 1)] - flux_y[p]);
  }
}

ACC(routine seq)
static DEVICE double face_value(double upwind, double donor, double downwind, double courant) {
  double behind = donor - upwind, ahead = downwind - donor;
  if (behind * ahead <= 0) return donor;
  return donor + 0.5 * (1 - courant) * copysign(fmin(fabs(behind), fabs(ahead)), ahead);
}

KERNEL face_fluxes(int nx, int ny, int dj, int dk, input flux, input density, input energy,
                   output mass_flux, output energy_flux) {
  CELLS(1, nx + dj, 1, ny + dk, flux[ALL], density[ALL], energy[ALL], mass_flux[ALL],
        energy_flux[ALL]) {
    int p = AT(j, k), next = dk * (nx + 4) + dj;
    int donor = flux[p] > 0 ? p - next : p, s = flux[p] > 0 ? next : -next;
    double courant = fabs(flux[p]);
    mass_flux[p] =
        flux[p] * face_value(density[donor - s], density[donor], density[donor + s], courant);
    energy_flux[p] =
        mass_flux[p] * face_value(energy[donor - s], energy[donor], energy[donor + s], courant);
  }
}

KERNEL advect(int nx, int ny, int dj, int dk, input mass_flux, input energy_flux, output density,
              output energy) {
  CELLS(1, nx, 1, ny, mass_flux[ALL], energy_flux[ALL], density[ALL], energy[ALL]) {
    int p = AT(j, k), next = AT(j + dj, k + dk);
    double mass = density[p] + mass_flux[p] - mass_flux[next];
    energy[p] = (energy[p] * density[p] + energy_flux[p] - energy_flux[next]) / mass;
    density[p] = mass;
  }
}

static void reflect(double *field) {
  RUN(reflect_rows, NX, 2, field);
  RUN(reflect_columns, 2, NY + 4, field);
}

static void sweep(int dj, int dk, const double *flux) {
  double *density = dev(Density), *energy = dev(Energy);
  reflect(density), reflect(energy);
  RUN(face_fluxes, NX + dj, NY + dk, dj, dk, flux, density, energy, dev(MassFlux), dev(EnergyFlux));
  RUN(advect, NX, NY, dj, dk, dev(MassFlux), dev(EnergyFlux), density, energy);
}

static void step(void) {
  double *density = dev(Density), *energy = dev(Energy), *pressure = dev(Pressure);
  double *viscosity = dev(Viscosity), *u = dev(U), *v = dev(V);
  RUN(ideal_gas, NX, NY, density, energy, pressure, dev(Sound));
  reflect(pressure);
  RUN(artificial_viscosity, NX, NY, density, pressure, u, v, viscosity);
  double dt = time_step(NX, NY, density, dev(Sound), viscosity, u, v);
  RUN(accelerate, NX, NY, dt, density, pressure, viscosity, u, v);
  RUN(volume_fluxes, NX + 1, NY + 1, dt, u, v, dev(FluxX), dev(FluxY));
  RUN(compress, NX, NY, density, pressure, viscosity, dev(FluxX), dev(FluxY), energy);
  sweep(1, 0, dev(FluxX));
  sweep(0, 1, dev(FluxY));
}
