// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// What compiled C++ and the standard library's templates call in libstdc++.
#include <cstddef>
#include <cstdlib>
#include <new>

#include "nvptx-target/device-lib/services.h"

#pragma omp declare target

namespace {

[[noreturn]] void cannot_throw(const char* exception, const char* what = "") {
  gangway_fail(gangway_aborted, "std::%s cannot be thrown on the device%s%s", exception,
               *what ? ": " : "", what);
}

void* or_fail(void* memory) {
  if (!memory) cannot_throw("bad_alloc");
  return memory;
}

void* allocate(std::size_t bytes) { return std::malloc(bytes > 0 ? bytes : 1); }

void* allocate(std::size_t bytes, std::align_val_t align) {
  return std::aligned_alloc(static_cast<std::size_t>(align), bytes > 0 ? bytes : 1);
}

// A static variable's guard.  Compiled code tests the first byte itself.
struct Guard {
  unsigned char is_initialized;
  int is_locked;
};

}  // namespace

using std::align_val_t;
using std::nothrow_t;
using std::size_t;

// A program may replace these, and the other forms then follow.
[[gnu::weak]] void* operator new(size_t bytes) { return or_fail(allocate(bytes)); }
[[gnu::weak]] void* operator new(size_t bytes, align_val_t align) {
  return or_fail(allocate(bytes, align));
}
[[gnu::weak]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::weak]] void operator delete(void* memory, align_val_t /*align*/) noexcept {
  std::free(memory);
}

[[gnu::weak]] void* operator new[](size_t bytes) { return operator new(bytes); }
[[gnu::weak]] void* operator new[](size_t bytes, align_val_t align) {
  return operator new(bytes, align);
}
[[gnu::weak]] void operator delete[](void* memory) noexcept { operator delete(memory); }
[[gnu::weak]] void operator delete[](void* memory, align_val_t align) noexcept {
  operator delete(memory, align);
}

#define DEFINE_OTHER_FORMS(NEW, DELETE)                                                   \
  void* operator NEW(size_t bytes, const nothrow_t&) noexcept { return allocate(bytes); } \
  void* operator NEW(size_t bytes, align_val_t align, const nothrow_t&) noexcept {        \
    return allocate(bytes, align);                                                        \
  }                                                                                       \
  void operator DELETE(void* memory, size_t) noexcept { operator DELETE(memory); }        \
  void operator DELETE(void* memory, size_t, align_val_t align) noexcept {                \
    operator DELETE(memory, align);                                                       \
  }                                                                                       \
  void operator DELETE(void* memory, const nothrow_t&) noexcept { operator DELETE(memory); }

DEFINE_OTHER_FORMS(new, delete)
DEFINE_OTHER_FORMS(new[], delete[])

namespace std {

const nothrow_t nothrow{};

void __throw_bad_alloc() { cannot_throw("bad_alloc"); }
void __throw_bad_array_new_length() { cannot_throw("bad_array_new_length"); }
void __throw_bad_function_call() { cannot_throw("bad_function_call"); }
void __throw_domain_error(const char* what) { cannot_throw("domain_error", what); }
void __throw_invalid_argument(const char* what) { cannot_throw("invalid_argument", what); }
void __throw_length_error(const char* what) { cannot_throw("length_error", what); }
void __throw_logic_error(const char* what) { cannot_throw("logic_error", what); }
void __throw_out_of_range(const char* what) { cannot_throw("out_of_range", what); }
void __throw_out_of_range_fmt(const char* /*format*/, ...) { cannot_throw("out_of_range"); }
void __throw_runtime_error(const char* what) { cannot_throw("runtime_error", what); }

void terminate() noexcept { gangway_fail(gangway_aborted, "std::terminate was called"); }

void __glibcxx_assert_fail(const char* file, int line, const char* function,
                           const char* condition) noexcept {
  gangway_fail(gangway_aborted, "%s:%d: %s: assertion '%s' failed", file, line, function,
               condition);
}

}  // namespace std

extern "C" {

void __cxa_pure_virtual() { gangway_fail(gangway_aborted, "a pure virtual function was called"); }
void __cxa_deleted_virtual() {
  gangway_fail(gangway_aborted, "a deleted virtual function was called");
}
void __cxa_throw_bad_array_new_length() { cannot_throw("bad_array_new_length"); }

int __cxa_guard_acquire(long long* word) noexcept {
  auto* guard = reinterpret_cast<Guard*>(word);
  while (!__atomic_load_n(&guard->is_initialized, __ATOMIC_ACQUIRE))
    if (!__atomic_exchange_n(&guard->is_locked, 1, __ATOMIC_ACQUIRE)) return 1;
  return 0;
}

// The lock is never given back, so nobody initializes the variable again.
void __cxa_guard_release(long long* word) noexcept {
  __atomic_store_n(&reinterpret_cast<Guard*>(word)->is_initialized, 1, __ATOMIC_RELEASE);
}

// While this is false, std::shared_ptr counts with atomics.
char __libc_single_threaded;

// No device code runs at exit, so static objects are not destroyed.
void* __dso_handle;
int __cxa_atexit(void (* /*destructor*/)(void*), void* /*object*/, void* /*module*/) noexcept {
  return 0;
}

// A vtable refers to its class's type_info, and that to one of these.  Only dynamic_cast and
// exceptions, which the device lacks, would look inside.
void* class_info_vtable[3] asm("_ZTVN10__cxxabiv117__class_type_infoE");
void* derived_class_info_vtable[3] asm("_ZTVN10__cxxabiv120__si_class_type_infoE");
void* general_class_info_vtable[3] asm("_ZTVN10__cxxabiv121__vmi_class_type_infoE");

}  // extern "C"

#pragma omp end declare target
