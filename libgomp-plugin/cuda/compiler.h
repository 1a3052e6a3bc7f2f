// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// The driver's compiler.
#pragma once

#include <string>

#include "libgomp-plugin/cuda/context.h"

namespace gangway::runtime::cuda {

// Gives the machine code of a module from Gangway's emitter.
std::string compile(const Context& context, const std::string& ptx);

// The function's context must be current.
unsigned attribute_of(CUfunction function, CUfunction_attribute which);

}  // namespace gangway::runtime::cuda
