// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// The malloc family, in the heap that the runtime sets aside.
//
// Blocks hold 16 bytes times a power of two.  They are cut from the unused end of the heap, and
// once freed they wait in a lock-free list for their size.  There are many shards of such lists,
// because a hundred thousand threads may allocate at one time.  Blocks never join, so what is
// cut is lost to larger sizes, and a freed block of any shard is better.
#include <errno.h>
#include <stddef.h>

#include "nvptx-target/device-lib/services-internal.h"

enum { unit = 16 };

// It stands just before what malloc returns.
struct Header {
  uint32_t size;   // the block holds `unit << size` bytes
  uint32_t next;   // in a free list: the next block's distance from the heap's start, in units
  uint64_t shift;  // of this copy from the real header, where the block was aligned further
};

#pragma omp declare target

static struct GangwayHeap* heap(void) {
  __asm__ volatile(GANGWAY_HEAP_MARKER);
  return &services()->heap;
}

static unsigned own_shard(void) {
  unsigned lane;
  unsigned worker;
  unsigned gang;
  __asm__("mov.u32 %0, %%tid.x;" : "=r"(lane));
  __asm__("mov.u32 %0, %%tid.y;" : "=r"(worker));
  __asm__("mov.u32 %0, %%ctaid.x;" : "=r"(gang));
  return (lane + 37 * worker + 331 * gang) % gangway_heap_shards;
}

// The low half of a list's head names its first block.  The high half counts changes, so that a
// block that left and came back isn't mistaken for one that stayed.
static uint64_t* list_head(unsigned shard, unsigned size) {
  return (uint64_t*)heap()->address + (size_t)size * gangway_heap_shards + shard;
}

static int replace_first(uint64_t* head, uint64_t* seen, uint32_t first) {
  return __atomic_compare_exchange_n(head, seen, ((*seen >> 32) + 1) << 32 | first, 0,
                                     __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
}

static struct Header* take_freed(unsigned shard, unsigned size) {
  uint64_t* head = list_head(shard, size);
  for (uint64_t seen = __atomic_load_n(head, __ATOMIC_ACQUIRE); (uint32_t)seen != 0;) {
    struct Header* block = (struct Header*)heap()->address + (uint32_t)seen;
    if (replace_first(head, &seen, __atomic_load_n(&block->next, __ATOMIC_RELAXED))) return block;
  }
  return NULL;
}

static int may_be_freed(unsigned size) {
  return __atomic_load_n(&heap()->freed_sizes, __ATOMIC_RELAXED) >> size & 1;
}

// A `free` during the search may lose its bit, and then that block waits for the next of its size.
static struct Header* take_from_any_shard(unsigned first, unsigned size) {
  for (unsigned step = 0; step < gangway_heap_shards; ++step) {
    struct Header* block = take_freed((first + step) % gangway_heap_shards, size);
    if (block != NULL) return block;
  }
  __atomic_fetch_and(&heap()->freed_sizes, ~(1U << size), __ATOMIC_RELAXED);
  return NULL;
}

static struct Header* take_new(unsigned size) {
  struct GangwayHeap* memory = heap();
  const uint64_t bytes = sizeof(struct Header) + ((uint64_t)unit << size);
  // Looking first keeps one huge request from using up the rest of the heap.
  if (__atomic_load_n(&memory->used, __ATOMIC_RELAXED) + bytes > memory->bytes) return NULL;
  const uint64_t offset = __atomic_fetch_add(&memory->used, bytes, __ATOMIC_RELAXED);
  if (offset + bytes > memory->bytes) return NULL;
  struct Header* block = (struct Header*)(memory->address + offset);
  *block = (struct Header){size, 0, 0};
  return block;
}

static struct Header* header_of(void* memory) {
  struct Header* header = (struct Header*)memory - 1;
  return (struct Header*)((char*)header - header->shift);
}

__attribute__((noinline)) void* malloc(size_t bytes) {
  if (bytes > (size_t)unit << (gangway_heap_sizes - 1)) return NULL;
  unsigned size = 0;
  while ((size_t)unit << size < bytes) ++size;

  const unsigned shard = own_shard();
  struct Header* block = take_freed(shard, size);
  if (block == NULL && may_be_freed(size)) block = take_from_any_shard(shard, size);
  if (block == NULL) block = take_new(size);
  for (; block == NULL && size < gangway_heap_sizes; ++size)
    block = take_from_any_shard(shard, size);
  return block == NULL ? NULL : block + 1;
}

__attribute__((noinline)) void free(void* memory) {
  if (memory == NULL) return;
  struct Header* block = header_of(memory);
  const unsigned size = block->size;
  uint64_t* head = list_head(own_shard(), size);
  uint64_t seen = __atomic_load_n(head, __ATOMIC_RELAXED);
  do __atomic_store_n(&block->next, (uint32_t)seen, __ATOMIC_RELAXED);
  while (!replace_first(head, &seen, block - (struct Header*)heap()->address));
  if (!may_be_freed(size)) __atomic_fetch_or(&heap()->freed_sizes, 1U << size, __ATOMIC_RELAXED);
}

void* calloc(size_t count, size_t item_bytes) {
  if (item_bytes != 0 && count > SIZE_MAX / item_bytes) return NULL;
  void* memory = malloc(count * item_bytes);
  return memory == NULL ? NULL : __builtin_memset(memory, 0, count * item_bytes);
}

void* realloc(void* memory, size_t bytes) {
  if (memory == NULL) return malloc(bytes);
  const struct Header* block = header_of(memory);
  const size_t room = ((size_t)unit << block->size) - ((char*)memory - (const char*)(block + 1));
  if (bytes <= room) return memory;
  void* larger = malloc(bytes);
  if (larger == NULL) return NULL;
  __builtin_memcpy(larger, memory, room);
  free(memory);
  return larger;
}

void* aligned_alloc(size_t alignment, size_t bytes) {
  if ((alignment & (alignment - 1)) != 0 || bytes > SIZE_MAX - alignment) return NULL;
  if (alignment <= unit) return malloc(bytes);
  char* memory = malloc(bytes + alignment - unit);
  if (memory == NULL) return NULL;
  const size_t shift = -(uintptr_t)memory & (alignment - 1);
  ((struct Header*)(memory + shift) - 1)->shift = shift;
  return memory + shift;
}

void* memalign(size_t alignment, size_t bytes) { return aligned_alloc(alignment, bytes); }

int posix_memalign(void** memory, size_t alignment, size_t bytes) {
  if (alignment < sizeof(void*) || (alignment & (alignment - 1)) != 0) return EINVAL;
  void* aligned = aligned_alloc(alignment, bytes);
  if (aligned == NULL) return ENOMEM;
  *memory = aligned;
  return 0;
}

#pragma omp end declare target
