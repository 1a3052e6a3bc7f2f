// SPDX-License-Identifier: GPL-3.0-or-later
// Writes structured code at a builder's place, and leaves the builder after it.  State that
// crosses blocks goes in a Variable, which the promote-slots pass later turns into phis.
#pragma once

#include <functional>

#include "nvptx-target/ir/builder.h"

namespace gangway::ir {

class Variable {
 public:
  Variable(const Builder& builder, Type type)
      : type_(type), slot_(builder.stack_slot(bytes_of(type), bytes_of(type))) {}
  Variable(Builder& builder, Value* initial) : Variable(builder, initial->type) {
    set(builder, initial);
  }

  Value* get(Builder& builder) const { return builder.load(type_, slot_); }
  void set(Builder& builder, Value* value) const { builder.store(slot_, value); }

 private:
  Type type_;
  Value* slot_;
};

using Code = std::function<void()>;
using LoopCode = std::function<void(Value* index)>;

void if_then(Builder& builder, Value* condition, const Code& then, const Code& otherwise = {});
// Runs `body` again while it returns true.
void do_while(Builder& builder, const std::function<Value*()>& body);
// for (k = first; k < limit; k += stride), unsigned, and right even if k + stride would wrap.
void for_strided(Builder& builder, Value* first, Value* stride, Value* limit, const LoopCode& body);
// A sequential `loop` from zero, which later passes can unroll.
void for_counted(Builder& builder, Value* trips, const LoopCode& body);

// Lets the caller put blocks of its own at the builder's place: jumps to `entry`, and returns the
// block at which the builder goes on.
Block* detour(Builder& builder, Block* entry);

}  // namespace gangway::ir
