// SPDX-License-Identifier: GPL-3.0-or-later
// A value's operands, or its users.  Each use is in two such lists, and knows its place in the
// other one.  The storage is the function's, so it lies next to the value and is never freed alone.
#pragma once

#include <memory_resource>
#include <vector>

namespace gangway::ir {

class Value;

class UseList {
 public:
  UseList() = default;
  UseList(const UseList&) = delete;
  UseList& operator=(const UseList&) = delete;

  [[nodiscard]] Value* const* begin() const { return values_; }
  [[nodiscard]] Value* const* end() const { return values_ + size_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  Value* operator[](std::size_t i) const { return values_[i]; }
  [[nodiscard]] Value* front() const { return values_[0]; }
  [[nodiscard]] Value* back() const { return values_[size_ - 1]; }
  // A copy, which later changes leave alone.
  operator std::vector<Value*>() const {  // NOLINT(google-explicit-constructor)
    return {begin(), end()};
  }

 private:
  friend class Value;

  // They follow the values.
  [[nodiscard]] unsigned* places() const {
    return reinterpret_cast<unsigned*>(values_ + capacity_);
  }
  void append(Value* value, unsigned place, std::pmr::memory_resource& memory);

  Value** values_ = nullptr;
  unsigned size_ = 0;
  unsigned capacity_ = 0;
};

}  // namespace gangway::ir
