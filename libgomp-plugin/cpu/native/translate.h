// SPDX-License-Identifier: GPL-3.0-or-later
// Translates a function into native code for a group of lanes.
#pragma once

#include "libgomp-plugin/cpu/native/builder.h"
#include "libgomp-plugin/cpu/ptx/program.h"

namespace gangway::runtime::cpu {

// Adds a function of the type NativeCode to `context`.
void translate(gccjit::context context, const Program& program, const Function& function,
               bool avx512);

}  // namespace gangway::runtime::cpu
