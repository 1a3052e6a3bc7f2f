// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// Kernels that start before the one ahead of them in their stream is complete.
//
// From sm_90 on, the device can set up a kernel's blocks while the last one's stores drain, if the
// kernel itself then waits for those.  That saves one or two microseconds between two kernels, and
// nearly one in the driver's call.
#pragma once

#include <string>

namespace gangway::runtime::cuda {

inline constexpr unsigned early_start_capability = 90;

// `ptx` is a module from Gangway's emitter.  The result has that capability as its target if, and
// only if, its kernels may be started early.
std::string with_early_start(std::string ptx);

}  // namespace gangway::runtime::cuda
