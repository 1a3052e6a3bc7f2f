// SPDX-License-Identifier: GPL-3.0-or-later
// From a Role::plan function to the steps that the runtime evaluates.
#pragma once

#include "nvptx-target/image/image.h"
#include "nvptx-target/ir/ir.h"

namespace gangway {

// Whether a plan has this pure instruction: integer and pointer arithmetic of up to 64 bits.
bool plan_can_compute(const ir::Value& instruction);

// The plan has no `loop`, `dispatch` or stack variable left.  A kernel's number is its place in
// `kernels`.
image::Plan encode_plan(const ir::Function& plan, const std::vector<std::string>& kernels);

}  // namespace gangway
