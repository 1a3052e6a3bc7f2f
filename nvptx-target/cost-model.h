// SPDX-License-Identifier: GPL-3.0-or-later
// Every tuning constant of the compiler, with its reason.  None of them affects what a program
// means.
#pragma once

#include <cstddef>
#include <cstdint>

#include "nvptx-target/ir/ir.h"

namespace gangway::cost {

// Roughly how many machine instructions one of the IR becomes.
inline std::size_t size_of(const ir::Value& value) {
  switch (value.op) {
    case ir::Op::phi:
    case ir::Op::reduce:
    case ir::Op::index:
    case ir::Op::jump:
    case ir::Op::trunc:
    case ir::Op::sext:
    case ir::Op::bitcast:
    case ir::Op::extract:
    case ir::Op::fneg:
    case ir::Op::fabs: return 0;
    case ir::Op::sdiv:
    case ir::Op::udiv:
    case ir::Op::srem:
    case ir::Op::urem: return value.operand(1)->is_constant() ? 4 : 24;
    case ir::Op::fdiv:
    case ir::Op::sqrt: return 12;
    case ir::Op::call: return 60;
    default: return 1;
  }
}

// Compile time.  These keep the searches of the memory passes linear in a function's size.
inline constexpr std::size_t max_compared_accesses = 256;
inline constexpr std::size_t max_searched_blocks = 32;
inline constexpr unsigned max_searched_depth = 8;
// What one pass may add to a function by unrolling: several times the instruction cache.
inline constexpr std::size_t max_unrolling_growth = 40000;
// A kernel with more loops is too large to exist once for each vector length.
inline constexpr std::size_t max_loops_for_several_layouts = 256;

// Inlining, in IR instructions.  A call itself costs about as much as a tiny callee; past the other
// two sizes, ptxas's time grows faster than the gain.
inline constexpr std::size_t tiny_callee_size = 24;
inline constexpr std::size_t max_callee_size = 1200;
inline constexpr std::size_t max_caller_size = 12000;

// A branch costs about four instructions when lanes agree, and both arms when they do not.
inline constexpr std::size_t max_speculated_size = 6;
// Straight-line code can be jammed, which is worth more.
inline constexpr std::size_t max_predicated_size = 40;

// Unrolling.  A body of this size has enough loads in flight and still fits the instruction cache.
inline constexpr std::size_t unrolled_body_size = 200;
inline constexpr std::size_t max_unroll = 8;
inline constexpr std::uint64_t max_complete_trips = 64;
// Before threads are assigned, a body must stay small enough to be jammed.  Afterwards the copies
// share most of their loads and addresses, and shrink again.
inline constexpr std::size_t max_unrolled_size = 250;
inline constexpr std::size_t max_unrolled_size_in_kernel = 1600;
// Local memory is as slow as global memory once the L1 cache overflows.
inline constexpr std::size_t max_unrolled_size_for_registers = 3000;
inline constexpr std::uint64_t max_pieces_in_line = 32;
// Each distinct difference between two addresses holds a register pair.
inline constexpr std::size_t max_address_difference_terms = 2;

// A load clause may hold this many registers, and draw this many instructions up for an address.
inline constexpr std::size_t clause_words = 32;
inline constexpr std::size_t max_address_size = 16;

// Fewer would not pay for the tests of their operands.
inline constexpr std::size_t min_batched_divisions = 3;
// Of their results.  Each also holds its operands and its steps until the last is done.
inline constexpr std::size_t batched_division_bytes = 32;

// libdevice, in lines of PTX: a spliced body shares its caller's registers and schedule.
inline constexpr std::size_t max_spliced_body_lines = 500;
inline constexpr std::size_t max_spliced_lines = 20000;

// The hardware, from sm_70 on.
inline constexpr unsigned warp_size = 32;
inline constexpr unsigned max_block_threads = 1024;
inline constexpr unsigned multiprocessor_threads = 2048;
inline constexpr unsigned named_barriers = 15;  // beside the block's own
inline constexpr std::int64_t max_blocks = 0x7fffffff;

// Storage.  The driver reserves a stack for every thread that the device can hold, so large
// variables go to scratch memory, which only the launched threads get.
inline constexpr std::int64_t max_local_bytes = 8 << 10;
inline constexpr std::int64_t max_routine_frame_bytes = 256;
// Of the 48 KiB that a block may declare; the rest is for routines and for exchanges.
inline constexpr std::int64_t shared_storage_bytes = 32 << 10;
inline constexpr std::int64_t shared_storage_bytes_with_routines = 44 << 10;
// More than this would leave a multiprocessor short of threads.
inline constexpr std::int64_t shared_bytes_per_thread = 96;
inline constexpr std::int64_t scratch_budget_bytes = 512 << 20;
// Recursion and alloca have no bound in sight: room for this many frames, and this much more.
inline constexpr std::uint64_t assumed_recursion_depth = 16;
inline constexpr std::uint64_t unbounded_stack_bytes = 12 << 10;
// Several variables of unknown size must fit in that; a larger one goes to the heap.
inline constexpr std::int64_t max_dynamic_local_bytes = 2 << 10;

// Blocks.  Eight warps leave the scheduler free and keep a block's reduction short.
inline constexpr unsigned block_threads = 256;
// Rows of one block finish at different times, and the block's place is held until the last does.
inline constexpr unsigned row_block_threads = 128;
// A lone gang has the whole multiprocessor; 512 threads still get 128 registers each.
inline constexpr unsigned lone_gang_threads = 512;
// GCC's default, which a program that reads its own position may expect.
inline constexpr unsigned pinned_workers = 32;
// How many times to fill the device when each block has a cost of its own.  A partial result costs
// little, and more blocks even out the end; a window or scratch memory costs more.
inline constexpr std::int64_t waves_with_partials = 6;
inline constexpr std::int64_t waves_with_storage = 1;
// A short loop gets fewer blocks than that, so that each has this many turns to repay its cost, but
// still enough for this many waves.
inline constexpr std::int64_t turns_for_each_block = 8;
inline constexpr std::int64_t least_waves = 2;

// Teams of the OpenMP library.  The inner loops that they share are often short, and a team's
// members idle while its initial thread works, so there are many small ones: as many as a
// multiprocessor holds, with their spare warps.
inline constexpr unsigned team_threads = 128;
inline constexpr std::int64_t teams_per_multiprocessor = 12;

// Vector lengths for an inner loop.  Eight doubles are two sectors, the least that keeps loads
// efficient.
inline constexpr unsigned narrow_vector = 8;
inline constexpr std::int64_t max_trips_for_no_vector = 4;
inline constexpr std::int64_t max_trips_for_narrow_vector = 64;
inline constexpr std::int64_t min_trips_for_block_vector = 2048;
// A row that is read again should still be in the L1 cache, which a row for each warp would
// overflow.
inline constexpr std::int64_t min_trips_for_cached_rows = 1024;
// With fewer rows than this, a warp for each would leave the device idle.
inline constexpr std::int64_t rows_to_fill_device = 4096;

// Contiguous accesses by few threads beat scattered ones by many, down to about this many threads.
inline constexpr std::int64_t min_iterations_for_outer_lanes = 16384;

// Tiles.  While one block waits at a barrier another must have work, so registers leave room for
// two blocks of eight warps, or three of four, whose accumulators for the tensor cores need 168.
inline constexpr unsigned tiled_resident_blocks = 2;
inline constexpr unsigned mma_resident_blocks = 3;
inline constexpr std::uint64_t tile_bytes = 40 << 10;
inline constexpr std::size_t max_tiles = 4;
// Sixteen doubles are a cache line.
inline constexpr unsigned tile_depth = 16;
// Boxes of 64 x 64.  Larger ones fetch less, but spill, and fill the last wave less evenly.
inline constexpr unsigned mma_warps_across = 2;
inline constexpr unsigned mma_warps_down = 2;
// Sixteen copies of this many words, or thirty-two of a light body's one, fill half the registers.
inline constexpr std::size_t max_accumulator_words = 4;
inline constexpr std::size_t max_light_body_size = 24;
// With fewer boxes, most multiprocessors would have none.
inline constexpr std::int64_t min_boxes = 24;

// Atomics.  Each block clears and scans its windows, and a full multiprocessor has eight blocks.
inline constexpr std::int64_t window_bytes = 8 << 10;
inline constexpr std::size_t max_private_targets = 3;

// Transposed writes.  A full multiprocessor has room for this much from each thread, and keeps most
// of its L1 cache.
inline constexpr std::int64_t max_record_bytes = 48;
inline constexpr std::size_t min_record_members = 2;
// Each stands in the code twice.
inline constexpr std::size_t max_transposed_records = 32;

// Jamming.  Memory runs at full speed only with about this many bytes in flight for each thread.
inline constexpr std::size_t bytes_in_flight = 64;
inline constexpr unsigned max_streaming_copies = 4;
// A narrow vector's rows are short, so further copies would mostly be turned off.
inline constexpr unsigned max_narrow_copies = 2;
// For all dimensions together.
inline constexpr unsigned max_reusing_copies = 8;
inline constexpr std::size_t max_jammed_size = 600;
// Threads with a longer body than this finish unevenly, as those with inner loops do.
inline constexpr std::size_t max_size_for_large_blocks = 150;
// Each load in flight holds registers; beyond this many words occupancy falls.
inline constexpr std::size_t max_jammed_load_words = 64;
// Jam only if this many threads remain for each multiprocessor.
inline constexpr std::int64_t min_threads_after_jamming = 512;
// How much more an access counts for each loop around it.
inline constexpr unsigned loop_weight = 8;

}  // namespace gangway::cost
