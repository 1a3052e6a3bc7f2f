// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// A region or a data construct may name one array twice, as two arguments of a function.  libgomp
// plans its block and its uploads for two copies, then makes one, and may upload over other items.
#pragma once

#include <span>
#include <vector>

#include "nvptx-target/image/registration.h"

namespace gangway::runtime {

// Kinds by which the first of such items makes all their copies, and the others only find it.  They
// last until the thread's next call.
const std::uint16_t* merge_repeated_items(const image::MapTables& tables);

// Called with the flags of each directive that the thread begins, and with none as it ends.
void follow_data_constructs(unsigned flags);

// What the clauses want of a download that the present directive makes.  Empty for all of it, as it
// is unless an array is copied out only for the sake of some parts.
std::vector<std::span<std::byte>> wanted_parts(std::span<std::byte> download);

}  // namespace gangway::runtime
