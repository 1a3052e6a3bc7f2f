// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// The parts of libgomp's plugin interface that GCC installs no header for.
#pragma once

#include <acc_prof.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace gangway::runtime::libgomp {

inline constexpr int nvidia_ptx_type = 5;
inline constexpr unsigned openmp_capability = 1U << 2;
inline constexpr unsigned openacc_capability = 1U << 3;

// What `omp requires` may ask for that Gangway offers.
inline constexpr unsigned requires_unified_address = 0x10;
inline constexpr unsigned requires_nothing = 0x200;

// Whether a launch's block is just its table of arguments, and room to align that.
constexpr bool holds_only_table(std::size_t block_bytes, std::size_t table_bytes) {
  constexpr std::size_t least_alignment = 32;
  return table_bytes != 0 && block_bytes < table_bytes + least_alignment;
}

// GOMP_MAP_STRUCT or GOMP_MAP_STRUCT_UNORD, whose size is the number of members that are mapped.
inline bool maps_members(std::uint16_t kind) { return (kind & 0xbf) == 0x1c; }

// A pointer that is to lead to what is present: GOMP_MAP_ZERO_LEN_ARRAY_SECTION or
// GOMP_MAP_USE_DEVICE_PTR_IF_PRESENT.
inline bool looks_up(std::uint16_t kind) { return (kind & 0xff) == 0x0f || (kind & 0xff) == 0x10; }

// The kinds that have a size and can be looked up: `alloc`, `to`, `from` and `tofrom`, with any
// modifier, and a Fortran descriptor.
inline bool maps_data(std::uint16_t kind) {
  const unsigned low = kind & 0xff;
  return low == 0x05 || ((low & 0x0c) == 0 && low != 0x10 && (low & 0x70) != 0x50);
}
// Those that may take the room of a pointer.
inline bool maps_pointer(std::uint16_t kind) {
  const unsigned low = kind & 0xff;
  return low == 0x04 || low == 0x08 || low == 0x1e;
}
inline bool is_firstprivate(std::uint16_t kind) { return (kind & 0xff) == 0x0c; }
// The high byte is the alignment, as a power of two.
inline std::uint16_t aligned_to(std::uint16_t kind, unsigned power) {
  return std::max<unsigned>(kind, power << 8 | (kind & 0xff));
}

enum class Property : int {
  memory = 1,
  free_memory = 2,
  name = 0x10001,
  vendor = 0x10002,
  driver = 0x10003,
};

union PropertyValue {
  const char* text;
  std::size_t number;
};

struct AddressPair {
  std::uintptr_t start;
  std::uintptr_t end;
};

// The words that come with an OpenMP launch end in 0.  Each names a device and a setting; the value
// is in its high bits, or in the next word.
namespace launch_word {
inline constexpr std::intptr_t device_mask = 0x7f;
inline constexpr std::intptr_t value_follows = 0x80;
inline constexpr std::intptr_t setting_mask = 0xff00;
inline constexpr std::intptr_t num_teams = 0x100;
inline constexpr std::intptr_t thread_limit = 0x200;
inline constexpr int value_shift = 16;
}  // namespace launch_word

// How libgomp's record of an OpenACC thread begins.
struct Thread {
  void* base_device;
  void* device;
  void* saved_device;
  void* mapped_data;
  acc_prof_info* prof_info;  // null unless a tool is listening
  acc_api_info* api_info;
};

extern "C" {
void* GOMP_PLUGIN_malloc(std::size_t bytes);
[[gnu::format(printf, 1, 2)]] void GOMP_PLUGIN_error(const char* format, ...);
void GOMP_PLUGIN_target_task_completion(void* task);
Thread* GOMP_PLUGIN_goacc_thread();
void* GOMP_PLUGIN_acc_thread();
int GOMP_PLUGIN_acc_default_dim(unsigned axis);
void GOMP_target_data_ext(int device, std::size_t count, void** hosts, std::size_t* sizes,
                          std::uint16_t* kinds);
void GOMP_target_end_data();
void GOMP_target_enter_exit_data(int device, std::size_t count, void** hosts, std::size_t* sizes,
                                 std::uint16_t* kinds, unsigned flags, void** dependences);
void GOMP_taskwait();
int omp_target_is_present(const void* address, int device);
int omp_target_associate_ptr(const void* host, const void* on_device, std::size_t bytes,
                             std::size_t offset, int device);
int omp_target_disassociate_ptr(const void* host, int device);
int omp_target_memcpy(void* to, const void* from, std::size_t bytes, std::size_t to_offset,
                      std::size_t from_offset, int to_device, int from_device);
int omp_get_cancellation();
int omp_get_num_devices();
void GOMP_PLUGIN_goacc_profiling_dispatch(acc_prof_info*, acc_event_info*, acc_api_info*);

// Never called: they came with versions 2 and 3 of the interface.
[[gnu::weak]] void GOMP_PLUGIN_target_rev();
[[gnu::weak]] void GOMP_target_map_indirect_ptr();
}

// Where a host address is mapped, or else the address itself.  libgomp 12 has no routine for this
// that serves both models.
inline void* translate(unsigned device, void* address) {
  std::size_t bytes = 0;
  std::uint16_t use_device_ptr_if_present = 0x10;
  GOMP_target_data_ext(static_cast<int>(device), 1, &address, &bytes, &use_device_ptr_if_present);
  GOMP_target_end_data();
  return address;
}

// These two raise and lower the count of a pointer that is mapped and not null, in either model.
// Its target may be absent.
inline void attach(int device, void* pointer) {
  std::size_t bias = 0;
  std::uint16_t attach_zero_length_section = 0x52;
  GOMP_target_enter_exit_data(device, 1, &pointer, &bias, &attach_zero_length_section, 0, nullptr);
}
inline void detach(int device, void* pointer) {
  constexpr unsigned exit_data = 2;
  std::size_t bias = 0;
  std::uint16_t kind = 0x51;
  GOMP_target_enter_exit_data(device, 1, &pointer, &bias, &kind, exit_data, nullptr);
}

// The version of the interface follows the libgomp in the process, whatever compiled the program.
inline unsigned version() {
  if (GOMP_target_map_indirect_ptr != nullptr) return 3;
  return GOMP_PLUGIN_target_rev != nullptr ? 2 : 1;
}

// From version 2 on, an OpenACC region's arguments arrive in device memory, like OpenMP's.
inline bool openacc_arguments_are_on_device() { return version() >= 2; }

}  // namespace gangway::runtime::libgomp
