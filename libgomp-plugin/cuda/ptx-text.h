// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// For the code that adds to the PTX of Gangway's emitter before the driver compiles it.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string_view>

namespace gangway::runtime::cuda {

// What stands before a kernel's name.
inline constexpr std::string_view entry_start = "\n.visible .entry ";

inline bool has_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [text](auto part) { return text.find(part) != text.npos; });
}

}  // namespace gangway::runtime::cuda
