// SPDX-License-Identifier: GPL-3.0-or-later
// The device library's functions that passes call.  No object names them, so every link takes them.
#pragma once

#include <algorithm>
#include <stdexcept>
#include <string_view>

namespace gangway {

// clang-format off
inline constexpr std::string_view library_calls[] = {
    "malloc", "free", "gangway_push_variable", "gangway_pop_variables", "gangway_counterpart",
    "GOMP_atomic_start", "GOMP_atomic_end",
    "gangway_openmp_enter", "gangway_openmp_leave", "gangway_openmp_lock", "gangway_openmp_unlock",
    "__divti3", "__udivti3", "__modti3", "__umodti3",
    "__floattisf", "__floattidf", "__floatuntisf", "__floatuntidf",
    "__fixsfti", "__fixdfti", "__fixunssfti", "__fixunsdfti"};
// clang-format on

// One of those, or none.  Any other name fails to compile.
struct LibraryCall {
  LibraryCall() = default;
  consteval LibraryCall(const char* wanted) : name(wanted) {  // NOLINT(google-explicit-constructor)
    if (!std::ranges::count(library_calls, name)) throw std::logic_error("not in library_calls");
  }

  std::string_view name;
};

}  // namespace gangway
