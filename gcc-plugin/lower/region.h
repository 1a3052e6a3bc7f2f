// SPDX-License-Identifier: GPL-3.0-or-later
// Giving a region or a routine its device half.
#pragma once

#include "gcc-plugin/lower/arguments/host-function.h"

namespace gangway::plugin {

// `at` is an offloaded directive, and is left at what takes its place.
void lower_region(gimple_stmt_iterator& at, HostFunction& function);

// For an OpenACC routine; does nothing unless the body has parallelism of its own.
void lower_routine(gbind* body);

}  // namespace gangway::plugin
