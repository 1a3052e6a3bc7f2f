// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/entry/pointers.h"

#include <openacc.h>

#include <array>
#include <cstring>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "libgomp-plugin/entry/directive.h"
#include "libgomp-plugin/support/libgomp.h"
#include "nvptx-target/image/registration.h"

namespace gangway::runtime::pointers {
namespace {

thread_local bool has_uploaded = false;

// A device and an address.
using Key = std::pair<std::intptr_t, void*>;

// Every launch asks for some, and OpenACC's routines for the current device take a lock.
Key key_of(int device, void* member) {
  if (device != image::openacc_device) return {device, member};
  const libgomp::Thread* thread = libgomp::GOMP_PLUGIN_goacc_thread();
  return {thread == nullptr ? -1 : reinterpret_cast<std::intptr_t>(thread->device), member};
}

// A pointer or descriptor, as the last clause for its section found it.
struct Member {
  std::vector<std::byte> contents;
  std::ptrdiff_t bias = 0;  // of the section from where it points
};

struct Known {
  std::mutex mutex;
  std::map<Key, Member> members;
};

// Never destroyed: a program may map data while it exits.
Known& known() {
  static Known& instance = *new Known;
  return instance;
}

// OpenMP's number, unless it is the host's.  OpenACC cannot use a device that OpenMP has opened, so
// one of its own routines has to come first.
std::optional<int> ordinal_of(int device) {
  if (device == image::openacc_device) {
    prepare_openacc();
    acc_deviceptr(nullptr);
    if (acc_get_device_type() != acc_device_nvidia) return std::nullopt;
    return acc_get_device_num(acc_device_nvidia);
  }
  return device >= 0 && device < libgomp::omp_get_num_devices() ? std::optional(device)
                                                                : std::nullopt;
}

// Notes what the member holds now.
bool has_changed(int device, void* member, std::size_t bytes, void* target) {
  const auto* now = static_cast<const std::byte*>(member);
  const std::lock_guard lock(known().mutex);
  auto& [before, bias] = known().members[key_of(device, member)];
  bias = static_cast<std::byte*>(target) - *static_cast<std::byte**>(member);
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
  if (!has_changed(device, member, bytes, target) && is_new == 0) return;
  const std::optional<int> ordinal = ordinal_of(device);
  if (!ordinal || libgomp::omp_target_is_present(member, *ordinal) == 0) return;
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
  if (!ordinal || libgomp::omp_target_is_present(pointer, *ordinal) == 0) return 0;
  {
    const std::lock_guard lock(known().mutex);
    known().members.erase(key_of(device, pointer));
  }
  if (*pointer == nullptr) return 0;
  has_uploaded = false;
  libgomp::attach(*ordinal, pointer);
  const bool was_attached = !has_uploaded;
  libgomp::detach(*ordinal, pointer);
  return was_attached ? 1 : 0;
}

extern "C" void* gangway_named_section(void** pointer, int device) {
  const std::lock_guard lock(known().mutex);
  const auto found = known().members.find(key_of(device, pointer));
  if (found == known().members.end() || *pointer == nullptr) return nullptr;
  return static_cast<std::byte*>(*pointer) + found->second.bias;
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

// libgomp answers for a range only by refusing to associate one that overlaps what is present.
extern "C" int gangway_has_inner_part(void* start, std::size_t bytes, int device) {
  const std::optional<int> ordinal = ordinal_of(device);
  if (!ordinal || libgomp::omp_target_is_present(start, *ordinal) != 0) return 0;
  if (libgomp::omp_target_associate_ptr(start, start, bytes, 0, *ordinal) != 0) return 1;
  libgomp::omp_target_disassociate_ptr(start, *ordinal);
  return 0;
}

// Each address keeps its byte.  Two may share one, as two empty arrays may share an address.
extern "C" void* gangway_stand_in(void* start, image::StandIn use, int device) {
  constexpr std::size_t prime = 65521;
  static std::array<std::byte, prime + 1> bytes;
  const std::optional<int> ordinal = ordinal_of(device);
  const auto is_present = [&](void* byte) {
    return libgomp::omp_target_is_present(byte, *ordinal) != 0;
  };
  if (!ordinal || (use != image::StandIn::always && is_present(start))) return start;
  if (use != image::StandIn::present) return &bytes[as_address(start) % prime];
  if (!is_present(&bytes.back())) acc_create(&bytes.back(), 1);
  return &bytes.back();
}
#pragma GCC visibility pop

}  // namespace gangway::runtime::pointers
