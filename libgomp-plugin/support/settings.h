// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// The GANGWAY_* environment variables.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace gangway::runtime {

enum class DeviceChoice { automatic, gpu, cpu };

// How the CPU device runs a function: compiled once it has run for a while, or always one way.
enum class CpuCode { automatic, interpreted, avx2, avx512 };
enum class Specialise { never, in_background, always };

struct Settings {
  DeviceChoice device = DeviceChoice::automatic;
  unsigned cpu_devices = 1;
  CpuCode cpu_code = CpuCode::automatic;
  std::optional<std::size_t> cpu_seed;  // shuffles the order of the CPU device's warps
  bool check = false;
  bool offload_mandatory = false;
  Specialise specialise = Specialise::never;
  bool chain = false;
  bool trace = false;
  bool profile_table = false;
  std::string profile_file;
  std::string cache_folder;  // empty for no cache
  std::size_t cache_bytes = std::size_t{256} << 20;
  std::size_t stack_bytes = 0;
  // Without a value, these follow from the machine.
  std::optional<std::size_t> heap_bytes;
  std::optional<std::size_t> pool_bytes;
  std::optional<unsigned> transfer_threads;
};

// Reads the environment at the first call.  A bad value ends the program.
const Settings& settings();

}  // namespace gangway::runtime
