// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// What a program's constructor gives to GOMP_offload_register_ver, and libgomp to our plugin.
#pragma once

#include <cstddef>
#include <cstdint>

namespace gangway::image {

// The device half of libgomp's version word.  Stock GCC's nvptx images, which reach the same
// plugin, use small numbers.
inline constexpr unsigned device_version = 0x4701;

enum DirectiveFlags : unsigned {
  // What libgomp allocates next is for the launch of this directive's region.
  directive_launches = 1,
  // Some of its uploads must be read before it returns, even if it is asynchronous.
  directive_captures = 2,
  // The launch may return before its region is complete: nothing that could tell will happen before
  // the thread's next launch, or its next directive_ends_chain.
  directive_chains = 4,
  // This is no directive.  It returns when the thread's chained regions are complete.
  directive_ends_chain = 8,
  directive_opens_data = 16,
  directive_closes_data = 32,
  directive_is_openacc = 64,
  // This is no directive either.  A routine comes next that would open OpenACC's device.
  directive_is_routine = 128,
};

// Compiled code calls this before it calls libgomp for a directive, and with a null file after.
// With directive_launches, it also passes libgomp's tables of the sizes and kinds of the slots.
using DirectiveHook = void (*)(const char* file, unsigned line, unsigned flags,
                               const std::size_t* sizes, const std::uint16_t* kinds);
// Its name in each program or library, where it passes the call on to the runtime's.
#define GANGWAY_DIRECTIVE_HOOK "__gangway_directive"
// The call after the directive, with no arguments, which are slow to compile.
#define GANGWAY_END_HOOK "__gangway_end_directive"
inline constexpr const char* runtime_hook_name = "gangway_note_directive";

// What a directive is about to give libgomp, to map data.
struct MapTables {
  std::size_t count;
  void* const* hosts;
  const std::size_t* sizes;
  const std::uint16_t* kinds;
  const char* names;  // the user's, each ended by a comma
};
// Stands in for the directive's hook.  Takes its first three arguments and those five, and gives
// the kinds for libgomp.
#define GANGWAY_MAP_HOOK "__gangway_mapping_directive"

// void (void* host, std::size_t bytes): called before the host reads a variable in a region's
// stead.  It returns when no queue has a copy to that memory left to do.
#define GANGWAY_READ_HOOK "__gangway_await_downloads"

// void (void* descriptor, std::size_t bytes): called before a directive that names an allocatable
// array of an OpenACC `declare` directive.
#define GANGWAY_ALLOCATABLE_HOOK "__gangway_watch_allocatable"

// Callers refer to the next two weakly.
// bool (void* function): called as this function starts to initialize a C++ file's variables.  True
// if devices will run it too.
#define GANGWAY_INITIALIZER_HOOK "__gangway_offer_initializer"
// void (void* variable, std::size_t bytes, Watch): what the host changes in a `declare` variable
// between `begin` and `end` goes to the devices, at each `look` and at the end.
#define GANGWAY_WATCH_HOOK "__gangway_watch_variable"
enum class Watch : int { begin, look, end };

// The next six take OpenMP's number for a device, or this for OpenACC's current one.
inline constexpr int openacc_device = -1000;
// void (void* member, std::size_t bytes, void* target, int is_new, int device): called before a
// pointer is attached to `target`, and brings the device's copy of the pointer up to date. `member`
// is the pointer or the descriptor that it starts, and `is_new` says that the target was absent.
#define GANGWAY_REFRESH_HOOK "__gangway_refresh_pointer"
// int (void** pointer, int device): called before a pointer is detached, which it may be only if
// this gives 1.
#define GANGWAY_ATTACHED_HOOK "__gangway_is_attached"
// void* (void** pointer, int device): where the section starts that a clause has named through this
// pointer; null if none has.
#define GANGWAY_SECTION_HOOK "__gangway_named_section"
// int (void* address, int device): whether it is in the device's memory.
#define GANGWAY_DEVICE_ADDRESS_HOOK "__gangway_is_device_address"
// int (void* start, std::size_t bytes, int device): whether a part is present, but not the start.
#define GANGWAY_INNER_PART_HOOK "__gangway_has_inner_part"
// void* (void* start, StandIn, int device): a byte to map in place of an empty array, as the one at
// its start is another's.  Unless StandIn says `always`, that one serves if it is present.
#define GANGWAY_STAND_IN_HOOK "__gangway_stand_in"
enum class StandIn : int { always, if_absent, present };  // the last is for OpenACC, and is mapped

// A plain loop of -fgangway-auto is known by the address of one of these, which starts as zeros.
struct LoopSite {
  void* state;  // the runtime's
  std::uint64_t calls_to_skip;
};
// bool (LoopSite*, const std::uint64_t* slots, bool always), in each program or library: true if
// the loop has been run on a device.
#define GANGWAY_LOOP_HOOK "__gangway_offload_loop"

struct Registration {
  const char* image;
  std::uint64_t image_bytes;
  // For each function and each variable of the host table, in its order, the index in the image.
  const std::uint32_t* regions;
  std::uint64_t region_count;
  const std::uint32_t* variables;
  std::uint64_t variable_count;
  // For each of the image's variables, in the table or not, and then for each of its counterparts:
  // the address on the host, or 0.
  const std::uintptr_t* host_addresses;
};

}  // namespace gangway::image

// The plugin's.  A program and its libraries may all define one inline variable, but libgomp can
// map it only once: only the table of the image whose claim comes first has it.
extern "C" bool gangway_claim_variable(std::uintptr_t address);
extern "C" void gangway_release_variable(std::uintptr_t address);
// The same, behind GANGWAY_MAP_HOOK.
extern "C" const std::uint16_t* gangway_note_map(const gangway::image::MapTables& tables);
// The same, behind GANGWAY_READ_HOOK.
extern "C" void gangway_await_downloads(void* host, std::size_t bytes);
// The same, behind GANGWAY_ALLOCATABLE_HOOK.
extern "C" void gangway_watch_allocatable(void* descriptor, std::size_t bytes);
// The same, behind GANGWAY_INITIALIZER_HOOK and GANGWAY_WATCH_HOOK, and as the image goes.  `index`
// is a place among the functions of the host table.
extern "C" void gangway_add_initializer(const gangway::image::Registration* registration,
                                        std::size_t index);
extern "C" void gangway_watch_variable(const gangway::image::Registration* registration,
                                       void* variable, std::size_t bytes,
                                       gangway::image::Watch stage);
extern "C" void gangway_forget_initializers(const gangway::image::Registration* registration);
// The same, behind GANGWAY_REFRESH_HOOK and the five hooks after it.
extern "C" void gangway_refresh_pointer(void* member, std::size_t bytes, void* target, int is_new,
                                        int device);
extern "C" int gangway_is_attached(void** pointer, int device);
extern "C" void* gangway_named_section(void** pointer, int device);
extern "C" int gangway_is_device_address(void* address, int device);
extern "C" int gangway_has_inner_part(void* start, std::size_t bytes, int device);
extern "C" void* gangway_stand_in(void* start, gangway::image::StandIn use, int device);
// The same, behind GANGWAY_LOOP_HOOK.
extern "C" bool gangway_offload_loop(const gangway::image::Registration* registration,
                                     std::size_t index, gangway::image::LoopSite* site,
                                     const std::uint64_t* slots, bool always);
