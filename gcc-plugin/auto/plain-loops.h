// SPDX-License-Identifier: GPL-3.0-or-later
// -fgangway-auto: each candidate loop gets a region, and runs only if the runtime declines that.
#pragma once

#include "gcc-plugin/auto/candidates.h"
#include "gcc-plugin/translate/unit.h"

namespace gangway::plugin {

enum class AutoMode { off, if_profitable, always };

class PlainLoops {
 public:
  // Finds the translation unit's candidates, and asks `unit` for their regions.
  PlainLoops(AutoMode mode, Unit& unit);

  // Once the device's copies of all functions have been made: marks the regions in the module,
  // lists them in the host table, and puts the calls into the host's code.
  void finish(ir::Module& module, std::vector<HostEntry>& regions);

 private:
  struct Offload {
    tree host_function;
    Candidate candidate;
    cgraph_node* region;
  };

  AutoMode mode_;
  std::vector<Offload> offloads_;
};

}  // namespace gangway::plugin
