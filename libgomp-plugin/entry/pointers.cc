// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/entry/pointers.h"

#include <openacc.h>

#include <cstring>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "libgomp-plugin/entry/process.h"
#include "libgomp-plugin/support/libgomp.h"
#include "nvptx-target/image/registration.h"

namespace gangway::runtime::pointers {
namespace {

thread_local bool has_uploaded = false;

// What each pointer or descriptor held when it was last attached, by its device and address.
struct Known {
  std::mutex mutex;
  std::map<std::pair<int, void*>, std::vector<std::byte>> contents;
};

// Never destroyed: a program may map data while it exits.
Known& known() {
  static Known& instance = *new Known;
  return instance;
}

// OpenMP's number, unless it is the host's.
std::optional<int> ordinal_of(int device) {
  if (device == image::openacc_device)
    device =
        acc_get_device_type() == acc_device_nvidia ? acc_get_device_num(acc_device_nvidia) : -1;
  return device >= 0 && device < libgomp::omp_get_num_devices() ? std::optional(device)
                                                                : std::nullopt;
}

// Notes what the member holds now.
bool has_changed(int device, void* member, std::size_t bytes) {
  const auto* now = static_cast<const std::byte*>(member);
  const std::lock_guard lock(known().mutex);
  std::vector<std::byte>& before = known().contents[{device, member}];
  if (before.size() == bytes && std::memcmp(before.data(), now, bytes) == 0) return false;
  // A descriptor's bounds may have been set since its structure was mapped.
  const bool is_stale = !before.empty() || bytes > sizeof(void*);
  before.assign(now, now + bytes);
  return is_stale;
}

void upload(int device, void* member, std::size_t bytes, void* target) {
  std::vector<std::uintptr_t> words(bytes / sizeof(std::uintptr_t));
  std::memcpy(words.data(), member, bytes);
  words.front() += reinterpret_cast<std::uintptr_t>(libgomp::translate(device, target)) -
                   reinterpret_cast<std::uintptr_t>(target);
  libgomp::omp_target_memcpy(libgomp::translate(device, member), words.data(), bytes, 0, 0, device,
                             libgomp::omp_get_num_devices());
}

}  // namespace

void note_upload() { has_uploaded = true; }

#pragma GCC visibility push(default)
extern "C" void gangway_refresh_pointer(void* member, std::size_t bytes, void* target, int is_new,
                                        int device) {
  const std::optional<int> ordinal = ordinal_of(device);
  if (!ordinal || !(has_changed(*ordinal, member, bytes) || is_new != 0) ||
      libgomp::omp_target_is_present(member, *ordinal) == 0)
    return;
  // Queued work may still need the old value, or be about to upload it.
  if (device == image::openacc_device)
    acc_wait_all();
  else
    libgomp::GOMP_taskwait();
  upload(*ordinal, member, bytes, target);
}

// libgomp uploads a pointer only when its count leaves zero.
extern "C" int gangway_is_attached(void** pointer, int device) {
  const std::optional<int> ordinal = ordinal_of(device);
  if (!ordinal) return 0;
  {
    const std::lock_guard lock(known().mutex);
    known().contents.erase({*ordinal, pointer});
  }
  if (*pointer == nullptr || libgomp::omp_target_is_present(pointer, *ordinal) == 0) return 0;
  has_uploaded = false;
  libgomp::attach(*ordinal, pointer);
  const bool was_attached = !has_uploaded;
  libgomp::detach(*ordinal, pointer);
  return was_attached ? 1 : 0;
}

// libgomp opens the device for the first question.
extern "C" int gangway_is_device_address(void* address, int device) {
  const std::optional<int> ordinal = ordinal_of(device);
  if (!ordinal || address == nullptr || libgomp::omp_target_is_present(address, *ordinal) != 0)
    return 0;
  return Process::instance().device(*ordinal).allocation_at(
             reinterpret_cast<std::uintptr_t>(address))
             ? 1
             : 0;
}
#pragma GCC visibility pop

}  // namespace gangway::runtime::pointers
