// SPDX-License-Identifier: GPL-3.0-or-later
// Accesses, the stack, and the instructions by which threads meet.
#include <algorithm>

#include "nvptx-target/ir/edit.h"
#include "nvptx-target/ir/syntax.h"
#include "nvptx-target/ptx/writer.h"

namespace gangway::ptx {
namespace {

using namespace ir;

constexpr unsigned version_with_alloca = 73;

std::string space_of(const Value& access) {
  return access.space == Space::generic ? "" : "." + std::string(syntax::word(access.space));
}

// "ld" or "st" with all that comes before the type.
std::string access_opcode(const Value& access, const std::string& mnemonic) {
  const char* semantics = access.has(is_atomic)     ? ".relaxed.gpu"
                          : access.has(is_volatile) ? ".volatile"
                                                    : "";
  const bool is_read_only =
      access.has(invariant) && access.space == Space::global && !*semantics && mnemonic == "ld";
  return mnemonic + semantics + space_of(access) + (is_read_only ? ".nc" : "");
}

std::string braces(const std::vector<std::string>& registers) {
  std::string text;
  for (const std::string& name : registers) text += (text.empty() ? "{" : ", ") + name;
  return text + "}";
}

std::string members_of(Writer& out, const Value& tuple, std::size_t count, Type type) {
  std::vector<std::string> members(count);
  for (const Value* extract : tuple.users()) members[extract->immediate] = out.result(*extract);
  for (std::string& name : members)
    if (name.empty()) name = out.fresh(type);
  return braces(members);
}

void write_vector_load(Writer& out, const Value& load) {
  const Type type = load.users().front()->type;
  out.line(access_opcode(load, "ld") + ".v" + std::to_string(load.immediate) + memory_suffix(type),
           {members_of(out, load, load.immediate, type), out.address(load.operand(0))});
}

void write_vector_store(Writer& out, const Value& store) {
  std::vector<std::string> members;
  for (std::size_t i = 1; i < store.operands().size(); i++)
    members.push_back(out.in_register(store.operand(i)));
  out.line(access_opcode(store, "st") + ".v" + std::to_string(members.size()) +
               memory_suffix(store.operand(1)->type),
           {out.address(store.operand(0)), braces(members)});
}

void write_matrix_multiply(Writer& out, const Value& product) {
  const std::size_t halves = product.immediate / 8;
  std::array<std::vector<std::string>, 3> inputs;
  for (std::size_t i = 0; i < product.operands().size(); i++)
    inputs[i < halves ? 0 : i == halves ? 1 : 2].push_back(out.in_register(product.operand(i)));
  out.line(
      "mma.sync.aligned.m" + std::to_string(product.immediate) + "n8k4.row.col.f64.f64.f64.f64",
      {members_of(out, product, 2 * halves, Type::f64), braces(inputs[0]), braces(inputs[1]),
       braces(inputs[2])});
}

std::string atomic_operation(const Value& value) {
  const std::string bits = ".b" + std::to_string(bits_of(value.type));
  if (value.op != Op::atomic) return (value.op == Op::exchange ? ".exch" : ".cas") + bits;
  switch (value.combiner) {
    case Op::smin: return ".min" + suffix(value.type, 's');
    case Op::smax: return ".max" + suffix(value.type, 's');
    case Op::umin: return ".min" + suffix(value.type, 'u');
    case Op::umax: return ".max" + suffix(value.type, 'u');
    case Op::add:
    case Op::fadd: return ".add" + suffix(value.type, 'u');
    default: return "." + std::string(info(value.combiner).text) + bits;
  }
}

void write_atomic(Writer& out, const Value& value) {
  const bool gives_nothing = value.op == Op::atomic && value.users().empty() && !value.has(ordered);
  std::vector<std::string> operands;
  if (!gives_nothing) operands.push_back(out.result(value));
  operands.push_back(out.address(value.operand(0)));
  for (std::size_t i = 1; i < value.operands().size(); i++)
    operands.push_back(out.in_register(value.operand(i)));
  out.line((gives_nothing ? "red" : "atom") + space_of(value) + atomic_operation(value), operands);
}

void write_stack_variable(Writer& out, const Value& slot) {
  const std::string& address = out.result(slot);
  if (slot.op == Op::dynamic_alloca) {
    out.module.version = std::max(out.module.version, version_with_alloca);
    out.line("alloca.u64", {address, out.in_register(slot.operand(0)),
                            std::to_string(std::max(slot.align, 16U))});
  } else {
    const std::string& name = out.module.identifier(slot.block()->function.name + " " + address,
                                                    slot.text.empty() ? "temporary" : slot.text);
    // A sub-word atomic touches the whole word.
    out.declare(".local .align " + std::to_string(std::max(slot.align, 4U)) + " .b8 " + name + "[" +
                std::to_string((std::max<std::int64_t>(slot.immediate, 1) + 3) / 4 * 4) + "]");
    out.line("mov.u64", {address, name});
  }
  if (slot.space != Space::local) out.line("cvta.local.u64", {address, address});
}

// Without `.aligned`, as the narrow vectors of one warp may arrive at different times.
void write_barrier(Writer& out, const Value& barrier) {
  if (barrier.operands().empty()) return out.line("barrier.sync", {"0"});
  out.line("barrier.sync", {out.operand(barrier.operand(0)), out.operand(barrier.operand(1))});
}

bool write_unfenced(Writer& out, const Value& value) {
  const auto operand = [&](std::size_t i) { return out.operand(value.operand(i)); };
  switch (value.op) {
    case Op::load:
      // Or ptxas would keep the register's old value alive, all the way around any loop.
      if (predicate_of(value))
        out.move(value.type, out.result(value),
                 out.operand(value.block()->function.undefined(value.type)));
      out.line(out.guard(value) + access_opcode(value, "ld") + memory_suffix(value.type),
               {out.result(value), out.address(value.operand(0))});
      break;
    case Op::store:
      out.line(
          out.guard(value) + access_opcode(value, "st") + memory_suffix(value.operand(1)->type),
          {out.address(value.operand(0)), out.in_register(value.operand(1))});
      break;
    case Op::load_vector: write_vector_load(out, value); break;
    case Op::store_vector: write_vector_store(out, value); break;
    case Op::atomic:
    case Op::exchange:
    case Op::compare_swap: write_atomic(out, value); break;
    case Op::fence: out.line("fence.sc.gpu"); break;
    case Op::alloca:
    case Op::dynamic_alloca: write_stack_variable(out, value); break;
    case Op::stack_save: out.line("stacksave.u64", {out.result(value)}); break;
    case Op::stack_restore:
      out.line("stackrestore.u64", {out.in_register(value.operand(0))});
      break;
    case Op::special:
      out.line("mov.u32", {out.result(value),
                           "%" + std::string(syntax::word(static_cast<Special>(value.immediate)))});
      break;
    case Op::environment:
      out.module.environment_words = std::max(out.module.environment_words, value.immediate + 1);
      out.line("ld.const.u64",
               {out.result(value), "[" + std::string(image::environment_symbol) + "+" +
                                       std::to_string(8 * value.immediate) + "]"});
      break;
    case Op::matrix_multiply: write_matrix_multiply(out, value); break;
    case Op::barrier: write_barrier(out, value); break;
    case Op::warp_barrier: out.line("bar.warp.sync", {operand(0)}); break;
    case Op::shuffle:
    case Op::shuffle_xor:
      out.line(
          value.op == Op::shuffle ? "shfl.sync.idx.b32" : "shfl.sync.bfly.b32",
          {out.result(value), out.in_register(value.operand(0)), operand(1), "31", operand(2)});
      break;
    default: return false;
  }
  return true;
}

}  // namespace

bool write_memory(Writer& out, const Value& value) {
  const bool is_fenced = value.has(ordered) && value.op != Op::fence;
  if (is_fenced) out.line("fence.sc.gpu");
  if (!write_unfenced(out, value)) return false;
  if (is_fenced && value.op != Op::store) out.line("fence.acq_rel.gpu");
  return true;
}

}  // namespace gangway::ptx
