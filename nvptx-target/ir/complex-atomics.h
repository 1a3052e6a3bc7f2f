// SPDX-License-Identifier: GPL-3.0-or-later
// An atomic access to a complex number takes a lock.  Sums need none, since they commute part by
// part, unless the program has another kind of access, which could come between the parts.  Only
// the link knows that, so compiled code calls two functions that nothing defines.
#pragma once

namespace gangway::ir {

// void (): stands beside each access of another kind.
inline constexpr const char* whole_complex_access = "__gangway_whole_complex_access";
// bool (): whether the program has none.
inline constexpr const char* may_split_complex_sums = "__gangway_may_split_complex_sums";

}  // namespace gangway::ir
