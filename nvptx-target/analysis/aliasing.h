// SPDX-License-Identifier: GPL-3.0-or-later
// What pointers point into, and which accesses may overlap.
#pragma once

#include "nvptx-target/analysis/loops.h"
#include "nvptx-target/analysis/polynomial.h"

namespace gangway::analysis {

// The pointer that this one is derived from through offsets, and through phis and selects whose
// inputs agree.
ir::Value* origin(ir::Value* pointer);

// Whether an instruction's first operand is the one address that it accesses.
bool is_access(const ir::Value& instruction);
// The bytes that such an access touches.
unsigned bytes_accessed(const ir::Value& access);
bool reads_memory(const ir::Value& instruction);
bool writes_memory(const ir::Value& instruction);
// A load or store that is neither volatile nor atomic.
bool is_plain(const ir::Value& instruction);
// A relaxed atomic operation on 32 or 64 bits whose result is unused.
bool is_blind_update(const ir::Value& instruction);
// Whether both are such, and of one kind.
bool commute(const ir::Value& a, const ir::Value& b);

// Everything that is done with a pointer and with those derived from it.
struct PointerUses {
  explicit PointerUses(ir::Value* pointer);

  std::vector<ir::Value*> derived;   // offsets, phis and selects
  std::vector<ir::Value*> accesses;  // `copy` and `fill` included
  std::vector<ir::Value*> writes;    // those of the accesses that write it
  // The address is stored, passed, converted or mixed with another, so these lists are not all.
  bool escapes = false;
  bool is_compared_with_others = false;
};

// The parallel loop whose iterations each have their own instance of a stack variable; null for the
// function as a whole.
Loop* owner_of(const ir::Value& slot, const Loops& loops);

// Remembers its answers, as Polynomials does.
class Aliasing {
 public:
  explicit Aliasing(const ir::Function& function) : function_(function) {}

  // Whether two instructions may touch one byte.  A value that both use stands for one number in
  // both; `in_other_iterations` drops that assumption.
  bool may_overlap(ir::Value* a, ir::Value* b, bool in_other_iterations = false);
  // The same for two accesses, without the rule that an ordered one conflicts with all others.
  bool may_touch_same_bytes(ir::Value* a, ir::Value* b, bool in_other_iterations);
  // By their addresses alone.  A store may give memory a new type.
  bool may_overlap_at(ir::Value* a, ir::Value* b, bool in_other_iterations);
  Polynomials& polynomials() { return polynomials_; }

 private:
  ir::Value* origin_of(ir::Value* pointer);
  bool is_hidden_slot(ir::Value* origin);
  bool are_apart(ir::Value* a, ir::Value* b);

  const ir::Function& function_;
  Polynomials polynomials_;
  std::unordered_map<const ir::Value*, ir::Value*> origins_;
  std::unordered_map<const ir::Value*, bool> hidden_;
};

}  // namespace gangway::analysis
