// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// What needs no team, and so serves any kernel: the device's identity, its clock and its one lock.
// A name that ends in an underscore is the Fortran spelling.
#include "nvptx-target/device-lib/openmp/hardware.h"
#include "nvptx-target/device-lib/services.h"

using namespace gangway::openmp;

namespace {

// Members of acc_device_t.
constexpr int acc_device_not_host = 4;
constexpr int acc_device_nvidia = 5;

constexpr double nanosecond = 1e-9;
// The timer counts nanoseconds, but on most GPUs it moves in longer steps.
constexpr double timer_step = 1e-6;

}  // namespace

#pragma omp declare target

static unsigned atomic_lock;

static bool is_this_kind(int kind) {
  return kind == acc_device_not_host || kind == acc_device_nvidia;
}

extern "C" {

void GOMP_atomic_start() { lock<Scope::device>(atomic_lock); }
void GOMP_atomic_end() { unlock<Scope::device>(atomic_lock); }

int acc_on_device(int kind) { return is_this_kind(kind); }
int acc_on_device_h_(const int* kind) { return is_this_kind(*kind); }

#define QUERY(TYPE, NAME, VALUE)  \
  TYPE NAME() { return (VALUE); } \
  TYPE NAME##_() { return (VALUE); }

QUERY(int, omp_is_initial_device, 0)
QUERY(int, omp_get_device_num, gangway_device_number())
QUERY(int, omp_get_default_device, gangway_device_number())
QUERY(int, omp_get_num_devices, gangway_device_count())
QUERY(int, omp_get_initial_device, gangway_device_count())
QUERY(double, omp_get_wtime, static_cast<double>(gangway_nanoseconds()) * nanosecond)
QUERY(double, omp_get_wtick, timer_step)
}

#pragma omp end declare target
