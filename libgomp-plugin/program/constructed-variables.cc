// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/program/constructed-variables.h"

#include <mutex>
#include <unordered_map>
#include <unordered_set>

namespace gangway::runtime::constructed_variables {
namespace {

struct Known {
  std::mutex mutex;
  std::unordered_set<std::uintptr_t> addresses;
  std::unordered_map<std::uintptr_t, std::size_t> hashes_before;
  bool has_loaded = false;
};

// Never destroyed, since images unregister after exit handlers have run.
Known& known() {
  static Known& instance = *new Known;
  return instance;
}

}  // namespace

bool observe(std::string_view variable) {
  const auto address = reinterpret_cast<std::uintptr_t>(variable.data());
  const std::size_t hash = std::hash<std::string_view>()(variable);
  const std::lock_guard lock(known().mutex);
  if (known().hashes_before.try_emplace(address, hash).second) return false;
  if (known().hashes_before.extract(address).mapped() == hash) return false;
  known().addresses.insert(address);
  return known().has_loaded;
}

void forget(std::uintptr_t address) {
  const std::lock_guard lock(known().mutex);
  known().addresses.erase(address);
}

bool must_be_copied(std::uintptr_t address) {
  const std::lock_guard lock(known().mutex);
  known().has_loaded = true;
  return known().addresses.contains(address);
}

}  // namespace gangway::runtime::constructed_variables
