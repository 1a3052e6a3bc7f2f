// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// The routines that ask about the team, and those of the control variables.
#include "nvptx-target/device-lib/openmp/fortran.h"
#include "nvptx-target/device-lib/openmp/team.h"
#include "nvptx-target/device-lib/services.h"

using namespace gangway::openmp;
using gangway::thread_index;

#pragma omp declare target

namespace {

const Team& own_team() {
  needs(team_state);
  return team;
}

Controls& own_controls() {
  needs(controls);
  return current_task()->controls;
}

bool is_active() { return level() != 0 && team.size > 1; }

unsigned max_threads() {
  const unsigned wanted = control(&Controls::threads);
  return wanted != 0 ? wanted : own_team().thread_limit;
}

bool has_level(int wanted) { return wanted >= 0 && static_cast<unsigned>(wanted) <= level(); }

}  // namespace

ROUTINE(int, omp_get_team_num, own_team().number)
ROUTINE(int, omp_get_num_teams, own_team().count)
ROUTINE(int, omp_get_thread_limit, own_team().thread_limit)
ROUTINE(int, omp_get_num_procs, own_team().thread_limit)
ROUTINE(int, omp_get_thread_num, member_number())
ROUTINE(int, omp_get_num_threads, member_count())
ROUTINE(int, omp_get_level, level())
ROUTINE(int, omp_get_active_level, is_active())
ROUTINE(int, omp_in_parallel, is_active())
ROUTINE(int, omp_in_final, has(tasking) && current_task()->is_final)
ROUTINE(int, omp_in_explicit_task, has(tasking) && current_task()->is_explicit)

ROUTINE_OF_INT(int, omp_get_ancestor_thread_num, int wanted) {
  return !has_level(wanted) ? -1 : wanted == 1 ? static_cast<int>(thread_index()) : 0;
}

ROUTINE_OF_INT(int, omp_get_team_size, int wanted) {
  return !has_level(wanted) ? -1 : wanted == 1 ? static_cast<int>(team.size) : 1;
}

ROUTINE(int, omp_get_max_threads, max_threads())
ROUTINE_OF_INT(void, omp_set_num_threads, int count) {
  gangway_hook_wants(count);
  own_controls().threads = count > 0 ? count : 1;
}

ROUTINE(int, omp_get_max_teams, max_teams)
ROUTINE_OF_INT(void, omp_set_num_teams, int count) {
  if (count >= 0) max_teams = count;
}
ROUTINE(int, omp_get_teams_thread_limit, teams_thread_limit)
ROUTINE_OF_INT(void, omp_set_teams_thread_limit, int limit) {
  if (limit >= 0) teams_thread_limit = limit;
}

ROUTINE(int, omp_get_dynamic, control(&Controls::is_dynamic))
ROUTINE_OF_INT(void, omp_set_dynamic, int allowed) { own_controls().is_dynamic = allowed != 0; }

ROUTINE(int, omp_get_max_active_levels, control(&Controls::allows_active_level))
ROUTINE_OF_INT(void, omp_set_max_active_levels, int levels) {
  if (levels >= 0) own_controls().allows_active_level = levels > 0;
}
ROUTINE_OF_INT(void, omp_set_nested, int allowed) {
  if (allowed != 0) own_controls().allows_active_level = true;
}

ROUTINE(int, omp_get_default_device, control(&Controls::default_device) + gangway_device_number())
ROUTINE_OF_INT(void, omp_set_default_device, int device) {
  own_controls().default_device = device - gangway_device_number();
}

extern "C" {

void omp_set_schedule(unsigned schedule, int chunk) {
  const auto kind = static_cast<Schedule>(schedule & ~monotonic_modifier);
  if (kind < Schedule::fixed || kind > Schedule::automatic) return;
  own_controls().schedule = schedule;
  own_controls().chunk = chunk > 0 ? chunk : kind == Schedule::fixed ? 0 : 1;
}

void omp_set_schedule_(const unsigned* schedule, const int* chunk) {
  omp_set_schedule(*schedule, *chunk);
}

void omp_set_schedule_8_(const unsigned* schedule, const long* chunk) {
  omp_set_schedule(*schedule, clamped(*chunk));
}

void omp_get_schedule(unsigned* schedule, int* chunk) {
  *schedule = control(&Controls::schedule);
  *chunk = control(&Controls::chunk);
}

// GCC's Fortran module has no name for the modifier.
void omp_get_schedule_(unsigned* schedule, int* chunk) {
  omp_get_schedule(schedule, chunk);
  *schedule &= ~monotonic_modifier;
}

void omp_get_schedule_8_(unsigned* schedule, long* chunk) {
  int narrow = 0;
  omp_get_schedule_(schedule, &narrow);
  *chunk = narrow;
}

ROUTINE(Word, omp_get_default_allocator, control(&Controls::allocator))

void omp_set_default_allocator(Word allocator) {
  own_controls().allocator = allocator != 0 ? allocator : default_controls.allocator;
}

void omp_set_default_allocator_(const Word* allocator) { omp_set_default_allocator(*allocator); }
}

#pragma omp end declare target
