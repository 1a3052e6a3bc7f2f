// SPDX-License-Identifier: GPL-3.0-or-later
// The data and the checksums of generated programs, in both languages.
#include <stdint.h>
#include <stdio.h>

// A type's code is its size, plus 10 if it is unsigned or 20 if it is floating.
#define TYPES(X) \
  X(1, int8_t)   \
  X(2, int16_t)  \
  X(4, int32_t)  \
  X(8, int64_t)  \
  X(11, uint8_t) \
  X(12, uint16_t) X(14, uint32_t) X(18, uint64_t) X(24, float) X(28, double)

static uint64_t mix(uint64_t state, uint64_t value) {
  state = (state ^ value) * 0x9e3779b97f4a7c15u;
  return state ^ state >> 29;
}

void fill(void* data, int type, int count, int bound, int seed) {
  static uint64_t state;
  static int current_seed = -1;
  if (seed != current_seed) state = current_seed = seed;
  const int lowest = type / 10 == 1 ? 0 : -bound;
  for (int i = 0; i < count; i++) {
    state = mix(state, i + 1);
    const int value = lowest + (int)((state >> 32) * (bound - lowest + 1) >> 32);
#define STORE(code, T) \
  if (type == code) ((T*)data)[i] = value;
    TYPES(STORE)
  }
}

void report(const void* data, int type, int count, const char* name, int seed) {
  uint64_t sum = 1;
  for (int i = 0; i < count; i++) {
#define LOAD(code, T) \
  if (type == code) sum = mix(sum + i, (int64_t)((const T*)data)[i]);
    TYPES(LOAD)
  }
  printf("%d %s %016lx\n", seed, name, sum);
  fflush(stdout);
}
