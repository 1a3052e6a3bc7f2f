// SPDX-License-Identifier: GPL-3.0-or-later
// Writes a libgccjit function as a sequence of statements.  Pointers are 64-bit integers.
#pragma once

#include <libgccjit++.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace gangway::runtime::cpu {

using gccjit::rvalue;

class Builder {
 public:
  // A constraint and a value.
  using AsmInput = std::pair<const char*, rvalue>;

  // The function has the type NativeCode.
  explicit Builder(gccjit::context context);

  gccjit::context& context() { return context_; }
  rvalue parameter(int index) { return function_.get_param(index); }

  // An unsigned integer of 4 or 8 bytes.
  gccjit::type integer(unsigned bytes);
  rvalue u32(std::uint32_t value) { return constant(4, value); }
  rvalue u64(std::uint64_t value) { return constant(8, value); }
  rvalue constant(unsigned bytes, std::uint64_t value);
  rvalue bitcast(rvalue value, gccjit::type type);
  rvalue shift_left(rvalue value, rvalue count);
  rvalue shift_right(rvalue value, rvalue count);
  gccjit::lvalue memory(gccjit::type type, rvalue base, std::uint64_t offset);
  // Of the Context.
  gccjit::lvalue field(unsigned bytes, std::size_t offset) {
    return memory(integer(bytes), parameter(0), offset);
  }

  gccjit::lvalue variable(gccjit::type type);
  // Evaluates an expression now.
  rvalue keep(rvalue value);
  void assign(gccjit::lvalue place, rvalue value) { block_.add_assignment(place, value); }
  // An instruction without side effects, in Intel's syntax; %0 is its result.
  rvalue instruction(const std::string& text, const char* constraint, gccjit::type type,
                     const std::vector<AsmInput>& inputs);
  // The same, for one that changes part of `place`.
  void update(const std::string& text, gccjit::lvalue place, const std::vector<AsmInput>& inputs);
  // An instruction that reads or writes any memory and destroys `scratch`, a register.  It has a
  // result only if there is a type.
  rvalue access(const std::string& text, std::optional<gccjit::type> type,
                const std::vector<AsmInput>& inputs, const char* scratch);
  void prefetch(rvalue address);
  // Calls a void function of two pointers.
  void call(rvalue address, rvalue first, rvalue second);

  gccjit::block new_block() { return function_.new_block(); }
  gccjit::block& current() { return block_; }
  void continue_in(gccjit::block block) { block_ = block; }
  void jump(gccjit::block target) { block_.end_with_jump(target); }
  // Goes on in a new block if the condition holds, which it usually does.
  void expect(rvalue condition, gccjit::block otherwise);
  // The same, if every bit of `lanes` is in `allowed`.
  void expect_among(rvalue lanes, rvalue allowed, gccjit::block otherwise) {
    expect((lanes & ~allowed) == u32(0), otherwise);
  }

 private:
  void add_asm(const std::string& text, const char* constraint, gccjit::lvalue output,
               const std::vector<AsmInput>& inputs);

  gccjit::context context_;
  gccjit::function function_;
  gccjit::block block_;
};

}  // namespace gangway::runtime::cpu
