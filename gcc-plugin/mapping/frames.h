// SPDX-License-Identifier: GPL-3.0-or-later
// If a region names a variable that lives in a frame, GCC also maps the whole frame; or in an
// internal procedure, only the pointer to it.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

// gfortran knows less about a variable that stands for a place in a frame than about the original,
// such as whether a pointer is the program's or leads to an array argument.  This tells it.
void restore_frame_variables(gimple_seq body);

// Wherever the statements' operands go through that place of a frame.  A variable replaces those
// that stand for the place, too.
void replace_in_frame(gimple_seq statements, tree place, tree replacement);

// The body of `host_data`, and of its like in OpenMP, goes past the variables that get device
// addresses and straight to the frame.
void repair_device_addresses(gimple_seq* body);

// A region gets the frame only if it needs that, and then as a private copy if
// the procedures that it calls only read scalars.
void repair_frames(gimple_seq* body);

}  // namespace gangway::plugin
