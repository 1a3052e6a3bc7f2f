// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// What needs no team, and so serves any kernel: the device's identity, its clock, and the routines
// whose answer is the same on every GPU.
#include "nvptx-target/device-lib/openmp/fortran.h"
#include "nvptx-target/device-lib/services.h"

#pragma omp declare target

namespace {

// Members of acc_device_t.
constexpr int acc_device_not_host = 4;
constexpr int acc_device_nvidia = 5;

constexpr double nanosecond = 1e-9;
// The timer counts nanoseconds, but on most GPUs it moves in longer steps.
constexpr double timer_step = 1e-6;

bool is_this_kind(int kind) { return kind == acc_device_not_host || kind == acc_device_nvidia; }

// GCC passes this length for a message that ends in a null character, and a precision of -1 is
// none.
int precision_for(unsigned long length) { return static_cast<int>(length); }

}  // namespace

ROUTINE(int, omp_is_initial_device, 0)
ROUTINE(int, omp_get_device_num, gangway_device_number())
ROUTINE(int, omp_get_num_devices, gangway_device_count())
ROUTINE(int, omp_get_initial_device, gangway_device_count())
ROUTINE(double, omp_get_wtime, static_cast<double>(gangway_nanoseconds()) * nanosecond)
ROUTINE(double, omp_get_wtick, timer_step)
ROUTINE(int, omp_get_cancellation, gangway_cancellation())
ROUTINE(int, omp_get_supported_active_levels, 1)
ROUTINE(int, omp_get_nested, 0)
ROUTINE(int, omp_get_max_task_priority, 0)

// There are no places, so threads are not bound.
ROUTINE(int, omp_get_proc_bind, 0)
ROUTINE(int, omp_get_num_places, 0)
ROUTINE(int, omp_get_place_num, -1)
ROUTINE(int, omp_get_partition_num_places, 0)
ROUTINE_OF_INT(int, omp_get_place_num_procs, int /*place*/) { return 0; }

extern "C" {

void omp_get_place_proc_ids(int /*place*/, int* /*ids*/) {}
void omp_get_place_proc_ids_(const int* /*place*/, int* /*ids*/) {}
void omp_get_place_proc_ids_8_(const long* /*place*/, long* /*ids*/) {}
void omp_get_partition_place_nums(int* /*places*/) {}
void omp_get_partition_place_nums_(int* /*places*/) {}
void omp_get_partition_place_nums_8_(long* /*places*/) {}

// Device code cannot pause a device.
int omp_pause_resource(int /*kind*/, int /*device*/) { return -1; }
int omp_pause_resource_(const int* /*kind*/, const int* /*device*/) { return -1; }
int omp_pause_resource_all(int /*kind*/) { return -1; }
int omp_pause_resource_all_(const int* /*kind*/) { return -1; }

int acc_on_device(int kind) { return is_this_kind(kind); }
int acc_on_device_h_(const int* kind) { return is_this_kind(*kind); }

// A function with device constructs may itself be device code, as long as it does not meet them.
#define DEVICE_CONSTRUCT(NAME)                                                           \
  void NAME() {                                                                          \
    gangway_fail(1, "device code has met a 'target' directive, or 'teams' outside one"); \
  }

DEVICE_CONSTRUCT(GOMP_teams_reg)
DEVICE_CONSTRUCT(GOMP_target_ext)
DEVICE_CONSTRUCT(GOMP_target_data_ext)
DEVICE_CONSTRUCT(GOMP_target_end_data)
DEVICE_CONSTRUCT(GOMP_target_update_ext)
DEVICE_CONSTRUCT(GOMP_target_enter_exit_data)

// The `error` directive, in the words that libgomp uses on the host.
void GOMP_warning(const char* message, unsigned long length) {
  gangway_print(gangway_standard_error, "\nlibgomp: error directive encountered%s%.*s\n",
                message ? ": " : "", precision_for(length), message ? message : "");
}

void GOMP_error(const char* message, unsigned long length) {
  gangway_stop(1, "\nlibgomp: fatal error: error directive encountered%s%.*s\n",
               message ? ": " : "", precision_for(length), message ? message : "");
}
}

#pragma omp end declare target
