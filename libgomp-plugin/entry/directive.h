// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// The directive that a thread is carrying out.  Compiled code announces it, since libgomp tells its
// plugins neither where a call comes from nor what comes next.
#pragma once

#include "libgomp-plugin/entry/layout.h"
#include "libgomp-plugin/entry/process.h"

namespace gangway::runtime {

struct Directive {
  const char* file = nullptr;
  unsigned line = 0;
  bool is_region = false;
  bool is_structured = false;  // it maps all its items at once
  bool launches = false;       // the next allocation is for a launch
  bool captures = false;
  bool chains = false;
  SlotShapes shapes;
  Layout* layout = nullptr;   // if the device checks accesses
  bool has_launched = false;  // synchronously

  [[nodiscard]] const Site* site() const { return file ? &Site::at(file, line) : nullptr; }
  // Finding a site takes time, so only what is shown gets one.
  [[nodiscard]] const Site* shown_site() const {
    return settings().trace || Profile::instance() != nullptr ? site() : nullptr;
  }
  void end_mapping();
};
extern constinit thread_local Directive directive;

// Without this, the first directive reports that nothing is offloaded.
void note_that_libgomp_uses_plugin();

// libgomp stops if OpenACC starts on a device that OpenMP has opened, unless it is told to use it.
// This comes before a use of OpenACC, and the second when libgomp has given it a device.
void prepare_openacc();
void note_that_openacc_has_started();

// Launches the directive's region, and waits for it unless it may be chained.
void run_synchronously(Accelerator& device, const LaunchRequest& request);

// A failure of the work ends the program, and is put down to the region or else to the directive.
template <class Work>
auto on_device(unsigned ordinal, Work work, Region* region = nullptr) {
  Accelerator& device = Process::instance().device(ordinal);
  const Site* site = nullptr;
  try {
    if (region != nullptr) site = &region->site();
    return work(device);
  } catch (const std::exception& error) {
    device.fail(error, site != nullptr ? site : directive.site());
  }
}

}  // namespace gangway::runtime
