// SPDX-License-Identifier: GPL-3.0-or-later
// Draws the Mandelbrot set with OpenMP, std::complex and a lambda.
//
//     gangway-g++ -O2 -fopenmp mandelbrot.cc -o mandelbrot && ./mandelbrot
#include <complex>
#include <cstdio>
#include <vector>

template <typename Pixel>
std::vector<char> draw(int rows, int columns, Pixel pixel) {
  std::vector<char> picture(rows * columns);
  char* out = picture.data();
#pragma omp target teams distribute parallel for collapse(2) map(from: out[0:rows * columns])
  for (int y = 0; y < rows; y++)
    for (int x = 0; x < columns; x++) out[y * columns + x] = pixel(x, y);
  return picture;
}

int main() {
  const int rows = 25, columns = 78, middle = rows / 2, limit = 200;
  const auto picture = draw(rows, columns, [=](int x, int y) {
    const std::complex<double> c(-2.1 + 2.8 * x / columns, 0.1 * (y - middle));
    std::complex<double> z;
    int steps = 0;
    for (; steps < limit && std::norm(z) < 4; steps++) z = z * z + c;
    return steps == limit ? '#' : " .:-=+"[steps < 15 ? steps / 3 : 5];
  });
  for (int y = 0; y < rows; y++) std::printf("%.*s\n", columns, &picture[y * columns]);
}
