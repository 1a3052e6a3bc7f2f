// SPDX-License-Identifier: GPL-3.0-or-later
// The passes that know nothing of threads, each in a file named after it.  pipeline.cc gives
// their order.
#pragma once

#include "nvptx-target/unit.h"

namespace gangway::passes {

// Folds constants and identities, tidies control flow, merges equal values and drops dead ones.
void simplify(ir::Function& function);

// Cuts stack variables into scalars where the accesses allow, and makes those SSA values.
void promote_slots(ir::Function& function);

// Folds comparisons, and cheapens divisions, by the ranges that their operands lie in.
void fold_ranges(ir::Function& function);
// Replaces a load by an earlier load or store of the same address.
void forward_loads(ir::Function& function);

// Moves what a loop does not change, loads included, in front of it.
void hoist(ir::Function& function);

// Keeps a memory word that a sequential loop updates in a register.
void promote_accumulators(ir::Function& function);

// Gives each natural loop one back edge.
void merge_latches(ir::Function& function);

// Turns the natural loops whose trip count is known at entry into sequential `loop`s.
void raise_loops(ir::Function& function);

// Turns short branches into selects; the second also takes those with loads and stores, which it
// predicates.
void flatten_branches(ir::Function& function);
void predicate_branches(ir::Function& function);

// Replaces sequential loops with a few constant trips by copies of their body.
void unroll_completely(ir::Function& function);

// Runs several iterations of a small innermost loop in each trip.
void unroll(ir::Function& function);

// Turns every `loop` into branches.
void lower_loops(ir::Function& function);

// Fuses multiplications into additions.  The PTX forbids ptxas to fuse any others.
void contract(ir::Function& function);

// Computes an address from an earlier one when the two differ by a constant or an invariant.
void share_addresses(ir::Function& function);

// Turns `copy` and `fill` into loads and stores: short ones in line, then the others into loops.
void expand_short_copies(ir::Function& function);
void expand_copies(ir::Function& function);
// For one whose size is a multiple of `bytes`, as its addresses are.
void expand_as_elements(ir::Value* copy, unsigned bytes);

// Makes the slots of a region's argument block its parameters.
void unpack_arguments(Unit& unit);

// Turns calls through pointers into choices among direct calls, and fits arguments to callees.
void resolve_calls(Unit& unit);

// Reports what a region can reach and a device cannot do, with the chain of calls.
void check_calls(Unit& unit);

void inline_calls(Unit& unit);

// Reads constant tables at compile time, where the subscript is known.
void fold_constant_loads(Unit& unit);

// Sends a `dynamic_alloca` to the heap whenever it turns out too large for a stack.
void spill_allocas(Unit& unit);

// Rewrites what PTX lacks: f16 and i1 arithmetic, misaligned accesses, most atomic operations.
void legalize(Unit& unit);

// Splits each i128 into two i64.
void split_wide_integers(Unit& unit);

// Marks the loads of a kernel that none of its writes can reach, which take the read-only path.
void mark_read_only(ir::Function& function);

// Gathers independent loads ahead of their uses, and merges neighbouring accesses into vectors.
void form_clauses(Unit& unit);

// Computes `pow` in line where the exponent is a small constant.
void multiply_out_powers(Unit& unit);
// Makes one call of a block's `sin` and `cos` of the same value.
void pair_sines(Unit& unit);

// Lets independent IEEE divisions and square roots overlap, and divisions share a reciprocal.
void batch_divisions(ir::Function& function);

// Divides integers by constants with no division.  None may be an i128.
void multiply_by_reciprocals(ir::Function& function);
// For the other divisors: a remainder shares its quotient's work, and small operands take 32 bits.
void cheapen_variable_divisions(ir::Function& function);
// Marks each access with its address space, where that is known.
void infer_spaces(Unit& unit);

// The stack has no atomic operations, and needs none.  Makes one that is there, or that turns out
// to be at run time, a load and a store.
void avoid_stack_atomics(ir::Function& function);

}  // namespace gangway::passes
