// SPDX-License-Identifier: GPL-3.0-or-later
// The polyhedral stage's part of the cost model.
#pragma once

#include "nvptx-target/cost-model.h"

namespace gangway::cost {

// Compile time.  isl does about three million operations a second.
inline constexpr unsigned long max_isl_operations = 3'000'000;
// For each operation on sets.  An answer takes about a kilobyte.
inline constexpr std::size_t max_remembered_answers = 2048;
// Each written array is compared with every other, perhaps in the guard too.
inline constexpr std::size_t max_array_pairs = 250'000;
inline constexpr unsigned max_affine_pieces = 8;
inline constexpr unsigned max_affine_steps = 200;
inline constexpr std::size_t max_subscript_terms = 48;
inline constexpr std::size_t max_array_rank = 15;  // Fortran's
inline constexpr std::size_t max_scheduled_statements = 24;
inline constexpr std::size_t max_loop_choices = 6;
inline constexpr int max_tried_loops = 40;
// Enough for a stencil that reaches two points to each side.
inline constexpr std::int64_t max_skew = 8;
// Unsigned arithmetic with a larger factor is a hash, which is meant to wrap.
inline constexpr std::int64_t max_wrapping_factor = 1 << 20;

// Two constant coefficients belong to different dimensions if one is this many times the other.
inline constexpr std::int64_t least_row_length = 4;
// The device's copy of a host array keeps its alignment up to this, so that rows which fill whole
// sectors still do.
inline constexpr std::int64_t kept_alignment = 64;

// The scheduler's estimates, in microseconds, for a GPU like the H100.
inline constexpr double nominal_trips = 1024;
inline constexpr double launch_time = 3;
inline constexpr double barrier_time = 0.5;
inline constexpr double update_latency = 0.4;      // a load and a store that the next ones wait for
inline constexpr double update_throughput = 8e-6;  // the same, with the whole device at work
inline constexpr double accumulation_gain = 8;     // loads overlap when no store is between them
inline constexpr double tiling_gain = 8;           // a tile of a product shares its loads
// The estimates are rough, so the program's own order stays unless another is this much better.
inline constexpr double least_gain = 1.5;

// Loops whose ends differ by a stencil's radius are as good as equal.
inline constexpr std::int64_t max_fused_overhang = 4;
// Lanes whose addresses are this close share sectors.
inline constexpr std::int64_t max_neighbour_bytes = 32;

// Longer chains of the host's arithmetic, such as the extent of an array over many loops, reach a
// kernel as arguments.
inline constexpr unsigned max_repeated_depth = 32;

// Every thread may get a copy of a work array; a larger one has parallelism enough inside it.
inline constexpr std::int64_t max_work_array_bytes = 16 << 10;

// One gang runs this many iterations in about the time of a launch.
inline constexpr std::int64_t max_trips_for_lone_gang = 8192;
inline constexpr std::int64_t max_tree_levels = 64;
// So few iterations are better as launches of their inner loops than as gangs.
inline constexpr std::uint64_t max_trips_left_to_plan = 16;
inline constexpr std::int64_t threads_to_fill_device = 32768;
// With fewer rows than that, a second kernel gives lanes to the inner loops.  Each of those then
// takes about a hundred instructions, so that many would make it too large to be worth compiling.
inline constexpr std::size_t max_loops_in_second_kernel = 256;

// The gain from offloading a plain loop.  The host's figure is that of vectorised code, and the
// transfers' that of pageable memory.
inline constexpr std::int64_t host_instructions_per_nanosecond = 10;
inline constexpr std::int64_t thread_nanoseconds = 10;  // for one instruction
inline constexpr std::int64_t device_threads = 131072;
inline constexpr std::int64_t launch_nanoseconds = 4000;
inline constexpr std::int64_t offload_nanoseconds = 300'000;
inline constexpr std::int64_t bytes_per_nanosecond = 3;

}  // namespace gangway::cost
