// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// The state of a team, which is one block of the GPU.
//
// Its initial thread runs the region's sequential part, in a spare warp if there is one.  The other
// threads wait for it to start a parallel region, whose members they then are.  A parallel region
// inside another has one member, the thread that meets it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "nvptx-target/device-lib/hardware.h"
#include "nvptx-target/openmp/hooks.h"

namespace gangway::openmp {

using Word = std::uint64_t;
using Outlined = void (*)(void*);

// The values of omp_sched_t.
enum class Schedule : unsigned { runtime, fixed, dynamic, guided, automatic };
inline constexpr unsigned monotonic_modifier = 0x80000000U;

// The control variables that each task has.
struct Controls {
  unsigned threads;  // 0 for as many as there are
  unsigned schedule;
  int chunk;
  int default_device;  // as a difference from this device's number
  bool is_dynamic;
  bool allows_active_level;
  Word allocator;
};

// Neighbouring threads should touch neighbouring memory, so `schedule(runtime)` is `static, 1`.
inline constexpr Controls default_controls{
    0, static_cast<unsigned>(Schedule::fixed), 1, 0, false, true, 1};

struct Task;
struct Job;

struct Taskgroup {
  Taskgroup* outer;
  Word* reductions;     // as GCC lays them out, or null
  unsigned unfinished;  // of its tasks
  unsigned ready;       // those of them that wait for a thread
  bool is_cancelled;
  bool is_implicit;  // it only holds reductions, and `cancel taskgroup` means an outer one
};

// The explicit tasks of one parallel region.
struct Pool {
  unsigned lock;
  // Unfinished tasks, plus the members that are not at a barrier.
  unsigned busy;
  Job* ready;
};

struct Task {
  Controls controls;
  unsigned level;  // 0 outside parallel regions
  bool is_final;
  bool is_explicit;
  Pool* pool;
  Taskgroup* group;
  unsigned children;        // unfinished ones
  unsigned ready_children;  // those of them that wait for a thread
  Job* dependent_children;  // those of them that have `depend` clauses, newest first
};

// A worksharing loop, whose iterations count from 0.
struct Loop {
  Word start;
  Word end;
  Word step;
  Word trips;
  Word chunk;  // 0 for one block to each member
  Schedule schedule;
  bool is_ordered;
};

// An implicit task, with its place in the region's worksharing constructs.
struct Member : Task {
  Loop loop;
  Word chunks;  // in that loop
  Word chunk_number;
  bool has_chunk;
  // See worksharing.cc for tickets and turns.
  bool holds_ticket;
  Word ticket;
  Word tickets_end;
  Word turns_end;
  void* construct_memory;  // from share_memory(), until the construct ends
  Word* doacross;
};

struct Team {
  unsigned number;
  unsigned count;
  unsigned thread_limit;

  // The outermost parallel region.
  unsigned size;  // 0 while there is none
  unsigned body;
  unsigned attending;  // the members that have not left
  unsigned meeting;    // see meet_in_software()
  unsigned tickets;
  unsigned turn;
  unsigned arrivals;
  void* published;
  bool is_cancelled;
  bool is_construct_cancelled;
};

// What a `parallel` construct gives its members.
struct Inheritance {
  Controls controls;
  Taskgroup* group;
  Loop loop;  // of a combined construct, or with no trips
};

#pragma omp declare target

// The device's control variables, which bound a `teams` construct without clauses; 0 for no bound.
extern unsigned max_teams;
extern unsigned teams_thread_limit;

extern Team team;
extern Inheritance inheritance;
// Each thread's current task.  The compiler cuts this array to the block's size.
extern "C" Task* gangway_openmp_tasks[most_threads];

// These two must be inlined, so that their hooks get constants.
[[gnu::always_inline]] inline void needs(unsigned features) { gangway_hook_needs(features); }
[[gnu::always_inline]] inline bool has(unsigned features) { return gangway_hook_has(features); }

// Without these features, threads have no current task.
inline bool has_tasks() { return has(nesting | worksharing | tasking | controls); }
inline Task*& current_task() { return gangway_openmp_tasks[thread_index()]; }
// Worksharing constructs stand only in implicit tasks.
inline Member& current_member() { return *static_cast<Member*>(current_task()); }

template <class T>
[[gnu::always_inline]] inline T control(T Controls::*variable) {
  return has(controls) ? current_task()->controls.*variable : default_controls.*variable;
}

inline unsigned level() {
  needs(team_state);
  return has(nesting) ? current_task()->level : has(forking) && team.size != 0;
}
inline unsigned member_number() { return level() == 1 ? thread_index() : 0; }
inline unsigned member_count() { return level() == 1 ? team.size : 1; }

// Waits for the other members of the outermost parallel region, but not for its tasks.
void meet_members();

inline Word divided_up(Word a, Word b) { return a / b + (a % b != 0); }

// A barrier of the current parallel region.  Returns whether that is cancelled.
bool barrier();

// From the heap; the program ends if that is used up.
void* allocate(std::size_t bytes, std::size_t alignment = 1);
void* allocate_zeroed(std::size_t bytes, std::size_t alignment = 1);

// All members call this together, and get the same zeroed memory.  Each must give it back.
void* share_memory(std::size_t bytes, std::size_t alignment);
void release_shared_memory(void* memory);

Loop signed_loop(long start, long end, long step);
Loop unsigned_loop(bool is_up, Word start, Word end, Word step);
// Gives the loop a schedule, which for Schedule::runtime is the current task's.
Loop scheduled(Loop loop, Schedule schedule, Word chunk);
// Its variable is the number of a section, from 1.
Loop sections_loop(unsigned count);
void begin_loop(Member& member, const Loop& loop);
// The member's next range of the loop's variable.
bool next_chunk(Word* from, Word* to);

// Counts this member out of the pool, then runs tasks until nothing is left in it.
void finish_tasks(Pool& pool);
bool is_taskgroup_cancelled();
void cancel_taskgroup();

void begin_taskgroup(bool is_implicit);
void end_taskgroup();
// Makes a copy of each of these reductions' variables for each of `members`.
void allocate_reductions(Word* reductions, unsigned members);
// For a worksharing construct: all members call it.
void begin_shared_reductions(Word* reductions);

#pragma omp end declare target

}  // namespace gangway::openmp
