// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "nvptx-target/ir/builder.h"
#include "nvptx-target/unit.h"

namespace gangway::passes {

// A function's variables on the heap, which are freed as those on its stack would be.
class HeapFrame {
 public:
  HeapFrame(Unit& unit, ir::Function& function);

  // The memory that an `alloca` or `dynamic_alloca` asks for.
  ir::Value* allocate(ir::Builder& builder, const ir::Value& slot) const;

 private:
  std::string push_;
  ir::Value* top_;
};

}  // namespace gangway::passes
