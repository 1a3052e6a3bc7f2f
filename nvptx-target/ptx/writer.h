// SPDX-License-Identifier: GPL-3.0-or-later
// Registers, operands and lines of one PTX function.
#pragma once

#include <unordered_map>

#include "nvptx-target/unit.h"

namespace gangway::ptx {

// What the functions of a module have in common.
class ModuleState {
 public:
  explicit ModuleState(const Unit& unit) : unit(unit) {}

  const Unit& unit;
  // The oldest PTX version that has all that the module uses, times ten.
  unsigned version = 0;
  std::size_t spliced_lines = 0;
  bool uses_libdevice = false;
  // The device library reads the first words in inline assembly.
  std::int64_t environment_words = static_cast<std::int64_t>(image::EnvironmentWord::variables);
  std::vector<const std::string*> files;

  // A PTX identifier that resembles `hint`, and is the same for one `key`.
  const std::string& identifier(const std::string& key, const std::string& hint);
  const std::string& identifier(const std::string& symbol) { return identifier(symbol, symbol); }
  std::size_t file_number(const std::string* file);

 private:
  std::map<std::string, std::string> identifiers_;
};

// An i8 or i16 lives in a 32-bit register, whose upper bits may be anything.
class Writer {
 public:
  explicit Writer(ModuleState& module) : module(module) {}

  ModuleState& module;

  // "opcode a, b, c;"
  void line(const std::string& opcode, const std::vector<std::string>& operands = {});
  void text(const std::string& lines) { body_ += lines; }
  void locate(const ir::Location& location);
  void declare(const std::string& declaration) { declarations_ += "\t" + declaration + ";\n"; }

  std::string fresh(ir::Type type);
  // The register that an instruction or parameter is computed into.
  const std::string& result(const ir::Value& value);
  // A register or an immediate.
  std::string operand(const ir::Value* value);
  std::string in_register(const ir::Value* value);
  // The same, with the upper bits right.
  std::string extended(const ir::Value* value, bool is_signed);
  void move(ir::Type type, const std::string& to, const std::string& from);
  // "[base+offset]"
  std::string address(const ir::Value* pointer);
  // "@p " for a predicated access.
  std::string guard(const ir::Value& access);

  // The function's braces and all between them.
  [[nodiscard]] std::string finish() const;

 private:
  std::map<std::string_view, unsigned> register_counts_;
  std::unordered_map<const ir::Value*, std::string> registers_;
  ir::Location last_location_;
  std::string declarations_;
  std::string body_;
};

// A register's type as ".b32", ".s32", ".u32" or ".f32": `kind` chooses among those for integers.
std::string suffix(ir::Type type, char kind = 'b');
// The same with the width that the type has in memory.
std::string memory_suffix(ir::Type type, char kind = 'u');

// Each writes an instruction of its kind, or returns false.
bool write_arithmetic(Writer& out, const ir::Value& value);
bool write_memory(Writer& out, const ir::Value& value);
bool write_call(Writer& out, const ir::Value& value);

// Reads or writes a function's parameter or result, which is never narrower than 32 bits.
void load_parameter(Writer& out, const ir::Value& value, const std::string& name);
void store_parameter(Writer& out, const ir::Value* value, const std::string& name);
std::string parameter_declaration(ir::Type type, const std::string& name);

}  // namespace gangway::ptx
