// SPDX-License-Identifier: GPL-3.0-or-later
#include <algorithm>
#include <charconv>
#include <cmath>
#include <type_traits>
#include <utility>

#include "nvptx-target/ir/syntax.h"
#include "nvptx-target/ir/text.h"

namespace gangway::ir {
namespace {

std::string quoted(std::string_view text) {
  static constexpr std::string_view digits = "0123456789abcdef";
  std::string out = "\"";
  for (const unsigned char c : text) {
    if (c >= ' ' && c < 127 && c != '"' && c != '\\')
      out += static_cast<char>(c);
    else
      out += {'\\', digits[c / 16], digits[c % 16]};
  }
  return out + '"';
}

std::string symbol(const std::string& name) {
  const bool is_plain = !name.empty() && std::ranges::all_of(name, syntax::is_word_character);
  return "@" + (is_plain ? name : quoted(name));
}

// A finite float is a decimal that reads back exactly; any other constant is its bits.
std::string constant(const Value& value) {
  if (value.type == Type::i1) return value.immediate ? "1" : "0";
  const bool is_decimal =
      (value.type == Type::f32 || value.type == Type::f64) && std::isfinite(float_value(value));
  if (!is_decimal) return (is_float(value.type) ? "bits" : "") + std::to_string(value.immediate);
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.begin(), text.end(), float_value(value)).ptr};
}

class AttributeList {
 public:
  template <class T>
  void field(std::string_view key, const T& value, const T& base) {
    if (value == base) return;
    start(key);
    if constexpr (std::is_same_v<T, std::string>) {
      text_ += "=" + quoted(value);
    } else if constexpr (std::is_enum_v<T>) {
      text_ += "=" + std::string(syntax::word(value));
    } else if constexpr (std::is_class_v<T>) {
      for (std::size_t i = 0; i < value.size(); i++)
        text_ += (i ? "," : "=") + std::to_string(value[i]);
    } else if constexpr (!std::is_same_v<T, bool>) {
      text_ += "=" + std::to_string(value);
    }
  }

  void set(std::string_view key, unsigned bits, syntax::Words words) {
    if (!bits) return;
    start(key);
    char separator = '=';
    for (unsigned bit = 0; bit < words.size(); bit++)
      if (bits >> bit & 1) (text_ += std::exchange(separator, ',')) += words[bit];
  }

  [[nodiscard]] std::string text() const { return text_.empty() ? "" : " [" + text_ + "]"; }

 private:
  void start(std::string_view key) { (text_ += text_.empty() ? "" : " ") += key; }

  std::string text_;
};

class Printer {
 public:
  void function(const Function& function) {
    number(function);
    out_ += "function " + symbol(function.name) + "(";
    for (const Value* parameter : function.parameters) {
      AttributeList list;
      list.set("flags", parameter->flags, syntax::words<Flag>);
      list.field("align", parameter->align, 0U);
      list.field("allocation", parameter->allocation, 0U);
      out_ += (parameter == function.parameters.front() ? "" : ", ") + operand(*parameter) + ": ";
      (out_ += syntax::word(parameter->type)) += list.text();
    }
    (out_ += ") ") += syntax::word(function.result);
    AttributeList list;
    syntax::function_fields(list, function);
    out_ += list.text() + location(function.location) + " {\n";
    for (const Block* block : function.blocks) {
      out_ += label(*block) + ":\n";
      for (const Value* value : *block) instruction(*value);
    }
    out_ += "}\n";
  }

  void global(const Global& global) {
    AttributeList list;
    syntax::global_fields(list, global);
    out_ += "global " + symbol(global.name) + list.text();
    for (const auto& [offset, name, addend] : global.relocations)
      out_ +=
          " (" + std::to_string(offset) + " " + symbol(name) + " " + std::to_string(addend) + ")";
    out_ += '\n';
  }

  void alias(const std::string& name, const std::string& target, Linkage linkage) {
    out_ += "alias " + symbol(name) + " " + symbol(target) + " ";
    (out_ += syntax::word(linkage)) += '\n';
  }

  [[nodiscard]] std::string text() const { return file_lines_ + out_; }

 private:
  void number(const Function& function) {
    value_numbers_.assign(function.value_count(), -1);
    block_numbers_.assign(function.block_count(), -1);
    int values = 0;
    int blocks = 0;
    for (const Value* parameter : function.parameters) value_numbers_[parameter->id] = values++;
    for (const Block* block : function.blocks) {
      block_numbers_[block->id] = blocks++;
      for (const Value* value : *block)
        if (value->type != Type::none) value_numbers_[value->id] = values++;
    }
  }

  void instruction(const Value& value) {
    out_ += "  ";
    if (value.type != Type::none) out_ += operand(value) + " = ";
    out_ += syntax::word(value.op);
    if (value.type != Type::none) (out_ += ' ') += syntax::word(value.type);
    const char* separator = " ";
    for (const Value* used : value.operands())
      out_ += std::exchange(separator, ", ") + operand(*used);
    separator = value.is_phi() ? " from " : " to ";
    for (const Block* block : value.blocks) out_ += std::exchange(separator, ", ") + label(*block);
    AttributeList list;
    syntax::value_fields(list, value);
    out_ += list.text() + location(value.location);
    if (value.op == Op::special &&
        static_cast<std::size_t>(value.immediate) < std::size(syntax::words<Special>))
      (out_ += "  ; ") += syntax::word(static_cast<Special>(value.immediate));
    out_ += '\n';
  }

  // A value or block that has left the function shows as -1, for the verifier's reports.
  [[nodiscard]] std::string operand(const Value& value) const {
    if (value.op == Op::symbol) return symbol(value.text);
    if (value.op == Op::constant || value.op == Op::undefined)
      return (value.is_constant() ? constant(value) : "undefined") + ":" +
             std::string(syntax::word(value.type));
    return "%" + std::to_string(value.id < value_numbers_.size() ? value_numbers_[value.id] : -1);
  }

  [[nodiscard]] std::string label(const Block& block) const {
    return "b" + std::to_string(block.id < block_numbers_.size() ? block_numbers_[block.id] : -1);
  }

  std::string location(const Location& location) {
    if (!location.file) return {};
    const auto [file, is_new] = files_.try_emplace(location.file, std::to_string(files_.size()));
    if (is_new) file_lines_ += "file " + file->second + " " + quoted(*location.file) + "\n";
    return " !" + file->second + ":" + std::to_string(location.line) + ":" +
           std::to_string(location.column);
  }

  std::string out_;
  std::string file_lines_;
  std::map<const std::string*, std::string> files_;
  std::vector<int> value_numbers_;
  std::vector<int> block_numbers_;
};

}  // namespace

std::string print(const Module& module) {
  Printer printer;
  for (const auto& [name, global] : module.globals) printer.global(global);
  for (const auto& [name, alias] : module.aliases) printer.alias(name, alias.first, alias.second);
  for (const auto& [name, function] : module.functions) printer.function(*function);
  return std::string(syntax::magic) + " " + std::to_string(version) + "\n" + printer.text();
}

std::string print(const Function& function) {
  Printer printer;
  printer.function(function);
  return printer.text();
}

}  // namespace gangway::ir
