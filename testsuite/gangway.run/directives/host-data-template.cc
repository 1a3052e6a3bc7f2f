// SPDX-License-Identifier: GPL-3.0-or-later
// GCC drops `host_data` when it instantiates a template.
// { dg-option-sets "-O0" "-O2" }
#include <openacc.h>

#include "check.h"

template <class T>
T* on_device(T* host, bool wanted) {
  T* seen = nullptr;
#pragma acc host_data use_device(host) if (wanted)
  seen = host;
  return seen;
}

template <class T>
struct Filler {
  explicit Filler(T* host) {
    const auto fill = [host](auto value) {
      T* p = host;
      T* device = nullptr;
#pragma acc host_data use_device(p)
      device = p;
#pragma acc serial deviceptr(device)
      *device = value;
    };
    fill(7);
  }
};

struct Plain {
  explicit Plain(double* host) {
#pragma acc host_data use_device(host)
    seen = host;
  }
  double* seen;
};

int main() {
  double a[4] = {};
#pragma acc data copy(a)
  {
    CHECK(on_device(a, true) == acc_deviceptr(a));
    CHECK(on_device(a, false) == a);
    CHECK(Plain(a).seen == acc_deviceptr(a));
    Filler<double> filler(a);
    CHECK(a[0] == 0);
  }
  CHECK(a[0] == 7);
}
