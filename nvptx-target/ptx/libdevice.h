// SPDX-License-Identifier: GPL-3.0-or-later
// NVIDIA's math library, as the PTX that nvcc made of libdevice.cu.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace gangway::ptx {

// The file is read when a function is first asked for.  Functions go by their C names.
class Libdevice {
 public:
  explicit Libdevice(std::string path) : path_(std::move(path)) {}

  [[nodiscard]] bool provides(const std::string& function) const;
  // Whether it has the function, and that writes through no pointer.
  [[nodiscard]] bool is_pure(const std::string& function) const;
  [[nodiscard]] static std::string symbol(const std::string& function) {
    return "gangway_" + function;
  }
  [[nodiscard]] std::size_t lines(const std::string& function) const;

  // The function's body as a block that reads `arguments` and writes `results`, if it is that
  // simple.  Those are registers, by their offsets in what it returns.
  [[nodiscard]] std::optional<std::string> splice(
      const std::string& function, const std::vector<std::string>& arguments,
      const std::map<std::size_t, std::string>& results) const;
  // The definitions of all that some PTX names, each before its uses.
  [[nodiscard]] std::string definitions_for(const std::string& ptx) const;

 private:
  [[nodiscard]] const std::map<std::string, std::string, std::less<>>& definitions() const;
  void append_needed(std::string_view ptx, std::set<std::string_view>& done,
                     std::string& out) const;

  std::string path_;
  mutable std::map<std::string, std::string, std::less<>> definitions_;
};

}  // namespace gangway::ptx
