// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// Zeroed address space that takes up memory only where it is touched.
#pragma once

#include <cstddef>
#include <memory>

namespace gangway::runtime::cpu {

inline constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;

class Mapping {
 public:
  Mapping() = default;
  explicit Mapping(std::size_t bytes);

  [[nodiscard]] std::byte* data() const { return bytes_.get(); }
  [[nodiscard]] std::size_t size() const { return bytes_.get_deleter().size; }

  void prefer_huge_pages();
  // Gives back the memory of the whole huge pages in a range, which then read as zero.
  void discard(std::size_t offset, std::size_t bytes);

 private:
  struct Unmap {
    std::size_t size;
    void operator()(std::byte* start) const;
  };

  std::unique_ptr<std::byte, Unmap> bytes_{nullptr, Unmap{0}};
};

}  // namespace gangway::runtime::cpu
