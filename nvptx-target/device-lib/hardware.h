// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// What the library needs of the GPU: positions, fences, waiting and locks.
#pragma once

// A variable in shared memory, which has no initial value.
#define PER_TEAM __attribute__((section(".gangway.shared")))

namespace gangway {

#pragma omp declare target

template <class T>
inline T smaller(T a, T b) {
  return a < b ? a : b;
}

#define SPECIAL_REGISTER(FUNCTION, NAME)              \
  inline unsigned FUNCTION() {                        \
    unsigned value;                                   \
    __asm__("mov.u32 %0, %%" NAME ";" : "=r"(value)); \
    return value;                                     \
  }

SPECIAL_REGISTER(thread_index, "tid.x")
SPECIAL_REGISTER(block_threads, "ntid.x")
SPECIAL_REGISTER(block_index, "ctaid.x")
SPECIAL_REGISTER(block_count, "nctaid.x")
SPECIAL_REGISTER(lane_index, "laneid")
// These two may change while a thread runs.
SPECIAL_REGISTER(warp_slot, "warpid")
SPECIAL_REGISTER(multiprocessor_index, "smid")

inline void meet_block() { __asm__ volatile("barrier.sync 0;" ::: "memory"); }

// Waits for the block's first `threads`, which are whole warps.
inline void meet_warps(unsigned threads) {
  __asm__ volatile("barrier.sync 1, %0;" : : "r"(threads) : "memory");
}

// Lets the other lanes of the warp run.
inline void sleep(unsigned nanoseconds) {
  __asm__ volatile("nanosleep.u32 %0;" : : "r"(nanoseconds) : "memory");
}

// The threads that must see a write.  A fence for one team costs far less.
enum class Scope { team, device };

template <Scope scope>
inline void fence() {
  if (scope == Scope::team)
    __asm__ volatile("fence.acq_rel.cta;" ::: "memory");
  else
    __asm__ volatile("fence.acq_rel.gpu;" ::: "memory");
}

template <class T>
inline T peek(const T& word) {
  return __atomic_load_n(&word, __ATOMIC_RELAXED);
}

template <class T, class Value>
inline void poke(T& word, Value value) {
  __atomic_store_n(&word, value, __ATOMIC_RELAXED);
}

template <class T, class Value>
inline T fetch_add(T& word, Value value) {
  return __atomic_fetch_add(&word, value, __ATOMIC_RELAXED);
}

// Threads that sleep for the same time wake together, and only one of them can then take a lock. So
// no pause is long.
class Backoff {
 public:
  void pause() {
    sleep(nanoseconds_);
    if (nanoseconds_ < longest) nanoseconds_ *= 2;
  }

 private:
  static constexpr unsigned longest = 256;
  unsigned nanoseconds_ = 32;
};

// Afterwards this thread sees what the team's other threads wrote before they made it true.
template <class Condition>
inline void wait_until(Condition is_true) {
  for (Backoff backoff; !is_true();) backoff.pause();
  fence<Scope::team>();
}

// A lock is a word that is zero while it is free.
template <Scope scope>
inline bool try_lock(unsigned& word) {
  if (peek(word) != 0 || __atomic_exchange_n(&word, 1, __ATOMIC_RELAXED) != 0) return false;
  fence<scope>();
  return true;
}

template <Scope scope>
inline void lock(unsigned& word) {
  for (Backoff backoff; !try_lock<scope>(word);) backoff.pause();
}

template <Scope scope>
inline void unlock(unsigned& word) {
  fence<scope>();
  poke(word, 0U);
}

// For the locks that every thread of the device may want at once.  Each knows how many are ahead of
// it, and sleeps instead of crowding the memory system.
struct TicketLock {
  unsigned next_ticket;
  unsigned served;

  void enter() {
    constexpr unsigned awake = 64;  // two warps
    constexpr unsigned nanoseconds_each = 128;
    constexpr unsigned longest_queue = 4096;  // a sleep has at most a millisecond
    const unsigned ticket = fetch_add(next_ticket, 1U);
    while (const unsigned ahead = ticket - peek(served))
      sleep(ahead > awake ? smaller(ahead - awake, longest_queue) * nanoseconds_each : 0);
    fence<Scope::device>();
  }

  void leave() {
    fence<Scope::device>();
    fetch_add(served, 1U);
  }
};

#pragma omp end declare target

}  // namespace gangway
