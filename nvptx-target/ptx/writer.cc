// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/ptx/writer.h"

#include <algorithm>
#include <cctype>
#include <cinttypes>
#include <cstdio>
#include <utility>

#include "nvptx-target/ir/edit.h"

namespace gangway::ptx {

using namespace ir;

namespace {

struct RegisterClass {
  std::string_view prefix;  // unlike any of nvcc's, whose code is spliced into ours
  std::string_view type;
};
constexpr std::array<RegisterClass, 6> register_classes{{{"%gp", ".pred"},
                                                         {"%gh", ".b16"},
                                                         {"%gi", ".b32"},
                                                         {"%gl", ".b64"},
                                                         {"%gf", ".f32"},
                                                         {"%gd", ".f64"}}};

constexpr std::size_t max_hint_length = 120;

}  // namespace

std::string memory_suffix(Type type, char kind) {
  if (type == Type::i1) return ".pred";
  const char letter = type == Type::f16 ? 'b' : is_float(type) ? 'f' : kind;
  return std::string{'.', letter} + std::to_string(bits_of(type));
}

std::string suffix(Type type, char kind) {
  return memory_suffix(type == Type::i8 || type == Type::i16 ? Type::i32 : type, kind);
}

const std::string& ModuleState::identifier(const std::string& key, const std::string& hint) {
  std::string& name = identifiers_[key];
  if (!name.empty()) return name;
  name = hint.substr(0, max_hint_length);
  std::ranges::replace_if(
      name, [](unsigned char c) { return c > 127 || !std::isalnum(c); }, '_');
  if (name.empty() || std::isdigit(name.front())) name.insert(0, "_");
  return name += "$" + std::to_string(identifiers_.size());
}

std::size_t ModuleState::file_number(const std::string* file) {
  if (std::ranges::find(files, file) == files.end()) files.push_back(file);
  return std::ranges::find(files, file) - files.begin() + 1;
}

void Writer::line(const std::string& opcode, const std::vector<std::string>& operands) {
  (body_ += '\t') += opcode;
  const char* separator = " ";
  for (const std::string& operand : operands) (body_ += std::exchange(separator, ", ")) += operand;
  body_ += ";\n";
}

void Writer::locate(const Location& location) {
  if (!location.file ||
      (location.file == last_location_.file && location.line == last_location_.line))
    return;
  last_location_ = location;
  body_ += "\t.loc " + std::to_string(module.file_number(location.file)) + " " +
           std::to_string(location.line) + " " + std::to_string(location.column) + "\n";
}

std::string Writer::fresh(Type type) {
  const std::string_view prefix =
      std::ranges::find(register_classes, suffix(type), &RegisterClass::type)->prefix;
  return std::string(prefix) + std::to_string(register_counts_[prefix]++);
}

const std::string& Writer::result(const Value& value) {
  std::string& name = registers_[&value];
  return name.empty() ? name = fresh(value.type) : name;
}

std::string Writer::operand(const Value* value) {
  if (value->op == Op::symbol) {
    std::string address = fresh(Type::ptr);
    line(value->space == Space::shared ? "mov.u64" : "cvta.shared.u64",
         {address, module.identifier(value->text)});
    return address;
  }
  if (!value->is_constant() && value->op != Op::undefined) return result(*value);
  std::array<char, 24> text{};
  if (value->type == Type::f32)
    std::snprintf(text.data(), text.size(), "0f%08" PRIX64, unsigned_value(*value));
  else if (value->type == Type::f64)
    std::snprintf(text.data(), text.size(), "0d%016" PRIX64, unsigned_value(*value));
  else if (value->immediate == INT64_MIN || value->type == Type::f16)
    std::snprintf(text.data(), text.size(), "0x%" PRIX64, unsigned_value(*value));
  else
    std::snprintf(text.data(), text.size(), "%" PRId64, value->immediate);
  if (value->type != Type::i1) return text.data();
  std::string truth = fresh(Type::i1);
  line("setp.ne.s32", {truth, text.data(), "0"});
  return truth;
}

void Writer::move(Type type, const std::string& to, const std::string& from) {
  line("mov" + suffix(type), {to, from});
}

std::string Writer::in_register(const Value* value) {
  std::string text = operand(value);
  if (text.starts_with('%')) return text;
  std::string copy = fresh(value->type);
  move(value->type, copy, text);
  return copy;
}

std::string Writer::extended(const Value* value, bool is_signed) {
  if (value->type != Type::i8 && value->type != Type::i16) return operand(value);
  if (value->is_constant())
    return is_signed ? operand(value) : std::to_string(unsigned_value(*value));
  const char kind = is_signed ? 's' : 'u';
  std::string copy = fresh(Type::i32);
  line("cvt" + suffix(Type::i32, kind) + memory_suffix(value->type, kind),
       {copy, in_register(value)});
  return copy;
}

std::string Writer::address(const Value* pointer) {
  const bool has_displacement = pointer->op == Op::offset && pointer->operand(1)->is_constant() &&
                                std::in_range<std::int32_t>(pointer->operand(1)->immediate);
  if (!has_displacement) return "[" + in_register(pointer) + "]";
  return "[" + in_register(pointer->operand(0)) + "+" + operand(pointer->operand(1)) + "]";
}

std::string Writer::guard(const Value& access) {
  const Value* predicate = predicate_of(access);
  return predicate ? "@" + operand(predicate) + " " : "";
}

std::string Writer::finish() const {
  std::string registers;
  for (const auto& [prefix, type] : register_classes)
    if (const auto count = register_counts_.find(prefix); count != register_counts_.end())
      registers += "\t.reg " + std::string(type) + " " + std::string(prefix) + "<" +
                   std::to_string(count->second) + ">;\n";
  return "{\n" + registers + declarations_ + body_ + "}\n";
}

}  // namespace gangway::ptx
