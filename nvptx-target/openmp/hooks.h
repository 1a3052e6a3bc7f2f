// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// What the OpenMP device library and the compiler say to each other.  A hook is a function that
// nothing defines: the passes of this folder replace each call, as they know the whole region.
#pragma once

namespace gangway::openmp {

// A region gets the code and state for only those features that it can reach.
enum Feature : unsigned {
  team_state = 1U << 0,  // implied by all the others
  league = 1U << 1,      // a `teams` construct
  forking = 1U << 2,     // an outermost `parallel` construct
  nesting = 1U << 3,     // one inside another
  barriers = 1U << 4,
  worksharing = 1U << 5,  // beyond the static loops that GCC writes out
  tasking = 1U << 6,
  detaching = 1U << 7,
  cancelling = 1U << 8,
  controls = 1U << 9,  // the program sets a control variable, or asks which task it is in
};

// Who runs a piece of code: a team's initial thread, or the members of a parallel region.
enum class Runner : unsigned { initial, member };

inline constexpr unsigned warp_threads = 32;
inline constexpr unsigned most_threads = 1024;

extern "C" {

// For the library's entry points.  Each argument but `threads`, `number` and the data must be a
// constant, or a parameter that GCC passes a constant for.
void gangway_hook_needs(unsigned features);
// Whether the region needs any of these.
bool gangway_hook_has(unsigned features);
bool gangway_hook_may_run_as(Runner runner);
// Direct calls.
void gangway_hook_call(void (*function)(void*), void* data);
void gangway_hook_copy(void (*copy)(void*, void*), void* to, void* data);
// The first of each pair gives a number, by which another thread of the team can run the function.
// A parallel region's data waits in a shared variable of its own.
unsigned gangway_hook_post_parallel(void (*function)(void*), void* data);
void gangway_hook_run_parallel(unsigned number);
unsigned gangway_hook_post_task(void (*function)(void*));
void gangway_hook_run_task(unsigned number, void* data);

// From here on, other threads may reach the variables of this function and of its callers.
void gangway_hook_shares_stack();
// The program asks for this many threads in a team, or for the default if that is 0.
void gangway_hook_wants(unsigned threads);
// Whether a team may be so large that no warp is left for its initial thread.
bool gangway_hook_may_fill_block();
}

}  // namespace gangway::openmp
