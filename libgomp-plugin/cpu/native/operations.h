// SPDX-License-Identifier: GPL-3.0-or-later
// The common operations on values, in vector instructions.  Each gives the same bits as the
// interpreter, apart from a NaN's payload.
#pragma once

#include "libgomp-plugin/cpu/native/simd.h"

namespace gangway::runtime::cpu {

class Operations {
 public:
  explicit Operations(Simd& simd) : simd_(simd) {}

  // Nothing for what is left to the interpreter.
  std::optional<Value> compute(const Instruction& instruction, const std::vector<Value>& sources);
  // The value that each lane gets, and whether its source was in range.
  std::array<Value, 2> shuffle(Shuffle mode, const Value& value, const Value& b, const Value& c);
  // `half` says which of a lane's two results.
  Value multiply_matrices(unsigned half, const Value& a, const Value& b, Value sum);

  Value add(const Value& a, const Value& b) { return lanewise("vpadd", a, b); }
  Value sub(const Value& a, const Value& b) { return lanewise("vpsub", a, b); }
  Value bit_and(const Value& a, const Value& b);
  Value bit_or(const Value& a, const Value& b);
  Value extend(bool with_sign, const Value& value);
  Value multiply(const Value& a, const Value& b);

 private:
  Value like(const Value& model, std::uint64_t bits) { return simd_.literal(model.width, bits); }
  Value real(Type type, double value);
  Value lanewise(const std::string& stem, const Value& a, const Value& b);
  Value bit_xor(const Value& a, const Value& b);
  Value shift(const std::string& stem, const Value& value, const Value& count);
  Value shift(const std::string& stem, const Value& value, unsigned count);
  Value shift_right(Type type, const Value& value, const Value& count);
  Value multiply_wide(Type type, const Value& a, const Value& b);
  Value multiply_high(Type type, const Value& a, const Value& b);
  std::optional<Value> divide(const Instruction& instruction, const Value& a, const Value& b);
  Value real_extreme(const Instruction& instruction, const Value& a, const Value& b);
  std::optional<Value> bit_field(const Instruction& instruction, const std::vector<Value>& sources);
  std::optional<Value> integer(const Instruction& instruction, const std::vector<Value>& sources);
  std::optional<Value> floating(const Instruction& instruction, const std::vector<Value>& sources);
  std::optional<Value> change_format(Type to, Type from, Rounding rounding, const Value& value);
  std::optional<Value> convert(const Instruction& instruction, const Value& value);

  Simd& simd_;
};

}  // namespace gangway::runtime::cpu
