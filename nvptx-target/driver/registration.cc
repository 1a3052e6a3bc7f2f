// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// The code of the object that mkoffload adds to a program or shared library: it loads Gangway's
// runtime and registers the image with libgomp.  C programs link it, so it can use nothing that
// needs libstdc++.

#include "nvptx-target/image/registration.h"

#include <dlfcn.h>
#include <strings.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <span>
#include <utility>

#include "nvptx-target/driver/object-format.h"

// An empty table, for a link with no other, and the empty section that mkoffload fills.
asm(".pushsection " GANGWAY_HOST_TABLE_SECTION ", \"awR\"; .balign 8; .popsection");
asm(".pushsection " GANGWAY_PAYLOAD_SECTION ", \"a\"; .balign 8; gangway_payload:; .popsection");

[[gnu::visibility("hidden")]] extern const char guard asm(GANGWAY_LINK_GUARD) = 0;

extern "C" {
using gangway::driver::HostTableEntry;
[[gnu::visibility("hidden")]] extern const HostTableEntry __start_gangway_host_table[];
[[gnu::visibility("hidden")]] extern const HostTableEntry __stop_gangway_host_table[];
[[gnu::visibility("hidden")]] extern const char gangway_payload[];

// Weak, for a library that holds only routines and variables and so needs no libgomp of its own.
[[gnu::weak]] void GOMP_offload_register_ver(unsigned version, const void* host_table,
                                             int device_type, const void* image);
[[gnu::weak]] void GOMP_offload_unregister_ver(unsigned version, const void* host_table,
                                               int device_type, const void* image);
}

namespace gangway::driver {
namespace {

// Every libgomp since GCC 6 accepts host tables of version 1.
constexpr unsigned version = 1U << 16 | image::device_version;
constexpr int no_device = 0;
constexpr int nvidia_ptx_device = 5;

// As libgomp reads it.  A variable is two words, its address and its size.
struct HostTable {
  std::uintptr_t* functions;
  std::uintptr_t* functions_end;
  std::uintptr_t* variables;
  std::uintptr_t* variables_end;
};

HostTable host_table;
image::Registration registration;
void* storage;  // of the arrays of both
bool registered;
image::DirectiveHook runtime_hook;
decltype(&gangway_note_map) note_map;
decltype(&gangway_await_downloads) await_downloads;
decltype(&gangway_watch_allocatable) watch_allocatable;
decltype(&gangway_refresh_pointer) refresh_pointer;
decltype(&gangway_is_attached) is_attached;
decltype(&gangway_named_section) named_section;
decltype(&gangway_is_device_address) is_device_address;
decltype(&gangway_has_inner_part) has_inner_part;
decltype(&gangway_stand_in) stand_in;
decltype(&gangway_add_initializer) add_initializer;
decltype(&gangway_watch_variable) watch_variable;
decltype(&gangway_forget_initializers) forget_initializers;
decltype(&gangway_offload_loop) offload_loop;
decltype(&gangway_claim_variable) claim_variable;
decltype(&gangway_release_variable) release_variable;

const Payload& payload() { return *reinterpret_cast<const Payload*>(gangway_payload); }

// libgomp looks its plugins up by name, and so finds the one that is already loaded.
void* open_plugin() {
  const char* const linked_path = gangway_payload + payload().runtime_path_offset;
  const char* const name = "libgomp-plugin-nvptx.so.1";
  if (void* loaded = dlopen(name, RTLD_LAZY | RTLD_NOLOAD)) return loaded;
  if (access(linked_path, F_OK) == 0) return dlopen(linked_path, RTLD_LAZY);
  for (const char* near :
       {"$ORIGIN/libgomp-plugin-nvptx.so.1", "$ORIGIN/lib/gangway/libgomp-plugin-nvptx.so.1",
        "$ORIGIN/../lib/gangway/libgomp-plugin-nvptx.so.1"}) {
    if (void* loaded = dlopen(near, RTLD_LAZY)) return loaded;
  }
  return dlopen(name, RTLD_LAZY);
}

// False, with the reason in dlerror, if there is none or if it is stock GCC's.
bool load_runtime() {
  void* const plugin = open_plugin();
  if (plugin == nullptr) return false;
  const auto find = [plugin]<class Function>(Function*& function, const char* name) {
    function = reinterpret_cast<Function*>(dlsym(plugin, name));
  };
  find(runtime_hook, image::runtime_hook_name);
  find(note_map, "gangway_note_map");
  find(await_downloads, "gangway_await_downloads");
  find(watch_allocatable, "gangway_watch_allocatable");
  find(refresh_pointer, "gangway_refresh_pointer");
  find(is_attached, "gangway_is_attached");
  find(named_section, "gangway_named_section");
  find(is_device_address, "gangway_is_device_address");
  find(has_inner_part, "gangway_has_inner_part");
  find(stand_in, "gangway_stand_in");
  find(add_initializer, "gangway_add_initializer");
  find(watch_variable, "gangway_watch_variable");
  find(forget_initializers, "gangway_forget_initializers");
  find(offload_loop, "gangway_offload_loop");
  find(claim_variable, "gangway_claim_variable");
  find(release_variable, "gangway_release_variable");
  return release_variable != nullptr;
}

bool is_set_to(const char* variable, const char* value) {
  const char* const actual = std::getenv(variable);
  return actual != nullptr && strcasecmp(actual, value) == 0;
}

void report_missing_runtime() {
  const bool needed = is_set_to("OMP_TARGET_OFFLOAD", "mandatory") ||
                      is_set_to("GANGWAY_DEVICE", "gpu") || is_set_to("GANGWAY_DEVICE", "cpu");
  std::fprintf(
      stderr,
      "gangway: %s: nothing is offloaded without Gangway's runtime: %s\n"
      "gangway: note: put Gangway's lib/gangway beside the program or in LD_LIBRARY_PATH\n",
      needed ? "error" : "warning", dlerror());
  if (needed) std::_Exit(1);
}

std::span<const HostTableEntry> host_entries() {
  return {__start_gangway_host_table, __stop_gangway_host_table};
}

// With such requirements libgomp finds no device, and so never asks for the image.  Only GCC 13 and
// later accept them, and their libgomp reads them ahead of an image of version 2.
bool register_unmet_requirements() {
  static std::uintptr_t clauses;
  for (const HostTableEntry& entry : host_entries()) {
    if (entry.key == unmet_requirements_key) clauses |= entry.bytes;
  }
  if (clauses == 0) return false;
  GOMP_offload_register_ver(2U << 16, &host_table, no_device, &clauses);
  return true;
}

// Pairs each entry of the linker's table with the image's symbol of the same key.
void build_tables() {
  const std::span entries = host_entries();
  const std::span symbols(reinterpret_cast<const ImageSymbol*>(&payload() + 1),
                          payload().symbol_count);
  const std::size_t most = entries.size();
  storage = std::calloc(1, most * (3 * sizeof(std::uintptr_t) + 2 * sizeof(std::uint32_t)) +
                               symbols.size() * sizeof(std::uintptr_t));
  if (storage == nullptr) std::abort();
  host_table.functions = host_table.functions_end = static_cast<std::uintptr_t*>(storage);
  host_table.variables = host_table.variables_end = host_table.functions + most;
  std::uintptr_t* const addresses = host_table.variables + 2 * most;
  auto* const regions = reinterpret_cast<std::uint32_t*>(addresses + symbols.size());
  auto* const variables = regions + most;
  registration = {gangway_payload + payload().image_offset,
                  payload().image_bytes,
                  regions,
                  0,
                  variables,
                  0,
                  addresses};

  for (const HostTableEntry& entry : entries) {
    const auto symbol = std::ranges::lower_bound(symbols, entry.key, {}, &ImageSymbol::key);
    if (symbol == symbols.end() || symbol->key != entry.key) continue;
    if (symbol->kind == ImageSymbol::Kind::region) {
      *host_table.functions_end++ = entry.address;
      regions[registration.region_count++] = symbol->index;
    } else {
      // Every unit that defines an inline variable or a common block has an entry for it.
      addresses[symbol->index] = entry.address;
      if (symbol->kind == ImageSymbol::Kind::counterpart || !claim_variable(entry.address))
        continue;
      *host_table.variables_end++ = entry.address;
      *host_table.variables_end++ = entry.bytes;
      variables[registration.variable_count++] = symbol->index;
    }
  }
}

// The first priority that programs may use, since their own constructors can offload.
[[gnu::constructor(101)]] void register_image() {
  static bool was_tried;
  if (std::exchange(was_tried, true) || GOMP_offload_register_ver == nullptr) return;
  if (!load_runtime()) return report_missing_runtime();
  if (register_unmet_requirements() || payload().symbol_count == 0) return;
  build_tables();
  GOMP_offload_register_ver(version, &host_table, nvidia_ptx_device, &registration);
  registered = true;
}

[[gnu::destructor(101)]] void unregister_image() {
  if (!registered) return;
  registered = false;
  GOMP_offload_unregister_ver(version, &host_table, nvidia_ptx_device, &registration);
  for (auto* variable = host_table.variables; variable != host_table.variables_end; variable += 2) {
    release_variable(*variable);
  }
  forget_initializers(&registration);
  std::free(storage);
}

std::optional<std::size_t> index_of_region(const void* host_address) {
  if (!registered) return std::nullopt;
  const std::span table(host_table.functions, host_table.functions_end);
  const auto entry = std::ranges::find(table, reinterpret_cast<std::uintptr_t>(host_address));
  return entry == table.end() ? std::nullopt : std::optional(entry - table.begin());
}

}  // namespace

[[gnu::visibility("hidden")]] void note_directive(
    const char* file, unsigned line, unsigned flags, const std::size_t* sizes,
    const std::uint16_t* kinds) asm(GANGWAY_DIRECTIVE_HOOK);
void note_directive(const char* file, unsigned line, unsigned flags, const std::size_t* sizes,
                    const std::uint16_t* kinds) {
  if (runtime_hook != nullptr) runtime_hook(file, line, flags, sizes, kinds);
}

[[gnu::visibility("hidden")]] void end_directive() asm(GANGWAY_END_HOOK);
void end_directive() { note_directive(nullptr, 0, 0, nullptr, nullptr); }

[[gnu::visibility("hidden")]] const std::uint16_t* kinds_to_map(
    const char* file, unsigned line, unsigned flags, std::size_t count, void* const* hosts,
    const std::size_t* sizes, const std::uint16_t* kinds, const char* names) asm(GANGWAY_MAP_HOOK);
const std::uint16_t* kinds_to_map(const char* file, unsigned line, unsigned flags,
                                  std::size_t count, void* const* hosts, const std::size_t* sizes,
                                  const std::uint16_t* kinds, const char* names) {
  const bool launches = (flags & image::directive_launches) != 0;
  note_directive(file, line, flags, launches ? sizes : nullptr, launches ? kinds : nullptr);
  return note_map != nullptr ? note_map({count, hosts, sizes, kinds, names}) : kinds;
}

[[gnu::visibility("hidden")]] void before_reading(void* host,
                                                  std::size_t bytes) asm(GANGWAY_READ_HOOK);
void before_reading(void* host, std::size_t bytes) {
  if (await_downloads != nullptr) await_downloads(host, bytes);
}

[[gnu::visibility("hidden")]] void before_naming(void* descriptor,
                                                 std::size_t bytes) asm(GANGWAY_ALLOCATABLE_HOOK);
void before_naming(void* descriptor, std::size_t bytes) {
  if (watch_allocatable != nullptr) watch_allocatable(descriptor, bytes);
}

[[gnu::visibility("hidden")]] void before_attaching(void* member, std::size_t bytes, void* target,
                                                    int is_new,
                                                    int device) asm(GANGWAY_REFRESH_HOOK);
void before_attaching(void* member, std::size_t bytes, void* target, int is_new, int device) {
  if (refresh_pointer != nullptr) refresh_pointer(member, bytes, target, is_new, device);
}

[[gnu::visibility("hidden")]] int can_detach(void** pointer, int device) asm(GANGWAY_ATTACHED_HOOK);
int can_detach(void** pointer, int device) {
  return is_attached != nullptr ? is_attached(pointer, device) : 0;
}

[[gnu::visibility("hidden")]] void* section_of(void** pointer,
                                               int device) asm(GANGWAY_SECTION_HOOK);
void* section_of(void** pointer, int device) {
  return named_section != nullptr ? named_section(pointer, device) : nullptr;
}

[[gnu::visibility("hidden")]] int is_on_device(void* address,
                                               int device) asm(GANGWAY_DEVICE_ADDRESS_HOOK);
int is_on_device(void* address, int device) {
  return is_device_address != nullptr ? is_device_address(address, device) : 0;
}

[[gnu::visibility("hidden")]] int starts_later(void* start, std::size_t bytes,
                                               int device) asm(GANGWAY_INNER_PART_HOOK);
int starts_later(void* start, std::size_t bytes, int device) {
  return has_inner_part != nullptr ? has_inner_part(start, bytes, device) : 0;
}

[[gnu::visibility("hidden")]] void* place_for(void* start, image::StandIn use,
                                              int device) asm(GANGWAY_STAND_IN_HOOK);
void* place_for(void* start, image::StandIn use, int device) {
  return stand_in != nullptr ? stand_in(start, use, device) : start;
}

[[gnu::visibility("hidden")]] bool offer_initializer(void* function) asm(GANGWAY_INITIALIZER_HOOK);
bool offer_initializer(void* function) {
  register_image();  // its priority may be the same
  const std::optional<std::size_t> index = index_of_region(function);
  if (index) add_initializer(&registration, *index);
  return index.has_value();
}

[[gnu::visibility("hidden")]] void watch(void* variable, std::size_t bytes,
                                         image::Watch stage) asm(GANGWAY_WATCH_HOOK);
void watch(void* variable, std::size_t bytes, image::Watch stage) {
  if (registered) watch_variable(&registration, variable, bytes, stage);
}

[[gnu::visibility("hidden")]] bool try_loop(image::LoopSite* site, const std::uint64_t* slots,
                                            bool always) asm(GANGWAY_LOOP_HOOK);
bool try_loop(image::LoopSite* site, const std::uint64_t* slots, bool always) {
  // Threads may lose each other's counts, which only changes when the loop asks next.
  const std::atomic_ref skips(site->calls_to_skip);
  if (const std::uint64_t left = skips.load(std::memory_order_relaxed); left != 0) {
    skips.store(left - 1, std::memory_order_relaxed);
    return false;
  }
  const std::optional<std::size_t> index = index_of_region(site);
  return index && offload_loop(&registration, *index, site, slots, always);
}

}  // namespace gangway::driver
