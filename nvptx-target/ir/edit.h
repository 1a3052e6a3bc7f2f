// SPDX-License-Identifier: GPL-3.0-or-later
// Changes to control flow that keep phis right, and copying of code.
#pragma once

#include <unordered_map>

#include "nvptx-target/ir/builder.h"

namespace gangway::ir {

// Moves `first` and all after it to a new block.  The old block is left without a terminator.
Block* split_before(Value* first);
// Puts a new block on every edge from one block to another.
Block* split_edge(Block* from, Block* to);
// Tells the phis of `block` that what came from one block now comes from another.
void rename_predecessor(const Block* block, const Block* from, Block* to);
// Replaces a block's terminator by a jump to one of its successors.
void keep_only_successor(Block* block, Block* kept);
// Returns whether there were any.  A counted loop that loses its latch becomes a branch.
bool remove_unreachable_blocks(Function& function);
// Returns the function's only `ret`, after joining several into one.
Value* unify_returns(Function& function);

// The i1 that a load or store depends on, or null.
Value* predicate_of(const Value& access);
// Makes a load or store depend on this too, which must be defined before it.
void add_predicate(Value* access, Value* condition);

// Returns its address in `user`.
Value* add_shared_variable(Module& module, Function& user, const std::string& stem,
                           std::uint64_t bytes, unsigned align);

// One collapsed dimension of a `loop`.
struct Dimension {
  Value* start;
  Value* step;
  Value* trips;
};
std::vector<Dimension> dimensions_of(const Value& loop);
// Whether every dimension has an iteration.
Value* runs_at_all(Builder& builder, const Value& loop);

// Makes a counted loop run in order, and its reductions plain phis.
void make_sequential(Value& loop);

// Copies code into a function, which may be the one that it comes from.
class Cloner {
 public:
  explicit Cloner(Function& into) : into_(into) {}

  void map(const Value* from, Value* to) { values_[from] = to; }
  [[nodiscard]] bool has(const Value* value) const { return values_.contains(value); }
  // The copy; what was not copied stands for itself.
  Value* operator()(Value* value) const;
  Block* operator()(Block* block) const;

  // Copies one instruction to the builder's place, with the copies of its operands.
  Value* copy(const Value& instruction, Builder& builder);
  void copy(const std::vector<Block*>& blocks);

 private:
  Value* copy_without_operands(const Value& instruction);

  Function& into_;
  std::unique_ptr<std::pmr::memory_resource> memory_ =
      std::make_unique<std::pmr::monotonic_buffer_resource>();
  std::pmr::unordered_map<const Value*, Value*> values_{memory_.get()};
  std::pmr::unordered_map<const Block*, Block*> blocks_{memory_.get()};
};

Function& clone_function(const Function& source, Module& into, const std::string& name);

}  // namespace gangway::ir
