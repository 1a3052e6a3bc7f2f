// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// The host variables that some image of the process has registered.  Only constructors and
// destructors come here, so the dynamic loader's lock guards them.
#include <cstdint>
#include <unordered_set>

#include "libgomp-plugin/entry/allocatables.h"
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
}
