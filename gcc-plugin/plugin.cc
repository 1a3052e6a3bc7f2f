// SPDX-License-Identifier: GPL-3.0-or-later
// What cc1, cc1plus and f951 call when they load the plugin.
#include "gcc-plugin/gcc.h"

#include "plugin-version.h"

// GCC loads no plugin that lacks this symbol.
int plugin_is_GPL_compatible;

namespace gangway::plugin {
namespace {

// GCC's driver lists the targets of -foffload here, and leaves it empty for -foffload=disable.
bool offloading_requested() {
  const char* targets = getenv("OFFLOAD_TARGET_NAMES");
  return targets && std::string_view(targets).find("nvptx") != std::string_view::npos;
}

}  // namespace
}  // namespace gangway::plugin

int plugin_init(plugin_name_args* /*plugin*/, plugin_gcc_version* version) {
  using namespace gangway::plugin;
  if (std::string_view(version->basever) != gcc_version.basever) {
    error("Gangway was built for GCC %s, and this is GCC %s", gcc_version.basever,
          version->basever);
    return 1;
  }
  if (!(flag_openacc || flag_openmp) || !offloading_requested()) return 0;
  return 0;
}
