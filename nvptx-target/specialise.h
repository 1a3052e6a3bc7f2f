// SPDX-License-Identifier: GPL-3.0-or-later
// Launch facts.  They are applied only after threads have been assigned and multiplications fused,
// so that no fact changes the order of a reduction or the rounding of anything.
#pragma once

#include "nvptx-target/image/image.h"
#include "nvptx-target/ir/ir.h"

namespace gangway {

std::vector<image::Tunable> find_tunables(const ir::Function& kernel);

// A fact about parameter N is one of
//   N=value:V       its bits are those of the unsigned decimal V
//   N=align:A       it points to a multiple of A bytes
//   N=allocation:K  it points into another allocation than any parameter with another K, from 1 up
// Anything else is a CompileError.
void apply_fact(ir::Function& kernel, const std::string& fact);

}  // namespace gangway
