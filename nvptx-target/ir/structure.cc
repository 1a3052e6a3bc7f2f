// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/ir/structure.h"

#include "nvptx-target/ir/edit.h"

namespace gangway::ir {
namespace {

// Cuts the builder's block at its place.  The builder stands at the open end of the first part
// until this is destroyed, and then at the start of the second.
class Gap {
 public:
  explicit Gap(Builder& builder) : builder_(builder), before_(builder.before()) {
    Block* head = builder.block();
    rest_ = before_ ? split_before(before_) : builder.function().add_block();
    builder.move_to(head);
  }
  Gap(const Gap&) = delete;
  Gap& operator=(const Gap&) = delete;
  ~Gap() { builder_.move_to(rest_, before_); }

  [[nodiscard]] Block* rest() const { return rest_; }

 private:
  Builder& builder_;
  Value* before_;
  Block* rest_;
};

}  // namespace

void if_then(Builder& builder, Value* condition, const Code& then, const Code& otherwise) {
  const Gap gap(builder);
  Block* then_block = builder.function().add_block();
  Block* else_block = otherwise ? builder.function().add_block() : gap.rest();
  builder.branch(condition, then_block, else_block);
  builder.move_to(then_block);
  then();
  builder.jump(gap.rest());
  if (!otherwise) return;
  builder.move_to(else_block);
  otherwise();
  builder.jump(gap.rest());
}

void do_while(Builder& builder, const std::function<Value*()>& body) {
  const Gap gap(builder);
  Block* top = builder.function().add_block();
  builder.jump(top);
  builder.move_to(top);
  Value* again = body();
  builder.branch(again, top, gap.rest());
}

void for_strided(Builder& builder, Value* first, Value* stride, Value* limit,
                 const LoopCode& body) {
  if_then(builder, builder.binary(Op::ult, first, limit), [&] {
    const Variable counter(builder, first);
    Value* last_to_go_on =
        builder.binary(Op::sub, limit, builder.binary(Op::umin, stride, limit), nuw);
    do_while(builder, [&] {
      Value* k = counter.get(builder);
      body(k);
      counter.set(builder, builder.binary(Op::add, k, stride));
      return builder.binary(Op::ult, k, last_to_go_on);
    });
  });
}

void for_counted(Builder& builder, Value* trips, const LoopCode& body) {
  const Gap gap(builder);
  Block* header = builder.function().add_block();
  Block* first = builder.function().add_block();
  builder.jump(header);
  builder.move_to(header);
  Value* index = builder.emit(Op::index, trips->type);
  Value* loop =
      builder.emit(Op::loop, Type::none,
                   {builder.constant(trips->type, 0), builder.constant(trips->type, 1), trips});
  loop->blocks = {first, gap.rest()};
  builder.move_to(first);
  body(index);
  builder.jump(header);
}

Block* detour(Builder& builder, Block* entry) {
  const Gap gap(builder);
  builder.jump(entry);
  return gap.rest();
}

}  // namespace gangway::ir
