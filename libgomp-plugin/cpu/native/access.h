// SPDX-License-Identifier: GPL-3.0-or-later
// Vector code for the usual patterns of a warp's addresses.  The code tests the addresses as it
// runs, and goes elsewhere if they have another pattern, are bad, or have to be watched.
#pragma once

#include "libgomp-plugin/cpu/native/operations.h"

namespace gangway::runtime::cpu {

// The addresses in one register, which several accesses may use with their own offsets.
struct Addresses {
  Value lanes;
  rvalue first;  // lane 0's
  // The lanes whose address is lane 0's plus `step` for each lane before it.
  std::uint64_t step = 0;
  rvalue in_step;
};

class AccessWriter {
 public:
  AccessWriter(Builder& builder, Simd& simd, Operations& operations)
      : builder_(builder), simd_(simd), operations_(operations) {}

  static bool can_write(const Instruction& access);
  // False while the access is watched, when no pattern is worth testing.
  rvalue is_direct(const Instruction& access) { return memory_of(access).bytes != builder_.u64(0); }
  Addresses examine(const Value& lanes, std::uint64_t step);

  // The step is 0 or the access's size.
  std::vector<Value> load_in_step(const Instruction& access, const Addresses& addresses,
                                  rvalue lanes, gccjit::block otherwise);
  // For lanes that read near the first of each few, as do a block's short rows.
  Value load_clustered(const Instruction& access, const Value& addresses, rvalue lanes,
                       gccjit::block otherwise);
  void store_in_step(const Instruction& access, const Addresses& addresses,
                     std::span<const Value> values, rvalue lanes, gccjit::block otherwise);
  // These two take any pattern.
  std::vector<Value> gather(const Instruction& access, const Value& addresses, rvalue lanes,
                            gccjit::block otherwise);
  void scatter(const Instruction& access, const Value& addresses, std::span<const Value> values,
               rvalue lanes, gccjit::block otherwise);

 private:
  // What an instruction may access without the interpreter.
  struct Memory {
    rvalue start;  // the host's view
    rvalue bytes;
    rvalue to_offset;  // what is added to a lane's address
  };

  Memory memory_of(const Instruction& access);
  Value locate_lanes(const Instruction& access, const Value& addresses, rvalue lanes,
                     gccjit::block otherwise);
  rvalue locate(const Instruction& access, rvalue address, std::uint64_t bytes,
                gccjit::block otherwise);
  rvalue locate_warp(const Instruction& access, const Addresses& addresses, rvalue lanes,
                     gccjit::block otherwise);
  void prefetch(const Instruction& access, rvalue place);

  Builder& builder_;
  Simd& simd_;
  Operations& operations_;
};

}  // namespace gangway::runtime::cpu
