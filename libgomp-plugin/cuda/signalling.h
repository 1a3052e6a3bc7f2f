// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// Kernels that tell the host themselves when they are done.
//
// The driver reports the end of a kernel over a microsecond later than a store to pinned memory
// can, which is a seventh of the whole time of a tiny kernel.  So each simple kernel gets a twin
// with two more parameters: the address of a device word that is 0, in which its blocks count
// themselves off, and that of a pinned word, which the last block sets to 1.
#pragma once

#include <string>
#include <string_view>

namespace gangway::runtime::cuda {

// A twin's name is its kernel's, and this.
inline constexpr std::string_view twin_suffix = "$with_signal";

// `ptx` is a module from Gangway's emitter.
std::string with_signalling_twins(std::string_view ptx);

}  // namespace gangway::runtime::cuda
