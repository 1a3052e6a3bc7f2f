// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// GCC's atomic builtins of 16 bytes, for which most GPUs have no instruction.  They take a lock,
// which makes them sequentially consistent whatever order is asked for.
#include <stdbool.h>
#include <stdint.h>

typedef unsigned __int128 Word;

enum Change { keep, replace, replace_if_expected, add, subtract, bit_and, bit_or, bit_xor };
enum { lock_count = 256 };

#pragma omp declare target

static int locks[lock_count];

static Word changed(Word old, enum Change change, Word value, Word expected) {
  switch (change) {
    case replace: return value;
    case replace_if_expected: return old == expected ? value : old;
    case add: return old + value;
    case subtract: return old - value;
    case bit_and: return old & value;
    case bit_or: return old | value;
    case bit_xor: return old ^ value;
    default: return old;
  }
}

// Gives the old value.  The holder of the lock does not leave the loop before it has given the lock
// back, so it never waits for the other lanes of its warp.
__attribute__((noinline)) static Word modify(volatile Word* place, enum Change change, Word value,
                                             Word expected) {
  int* lock = &locks[(uintptr_t)place / sizeof(Word) % lock_count];
  Word old = 0;
  for (volatile bool is_done = false; !is_done;) {
    if (__atomic_exchange_n(lock, 1, __ATOMIC_ACQUIRE)) continue;
    old = *place;
    if (change != keep) *place = changed(old, change, value, expected);
    __atomic_store_n(lock, 0, __ATOMIC_RELEASE);
    is_done = true;
  }
  return old;
}

// C lets no function have the name of a builtin.
#define DEFINE(RESULT, NAME, ...)                                     \
  RESULT device##NAME(Word* place, __VA_ARGS__) __asm__(#NAME "_16"); \
  RESULT device##NAME(Word* place, __VA_ARGS__)
#define ORDER int order __attribute__((unused))
#define DEFINE_UPDATE(NAME, CHANGE)                                    \
  DEFINE(Word, __atomic_fetch_##NAME, Word value, ORDER) {             \
    return modify(place, CHANGE, value, 0);                            \
  }                                                                    \
  DEFINE(Word, __atomic_##NAME##_fetch, Word value, ORDER) {           \
    return changed(modify(place, CHANGE, value, 0), CHANGE, value, 0); \
  }

DEFINE_UPDATE(add, add)
DEFINE_UPDATE(sub, subtract)
DEFINE_UPDATE(and, bit_and)
DEFINE_UPDATE(or, bit_or)
DEFINE_UPDATE(xor, bit_xor)

DEFINE(Word, __atomic_load, ORDER) { return modify(place, keep, 0, 0); }
DEFINE(void, __atomic_store, Word value, ORDER) { modify(place, replace, value, 0); }
DEFINE(Word, __atomic_exchange, Word value, ORDER) { return modify(place, replace, value, 0); }
DEFINE(Word, __sync_val_compare_and_swap, Word expected, Word value) {
  return modify(place, replace_if_expected, value, expected);
}

#pragma omp end declare target
