// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// A PTX module as it is written.  Names are views of the text, which must outlive the tree.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "libgomp-plugin/cpu/ptx/types.h"

namespace gangway::runtime::cpu::syntax {

struct Expression {
  enum class Kind : std::uint8_t {
    name,     // name + value
    generic,  // generic(name) + value
    integer,
    f32,      // `value` holds the bits
    f64,      // likewise
    address,  // [name + value], where the name may be empty
    list,     // {a, b}, (a, b) or a|b
  };

  Kind kind = Kind::integer;
  bool negated = false;
  std::string_view name;
  std::string_view component;  // the x of %tid.x
  std::uint64_t value = 0;
  std::vector<Expression> elements;
};

struct Declaration {
  Space space = Space::reg;
  Type type = Type::u8;
  std::string_view name;
  std::uint64_t bytes = 0;  // 0 for an array of unknown size
  std::uint32_t alignment = 1;
  std::uint32_t range = 0;  // the 10 of %r<10>
  std::vector<Expression> initializer;
};

struct Instruction {
  std::optional<Expression> guard;
  std::string_view opcode;
  std::vector<std::string_view> modifiers;  // without their dots
  std::vector<Expression> operands;
  std::uint32_t file = 0;  // from the last .loc
  std::uint32_t line = 0;
};

struct Label {
  std::string_view name;
};
struct BranchTargets {
  std::string_view name;
  std::vector<std::string_view> labels;
};
struct OpenScope {};
struct CloseScope {};

struct Statement {
  std::uint32_t ptx_line = 0;
  std::variant<Instruction, Declaration, Label, BranchTargets, OpenScope, CloseScope> content;
};

struct Function {
  std::string_view name;
  bool is_kernel = false;
  std::uint32_t max_threads = max_block_threads;
  std::vector<Declaration> results;
  std::vector<Declaration> parameters;
  std::vector<Statement> body;
};

struct Module {
  std::map<std::uint32_t, std::string> files;
  std::vector<Declaration> variables;
  std::vector<Function> functions;  // those that have a body
};

// What is wrong with a module; 0 stands for no line in particular.
[[noreturn]] void reject(std::uint32_t ptx_line, const std::string& problem);

Module parse(std::string_view text);

}  // namespace gangway::runtime::cpu::syntax
