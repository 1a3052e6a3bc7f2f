// SPDX-License-Identifier: GPL-3.0-or-later
// Adds instructions at a point of a function.  It folds nothing; the simplify pass does.
#pragma once

#include "nvptx-target/ir/ir.h"

namespace gangway::ir {

class Builder {
 public:
  // At the end of a block.
  explicit Builder(Block* block) : block_(block) {}
  // In front of an instruction, and with its location.
  explicit Builder(Value* before)
      : location(before->location), block_(before->block()), before_(before) {}

  Location location;

  [[nodiscard]] Function& function() const { return block_->function; }
  [[nodiscard]] Block* block() const { return before_ ? before_->block() : block_; }
  [[nodiscard]] Value* before() const { return before_; }
  void move_to(Block* block, Value* before = nullptr) {
    block_ = block;
    before_ = before;
  }

  Value* emit(Op op, Type type, const std::vector<Value*>& operands = {},
              std::int64_t immediate = 0);

  [[nodiscard]] Value* constant(Type type, std::int64_t n) const {
    return function().constant(type, n);
  }
  [[nodiscard]] Value* i32(std::int64_t n) const { return constant(Type::i32, n); }
  [[nodiscard]] Value* i64(std::int64_t n) const { return constant(Type::i64, n); }

  // Arithmetic or a comparison; the second form takes an integer of a's type.
  Value* binary(Op op, Value* a, Value* b, std::uint32_t flags = 0);
  Value* binary_constant(Op op, Value* a, std::int64_t b, std::uint32_t flags = 0);
  Value* select(Value* condition, Value* if_true, Value* if_false);
  Value* logical_not(Value* condition);
  // Unsigned, and without overflow.
  Value* divide_rounding_up(Value* a, Value* b);
  // An integer as another integer type, or unchanged.
  Value* resize(Value* value, Type type, bool is_signed);
  Value* bitcast(Value* value, Type type);
  // The low bits of any scalar as another, with zeros above.
  Value* reinterpret(Value* value, Type type);

  Value* offset(Value* pointer, Value* bytes);
  Value* offset(Value* pointer, std::int64_t bytes);
  // Both assume natural alignment.
  Value* load(Type type, Value* address, std::uint32_t flags = 0);
  Value* store(Value* address, Value* value, std::uint32_t flags = 0);
  // In the entry block, wherever the builder stands.
  Value* stack_slot(std::int64_t bytes, unsigned align) const;
  Value* call(const std::string& callee, Type result, const std::vector<Value*>& arguments);
  Value* special(Special which);

  // At the head of the builder's block, with no operands yet.
  Value* phi(Type type) const;
  Value* jump(Block* to);
  Value* branch(Value* condition, Block* if_true, Block* if_false);

 private:
  Block* block_;
  Value* before_ = nullptr;
};

}  // namespace gangway::ir
