// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// The host variables that some image of the process has registered.  Only constructors and
// destructors come here, so the dynamic loader's lock guards them.
#include <cstdint>
#include <unordered_set>

#include "libgomp-plugin/entry/allocatables.h"
#include "libgomp-plugin/entry/process.h"
#include "libgomp-plugin/program/constructed-variables.h"
#include "libgomp-plugin/support/libgomp.h"
#include "nvptx-target/image/registration.h"

namespace {

// Never destroyed, since images unregister after exit handlers have run.
std::unordered_set<std::uintptr_t>& claimed() {
  static auto& addresses = *new std::unordered_set<std::uintptr_t>;
  return addresses;
}

}  // namespace

bool gangway_claim_variable(std::uintptr_t address) { return claimed().insert(address).second; }

void gangway_release_variable(std::uintptr_t address) {
  claimed().erase(address);
  gangway::runtime::allocatables::forget(address);
  gangway::runtime::constructed_variables::forget(address);
}

// A device is open if an earlier constructor has used it, or if this is a library's.
void gangway_note_construction(void* variable, std::size_t bytes) {
  using namespace gangway::runtime;
  if (!constructed_variables::observe({static_cast<const char*>(variable), bytes})) return;
  for (unsigned ordinal = 0; ordinal < Process::instance().device_count(); ++ordinal) {
    if (!Process::instance().is_open(ordinal)) continue;
    if (void* copy = libgomp::translate(ordinal, variable); copy != variable)
      libgomp::omp_target_memcpy(copy, variable, bytes, 0, 0, static_cast<int>(ordinal),
                                 libgomp::omp_get_num_devices());
  }
}
