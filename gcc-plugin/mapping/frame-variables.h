// SPDX-License-Identifier: GPL-3.0-or-later
// The variables that a procedure shares with its internal ones, which stand for places in a frame.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

// For a variable that stands for a place in a frame, that place; else the operand itself.
tree place_of(tree operand);
// The frame's member that an operand is part of; null if none.
tree member_of(tree operand);

// gfortran knows less about a variable that stands for a place in a frame than about the original,
// such as whether a pointer is the program's or leads to an array argument.  This tells it.
void restore_frame_variables(gimple_seq body);

// Wherever the statements' operands go through that place of a frame.  A variable replaces those
// that stand for the place, too.
void replace_in_frame(gimple_seq statements, tree place, tree replacement);

// The body of `host_data`, and of its like in OpenMP, goes past the variables that get device
// addresses and straight to the frame.
void repair_device_addresses(gimple_seq* body);

}  // namespace gangway::plugin
