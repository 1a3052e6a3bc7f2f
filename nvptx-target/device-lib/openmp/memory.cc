// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// Allocators, whose memory spaces are all the device's heap, and the heap's stand-in for a stack.
#include <cstdlib>
#include <cstring>

#include "nvptx-target/device-lib/openmp/team.h"
#include "nvptx-target/device-lib/services.h"

namespace gangway::openmp {

#pragma omp declare target

namespace {

// From omp.h.
constexpr Word default_allocator = 1;
constexpr Word last_predefined_allocator = 8;
constexpr Word last_memory_space = 4;
constexpr Word default_value = ~Word{0};
enum class Key : int { hint = 1, alignment, access, pool_size, fallback, other, pinned, partition };
enum class Fallback : Word { default_memory = 11, null, abort, other };

struct Trait {
  Key key;
  Word value;
};

// A handle beyond the predefined ones is the address of this.
struct Allocator {
  std::size_t alignment = 1;
  std::size_t pool_bytes = default_value;
  std::size_t used_bytes = 0;
  Fallback fallback = Fallback::default_memory;
  Word other = 0;
};

// It stands just before what an allocator returns.
struct Header {
  void* allocation;
  std::size_t bytes;
  Word handle;
  Word padding;  // keeps the heap's own alignment
};

Allocator* allocator_of(Word handle) {
  return handle > last_predefined_allocator ? reinterpret_cast<Allocator*>(handle) : nullptr;
}

Header& header_of(void* memory) { return static_cast<Header*>(memory)[-1]; }

bool is_power_of_two(Word n) { return n != 0 && (n & (n - 1)) == 0; }

bool set_trait(Allocator& allocator, const Trait& trait) {
  if (trait.key < Key::hint || trait.key > Key::partition) return false;
  if (trait.value == default_value) return true;
  switch (trait.key) {
    case Key::alignment: return is_power_of_two(allocator.alignment = trait.value);
    case Key::pool_size: allocator.pool_bytes = trait.value; return true;
    case Key::fallback:
      allocator.fallback = static_cast<Fallback>(trait.value);
      return allocator.fallback >= Fallback::default_memory &&
             allocator.fallback <= Fallback::other;
    case Key::other: allocator.other = trait.value; return true;
    default: return true;  // device memory is pinned, and all threads can reach it
  }
}

bool reserve(Allocator& allocator, std::size_t bytes) {
  std::size_t used = peek(allocator.used_bytes);
  if (allocator.pool_bytes == default_value) return true;
  while (bytes <= allocator.pool_bytes - used)
    if (__atomic_compare_exchange_n(&allocator.used_bytes, &used, used + bytes, false,
                                    __ATOMIC_RELAXED, __ATOMIC_RELAXED))
      return true;
  return false;
}

void give_back(Allocator* allocator, std::size_t bytes) {
  if (allocator && allocator->pool_bytes != default_value) fetch_add(allocator->used_bytes, -bytes);
}

void* try_allocator(Word handle, std::size_t bytes, std::size_t alignment) {
  Allocator* allocator = allocator_of(handle);
  const std::size_t room = alignment > sizeof(Header) ? alignment : sizeof(Header);
  if (bytes > SIZE_MAX - room || (allocator && !reserve(*allocator, bytes))) return nullptr;
  char* allocation = static_cast<char*>(std::aligned_alloc(alignment, room + bytes));
  if (!allocation) {
    give_back(allocator, bytes);
    return nullptr;
  }
  header_of(allocation + room) = {allocation, bytes, handle, 0};
  return allocation + room;
}

[[noreturn]] void report_exhaustion(std::size_t bytes) {
  gangway_fail(1, "cannot allocate %zu bytes on the device; GANGWAY_HEAP_SIZE sets its heap's size",
               bytes);
}

[[gnu::noinline]] void* allocate_with(Word handle, std::size_t bytes, std::size_t alignment) {
  if (bytes == 0) return nullptr;
  if (handle == 0) handle = control(&Controls::allocator);
  for (;;) {
    const Allocator* allocator = allocator_of(handle);
    if (allocator && allocator->alignment > alignment) alignment = allocator->alignment;
    if (void* memory = try_allocator(handle, bytes, alignment)) return memory;
    if (!allocator || allocator->fallback == Fallback::null) return nullptr;
    if (allocator->fallback == Fallback::abort)
      gangway_fail(1, "an allocator with 'omp_atv_abort_fb' cannot give %zu bytes", bytes);
    handle = allocator->fallback == Fallback::other ? allocator->other : default_allocator;
  }
}

}  // namespace

void* allocate(std::size_t bytes, std::size_t alignment) {
  void* memory = std::aligned_alloc(alignment, bytes);
  if (!memory) report_exhaustion(bytes);
  return memory;
}

void* allocate_zeroed(std::size_t bytes, std::size_t alignment) {
  return std::memset(allocate(bytes, alignment), 0, bytes);
}

extern "C" {

Word omp_init_allocator(Word space, int count, const Trait* traits) {
  Allocator allocator;
  if (space > last_memory_space) return 0;
  for (int i = 0; i < count; i++)
    if (!set_trait(allocator, traits[i])) return 0;
  auto* kept = static_cast<Allocator*>(allocate(sizeof allocator));
  *kept = allocator;
  return reinterpret_cast<Word>(kept);
}

Word omp_init_allocator_(const Word* space, const int* count, const Trait* traits) {
  return omp_init_allocator(*space, *count, traits);
}

Word omp_init_allocator_8_(const Word* space, const long* count, const Trait* traits) {
  return omp_init_allocator(*space, static_cast<int>(*count), traits);
}

void omp_destroy_allocator(Word handle) { std::free(allocator_of(handle)); }
void omp_destroy_allocator_(const Word* handle) { omp_destroy_allocator(*handle); }

void* omp_aligned_alloc(std::size_t alignment, std::size_t bytes, Word handle) {
  return allocate_with(handle, bytes, alignment);
}

void* omp_alloc(std::size_t bytes, Word handle) { return allocate_with(handle, bytes, 1); }

void* omp_aligned_calloc(std::size_t alignment, std::size_t count, std::size_t each, Word handle) {
  const std::size_t bytes = each != 0 && count > SIZE_MAX / each ? SIZE_MAX : count * each;
  void* memory = allocate_with(handle, bytes, alignment);
  return memory ? std::memset(memory, 0, bytes) : nullptr;
}

void* omp_calloc(std::size_t count, std::size_t each, Word handle) {
  return omp_aligned_calloc(1, count, each, handle);
}

void omp_free(void* memory, Word /*handle*/) {
  if (!memory) return;
  const Header& header = header_of(memory);
  give_back(allocator_of(header.handle), header.bytes);
  std::free(header.allocation);
}

void* omp_realloc(void* memory, std::size_t bytes, Word handle, Word /*old_handle*/) {
  if (!memory) return omp_alloc(bytes, handle);
  const Header old = header_of(memory);
  // The old bytes do not count against a pool that both sizes come from.
  Allocator* allocator = allocator_of(old.handle);
  give_back(allocator, old.bytes);
  void* moved = omp_alloc(bytes, handle != 0 ? handle : old.handle);
  if (!moved && bytes != 0) {
    give_back(allocator, -old.bytes);
    return nullptr;
  }
  if (moved) std::memcpy(moved, memory, smaller(bytes, old.bytes));
  std::free(old.allocation);
  return moved;
}

// For the `allocate` clause.
void* GOMP_alloc(std::size_t alignment, std::size_t bytes, Word handle) {
  void* memory = allocate_with(handle, bytes, alignment);
  if (!memory && bytes != 0) report_exhaustion(bytes);
  return memory;
}

void GOMP_free(void* memory, Word handle) { omp_free(memory, handle); }
}

#pragma omp end declare target

}  // namespace gangway::openmp
