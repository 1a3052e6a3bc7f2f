// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "nvptx-target/unit.h"

namespace gangway::ptx {

// The PTX module for a unit whose root is a kernel, and which is legal and has no `loop` left.
image::Kernel emit(const Unit& unit);

}  // namespace gangway::ptx
