// SPDX-License-Identifier: GPL-3.0-or-later
// Markers: calls that the lowering of directives leaves in device GIMPLE, and that the translation
// to IR consumes.  They are all that those two halves of the plugin share.
//
// A counted loop is
//
//     loop = loop_begin (order, levels, gang_chunk, start0, step0, trips0, tile0, start1, ...);
//     r = reduction_begin (loop, combiner, part, initial, name);   for each reduction
//     while (loop_more (loop)) {
//       i = loop_index (loop, dimension, no_wrap);
//       s = reduction_partial (r);
//       ... the body, which updates s ...
//       reduction_update (r, s);
//       loop_next (loop);                                          keeps the loop to one latch
//     }
//     total = reduction_result (r);
//
// `loop` and `r` are int tokens, so inlining keeps loops apart.  order, levels and gang_chunk are
// constants as in ir::LoopAttributes, and a tile size is -1 without a tile clause.  no_wrap is
// ir::nsw, ir::nuw or 0.  combiner is an ir::Op, and part is 0, ir::real or ir::imaginary; an
// imaginary part's reduction_begin directly follows that of its real part.  A variable that an
// independent loop writes and that outlives the iteration lives in `storage`, so such a loop's
// header has no PHI.
#pragma once

#include <optional>

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

enum class Marker {
  // bool (): false on the host; guards a region's device copy, and a routine's orphaned loops.
  on_device,
  // void (int construct, long gangs, long workers, long vector_length): the first statement of a
  // region's device copy, with constants as in ir::FunctionAttributes.  A region without one is
  // ir::Construct::target_general.
  region,
  loop_begin,
  loop_more,
  loop_index,
  loop_next,
  reduction_begin,
  reduction_partial,
  reduction_update,
  reduction_result,
  // void *(size_t bytes, int align, const char *name): a `scoped` alloca, or a dynamic one.
  storage,
  // void (int combiner, void *address, value [, imaginary value]): ir::Op::combine.
  combine,
  // T (int combiner, int ordered, void *address, T value): ir::Op::atomic.
  atomic,
  // T *(T *pointer, int flags): the pointer; its load gets ir::is_restrict or ir::whole_object.
  pointer_facts,
  // T *(T *pointer): ir::find_counterpart.  Unlike the others, clone/host-pointers.cc adds it.
  counterpart,
};

// The function to call for a marker, with any arguments and this result type.
tree marker_function(Marker marker, tree result_type);
std::optional<Marker> marker_of(const gimple* statement);

}  // namespace gangway::plugin
