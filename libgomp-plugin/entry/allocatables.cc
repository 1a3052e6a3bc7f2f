// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/entry/allocatables.h"

#include <openacc.h>

#include <atomic>
#include <cstring>
#include <map>
#include <mutex>
#include <set>
#include <utility>
#include <vector>

#include "nvptx-target/device-lib/fortran/descriptor.h"
#include "nvptx-target/image/registration.h"

namespace gangway::runtime::allocatables {
namespace {

std::size_t data_bytes(const fortran::Array& array) {
  if (array.data == nullptr) return 0;
  fortran::Index bytes = array.element_bytes;
  for (int dimension = 0; dimension < array.rank; dimension++) bytes *= array.extent(dimension);
  return bytes;
}

using Allocation = std::pair<void*, std::size_t>;

struct Allocatable {
  std::size_t descriptor_bytes;
  std::map<int, fortran::Array> known;  // the host's descriptor, as each device last saw it
};

struct Watched {
  std::mutex mutex;
  std::map<void*, Allocatable> arrays;  // by descriptor
};

// Never destroyed, since images unregister after exit handlers have run.
Watched& watched() {
  static Watched& instance = *new Watched;
  return instance;
}

std::atomic<bool> is_any_watched = false;

int current_device() { return acc_get_device_num(acc_device_nvidia); }

// The contents go along, for programs that follow `allocate` with a `copyin`, which finds the array
// present.
void allocate(void* descriptor, std::size_t descriptor_bytes, fortran::Array array) {
  void* on_device = acc_deviceptr(descriptor);
  if (on_device == nullptr) return;
  if (data_bytes(array) != 0)
    array.data = static_cast<char*>(acc_copyin(array.data, data_bytes(array)));
  acc_memcpy_to_device(on_device, &array, descriptor_bytes);
}

}  // namespace

// One array may now have the memory of another.  If that is the whole of it, as after `move_alloc`,
// it stays on the device; otherwise it leaves before any arrives.
void follow() {
  if (!is_any_watched || acc_get_device_type() != acc_device_nvidia) return;
  const int device = current_device();
  const std::lock_guard lock(watched().mutex);
  std::vector<void*> changed;
  std::set<Allocation> before;
  std::set<Allocation> after;
  for (auto& [descriptor, array] : watched().arrays) {
    fortran::Array& known = array.known[device];
    if (std::memcmp(&known, descriptor, array.descriptor_bytes) == 0) continue;
    before.emplace(known.data, data_bytes(known));
    std::memcpy(&known, descriptor, array.descriptor_bytes);
    after.emplace(known.data, data_bytes(known));
    changed.push_back(descriptor);
  }
  for (const auto& [data, bytes] : before)
    if (bytes != 0 && !after.contains({data, bytes})) acc_delete_finalize(data, bytes);
  for (void* descriptor : changed) {
    Allocatable& array = watched().arrays.at(descriptor);
    allocate(descriptor, array.descriptor_bytes, array.known[device]);
  }
}

void forget(std::uintptr_t descriptor) {
  const std::lock_guard lock(watched().mutex);
  std::erase_if(watched().arrays, [&](const auto& entry) {
    return reinterpret_cast<std::uintptr_t>(entry.first) == descriptor;
  });
}

#pragma GCC visibility push(default)
extern "C" void gangway_watch_allocatable(void* descriptor, std::size_t bytes) {
  if (acc_get_device_type() != acc_device_nvidia) return;
  const std::lock_guard lock(watched().mutex);
  is_any_watched = true;
  Allocatable& array = watched().arrays.try_emplace(descriptor, bytes).first->second;
  // The program may have deleted it, or shut the device down.
  fortran::Array& known = array.known[current_device()];
  if (data_bytes(known) != 0 && acc_is_present(known.data, data_bytes(known)) == 0) known = {};
}
#pragma GCC visibility pop

}  // namespace gangway::runtime::allocatables
