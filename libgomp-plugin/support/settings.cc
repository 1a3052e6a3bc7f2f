// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/support/settings.h"

#include <strings.h>

#include <charconv>
#include <cstdlib>
#include <limits>
#include <string_view>

#include "libgomp-plugin/support/messages.h"

namespace gangway::runtime {
namespace {

// An empty value counts as none.
std::string_view variable(const char* name) {
  const char* value = secure_getenv(name);
  return value == nullptr ? "" : value;
}

[[noreturn]] void reject(const char* name, std::string_view valid) {
  fatal(concat(name, " is '", variable(name), "'; it must be ", valid));
}

// Removes a decimal number from the front of `text`.
std::optional<std::size_t> take_number(std::string_view& text) {
  std::size_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{}) return std::nullopt;
  text.remove_prefix(end - text.data());
  return number;
}

std::optional<unsigned> read_count(const char* name) {
  constexpr unsigned most = 64;
  std::string_view text = variable(name);
  if (text.empty()) return std::nullopt;
  const std::size_t count = take_number(text).value_or(0);
  if (!text.empty() || count < 1 || count > most) reject(name, concat("a number from 1 to ", most));
  return count;
}

std::optional<std::size_t> read_size(const char* name) {
  std::string_view text = variable(name);
  if (text.empty()) return std::nullopt;
  const std::optional<std::size_t> number = take_number(text);
  const std::size_t suffix = std::string_view("KMGkmg").find(text.empty() ? ' ' : text.front());
  unsigned shift = 0;
  if (suffix != std::string_view::npos) {
    shift = 10 * (suffix % 3 + 1);
    text.remove_prefix(1);
  }
  if (!number || !text.empty() || *number > std::numeric_limits<std::size_t>::max() >> shift)
    reject(name, "a number of bytes, which K, M or G may follow");
  return *number << shift;
}

DeviceChoice read_device() {
  const std::string_view text = variable("GANGWAY_DEVICE");
  if (text.empty() || text == "auto") return DeviceChoice::automatic;
  if (text == "gpu") return DeviceChoice::gpu;
  if (text == "cpu") return DeviceChoice::cpu;
  reject("GANGWAY_DEVICE", "auto, gpu or cpu");
}

bool read_switch(const char* name, bool by_default = false) {
  const std::string_view text = variable(name);
  if (!text.empty() && text != "0" && text != "1") reject(name, "0 or 1");
  return text.empty() ? by_default : text == "1";
}

CpuCode read_cpu_code() {
  const std::string_view text = variable("GANGWAY_CPU_CODE");
  if (text.empty() || text == "auto") return CpuCode::automatic;
  if (text == "interpreted") return CpuCode::interpreted;
  if (text == "avx2") return CpuCode::avx2;
  if (text == "avx512") return CpuCode::avx512;
  reject("GANGWAY_CPU_CODE", "auto, interpreted, avx2 or avx512");
}

std::optional<std::size_t> read_seed() {
  std::string_view text = variable("GANGWAY_CPU_SEED");
  if (text.empty()) return std::nullopt;
  const std::optional<std::size_t> seed = take_number(text);
  if (!seed || !text.empty()) reject("GANGWAY_CPU_SEED", "a number");
  return seed;
}

// Variants gain little on the CPU device, whose work their compiling would compete with.
Specialise read_specialise(DeviceChoice device) {
  const std::string_view text = variable("GANGWAY_SPECIALISE");
  if (text == "0" || (text.empty() && device == DeviceChoice::cpu)) return Specialise::never;
  if (text == "1" || text.empty()) return Specialise::in_background;
  if (text == "always") return Specialise::always;
  reject("GANGWAY_SPECIALISE", "0, 1 or always");
}

std::string read_cache_folder() {
  if (const auto folder = variable("GANGWAY_CACHE_DIR"); !folder.empty()) return concat(folder);
  if (const auto base = variable("XDG_CACHE_HOME"); base.starts_with('/'))
    return concat(base, "/gangway");
  if (const auto home = variable("HOME"); home.starts_with('/'))
    return concat(home, "/.cache/gangway");
  return {};
}

Settings read_settings() {
  Settings read;
  read.device = read_device();
  read.check = read_switch("GANGWAY_CHECK");
  if (read.check) read.device = DeviceChoice::cpu;
  read.cpu_code = read_cpu_code();
  read.cpu_seed = read_seed();
  read.specialise = read_specialise(read.device);
  // The CPU device runs a region that is waited for without changing threads.
  read.chain = read_switch("GANGWAY_CHAIN", read.device != DeviceChoice::cpu);
  read.cpu_devices = read_count("GANGWAY_CPU_DEVICES").value_or(read.cpu_devices);
  read.offload_mandatory = strcasecmp(variable("OMP_TARGET_OFFLOAD").data(), "mandatory") == 0;

  read.trace = read_switch("GANGWAY_TRACE");

  const std::string_view profile = variable("GANGWAY_PROFILE");
  if (profile.ends_with(".json"))
    read.profile_file = profile;
  else if (profile == "1")
    read.profile_table = true;
  else if (!profile.empty() && profile != "0")
    reject("GANGWAY_PROFILE", "0, 1 or a file name that ends in .json");

  read.cache_bytes = read_size("GANGWAY_CACHE_SIZE").value_or(read.cache_bytes);
  if (read.cache_bytes != 0) read.cache_folder = read_cache_folder();
  read.stack_bytes = read_size("GANGWAY_STACK_SIZE").value_or(0);
  read.heap_bytes = read_size("GANGWAY_HEAP_SIZE");
  read.pool_bytes = read_size("GANGWAY_POOL_SIZE");
  read.transfer_threads = read_count("GANGWAY_TRANSFER_THREADS");
  return read;
}

}  // namespace

const Settings& settings() {
  // Never destroyed, since the program's own destructors may offload.
  static const Settings& instance = *new Settings(read_settings());
  return instance;
}

}  // namespace gangway::runtime
