// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// Compiled code, kept on disk from one run to the next.
#pragma once

#include <cstddef>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

namespace gangway::runtime {

// Any number of processes may share a cache.  It never fails: what cannot be read is missing, and
// what cannot be written is left out.
class CodeCache {
 public:
  // The files go into a folder inside `folder` that only this user can reach.  An empty `folder`
  // gives a cache that keeps nothing.
  CodeCache(const std::string& folder, std::size_t most_bytes);

  // `key` is everything that the code depends on.
  [[nodiscard]] std::optional<std::string> find(std::string_view key) const;
  void store(std::string_view key, std::string_view code);

 private:
  [[nodiscard]] bool is_private() const;
  [[nodiscard]] std::string file_for(std::string_view key) const;
  void evict() const;

  std::string folder_;
  std::size_t most_bytes_;
  std::mutex mutex_;
  std::size_t room_ = 0;  // how much may be stored before the folder is measured again
};

}  // namespace gangway::runtime
