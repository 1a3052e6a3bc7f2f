// SPDX-License-Identifier: GPL-3.0-or-later
// A warp's values in vector registers.  This is the only code that knows AVX2 from AVX-512.
//
// libgccjit can neither compare nor convert vectors, so the operations are one-line asm statements,
// among which GCC allocates registers and removes what is unused.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "libgomp-plugin/cpu/native/builder.h"
#include "libgomp-plugin/cpu/ptx/program.h"

namespace gangway::runtime::cpu {

// A row, or a predicate.  The inactive lanes hold anything.
struct Value {
  unsigned width = 0;  // of the lanes in `pieces`
  // One for each vector register.  A predicate may have them too, in the form that a blend takes.
  std::vector<rvalue> pieces;
  rvalue bits;                           // a predicate's Mask
  std::optional<std::uint64_t> literal;  // where all lanes hold it
};

class Simd {
 public:
  Simd(Builder& builder, bool avx512);

  [[nodiscard]] bool has_avx512() const { return avx512_; }
  [[nodiscard]] unsigned piece_bytes() const { return bytes_; }

  Value splat(unsigned width, rvalue scalar);
  Value literal(unsigned width, std::uint64_t value);
  // 0, step, 2 * step and so on.
  Value ramp(unsigned width, std::uint64_t step);
  static Value predicate(rvalue bits) { return {0, {}, bits, std::nullopt}; }
  rvalue first_lane(const Value& value, unsigned piece);
  // Each piece is filled with its first lane.
  Value spread_first_lanes(const Value& value);

  Value variable(unsigned width);
  void assign(const Value& variable, const Value& value);
  // `count` rows, whose elements alternate in memory.
  std::vector<Value> load(unsigned width, rvalue base, std::uint64_t offset, unsigned count = 1);
  // The lanes of each piece of `distances` load from that many bytes after the piece's place.
  Value load_near(unsigned width, std::span<const rvalue> places, const Value& distances);
  void store(std::span<const Value> values, rvalue base);
  void store_masked(const Value& value, rvalue base, rvalue lanes);
  // Each of `lanes` accesses memory at its own offset, of 8 bytes.  Only AVX-512 can scatter.
  Value gather(unsigned width, rvalue base, const Value& offsets, rvalue lanes);
  void scatter(const Value& value, rvalue base, const Value& offsets, rvalue lanes);

  // One instruction for each piece: `mnemonic result, operands...` and then `last`.
  Value map(const std::string& mnemonic, const std::vector<Value>& operands,
            const std::string& last = "");
  // The same, for an instruction that overwrites its first operand.
  Value map_in_place(const std::string& mnemonic, const std::vector<Value>& operands,
                     const std::string& last);
  // Instructions that read, or write, half a register.
  Value widen(const std::string& mnemonic, const Value& value);
  Value narrow(const std::string& mnemonic, const Value& value, const std::string& last = "");
  Value truncate(const Value& value);
  Value bitwise(gcc_jit_binary_op op, const Value& a, const Value& b);

  Value compare(Type type, unsigned relation, const Value& a, const Value& b);
  Value select(const Value& condition, const Value& a, const Value& b);
  // Each lane takes the 4 bytes of the lane that `sources` names.
  Value permute(const Value& value, const Value& sources);
  // Each lane takes the value of the lane source(lane).
  Value rearrange(const Value& value, const std::function<unsigned(unsigned)>& source);

 private:
  [[nodiscard]] unsigned lanes(unsigned width) const { return bytes_ / width; }
  [[nodiscard]] unsigned pieces(unsigned width) const { return warp_size / lanes(width); }
  [[nodiscard]] std::string half(int operand) const;

  template <class Element>
  rvalue build(unsigned width, Element element);
  rvalue operate(const std::string& text, const std::vector<rvalue>& inputs, bool in_place = false);
  Value map_pieces(const std::string& mnemonic, const std::vector<Value>& operands,
                   const std::string& last, bool in_place);
  std::vector<rvalue> split_in_halves(const Value& value);
  Value join_halves(const std::vector<rvalue>& halves);
  rvalue load_piece(rvalue base, std::uint64_t offset);
  rvalue blend(unsigned width, rvalue mask, rvalue a, rvalue b);
  rvalue mask_piece(const Value& condition, unsigned width, unsigned piece);
  rvalue compare_piece(Type type, unsigned relation, rvalue a, rvalue b);
  rvalue pick(std::span<const rvalue> table, rvalue indices);

  Builder& builder_;
  bool avx512_;
  unsigned bytes_;
  gccjit::type words_;  // the type of every piece
  gccjit::type longs_;
};

}  // namespace gangway::runtime::cpu
