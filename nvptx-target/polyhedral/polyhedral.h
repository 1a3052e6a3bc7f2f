// SPDX-License-Identifier: GPL-3.0-or-later
// The polyhedral stage finds the parallelism of a region that leaves it to the compiler, and cuts
// the region into kernels.  polyhedral.cc gives the order of its steps.
#pragma once

#include "nvptx-target/polyhedral/reductions.h"
#include "nvptx-target/unit.h"

namespace gangway::polyhedral {

// Replaces the `dispatch` of such a region by a plan that dispatches its kernels.
void parallelize(Unit& unit);

// In any other region, gives levels to the `auto` loops that are independent.
void settle_auto_loops(Unit& unit, ir::Function& function);

// Makes a loop within a gang run in order whenever its lanes would plainly race.
void order_hazards(Unit& unit);

// Makes a stack variable of each block that the function frees again, if the plan knows its size.
void take_temporaries_off_heap(ir::Function& function);

// Takes out of a function's loops what hides their independence: scalars in memory, and values that
// only seem to pass between iterations.  Afterwards every stack variable is `scoped`.
void prepare(ir::Function& function);

// Nest by nest, makes loops independent and reorders them, behind guards.
void transform_nests(Unit& unit, ir::Function& function, Regrouping regrouping);

// Decides which independent loops get a launch of their own, and gives the gang level to those
// alone.  Returns whether there are any.
bool place_loops(ir::Function& function);

// Moves all of a plan that the host cannot or should not run into kernels.
void split_into_kernels(Unit& unit, ir::Function& plan);

// Gives levels to the loops of the kernel that a `dispatch` names.
void map_kernel(Unit& unit, ir::Value& dispatch);

// On a `loop`, this flag says that what it writes through one pointer from outside, it reaches
// through no other.
inline constexpr ir::Flag has_separate_arrays = ir::is_restrict;

}  // namespace gangway::polyhedral
