// SPDX-License-Identifier: GPL-3.0-or-later
#include "libgomp-plugin/cpu/native/builder.h"

#include <array>

#include "libgomp-plugin/cpu/engine/native-tier.h"

namespace gangway::runtime::cpu {

Builder::Builder(gccjit::context context) : context_(context) {
  std::vector parameters{context_.new_param(integer(8), "context"),
                         context_.new_param(integer(8), "code"),
                         context_.new_param(integer(4), "pc")};
  function_ =
      context_.new_function(GCC_JIT_FUNCTION_EXPORTED, integer(4), native_symbol, parameters, 0);
  block_ = new_block();
}

gccjit::type Builder::integer(unsigned bytes) { return context_.get_int_type(bytes, 0); }

rvalue Builder::constant(unsigned bytes, std::uint64_t value) {
  return context_.new_rvalue(integer(bytes), static_cast<long>(value));
}

rvalue Builder::bitcast(rvalue value, gccjit::type type) {
  return gcc_jit_context_new_bitcast(context_.get_inner_context(), nullptr,
                                     value.get_inner_rvalue(), type.get_inner_type());
}

rvalue Builder::shift_left(rvalue value, rvalue count) {
  return context_.new_binary_op(GCC_JIT_BINARY_OP_LSHIFT, value.get_type(), value, count);
}

rvalue Builder::shift_right(rvalue value, rvalue count) {
  return context_.new_binary_op(GCC_JIT_BINARY_OP_RSHIFT, value.get_type(), value, count);
}

gccjit::lvalue Builder::memory(gccjit::type type, rvalue base, std::uint64_t offset) {
  return bitcast(base + u64(offset), type.get_pointer()).dereference();
}

gccjit::lvalue Builder::variable(gccjit::type type) { return function_.new_local(type, "value"); }

rvalue Builder::keep(rvalue value) {
  const gccjit::lvalue kept = variable(value.get_type());
  assign(kept, value);
  return kept;
}

void Builder::add_asm(const std::string& text, const char* constraint, gccjit::lvalue output,
                      const std::vector<AsmInput>& inputs) {
  gccjit::extended_asm statement = block_.add_extended_asm(text);
  statement.add_output_operand(constraint, output);
  for (const auto& [input_constraint, value] : inputs)
    statement.add_input_operand(input_constraint, value);
}

rvalue Builder::instruction(const std::string& text, const char* constraint, gccjit::type type,
                            const std::vector<AsmInput>& inputs) {
  const gccjit::lvalue result = variable(type);
  add_asm(text, constraint, result, inputs);
  return result;
}

void Builder::update(const std::string& text, gccjit::lvalue place,
                     const std::vector<AsmInput>& inputs) {
  add_asm(text, "+m", place, inputs);
}

rvalue Builder::access(const std::string& text, std::optional<gccjit::type> type,
                       const std::vector<AsmInput>& inputs, const char* scratch) {
  const gccjit::lvalue result = type ? variable(*type) : gccjit::lvalue();
  gccjit::extended_asm statement = block_.add_extended_asm(text);
  statement.set_volatile_flag(true);
  if (type) statement.add_output_operand("=&v", result);
  for (const auto& [constraint, value] : inputs) statement.add_input_operand(constraint, value);
  statement.add_clobber("memory").add_clobber(scratch);
  return result;
}

void Builder::prefetch(rvalue address) {
  block_.add_extended_asm("prefetcht0 %a0").add_input_operand("p", address);
}

void Builder::call(rvalue address, rvalue first, rvalue second) {
  gcc_jit_context* const inner = context_.get_inner_context();
  std::array types{integer(8).get_inner_type(), integer(8).get_inner_type()};
  gcc_jit_type* const pointer = gcc_jit_context_new_function_ptr_type(
      inner, nullptr, context_.get_type(GCC_JIT_TYPE_VOID).get_inner_type(), types.size(),
      types.data(), 0);
  std::array arguments{first.get_inner_rvalue(), second.get_inner_rvalue()};
  block_.add_eval(gcc_jit_context_new_call_through_ptr(inner, nullptr,
                                                       bitcast(address, pointer).get_inner_rvalue(),
                                                       arguments.size(), arguments.data()));
}

void Builder::expect(rvalue condition, gccjit::block otherwise) {
  const gccjit::type hint = context_.get_type(GCC_JIT_TYPE_LONG);
  const rvalue likely = context_.get_builtin_function("__builtin_expect")(
      context_.new_cast(condition, hint), context_.one(hint));
  const gccjit::block next = new_block();
  block_.end_with_conditional(likely != context_.zero(hint), next, otherwise);
  block_ = next;
}

}  // namespace gangway::runtime::cpu
