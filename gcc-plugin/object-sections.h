// SPDX-License-Identifier: GPL-3.0-or-later
// What the plugin adds to an object file for mkoffload and for the program's registration.
#pragma once

#include <string>
#include <vector>

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

// A host function or variable that libgomp maps to the region or global with this host_key.
struct HostEntry {
  tree decl;
  std::string key;
};

// The host_key of a region's outlined host function, or of a `declare target` variable.
std::string host_key(tree decl);

// Declares a function that the registration object defines.
tree registration_function(const char* symbol, tree type);

// Keeps GCC from writing its own offload bytecode and tables.  Called from plugin_init.
void suppress_gcc_offloading();

// Writes the unit's IR and host table.  Called from a simple IPA pass, once for every unit: one
// that only calls the device API needs the runtime too.  A unit with no use for it gets nothing.
void write_object_sections(const std::string& ir_text, const std::vector<HostEntry>& regions,
                           const std::vector<HostEntry>& static_data);

// Takes the place of that for a unit with no device code, because no device meets its `requires`.
void write_unmet_requirements(unsigned clauses);

}  // namespace gangway::plugin
