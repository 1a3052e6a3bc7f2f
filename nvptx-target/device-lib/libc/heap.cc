// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// The malloc family, in the heap that the runtime sets aside.
//
// A request is rounded up to 16 bytes times a power of two.  Blocks are cut from the unused end of
// the heap, and once freed they wait in a lock-free list for their size.  There are many shards of
// such lists, because a hundred thousand threads may allocate at one time.
//
// Only when all that fails does a thread take the heap's lock.  It joins the free blocks that are
// neighbours into spare runs, or to the unused end, and cuts its block from one of those.
#include <cerrno>
#include <cstddef>

#include "nvptx-target/device-lib/hardware.h"
#include "nvptx-target/device-lib/services-internal.h"
#include "nvptx-target/device-lib/services.h"

#pragma omp declare target

namespace gangway {
namespace {

// It stands just before what malloc returns.  Lengths and places count in its size.
struct Header {
  uint32_t length;  // of the block, this included
  uint32_t next;    // in a list: the next block's place, or 0
  uint64_t shift;   // bytes from the real header to this copy, where the block was aligned further
};
constexpr size_t unit = gangway_heap_unit;
static_assert(sizeof(Header) == unit);

GangwayHeap& heap() {
  __asm__ volatile(GANGWAY_HEAP_MARKER);
  return services()->heap;
}

Header* block_at(uint32_t place) { return reinterpret_cast<Header*>(heap().address) + place; }
uint64_t end_of_heap() { return heap().bytes / unit; }
uint32_t place_of(const Header* block) { return block - block_at(0); }

uint32_t next_of(uint32_t place) { return block_at(place)->next; }
// A thread that loses a race for a block may still read its link.
void link(uint32_t place, uint32_t next) { poke(block_at(place)->next, next); }

Header* make_block(uint32_t place, uint32_t length) {
  Header* block = block_at(place);
  block->length = length;
  block->shift = 0;
  return block;
}

// Every block in a list for this size has room for `unit << size` bytes.
uint32_t length_for(unsigned size) { return 1 + (1U << size); }
unsigned size_of(const Header& block) { return 31 - __builtin_clz(block.length - 1); }

// The two bits of a size in GangwayHeap::hints.  A `free` that meets the clearing of one may lose
// it, and then that block waits for the next of its size.
uint64_t may_be_listed(unsigned size) { return uint64_t{1} << size; }
uint64_t is_unjoined(unsigned size) { return uint64_t{1} << (gangway_heap_sizes + size); }

// Not by the thread's place in its grid: a region that reads that keeps GCC's layout, and its loops
// are not analysed.
unsigned own_shard() {
  return (lane_index() + 37 * warp_slot() + 331 * multiprocessor_index()) % gangway_heap_shards;
}

// The low half of a list's head is the place of its first block.  The high half counts changes, so
// that a block that left and came back isn't mistaken for one that stayed.
class FreeList {
 public:
  FreeList(unsigned shard, unsigned size)
      : head_(reinterpret_cast<uint64_t*>(heap().address) + size_t{size} * gangway_heap_shards +
              shard),
        seen_(peek(*head_)) {}

  void push(uint32_t place) {
    do link(place, first());
    while (!replace_first(place));
  }

  // These give a place, or 0.
  uint32_t pop() {
    if (first() != 0) fence<Scope::device>();
    while (first() != 0 && !replace_first(peek(block_at(first())->next))) {
    }
    return first();
  }
  uint32_t take_all() {
    while (first() != 0 && !replace_first(0)) {
    }
    return first();
  }

 private:
  [[nodiscard]] uint32_t first() const { return static_cast<uint32_t>(seen_); }

  bool replace_first(uint32_t place) {
    return __atomic_compare_exchange_n(head_, &seen_, ((seen_ >> 32) + 1) << 32 | place, false,
                                       __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
  }

  uint64_t* head_;
  uint64_t seen_;
};

void release(Header* block) {
  const unsigned size = size_of(*block);
  FreeList(own_shard(), size).push(place_of(block));
  const uint64_t bits = may_be_listed(size) | is_unjoined(size);
  if ((peek(heap().hints) & bits) != bits) __atomic_fetch_or(&heap().hints, bits, __ATOMIC_RELEASE);
}

Header* take_freed(unsigned size) {
  const unsigned shard = own_shard();
  if (const uint32_t place = FreeList(shard, size).pop()) return block_at(place);
  if ((peek(heap().hints) & may_be_listed(size)) == 0) return nullptr;
  for (unsigned step = 1; step < gangway_heap_shards; step++)
    if (const uint32_t place = FreeList((shard + step) % gangway_heap_shards, size).pop())
      return block_at(place);
  __atomic_fetch_and(&heap().hints, ~may_be_listed(size), __ATOMIC_RELAXED);
  return nullptr;
}

[[gnu::noinline]] Header* take_unused(uint32_t length) {
  const uint64_t end = end_of_heap();
  // Looking first keeps one huge request from using up the rest of the heap.
  if (peek(heap().used) + length > end) return nullptr;
  const uint64_t place = fetch_add(heap().used, length);
  fence<Scope::device>();  // the end may have been in use, and joined again
  if (place + length <= end) return make_block(place, length);
  if (place + length_for(0) <= end) release(make_block(place, end - place));
  return nullptr;
}

// Of two lists that are in the order of their places.
[[gnu::noinline]] uint32_t merged(uint32_t a, uint32_t b) {
  uint32_t first = 0;
  for (uint32_t last = 0; a != 0 || b != 0;) {
    uint32_t& lower = b == 0 || (a != 0 && a < b) ? a : b;
    last == 0 ? void(first = lower) : link(last, lower);
    if (a == 0 || b == 0) break;
    last = lower;
    lower = next_of(last);
  }
  return first;
}

// A merge sort, which takes blocks one at a time.
class Sorter {
 public:
  void add(uint32_t place) {
    link(place, 0);
    unsigned level = 0;
    for (; lists_[level] != 0; level++) {
      place = merged(lists_[level], place);
      lists_[level] = 0;
    }
    lists_[level] = place;
  }

  [[nodiscard]] uint32_t merged_with(uint32_t list) const {
    for (const uint32_t other : lists_) list = merged(list, other);
    return list;
  }

 private:
  uint32_t lists_[32] = {};  // each is empty, or has 2^level blocks
};

// The next three need the heap's lock.
void join_spare_neighbours() {
  GangwayHeap& memory = heap();
  for (uint32_t* from = &memory.spare; *from != 0;) {
    const uint32_t place = *from;
    Header& run = *block_at(place);
    if (run.next == place + run.length) {
      const Header& neighbour = *block_at(run.next);
      run.length += neighbour.length;
      link(place, neighbour.next);
    } else if (place + run.length == end_of_heap()) {
      poke(*from, 0U);
      __atomic_store_n(&memory.used, place, __ATOMIC_RELEASE);
    } else {
      from = &run.next;
    }
  }
}

// Afterwards all free memory is in the unused end or in spare runs, of which no two are neighbours.
void join_free_blocks() {
  GangwayHeap& memory = heap();
  const uint64_t hints = __atomic_fetch_and(&memory.hints, is_unjoined(0) - 1, __ATOMIC_ACQ_REL);
  if (hints < is_unjoined(0)) return;
  Sorter sorter;
  const uint64_t used = __atomic_exchange_n(&memory.used, end_of_heap(), __ATOMIC_ACQUIRE);
  if (used < end_of_heap()) sorter.add(place_of(make_block(used, end_of_heap() - used)));
  for (unsigned size = 0; size < gangway_heap_sizes; size++)
    for (unsigned shard = 0; (hints & is_unjoined(size)) && shard < gangway_heap_shards; shard++)
      for (uint32_t place = FreeList(shard, size).take_all(), next = 0; place != 0; place = next) {
        next = next_of(place);
        sorter.add(place);
      }
  memory.spare = sorter.merged_with(memory.spare);
  join_spare_neighbours();
  memory.least_missing = 0;
}

[[gnu::noinline]] Header* take_spare(uint32_t length) {
  GangwayHeap& memory = heap();
  if (memory.least_missing != 0 && length >= memory.least_missing) return nullptr;
  for (uint32_t* from = &memory.spare; *from != 0; from = &block_at(*from)->next) {
    Header* run = block_at(*from);
    if (run->length > length) return make_block(*from + (run->length -= length), length);
    if (run->length < length) continue;
    poke(*from, run->next);
    return run;
  }
  memory.least_missing = length;
  return nullptr;
}

[[gnu::noinline]] Header* take_under_lock(uint32_t usual_length, uint32_t least_length) {
  auto& lock = reinterpret_cast<TicketLock&>(heap().lock);
  lock.enter();
  const auto take = [](uint32_t length) {
    Header* block = take_spare(length);
    return block ? block : take_unused(length);
  };
  Header* block = take(usual_length);
  if (!block) {
    join_free_blocks();
    block = take(usual_length);
  }
  if (!block) block = take(least_length);
  lock.leave();
  return block;
}

Header* header_of(void* memory) {
  Header* header = static_cast<Header*>(memory) - 1;
  if (static_cast<uint64_t>(header - block_at(0)) >= end_of_heap())
    gangway_fail(gangway_aborted,
                 "device code frees or reallocates memory that it did not allocate");
  return header - header->shift / unit;
}

}  // namespace

extern "C" {

[[gnu::noinline]] void* malloc(size_t bytes) {
  if (bytes > unit << (gangway_heap_sizes - 1)) return nullptr;
  const uint32_t units = bytes == 0 ? 1 : (bytes + unit - 1) / unit;
  const unsigned size = units == 1 ? 0 : 32 - __builtin_clz(units - 1);
  Header* block = take_freed(size);
  if (!block) block = take_unused(length_for(size));
  if (!block) block = take_under_lock(length_for(size), 1 + units);
  return block ? block + 1 : nullptr;
}

[[gnu::noinline]] void free(void* memory) {
  if (memory) release(header_of(memory));
}

void* calloc(size_t count, size_t item_bytes) {
  if (item_bytes != 0 && count > SIZE_MAX / item_bytes) return nullptr;
  void* memory = malloc(count * item_bytes);
  return memory ? __builtin_memset(memory, 0, count * item_bytes) : nullptr;
}

void* realloc(void* memory, size_t bytes) {
  if (!memory) return malloc(bytes);
  const Header* block = header_of(memory);
  const size_t room = (block + block->length - static_cast<Header*>(memory)) * unit;
  if (bytes <= room) return memory;
  void* larger = malloc(bytes);
  if (!larger) return nullptr;
  __builtin_memcpy(larger, memory, room);
  free(memory);
  return larger;
}

void* aligned_alloc(size_t alignment, size_t bytes) {
  if ((alignment & (alignment - 1)) != 0 || bytes > SIZE_MAX - alignment) return nullptr;
  if (alignment <= unit) return malloc(bytes);
  auto* memory = static_cast<Header*>(malloc(bytes + alignment - unit));
  if (!memory) return nullptr;
  const size_t shift = -reinterpret_cast<uintptr_t>(memory) & (alignment - 1);
  memory += shift / unit;
  memory[-1].shift = shift;
  return memory;
}

void* memalign(size_t alignment, size_t bytes) { return aligned_alloc(alignment, bytes); }

int posix_memalign(void** memory, size_t alignment, size_t bytes) {
  if (alignment < sizeof(void*) || (alignment & (alignment - 1)) != 0) return EINVAL;
  void* aligned = aligned_alloc(alignment, bytes);
  if (!aligned) return ENOMEM;
  *memory = aligned;
  return 0;
}

}  // extern "C"

}  // namespace gangway

#pragma omp end declare target
