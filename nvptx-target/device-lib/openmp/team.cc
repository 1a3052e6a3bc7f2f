// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// A kernel's start and end, `teams`, `parallel`, barriers and cancellation.
#include "nvptx-target/device-lib/openmp/team.h"

#include "nvptx-target/device-lib/services.h"

namespace gangway::openmp {

unsigned max_teams;
unsigned teams_thread_limit;

PER_TEAM Team team;
PER_TEAM Inheritance inheritance;
PER_TEAM Task* gangway_openmp_tasks[most_threads];

namespace {

PER_TEAM Member initial_task;
PER_TEAM Pool initial_pool;
PER_TEAM Pool team_pool;

// The constructs that `cancel` names.
enum Cancelled { parallel_region = 1, loop = 2, sections = 4, taskgroup = 8 };

#pragma omp declare target

void begin_member(Member& member, unsigned level, Pool& pool, const Inheritance& inherited) {
  member.level = level;
  if (has(controls)) member.controls = inherited.controls;
  member.is_final = member.is_explicit = false;
  current_task() = &member;
  if (has(tasking)) {
    member.pool = &pool;
    member.group = inherited.group;
    member.children = member.ready_children = 0;
    member.dependent_children = nullptr;
  }
  if (has(worksharing)) {
    member.holds_ticket = false;
    member.ticket = member.tickets_end = member.turns_end = 0;
    member.construct_memory = member.doacross = nullptr;
    begin_loop(member, inherited.loop);
  }
}

unsigned threads_for(unsigned requested) {
  if (!control(&Controls::allows_active_level)) return 1;
  if (requested == 0) requested = control(&Controls::threads);
  return requested == 0 ? team.thread_limit : smaller(requested, team.thread_limit);
}

// The low half of team.meeting counts the members still to come, and the high half the meetings.
constexpr unsigned half_bits = 16;

// Returns the meeting's number.
unsigned arrive() {
  fence<Scope::team>();
  const unsigned before = fetch_add(team.meeting, -1U);
  const unsigned number = before >> half_bits;
  if (before == (number << half_bits | 1)) {
    fence<Scope::team>();
    poke(team.meeting, (number + 1) << half_bits | peek(team.attending));
  }
  return number;
}

[[gnu::noinline]] void meet_in_software() {
  const unsigned number = arrive();
  wait_until([&] { return peek(team.meeting) >> half_bits != number; });
}

// Whether a `parallel` construct here is the outermost.
[[gnu::always_inline]] inline bool can_fork() {
  if (!gangway_hook_may_run_as(Runner::member)) return true;
  return gangway_hook_may_run_as(Runner::initial) && team.size == 0;
}

}  // namespace

// One thread's part in the outermost parallel region.  The compiler knows it by name, as all that
// members run is called from here.
extern "C" [[gnu::noinline]] void gangway_openmp_take_part() {
  const unsigned size = team.size;
  if (thread_index() < size) {
    Member member;
    if (has_tasks()) begin_member(member, 1, team_pool, inheritance);
    gangway_hook_run_parallel(team.body);
    if (has(tasking)) finish_tasks(team_pool);
    if (has(cancelling) && has(barriers)) {
      fetch_add(team.attending, -1U);
      arrive();
    }
  }
}

namespace {

void fork(unsigned body, unsigned size, const Inheritance& inherited) {
  needs(forking);
  gangway_hook_shares_stack();
  team.size = size;
  team.body = body;
  if (has(barriers)) team.attending = team.meeting = size;
  if (has_tasks()) inheritance = inherited;
  if (has(worksharing)) team.tickets = team.turn = team.arrivals = 0;
  if (has(tasking)) team_pool = {0, size, nullptr};
  if (has(cancelling)) team.is_cancelled = team.is_construct_cancelled = false;
  Task* const encountering = has_tasks() ? current_task() : nullptr;
  meet_block();
  if (gangway_hook_may_fill_block() && thread_index() == 0) gangway_openmp_take_part();
  meet_block();
  team.size = 0;
  if (has_tasks()) current_task() = encountering;
}

// The thread that completes a detached task may still hold the lock.
void close_pool(Pool& pool) {
  finish_tasks(pool);
  lock<Scope::team>(pool.lock);
}

// Returns the number of members.  The compiler makes a copy of each caller for each construct.
[[gnu::always_inline]] inline unsigned run_parallel(Outlined body, void* data, unsigned requested,
                                                    const Loop& loop, Word* reductions) {
  Taskgroup group{nullptr, reductions, 0, 0, false, true};
  Inheritance inherited{{}, reductions ? &group : nullptr, loop};
  if (has(controls)) inherited.controls = current_task()->controls;
  if (can_fork()) {
    gangway_hook_wants(requested);
    const unsigned size = threads_for(requested);
    if (reductions) allocate_reductions(reductions, size);
    fork(gangway_hook_post_parallel(body, data), size, inherited);
    return size;
  }
  needs(nesting);
  if (reductions) allocate_reductions(reductions, 1);
  Task* const encountering = current_task();
  Member member;
  Pool pool{0, 1, nullptr};
  begin_member(member, encountering->level + 1, pool, inherited);
  gangway_hook_call(body, data);
  if (has(tasking)) close_pool(pool);
  current_task() = encountering;
  return 1;
}

constexpr Loop no_loop{0, 0, 1, 0, 0, Schedule::fixed, false};

[[gnu::always_inline]] inline void run_parallel_loop(Outlined body, void* data, unsigned requested,
                                                     const Loop& loop) {
  needs(worksharing);
  run_parallel(body, data, requested, loop, nullptr);
}

// The members of a cancelled loop leave it with tickets unused.
void restart_worksharing() {
  team.is_construct_cancelled = false;
  if (!has(worksharing)) return;
  Member& member = current_member();
  member.holds_ticket = false;
  member.ticket = member.tickets_end = member.turns_end = team.tickets = team.turn = 0;
}

bool is_cancelled(int construct) {
  if ((construct & taskgroup) != 0 && has(tasking) && is_taskgroup_cancelled()) return true;
  if (level() != 1) return false;
  return peek((construct & (loop | sections)) != 0 ? team.is_construct_cancelled
                                                   : team.is_cancelled);
}

}  // namespace

// The hardware's barrier takes only whole warps, and would wait for members that `cancel` sent
// ahead.
void meet_members() {
  if (has(cancelling) || team.size % warp_threads != 0)
    meet_in_software();
  else
    meet_warps(team.size);
}

bool barrier() {
  Pool* const pool = has(tasking) ? current_task()->pool : nullptr;
  if (has(tasking)) finish_tasks(*pool);
  const bool is_shared = level() == 1;
  if (is_shared) meet_members();
  if (has(tasking)) fetch_add(pool->busy, 1U);
  if (!is_shared) return false;
  if (has(cancelling)) restart_worksharing();
  if (has(tasking | cancelling)) meet_members();
  return has(cancelling) && peek(team.is_cancelled);
}

extern "C" {

// Returns true in the initial thread, and in the others once the region has ended.
bool gangway_openmp_enter(unsigned thread_limit) {
  const bool has_spare_warp =
      !gangway_hook_may_fill_block() || thread_limit + warp_threads <= most_threads;
  const unsigned initial = has_spare_warp ? block_threads() - warp_threads : 0;
  if (!has(forking) || thread_index() == initial) {
    team.number = team.size = 0;
    team.count = 1;
    team.thread_limit = thread_limit;
    if (has(tasking)) initial_pool = {0, 1, nullptr};
    if (has_tasks()) begin_member(initial_task, 0, initial_pool, {default_controls, {}, no_loop});
    return true;
  }
  if (has_spare_warp && thread_index() > initial) return false;
  for (meet_block(); team.size != 0; meet_block()) {
    gangway_openmp_take_part();
    meet_block();
  }
  return false;
}

void gangway_openmp_leave() {
  if (has(tasking)) close_pool(initial_pool);
  if (has(forking)) meet_block();
}

// A block runs one team after another while this returns true.
bool GOMP_teams4(unsigned /*fewest*/, unsigned most, unsigned thread_limit, bool is_first) {
  needs(league);
  gangway_hook_wants(thread_limit);
  if (thread_limit == 0) thread_limit = teams_thread_limit;
  if (most == 0) most = smaller(max_teams, block_count());
  if (thread_limit != 0) team.thread_limit = smaller(team.thread_limit, thread_limit);
  if (has(controls)) initial_task.controls = default_controls;
  team.count = most != 0 ? most : block_count();
  team.number = is_first ? block_index() : team.number + block_count();
  return team.number < team.count;
}

void GOMP_parallel(Outlined body, void* data, unsigned threads, unsigned /*flags*/) {
  run_parallel(body, data, threads, no_loop, nullptr);
}

unsigned GOMP_parallel_reductions(Outlined body, void* data, unsigned threads, unsigned /*flags*/) {
  needs(tasking);
  return run_parallel(body, data, threads, no_loop, *static_cast<Word**>(data));
}

void GOMP_parallel_sections(Outlined body, void* data, unsigned threads, unsigned count,
                            unsigned /*flags*/) {
  run_parallel_loop(body, data, threads, sections_loop(count));
}

#define PARALLEL_LOOP(NAME, SCHEDULE)                                                       \
  void GOMP_parallel_loop_##NAME(Outlined body, void* data, unsigned threads, long start,   \
                                 long end, long step, long chunk, unsigned /*flags*/) {     \
    run_parallel_loop(body, data, threads,                                                  \
                      scheduled(signed_loop(start, end, step), Schedule::SCHEDULE, chunk)); \
  }
#define PARALLEL_RUNTIME_LOOP(NAME)                                                       \
  void GOMP_parallel_loop_##NAME(Outlined body, void* data, unsigned threads, long start, \
                                 long end, long step, unsigned /*flags*/) {               \
    run_parallel_loop(body, data, threads,                                                \
                      scheduled(signed_loop(start, end, step), Schedule::runtime, 0));    \
  }

PARALLEL_LOOP(static, fixed)
PARALLEL_LOOP(dynamic, dynamic)
PARALLEL_LOOP(nonmonotonic_dynamic, dynamic)
PARALLEL_LOOP(guided, guided)
PARALLEL_LOOP(nonmonotonic_guided, guided)
PARALLEL_RUNTIME_LOOP(runtime)
PARALLEL_RUNTIME_LOOP(nonmonotonic_runtime)
PARALLEL_RUNTIME_LOOP(maybe_nonmonotonic_runtime)

bool GOMP_barrier_cancel() {
  needs(barriers);
  return barrier();
}

void GOMP_barrier() { GOMP_barrier_cancel(); }

bool GOMP_cancellation_point(int construct) { return has(cancelling) && is_cancelled(construct); }

bool GOMP_cancel(int construct, bool condition) {
  needs(cancelling);
  if (!gangway_cancellation()) return false;
  if (!condition) return is_cancelled(construct);
  if (construct == taskgroup) {
    if (has(tasking)) cancel_taskgroup();
  } else if (level() == 1) {
    poke(construct == parallel_region ? team.is_cancelled : team.is_construct_cancelled, true);
  }
  return true;
}
}

#pragma omp end declare target

}  // namespace gangway::openmp
