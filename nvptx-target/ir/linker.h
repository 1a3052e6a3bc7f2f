// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <set>

#include "nvptx-target/ir/ir.h"

namespace gangway::ir {

// Joins modules as a static linker does: internal names are kept apart, a strong definition beats
// a weak one, and any definition in an object beats the library's.  The result has no aliases.
// Two strong definitions of one name are a CompileError.
Module link(std::vector<Module> objects, std::vector<Module> library);

// The names that some module uses and does not itself define.
std::set<std::string> undefined_names(const std::vector<Module>& modules);

// The names of the symbols that a function uses, each once.
std::vector<std::string> references(const Function& function);
// Those of them that it does more with than call.
std::vector<std::string> addresses_taken(const Function& function);

}  // namespace gangway::ir
