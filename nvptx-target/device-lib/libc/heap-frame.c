// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// The compiler calls these for local variables that cannot be on the stack.  `top` is a variable of
// the function, and starts null.
#include <stdlib.h>

#include "nvptx-target/device-lib/services.h"

struct Block {
  struct Block* below;
};

#pragma omp declare target

// The alignment leaves room for the link.
__attribute__((noinline)) void* gangway_push_variable(struct Block** top, size_t bytes,
                                                      size_t alignment) {
  struct Block* block = aligned_alloc(alignment, alignment + bytes);
  if (block == NULL)
    gangway_fail(1, "no room for a local variable of %lu bytes; raise GANGWAY_HEAP_SIZE", bytes);
  block->below = *top;
  *top = block;
  return (char*)block + alignment;
}

__attribute__((noinline)) void gangway_pop_variables(struct Block** top, const struct Block* kept) {
  while (*top != kept) {
    struct Block* block = *top;
    *top = block->below;
    free(block);
  }
}

#pragma omp end declare target
