// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// Locks and `critical`.  They hold among all threads of the device, not only those of one team, and
// all but nestable locks serve any kernel.
#include "nvptx-target/device-lib/openmp/team.h"

namespace gangway::openmp {

// The compiler clears the first where a kernel uses it.
extern "C" {
PER_TEAM unsigned gangway_openmp_team_lock;
}
static PER_TEAM bool holds_device_lock;

#pragma omp declare target

namespace {

TicketLock atomic_lock;
TicketLock critical_lock;

// A nestable lock is one word, as Fortran's has room for no more: its owner above its depth.
constexpr unsigned depth_bits = 16;
constexpr Word depth_mask = (Word{1} << depth_bits) - 1;

// An implicit task may be on the stack, whose addresses are the same for all threads.
Word task_identity() {
  needs(controls);
  const Task* task = current_task();
  if (task->is_explicit) return reinterpret_cast<Word>(task) / alignof(Task) * 2;
  constexpr Word most_levels = 64;
  const Word thread = Word{block_index()} * most_threads + thread_index();
  return (thread * most_levels + task->level % most_levels) * 2 + 1;
}

// Returns the new depth, or 0.
int try_nest_lock(Word& word) {
  const Word owner = task_identity() << depth_bits;
  Word seen = peek(word);
  if ((seen & ~depth_mask) == owner) {
    poke(word, seen + 1);
    return static_cast<int>(seen & depth_mask) + 1;
  }
  if (seen != 0 || !__atomic_compare_exchange_n(&word, &seen, owner + 1, false, __ATOMIC_RELAXED,
                                                __ATOMIC_RELAXED))
    return 0;
  fence<Scope::device>();
  return 1;
}

void nest_lock(Word& word) {
  for (Backoff backoff; try_nest_lock(word) == 0;) backoff.pause();
}

void nest_unlock(Word& word) {
  const Word seen = peek(word);
  fence<Scope::device>();
  poke(word, (seen & depth_mask) == 1 ? 0 : seen - 1);
}

}  // namespace

extern "C" {

void GOMP_atomic_start() { atomic_lock.enter(); }
void GOMP_atomic_end() { atomic_lock.leave(); }

// The same in a team, whose threads then go to the device's lock one at a time, if at all.
[[gnu::noinline]] void gangway_openmp_lock(bool is_for_device) {
  lock<Scope::team>(gangway_openmp_team_lock);
  holds_device_lock = is_for_device;
  if (is_for_device) GOMP_atomic_start();
}

[[gnu::noinline]] void gangway_openmp_unlock() {
  if (holds_device_lock) GOMP_atomic_end();
  unlock<Scope::team>(gangway_openmp_team_lock);
}

void GOMP_critical_start() { critical_lock.enter(); }
void GOMP_critical_end() { critical_lock.leave(); }
// GCC makes a zeroed pointer for each name, which has room for this.
void GOMP_critical_name_start(TicketLock* lock) { lock->enter(); }
void GOMP_critical_name_end(TicketLock* lock) { lock->leave(); }

// A lock is passed by reference in both languages.
#define LOCK_ROUTINE(RESULT, NAME, LOCK, ACTION)                \
  RESULT NAME([[maybe_unused]] LOCK& word) { return (ACTION); } \
  RESULT NAME##_(LOCK& word) { return NAME(word); }

LOCK_ROUTINE(void, omp_init_lock, unsigned, poke(word, 0U))
LOCK_ROUTINE(void, omp_destroy_lock, unsigned, void())
LOCK_ROUTINE(void, omp_set_lock, unsigned, lock<Scope::device>(word))
LOCK_ROUTINE(void, omp_unset_lock, unsigned, unlock<Scope::device>(word))
LOCK_ROUTINE(int, omp_test_lock, unsigned, try_lock<Scope::device>(word))
LOCK_ROUTINE(void, omp_init_nest_lock, Word, poke(word, 0U))
LOCK_ROUTINE(void, omp_destroy_nest_lock, Word, void())
LOCK_ROUTINE(void, omp_set_nest_lock, Word, nest_lock(word))
LOCK_ROUTINE(void, omp_unset_nest_lock, Word, nest_unlock(word))
LOCK_ROUTINE(int, omp_test_nest_lock, Word, try_nest_lock(word))
}

#pragma omp end declare target

}  // namespace gangway::openmp
