// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/requirements.h"

#include "gcc-plugin/gcc-versions.h"

namespace gangway::plugin {

unsigned check_requirements() {
  constexpr std::array<std::pair<unsigned, const char*>, 3> lacking{{
      {OMP_REQUIRES_UNIFIED_SHARED_MEMORY, "unified_shared_memory"},
      {OMP_REQUIRES_REVERSE_OFFLOAD, "reverse_offload"},
      {requires_self_maps, "self_maps"},
  }};
  if ((omp_requires_mask & OMP_REQUIRES_TARGET_USED) == 0) return 0;
  unsigned unmet = 0;
  for (const auto& [bit, name] : lacking) {
    if ((omp_requires_mask & bit) == 0) continue;
    unmet |= bit;
    warning_at(UNKNOWN_LOCATION, 0,
               "the program will run on the host, because Gangway lacks the %qs that "
               "%<omp requires%> asks for",
               name);
  }
  return unmet;
}

}  // namespace gangway::plugin
