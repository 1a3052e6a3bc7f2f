// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// A region or a data construct may name one array twice, as two arguments of a function.  libgomp
// plans its block and its uploads for two copies, then makes one, and may upload over other items.
#pragma once

#include "nvptx-target/image/registration.h"

namespace gangway::runtime {

// Kinds by which the first of such items makes all their copies, and the others only find it.  They
// last until the thread's next call.
const std::uint16_t* merge_repeated_items(const image::MapTables& tables);

}  // namespace gangway::runtime
