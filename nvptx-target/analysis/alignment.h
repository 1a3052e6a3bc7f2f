// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <unordered_map>

#include "nvptx-target/ir/ir.h"

namespace gangway::analysis {

// What is known of the low bits of integers and addresses.  Remembers its answers.
class Alignment {
 public:
  // The widest access.
  static constexpr unsigned most = 16;

  explicit Alignment(const ir::Module& module) : module_(module) {}

  // The largest power of two, up to `most`, that surely divides the value.
  unsigned of(const ir::Value* value);

 private:
  // The value is `rest` modulo `modulus`, a power of two.
  struct Residue {
    unsigned modulus;
    unsigned rest;

    [[nodiscard]] unsigned divisor() const { return rest ? rest & -rest : modulus; }
  };
  static Residue residue(unsigned modulus, std::uint64_t rest);
  Residue find(const ir::Value* value);
  Residue compute(const ir::Value& value);

  const ir::Module& module_;
  std::unordered_map<const ir::Value*, Residue> known_;
};

}  // namespace gangway::analysis
