// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// Lays out a module's variables and constants, and decodes its functions.
#include <algorithm>
#include <cstring>

#include "libgomp-plugin/cpu/ptx/decoder.h"

namespace gangway::runtime::cpu {
namespace {

using Kind = syntax::Expression::Kind;

// Unused bytes before each variable, so that the checker sees an access just outside it.
constexpr std::uint64_t variable_gap = 128;
constexpr std::uint64_t max_data_bytes = std::uint64_t{1} << 28;
constexpr std::uint64_t max_shared_bytes = std::uint64_t{1} << 30;

// Lanes can wait for each other only at the start of a block.  Those that have come together for a
// shuffle or an mma are still together at the next one that has the same members.
void mark_blocks(std::vector<Instruction>& code) {
  for (Instruction& instruction : code) instruction.starts_block = &instruction == code.data();
  for (const Instruction& instruction : code) {
    if (instruction.op == Op::branch) code[instruction.target].starts_block = true;
  }
  const Instruction* meeting = nullptr;
  for (std::size_t i = 0; i < code.size(); ++i) {
    Instruction& instruction = code[i];
    const Op op = instruction.op;
    if (instruction.starts_block) meeting = nullptr;
    if (is_collective(op) &&
        !(meeting && meeting->op == op && !meeting->guard && !instruction.guard &&
          meeting->sources[0] == instruction.sources[0])) {
      instruction.starts_block = true;
      meeting = &instruction;
    }
    if (meeting && std::ranges::count(instruction.results, meeting->sources[0]) != 0)
      meeting = nullptr;
    if (op >= Op::warp_barrier && op != Op::shuffle && op != Op::mma && i + 1 < code.size()) {
      code[i + 1].starts_block = true;
    }
  }
}

bool same_widths(const std::vector<Operand>& a, const std::vector<Operand>& b) {
  return std::ranges::equal(a, b, {}, &Operand::width, &Operand::width);
}

}  // namespace

std::uint64_t literal_bits(const syntax::Expression& number, Type type) {
  if (type == Type::pred) return number.value != 0 ? all_lanes : 0;
  const bool converts = (type == Type::f32 && number.kind != Kind::f32) ||
                        (type == Type::f64 && number.kind != Kind::f64);
  if (!converts) return number.value;
  auto real = static_cast<double>(static_cast<std::int64_t>(number.value));
  if (number.kind == Kind::f32)
    real = std::bit_cast<float>(static_cast<std::uint32_t>(number.value));
  if (number.kind == Kind::f64) real = std::bit_cast<double>(number.value);
  return type == Type::f32 ? std::bit_cast<std::uint32_t>(static_cast<float>(real))
                           : std::bit_cast<std::uint64_t>(real);
}

void remove_instructions(Function& function,
                         const std::function<bool(const Instruction&)>& unwanted) {
  std::vector<std::uint32_t> new_position;
  std::size_t kept = 0;
  for (const Instruction& instruction : function.code) {
    new_position.push_back(kept);
    if (!unwanted(instruction)) function.code[kept++] = instruction;
  }
  function.code.resize(kept);
  for (Instruction& instruction : function.code) {
    if (instruction.op == Op::branch) instruction.target = new_position[instruction.target];
  }
  mark_blocks(function.code);
}

Operand add_constant(Program& program, Operand::Kind kind, std::uint8_t width,
                     std::uint64_t value) {
  const auto offset = static_cast<std::uint32_t>(program.constants.size() * sizeof value);
  program.constants.push_back(value);
  return {kind, width, offset};
}

Operand ModuleDecoder::literal(std::uint8_t width, std::uint64_t value) {
  if (width < 8) value = static_cast<std::uint32_t>(value);
  Operand& constant = literals_[{width, value}];
  if (!constant) constant = add_constant(program_, Operand::Kind::literal, width, value);
  return constant;
}

Operand ModuleDecoder::data_address(std::uint64_t offset) {
  Operand& constant = data_addresses_[offset];
  if (!constant) {
    program_.data_constants.push_back(program_.constants.size());
    constant = add_constant(program_, Operand::Kind::uniform, 8, offset);
  }
  return constant;
}

std::uint32_t ModuleDecoder::place(std::uint32_t file, std::uint32_t line) {
  const auto [entry, added] = places_.try_emplace({file, line}, program_.places.size());
  if (added) {
    const auto name = source_.files.find(file);
    program_.places.push_back({name == source_.files.end() ? "" : name->second, line});
  }
  return entry->second;
}

const Symbol& ModuleDecoder::symbol(const syntax::Declaration& declared) const {
  return variables_.at(&declared);
}

std::optional<std::uint32_t> ModuleDecoder::function_index(std::string_view name) const {
  const auto found = functions_.find(name);
  return found == functions_.end() ? std::nullopt : std::optional(found->second);
}

void ModuleDecoder::lay_out_variables() {
  std::vector<const syntax::Declaration*> all;
  for (const syntax::Declaration& declared : source_.variables) {
    if (declared.space != Space::global && declared.space != Space::constant &&
        declared.space != Space::shared) {
      syntax::reject(0, std::string(declared.name) + " must be declared in a function");
    }
    all.push_back(&declared);
  }
  for (const syntax::Function& function : source_.functions) {
    for (const syntax::Statement& statement : function.body) {
      if (const auto* declared = std::get_if<syntax::Declaration>(&statement.content)) {
        all.push_back(declared);
      }
    }
  }

  std::uint64_t shared_bytes = 0;
  const auto lay_out = [&](const syntax::Declaration& declared, std::uint64_t& end,
                           std::vector<Variable>& list) {
    const std::uint64_t offset = align_up(end + variable_gap, declared.alignment);
    end = offset + declared.bytes;
    list.push_back({std::string(declared.name), offset, declared.bytes});
    variables_[&declared] = {declared.space, declared.type, offset, declared.bytes, 0, {}};
  };
  for (const syntax::Declaration* declared : all) {
    if (declared->space == Space::global || declared->space == Space::constant) {
      lay_out(*declared, program_.data_bytes, program_.variables);
    } else if (declared->space == Space::shared && declared->bytes != 0) {
      lay_out(*declared, shared_bytes, program_.shared_variables);
    }
  }
  if (shared_bytes > max_shared_bytes) syntax::reject(0, "its shared variables are too large");
  if (program_.data_bytes > max_data_bytes) syntax::reject(0, "its variables are too large");
  program_.shared_bytes = align_up(shared_bytes, variable_gap);
  for (const syntax::Declaration* declared : all) {
    if (declared->space == Space::shared && declared->bytes == 0) {
      variables_[declared] = {Space::shared, declared->type, program_.shared_bytes, 0, 0, {}};
    }
  }

  for (const syntax::Declaration& each : source_.variables) symbols_[each.name] = symbol(each);
  for (const syntax::Declaration* declared : all) {
    if (!declared->initializer.empty()) initialize(*declared);
  }
}

void ModuleDecoder::initialize(const syntax::Declaration& declared) {
  const std::string name(declared.name);
  if (declared.space != Space::global && declared.space != Space::constant) {
    syntax::reject(0, name + " cannot have an initializer");
  }
  const unsigned size = size_of(declared.type);
  std::uint64_t offset = symbol(declared).offset;
  program_.initial_data.resize(offset + declared.initializer.size() * size);
  for (const syntax::Expression& element : declared.initializer) {
    std::uint64_t bits = element.value;
    if (element.name.empty()) {
      bits = literal_bits(element, declared.type);
    } else {
      const auto pointee = symbols_.find(element.name);
      if (pointee == symbols_.end() || pointee->second.space == Space::shared || size != 8) {
        syntax::reject(0, name + " cannot hold the address of " + std::string(element.name));
      }
      bits += pointee->second.offset;
      program_.relocations.push_back(offset);
    }
    std::memcpy(&program_.initial_data[offset], &bits, size);
    offset += size;
  }
}

void ModuleDecoder::check_calls() const {
  for (const Function& function : program_.functions) {
    for (const Call& call : function.calls) {
      const Function& callee = program_.functions[call.callee];
      if (callee.is_kernel || !same_widths(call.arguments, callee.parameters) ||
          (!call.results.empty() && !same_widths(call.results, callee.results))) {
        syntax::reject(0, "a call in " + function.name + " does not match " + callee.name);
      }
    }
  }
}

Program ModuleDecoder::run() {
  place(0, 0);
  lay_out_variables();
  for (const syntax::Function& function : source_.functions) {
    if (!functions_.emplace(function.name, functions_.size()).second) {
      syntax::reject(0, std::string(function.name) + " is defined twice");
    }
  }
  for (const syntax::Function& function : source_.functions) {
    program_.functions.push_back(Decoder(*this, function).run());
    hoist_uniforms(program_, program_.functions.back());
    coalesce_moves(program_.functions.back());
  }
  check_calls();
  return std::move(program_);
}

Program decode(std::string_view ptx) {
  const syntax::Module source = syntax::parse(ptx);
  return ModuleDecoder(source).run();
}

}  // namespace gangway::runtime::cpu
