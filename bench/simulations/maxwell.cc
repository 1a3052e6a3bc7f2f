// SPDX-License-Identifier: GPL-3.0-or-later
// Electromagnetic waves on a Yee grid: a class that owns six fields and has regions in its members.
#include <initializer_list>

#include "yardstick.h"

class Cavity {
 public:
  Cavity(int x, int y, int z) : nx(x), ny(y), nz(z), cells(x * y * z) {
    for (double** field : {&ex, &ey, &ez, &hx, &hy, &hz})
      *field = randomize(zero_f64(cells, RESULT_F64), cells, -1, 2);
    decay = randomize(zero_f64(materials, INPUT), materials, 0.95, 0.05);
    gain = randomize(zero_f64(materials, INPUT), materials, 0.2, 0.3);
    material = (unsigned char*)resident(cells, INPUT);
    for (int c = 0; c < cells; c++) material[c] = (c / 7 + c / nz / 5) % materials;
    ACC(enter data copyin(this [0:1]))
    ACC(enter data copyin(ex [0:cells], ey [0:cells], ez [0:cells], hx [0:cells], hy [0:cells],
                          hz [0:cells], material [0:cells], decay [0:materials],
                          gain [0:materials]))
  }
  void update_magnetic();
  void update_electric();
  double energy() const;

 private:
  int at(int i, int j, int k) const { return (i * ny + j) * nz + k; }

  int nx, ny, nz, cells, materials = 6;
  double courant = 0.5, *ex, *ey, *ez, *hx, *hy, *hz, *decay, *gain;
  unsigned char* material;
};

#ifndef __CUDACC__
void Cavity::update_magnetic() {
  ACC(parallel loop collapse(3) default(present))
  OMP(target teams distribute parallel for collapse(3))
  for (int i = 0; i < nx - 1; i++)
    for (int j = 0; j < ny - 1; j++)
      for (int k = 0; k < nz - 1; k++) {
        int c = at(i, j, k);
        hx[c] -= courant * (ez[at(i, j + 1, k)] - ez[c] - ey[at(i, j, k + 1)] + ey[c]);
        hy[c] -= courant * (ex[at(i, j, k + 1)] - ex[c] - ez[at(i + 1, j, k)] + ez[c]);
        hz[c] -= courant * (ey[at(i + 1, j, k)] - ey[c] - ex[at(i, j + 1, k)] + ex[c]);
      }
}

void Cavity::update_electric() {
  ACC(parallel loop gang collapse(2) default(present))
  OMP(target teams distribute collapse(2))
  for (int i = 1; i < nx; i++)
    for (int j = 1; j < ny; j++) {
      ACC(loop vector)
      OMP(parallel for)
      for (int k = 1; k < nz; k++) {
        int c = at(i, j, k);
        double a = decay[material[c]], b = gain[material[c]];
        ex[c] = a * ex[c] + b * (hz[c] - hz[at(i, j - 1, k)] - hy[c] + hy[at(i, j, k - 1)]);
        ey[c] = a * ey[c] + b * (hx[c] - hx[at(i, j, k - 1)] - hz[c] + hz[at(i - 1, j, k)]);
        ez[c] = a * ez[c] + b * (hy[c] - hy[at(i - 1, j, k)] - hx[c] + hx[at(i, j - 1, k)]);
      }
    }
}

double Cavity::energy() const {
  double sum = 0;
  ACC(parallel loop reduction(+ : sum) default(present))
  OMP(target teams distribute parallel for reduction(+: sum))
  for (int c = 0; c < cells; c++)
    sum += ex[c] * ex[c] + ey[c] * ey[c] + ez[c] * ez[c] + hx[c] * hx[c] + hy[c] * hy[c] +
           hz[c] * hz[c];
  return sum / 2;
}
#else
typedef const double* __restrict__ input;
typedef double* __restrict__ output;

__global__ void magnetic(int ny, int nz, double courant, input ex, input ey, input ez, output hx,
                         output hy, output hz) {
  int k = blockIdx.x * 32 + threadIdx.x, j = blockIdx.y * 8 + threadIdx.y, plane = ny * nz;
  if (k >= nz - 1 || j >= ny - 1) return;
  int c = blockIdx.z * plane + j * nz + k;
  hx[c] -= courant * (ez[c + nz] - ez[c] - ey[c + 1] + ey[c]);
  hy[c] -= courant * (ex[c + 1] - ex[c] - ez[c + plane] + ez[c]);
  hz[c] -= courant * (ey[c + plane] - ey[c] - ex[c + nz] + ex[c]);
}

__global__ void electric(int ny, int nz, const unsigned char* __restrict__ material, input decay,
                         input gain, output ex, output ey, output ez, input hx, input hy,
                         input hz) {
  int k = blockIdx.x * 32 + threadIdx.x, j = blockIdx.y * 8 + threadIdx.y, plane = ny * nz;
  if (k < 1 || k >= nz || j < 1 || j >= ny) return;
  int c = (blockIdx.z + 1) * plane + j * nz + k;
  double a = decay[material[c]], b = gain[material[c]];
  ex[c] = a * ex[c] + b * (hz[c] - hz[c - nz] - hy[c] + hy[c - 1]);
  ey[c] = a * ey[c] + b * (hx[c] - hx[c - 1] - hz[c] + hz[c - plane]);
  ez[c] = a * ez[c] + b * (hy[c] - hy[c - plane] - hx[c] + hx[c - nz]);
}

__global__ void squares(int cells, input ex, input ey, input ez, input hx, input hy, input hz,
                        double* total) {
  double sum = 0;
  for (int c = blockIdx.x * blockDim.x + threadIdx.x; c < cells; c += gridDim.x * blockDim.x)
    sum += ex[c] * ex[c] + ey[c] * ey[c] + ez[c] * ez[c] + hx[c] * hx[c] + hy[c] * hy[c] +
           hz[c] * hz[c];
  add_to_total(total, sum);
}

void Cavity::update_magnetic() {
  magnetic<<<dim3(blocks(nz, 32), blocks(ny, 8), nx - 1), dim3(32, 8)>>>(
      ny, nz, courant, dev(ex), dev(ey), dev(ez), dev(hx), dev(hy), dev(hz));
  wait_for_device();
}

void Cavity::update_electric() {
  electric<<<dim3(blocks(nz, 32), blocks(ny, 8), nx - 1), dim3(32, 8)>>>(
      ny, nz, dev(material), dev(decay), dev(gain), dev(ex), dev(ey), dev(ez), dev(hx), dev(hy),
      dev(hz));
  wait_for_device();
}

double Cavity::energy() const {
  double* total = cleared_scalar();
  squares<<<blocks(cells, 8 * 256), 256>>>(cells, dev(ex), dev(ey), dev(ez), dev(hx), dev(hy),
                                           dev(hz), total);
  return fetch_scalar(total) / 2;
}
#endif

static Cavity* Box;
static void setup() { Box = new Cavity(pick(180, 17), pick(200, 22), pick(220, 39)); }
static void step() {
  Box->update_magnetic();
  Box->update_electric();
  scalar_result = Box->energy();
}
