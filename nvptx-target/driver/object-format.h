// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// What the GCC plugin puts in an object, what mkoffload adds to the link, and how a program's
// constructor joins the two.  They meet by key, so the order of the link doesn't matter.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// The linker gathers every object's HostTableEntry here, and defines __start_ and __stop_ symbols.
#define GANGWAY_HOST_TABLE_SECTION "gangway_host_table"
// In the registration object; mkoffload fills it with a Payload.
#define GANGWAY_PAYLOAD_SECTION ".rodata.gangway_payload"
// Objects that use a device refer to this symbol and the registration object defines it, so that a
// link that doesn't run mkoffload fails, and says why.
#define GANGWAY_LINK_GUARD "link_offloaded_code_with_gangway_and_GNU_ld_and_without_fno_lto"

namespace gangway::driver {

// One record for each unit, as `ld -r` joins them: the unit's name, a newline, its IR and a NUL.
inline constexpr const char* ir_section = ".gangway.ir";
// GCC's linker plugin gives mkoffload the objects that have this section.
inline constexpr const char* options_section = ".gnu.offload_lto_.opts";

// Begins the host_key of a symbol that is local to its unit.
inline constexpr std::string_view local_key_prefix = "local.";

// A key that is the same for one symbol in all units, and differs for different symbols.
inline std::string qualified_key(const std::string& unit, const std::string& key) {
  return key.starts_with(local_key_prefix) ? unit + "." + key : key;
}

// FNV-1a: objects and programs store these hashes, so they can't depend on the C++ library.
constexpr std::uint64_t stable_hash(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return hash;
}

struct HostTableEntry {
  std::uint64_t key;  // the hash of a qualified key
  std::uintptr_t address;
  std::uintptr_t bytes;  // a variable's, with link_bit if it is `declare target link`
};

// The key of an entry whose `bytes` are the clauses of `omp requires` that no device meets.
inline constexpr std::uint64_t unmet_requirements_key = stable_hash("omp requires");

// As libgomp reads a variable's size.
inline constexpr std::uintptr_t link_bit = std::uintptr_t{1} << 63;

struct ImageSymbol {
  enum class Kind : std::uint32_t { region, variable, counterpart };
  std::uint64_t key;
  std::uint32_t index;  // among the image's regions, or in Registration::host_addresses
  Kind kind;
};

// Its symbols, sorted by key, follow it.  Offsets are from its own start.
struct Payload {
  std::uint64_t symbol_count;
  std::uint64_t runtime_path_offset;
  std::uint64_t image_offset;
  std::uint64_t image_bytes;
};

}  // namespace gangway::driver
