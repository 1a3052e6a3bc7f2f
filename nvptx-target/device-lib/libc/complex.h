// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// Complex arithmetic by Fortran's rules: with no special care for infinities.
#pragma once

#pragma omp declare target

namespace gangway {

// In memory, and so in a call on the device, this is a C or Fortran complex number.
template <typename T>
struct Complex {
  T re;
  T im = 0;
};

template <typename T>
bool operator==(Complex<T> a, Complex<T> b) {
  return a.re == b.re && a.im == b.im;
}

template <typename T>
Complex<T> operator+(Complex<T> a, Complex<T> b) {
  return {a.re + b.re, a.im + b.im};
}

template <typename T>
Complex<T> operator*(Complex<T> a, Complex<T> b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

// Smith's method, which squares nothing and so overflows only if the result does.
template <typename T>
Complex<T> operator/(Complex<T> a, Complex<T> b) {
  if (__builtin_fabs(b.re) < __builtin_fabs(b.im)) {
    a = {a.im, -a.re};
    b = {b.im, -b.re};
  }
  const T ratio = b.im / b.re;
  const T divisor = b.re + b.im * ratio;
  return {(a.re + a.im * ratio) / divisor, (a.im - a.re * ratio) / divisor};
}

}  // namespace gangway

#pragma omp end declare target
