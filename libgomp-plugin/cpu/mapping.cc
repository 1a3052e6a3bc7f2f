// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/cpu/mapping.h"

#include <sys/mman.h>

#include <cerrno>
#include <system_error>

#include "libgomp-plugin/cpu/ptx/types.h"
#include "libgomp-plugin/driver.h"

namespace gangway::runtime::cpu {

Mapping::Mapping(std::size_t bytes) {
  void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) {
    throw DriverError(DriverError::Cause::out_of_memory,
                      "the CPU device cannot reserve " + std::to_string(bytes) +
                          " bytes of address space: " + std::generic_category().message(errno));
  }
  bytes_ = {static_cast<std::byte*>(start), Unmap{bytes}};
}

void Mapping::Unmap::operator()(std::byte* start) const { munmap(start, size); }

void Mapping::prefer_huge_pages() { madvise(data(), size(), MADV_HUGEPAGE); }

void Mapping::discard(std::size_t offset, std::size_t bytes) {
  const auto start = reinterpret_cast<std::uintptr_t>(data());
  const std::size_t first = align_up(start + offset, huge_page_bytes) - start;
  if (first >= offset + bytes) return;
  madvise(data() + first, (offset + bytes - first) / huge_page_bytes * huge_page_bytes,
          MADV_DONTNEED);
}

}  // namespace gangway::runtime::cpu
