// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/translate/temporaries.h"

namespace gangway::plugin {
namespace {

using ir::Op;
using ir::Type;
using ir::Value;

// Every resident thread pays for these bytes, so a block of unknown size gets fewer.
constexpr std::int64_t largest_known_size = 4096;
constexpr std::int64_t room_for_unknown_size = 256;

bool frees(const gimple* statement, tree pointer) {
  return gimple_call_builtin_p(statement, BUILT_IN_FREE) &&
         gimple_call_arg(statement, 0) == pointer;
}

bool is_taken_if_null(edge way, tree pointer) {
  const auto* test = safe_dyn_cast<gcond*>(gsi_stmt(gsi_last_bb(way->src)));
  if (!test || gimple_cond_lhs(test) != pointer || !integer_zerop(gimple_cond_rhs(test)))
    return false;
  return (gimple_cond_code(test) == EQ_EXPR && (way->flags & EDGE_TRUE_VALUE)) ||
         (gimple_cond_code(test) == NE_EXPR && (way->flags & EDGE_FALSE_VALUE));
}

// Whether every path frees the block before it returns or allocates the next one.
bool is_always_freed(gcall* allocation) {
  tree pointer = gimple_call_lhs(allocation);
  std::unordered_set<basic_block> seen;
  use_operand_p use = nullptr;
  imm_use_iterator uses;
  FOR_EACH_IMM_USE_FAST(use, uses, pointer) {
    if (frees(USE_STMT(use), pointer)) seen.insert(gimple_bb(USE_STMT(use)));
  }
  basic_block start = gimple_bb(allocation);
  if (seen.contains(start)) return true;
  if (seen.empty()) return false;
  for (std::vector work = {start}; !work.empty();) {
    basic_block block = work.back();
    work.pop_back();
    for (edge way : block->succs) {
      if (is_taken_if_null(way, pointer)) continue;
      if (way->dest == start || way->dest == EXIT_BLOCK_PTR_FOR_FN(cfun)) return false;
      if (seen.insert(way->dest).second) work.push_back(way->dest);
    }
  }
  return true;
}

}  // namespace

bool HeapTemporaries::translate(gcall* call) {
  if (gimple_call_builtin_p(call, BUILT_IN_FREE)) {
    const auto block = heap_blocks_.find(gimple_call_arg(call, 0));
    if (block != heap_blocks_.end()) release(block->second);
    return block != heap_blocks_.end();
  }
  if (!lang_GNU_Fortran() || !gimple_call_builtin_p(call, BUILT_IN_MALLOC)) return false;
  tree pointer = gimple_call_lhs(call);
  tree bytes = gimple_call_arg(call, 0);
  const bool is_large = tree_fits_uhwi_p(bytes) && tree_to_uhwi(bytes) > largest_known_size;
  if (!pointer || TREE_CODE(pointer) != SSA_NAME || is_large || !is_always_freed(call))
    return false;
  allocate(call);
  return true;
}

void HeapTemporaries::allocate(gcall* call) {
  ir::Builder& builder = context_.builder;
  tree pointer = gimple_call_lhs(call);
  Value* bytes = read_scalar(context_, gimple_call_arg(call, 0));
  const std::int64_t room = bytes->is_constant() ? bytes->immediate : room_for_unknown_size;
  Value* slot = builder.emit(Op::alloca, Type::ptr, {}, std::max<std::int64_t>(room, 1));
  slot->flags = ir::scoped;
  slot->align = alignof(max_align_t);
  Value* null = heap_blocks_[pointer] = builder.constant(Type::ptr, 0);
  if (bytes->is_constant()) return write(context_, pointer, {slot});

  ir::Block* small = builder.block();
  ir::Block* large = context_.function.add_block();
  ir::Block* join = context_.function.add_block();
  builder.branch(builder.binary_constant(Op::ule, bytes, room), join, large);
  builder.move_to(large);
  Value* allocated = builder.call("malloc", Type::ptr, {bytes});
  builder.jump(join);
  builder.move_to(join);
  const auto merge = [&](Value* if_small) {
    Value* phi = builder.phi(Type::ptr);
    phi->add_incoming(if_small, small);
    phi->add_incoming(allocated, large);
    return phi;
  };
  heap_blocks_[pointer] = merge(null);
  write(context_, pointer, {merge(slot)});
}

void HeapTemporaries::release(Value* heap_block) {
  if (heap_block->is_constant()) return;
  ir::Builder& builder = context_.builder;
  ir::Block* large = context_.function.add_block();
  ir::Block* join = context_.function.add_block();
  builder.branch(builder.binary_constant(Op::ne, heap_block, 0), large, join);
  builder.move_to(large);
  builder.call("free", Type::none, {heap_block});
  builder.jump(join);
  builder.move_to(join);
}

}  // namespace gangway::plugin
