// SPDX-License-Identifier: GPL-3.0-or-later
// gfortran takes automatic arrays and array temporaries from the heap, where every thread of a GPU
// would contend for them.  A small block that is sure to be freed again goes on the stack.
#pragma once

#include "gcc-plugin/translate/context.h"

namespace gangway::plugin {

class HeapTemporaries {
 public:
  explicit HeapTemporaries(Context& context) : context_(context) {}

  // False unless this is the `malloc` or `free` of such a block.
  bool translate(gcall* call);

 private:
  void allocate(gcall* call);
  void release(ir::Value* heap_block);

  Context& context_;
  // By the pointer's SSA name: what to free, which is null whenever the block is on the stack.
  std::unordered_map<tree, ir::Value*> heap_blocks_;
};

}  // namespace gangway::plugin
