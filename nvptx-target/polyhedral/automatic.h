// SPDX-License-Identifier: GPL-3.0-or-later
// What the region of a plain loop needs beyond a `kernels` region.  Its pointers are the host's.
#pragma once

#include "nvptx-target/unit.h"

namespace gangway::polyhedral {

struct Transfers {
  std::string obstacle;         // why the loop must stay on the host; empty if it need not
  ir::Value* accept = nullptr;  // its operand is the number of bytes that are moved
};

// Makes the function test its guard, ask the runtime, and then work on copies of what it accesses.
Transfers add_transfers(const Unit& unit, ir::Function& function);

// Once the loops are placed, gives `accept` its real operand: the time that the device saves.
void estimate_gain(ir::Value& accept);

}  // namespace gangway::polyhedral
