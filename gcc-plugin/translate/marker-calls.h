// SPDX-License-Identifier: GPL-3.0-or-later
// Markers as IR; markers.h says what each means.
#pragma once

#include "gcc-plugin/translate/context.h"

namespace gangway::plugin {

class MarkerCalls {
 public:
  // `blocks` holds the IR block for each basic block, by its index.
  MarkerCalls(Context& context, const std::vector<ir::Block*>& blocks);

  void translate(gcall* call, Marker marker);

  // The `loop` instruction, still in no block, that ends this header; null for any other block.
  [[nodiscard]] ir::Value* loop_ending(basic_block block) const;
  // Completes a header's reductions.
  void close_loop(basic_block header, ir::Block* preheader, ir::Block* latch);

 private:
  struct Reduction {
    ir::Value* value;  // the `reduce`
    ir::Value* initial;
    ir::Value* updated;
  };
  struct Loop {
    basic_block header = nullptr;  // null if no iteration ends, so that GCC left no back edge
    ir::Value* instruction = nullptr;
    Parts bounds;
    std::map<std::int64_t, ir::Value*> indexes;
    std::vector<tree> reductions;
  };

  void begin_loop(gcall* call);
  ir::Value* first_iteration_runs(const Loop& loop);
  ir::Value* index(gcall* call);
  void begin_reduction(gcall* call);
  ir::Value* add_to_header(const Loop& loop, ir::Op op, ir::Type type);

  Context& context_;
  const std::vector<ir::Block*>& blocks_;
  // By their tokens, which are SSA names.
  std::unordered_map<tree, Loop> loops_;
  std::unordered_map<tree, Reduction> reductions_;
  std::unordered_map<basic_block, tree> header_tokens_;
};

}  // namespace gangway::plugin
