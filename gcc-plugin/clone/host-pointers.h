// SPDX-License-Identifier: GPL-3.0-or-later
// Device code meets pointers that the host has made to functions, and to the tables of types.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

// A C++ vtable, or gfortran's for a derived type.
bool is_type_table(tree variable);
// Whether the host may point to the function, other than from such a table.
bool is_pointed_to_on_host(tree function);

// Puts Marker::counterpart where the current function reads an object's pointer to such a table, or
// compares pointers to functions.  A call through a pointer is left to the link.
void mark_host_pointers();
// Takes away those whose pointer has turned out to be the device's own.  False if there are none.
bool unmark_known_pointers();

}  // namespace gangway::plugin
