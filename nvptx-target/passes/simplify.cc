// SPDX-License-Identifier: GPL-3.0-or-later
#include <algorithm>
#include <unordered_map>

#include "nvptx-target/analysis/loops.h"
#include "nvptx-target/ir/edit.h"
#include "nvptx-target/passes/folding.h"
#include "nvptx-target/passes/passes.h"

namespace gangway::passes {
namespace {

using namespace ir;

bool fold_instructions(Function& function) {
  bool changed = false;
  std::vector<Value*> work = function.instructions();
  std::ranges::reverse(work);
  while (!work.empty()) {
    Value* value = work.back();
    work.pop_back();
    if (!value->block()) continue;
    const unsigned first_new = function.value_count();
    Value* result = fold(value);
    if (!result) continue;
    changed = true;
    work.insert(work.end(), value->users().begin(), value->users().end());
    for (Value* made = value; made && (made == value || made->id >= first_new);
         made = made->previous())
      work.push_back(made);
    if (result != value) value->replace_with(result);
  }
  return changed;
}

bool is_kept_for_itself(const Value& value) {
  if (value.op == Op::extract) return value.operand(0)->op == Op::assembly;
  const bool only_gives_a_value = value.op == Op::dynamic_alloca || value.op == Op::stack_save;
  return value.has_side_effects() && !only_gives_a_value;
}

bool remove_dead_instructions(Function& function) {
  const std::vector<Value*> all = function.instructions();
  std::vector<bool> is_live(function.value_count());
  std::vector<const Value*> work;
  const auto keep = [&](const Value* value) {
    if (!is_live[value->id]) work.push_back(value);
    is_live[value->id] = true;
  };
  for (const Value* value : all)
    if (is_kept_for_itself(*value)) keep(value);
  while (!work.empty()) {
    const Value* value = work.back();
    work.pop_back();
    std::ranges::for_each(value->operands(), keep);
  }
  bool changed = false;
  for (Value* value : all)
    if (!is_live[value->id]) {
      value->erase();
      changed = true;
    }
  return changed;
}

struct SameComputation {
  std::size_t operator()(const Value* value) const {
    std::size_t hash = static_cast<std::size_t>(value->op) * 31 + value->immediate;
    if (value->op == Op::index) hash += std::size_t{value->block()->id} << 8;
    for (const Value* operand : value->operands())
      hash += (operand->id + std::size_t{1}) * (operand->id + 0x9e3779b9U);
    return hash;
  }
  bool operator()(const Value* a, const Value* b) const {
    const bool same_operands = a->is(OpInfo::commutative)
                                   ? std::ranges::is_permutation(a->operands(), b->operands())
                                   : std::ranges::equal(a->operands(), b->operands());
    const bool same_place = a->op == Op::index ? a->block() == b->block() : a->text == b->text;
    return a->op == b->op && a->type == b->type && a->immediate == b->immediate && same_operands &&
           same_place;
  }
};

// Walks the dominator tree in preorder, so a value that stops dominating never does so again.
bool merge_equal_values(Function& function) {
  const analysis::Dominators dominators(function);
  std::pmr::monotonic_buffer_resource memory;
  std::pmr::unordered_map<const Value*, Value*, SameComputation, SameComputation> known(&memory);
  known.reserve(function.value_count() / 4);
  bool changed = false;
  for (std::vector<const Block*> work{function.entry()}; !work.empty();) {
    const Block* block = work.back();
    work.pop_back();
    work.insert(work.end(), dominators.children(block).rbegin(), dominators.children(block).rend());
    for (Value* value : *block) {
      const bool is_computation = value->is(OpInfo::pure) || value->op == Op::index ||
                                  (value->op == Op::call && value->has(no_memory));
      if (!is_computation) continue;
      Value*& earlier = known[value];
      if (!earlier || !dominators.dominates(earlier->block(), block)) {
        earlier = value;
        continue;
      }
      earlier->flags &= value->flags;
      value->replace_with(earlier);
      changed = true;
    }
  }
  return changed;
}

// The one successor that a terminator can take, or null.
Block* only_successor(const Value& end) {
  if (end.op == Op::jump || end.blocks.empty()) return nullptr;
  if (end.op == Op::loop) {
    const auto is_empty = [](const Dimension& d) { return d.trips->is_constant(0); };
    return std::ranges::any_of(dimensions_of(end), is_empty) ? end.blocks[1] : nullptr;
  }
  if (std::ranges::count(end.blocks, end.blocks[0]) == std::ssize(end.blocks)) return end.blocks[0];
  const Value* condition = end.operand(0);
  if (!condition->is_constant()) return nullptr;
  if (end.op == Op::branch) return end.blocks[condition->immediate ? 0 : 1];
  const auto match = std::find(end.operands().begin() + 1, end.operands().end(), condition);
  return match == end.operands().end() ? end.blocks[0] : end.blocks[match - end.operands().begin()];
}

void skip_loop(Block* header) {
  for (Value* value : *header) {
    if (value->op == Op::index) value->replace_with(header->function.undefined(value->type));
    if (value->op != Op::reduce) continue;
    value->op = Op::phi;
    value->flags = 0;
  }
  keep_only_successor(header, header->successors()[1]);
}

bool fold_terminators(Function& function) {
  bool changed = false;
  for (Block* block : function.blocks) {
    Value* end = block->last();
    // A counted loop whose body is a bare jump back, and which carries nothing, does nothing.
    const bool is_idle = end->op == Op::loop && block->phis().empty() &&
                         end->blocks[0]->first()->op == Op::jump &&
                         end->blocks[0]->successors()[0] == block;
    if (Block* kept = is_idle ? end->blocks[1] : only_successor(*end)) {
      end->op == Op::loop ? skip_loop(block) : keep_only_successor(block, kept);
      changed = true;
    } else if (end->op == Op::branch && end->operand(0)->op == Op::bit_xor &&
               end->operand(0)->operand(1)->is_constant(-1)) {
      end->set_operand(0, end->operand(0)->operand(0));
      std::swap(end->blocks[0], end->blocks[1]);
    }
  }
  return changed;
}

// Joins each block with a successor that has no other predecessor.
bool merge_blocks(Function& function) {
  const auto predecessors = analysis::predecessors(function);
  for (Block* block : function.blocks) {
    while (block->last() && block->last()->op == Op::jump) {
      const Block* next = block->successors()[0];
      if (predecessors[next].size() != 1) break;
      block->last()->erase();
      for (Value* phi : next->phis()) phi->replace_with(phi->operand(0));
      for (Value* value : *next) value->move_to(block, nullptr);
      for (const Block* successor : block->successors()) rename_predecessor(successor, next, block);
    }
  }
  return std::erase_if(function.blocks, [](const Block* block) { return !block->last(); }) > 0;
}

// Sends branches past blocks that only jump on, where no phi or counted loop needs the block.
bool bypass_empty_blocks(Function& function) {
  const auto is_passage = [](const Block* block) {
    if (block->first()->op != Op::jump) return false;
    const Value* next = block->successors()[0]->first();
    return !next->is(OpInfo::merges) && next->op != Op::loop && next->op != Op::jump;
  };
  bool changed = false;
  for (const Block* block : function.blocks) {
    if (block->last()->op == Op::loop) continue;
    for (Block*& successor : block->last()->blocks)
      if (is_passage(successor)) {
        successor = successor->successors()[0];
        changed = true;
      }
  }
  return changed;
}

}  // namespace

void simplify(Function& function) {
  if (function.fingerprint() == function.simplified_as) return;
  remove_unreachable_blocks(function);
  for (bool changed = true; changed;) {
    fold_instructions(function);
    changed = fold_terminators(function);
    changed |= bypass_empty_blocks(function);
    changed |= remove_unreachable_blocks(function);
    changed |= merge_blocks(function);
    changed |= merge_equal_values(function);
    changed |= remove_dead_instructions(function);
  }
  function.simplified_as = function.fingerprint();
}

}  // namespace gangway::passes
