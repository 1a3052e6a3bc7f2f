// SPDX-License-Identifier: GPL-3.0-or-later
// gfortran takes complex values apart to convert them, and with -ffast-math to multiply them by i.
// The gimplifier misses an atomic update's variable in such a part, and reads it ahead of the
// update.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

bool is_atomic_update(tree node);
void repair_folded_atomics(tree body);

}  // namespace gangway::plugin
