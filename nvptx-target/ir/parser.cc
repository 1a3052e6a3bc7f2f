// SPDX-License-Identifier: GPL-3.0-or-later
#include <algorithm>
#include <charconv>
#include <type_traits>
#include <unordered_map>
#include <utility>

#include "nvptx-target/ir/diagnostic.h"
#include "nvptx-target/ir/syntax.h"
#include "nvptx-target/ir/text.h"

namespace gangway::ir {
namespace {

// Reads the tokens of one line at a time.
class Scanner {
 public:
  Scanner(std::string_view text, const std::string& origin)
      : rest_(text), where_{intern(origin), 1} {}

  [[noreturn]] void fail(const std::string& message) const { throw CompileError(where_, message); }

  // Passes blank lines; false at the end of the text.
  bool next_line() {
    for (; accept('\n'); where_.line++) {
    }
    return !rest_.empty();
  }

  void end_line() {
    if (peek() != '\n' && !rest_.empty()) fail("unexpected text at the end of the line");
  }

  char peek() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r"), rest_.size()));
    if (rest_.starts_with(';')) rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
    return rest_.empty() ? '\0' : rest_.front();
  }

  bool accept(char c) {
    if (peek() != c) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void expect(char c) {
    if (!accept(c)) fail(std::string("expected '") + c + "'");
  }

  std::string_view peek_word() {
    peek();
    return {rest_.begin(), std::ranges::find_if_not(rest_, syntax::is_word_character)};
  }

  bool accept(std::string_view keyword) {
    if (peek_word() != keyword) return false;
    rest_.remove_prefix(keyword.size());
    return true;
  }

  std::string_view word() {
    const std::string_view text = peek_word();
    if (text.empty()) fail("expected a word");
    rest_.remove_prefix(text.size());
    return text;
  }

  template <class T, class... Base>
  [[nodiscard]] T to_number(std::string_view text, Base... base) const {
    T value{};
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base...);
    if (error != std::errc() || end != text.end()) fail("bad number '" + std::string(text) + "'");
    return value;
  }

  template <class T>
  T number() {
    return to_number<T>(word());
  }

  [[nodiscard]] unsigned index_in(syntax::Words words, std::string_view text) const {
    const auto found = std::ranges::find(words, text);
    if (found == words.end()) fail("unknown word '" + std::string(text) + "'");
    return found - words.begin();
  }

  template <class Enum>
  Enum enumerator() {
    return static_cast<Enum>(index_in(syntax::words<Enum>, word()));
  }

  std::string string() {
    expect('"');
    std::string text;
    while (!rest_.starts_with('"')) {
      const bool is_escape = rest_.starts_with('\\');
      if (rest_.size() < (is_escape ? 3U : 1U) || rest_.front() == '\n') fail("unended string");
      text += is_escape ? static_cast<char>(to_number<unsigned>(rest_.substr(1, 2), 16)) : rest_[0];
      rest_.remove_prefix(is_escape ? 3 : 1);
    }
    rest_.remove_prefix(1);
    return text;
  }

  std::string symbol() {
    expect('@');
    return peek() == '"' ? string() : std::string(word());
  }

 private:
  std::string_view rest_;
  Location where_;
};

// Reads the value of the attribute that has one key.
struct AttributeReader {
  Scanner& in;
  std::string_view wanted;
  bool found = false;

  template <class T>
  void field(std::string_view key, T& value, const T& /*base*/) {
    if (key != wanted) return;
    found = true;
    if constexpr (std::is_same_v<T, bool>) {
      value = true;
    } else {
      in.expect('=');
      if constexpr (std::is_same_v<T, std::string>) {
        value = in.string();
      } else if constexpr (std::is_enum_v<T>) {
        value = in.enumerator<T>();
      } else if constexpr (std::is_class_v<T>) {
        do value.push_back(in.number<std::int64_t>());
        while (in.accept(','));
      } else {
        value = in.number<T>();
      }
    }
  }

  void set(std::string_view key, unsigned& bits, syntax::Words words) {
    if (key != wanted) return;
    found = true;
    in.expect('=');
    do bits |= 1U << in.index_in(words, in.word());
    while (in.accept(','));
  }
};

class Parser {
 public:
  Parser(std::string_view text, const std::string& origin) : in_(text, origin) {}

  Module module() {
    in_.next_line();
    if (!in_.accept(syntax::magic)) in_.fail("this is not Gangway IR");
    if (const auto found = in_.number<unsigned>(); found != version)
      in_.fail("this has Gangway IR version " + std::to_string(found) +
               ", and this Gangway reads " + "version " + std::to_string(version) +
               "; recompile it");
    Module module;
    while (in_.end_line(), in_.next_line()) {
      if (in_.accept("file")) {
        const auto number = in_.number<unsigned>();
        files_[number] = intern(in_.string());
        continue;
      }
      const std::string_view kind = in_.word();
      const std::string name = in_.symbol();
      if (module.unused_name(name) != name) in_.fail("@" + name + " is defined twice");
      if (kind == "function") {
        function(module.add_function(name, Type::none));
      } else if (kind == "global") {
        global(module.globals[name], name);
      } else if (kind == "alias") {
        module.aliases[name].first = in_.symbol();
        module.aliases[name].second = in_.enumerator<Linkage>();
      } else {
        in_.fail("expected file, function, global or alias");
      }
    }
    return module;
  }

 private:
  template <class Fields>
  void attributes(Fields fields) {
    if (!in_.accept('[')) return;
    while (!in_.accept(']')) {
      AttributeReader reader{in_, in_.word()};
      fields(reader);
      if (!reader.found) in_.fail("unknown attribute '" + std::string(reader.wanted) + "'");
    }
  }

  void value_attributes(Value& value) {
    attributes([&](AttributeReader& reader) { syntax::value_fields(reader, value); });
  }

  Location location() {
    if (!in_.accept('!')) return {};
    const auto file = files_.find(in_.number<unsigned>());
    if (file == files_.end()) in_.fail("unknown file number");
    in_.expect(':');
    const auto line = in_.number<unsigned>();
    in_.expect(':');
    return {file->second, line, in_.number<unsigned>()};
  }

  void global(Global& global, const std::string& name) {
    global.name = name;
    attributes([&](AttributeReader& reader) { syntax::global_fields(reader, global); });
    while (in_.accept('(')) {
      global.relocations.push_back(
          {in_.number<std::uint64_t>(), in_.symbol(), in_.number<std::int64_t>()});
      in_.expect(')');
    }
  }

  void function(Function& function) {
    function_ = &function;
    values_.clear();
    blocks_.clear();
    in_.expect('(');
    while (!in_.accept(')')) {
      if (!function.parameters.empty()) in_.expect(',');
      in_.expect('%');
      const std::string_view name = in_.word();
      in_.expect(':');
      Value* parameter = function.add_parameter(in_.enumerator<Type>());
      value_attributes(*parameter);
      if (parameter->immediate != std::ssize(function.parameters) - 1)
        in_.fail("a parameter's number is its place");
      define(name, parameter);
    }
    function.result = in_.enumerator<Type>();
    attributes([&](AttributeReader& reader) { syntax::function_fields(reader, function); });
    function.location = location();
    in_.expect('{');
    body();
  }

  void body() {
    std::vector<Block*> order;
    while (in_.end_line(), in_.next_line(), !in_.accept('}')) {
      const bool has_result = in_.accept('%');
      const std::string_view first = in_.word();
      if (!has_result && in_.accept(':')) {
        Block* named = block(first);
        if (std::exchange(blocks_[first].is_defined, true)) in_.fail("a label is defined twice");
        order.push_back(named);
      } else if (order.empty()) {
        in_.fail("expected a label");
      } else {
        instruction(has_result, first)->move_to(order.back(), nullptr);
      }
    }
    for (const auto& [name, value] : values_)
      if (value->op == Op::undefined) in_.fail("%" + std::string(name) + " is never defined");
    for (const auto& [name, label] : blocks_)
      if (!label.is_defined) in_.fail("label " + std::string(name) + " is never defined");
    function_->blocks = order;
  }

  Value* instruction(bool has_result, std::string_view first) {
    if (has_result) in_.expect('=');
    const auto op =
        static_cast<Op>(in_.index_in(syntax::words<Op>, has_result ? in_.word() : first));
    if (op <= Op::parameter) in_.fail("this is not an instruction");
    Value* value = function_->create(op, has_result ? in_.enumerator<Type>() : Type::none);
    const std::string_view next = in_.peek_word();
    if (in_.peek() == '%' || in_.peek() == '@' || (!next.empty() && next != "to")) {
      do value->add_operand(operand());
      while (in_.accept(','));
    }
    if (in_.accept(value->is_phi() ? "from" : "to")) {
      do value->blocks.push_back(block(in_.word()));
      while (in_.accept(','));
    }
    value_attributes(*value);
    value->location = location();
    if (has_result) define(first, value);
    return value;
  }

  Value* operand() {
    if (in_.peek() == '@') return function_->symbol(in_.symbol());
    if (in_.accept('%')) {
      // A use before the definition gets a stand-in.
      Value*& value = values_[in_.word()];
      return value ? value : value = function_->create(Op::undefined, Type::none);
    }
    const std::string_view text = in_.word();
    in_.expect(':');
    const auto type = in_.enumerator<Type>();
    if (text == "undefined") return function_->undefined(type);
    if (text.starts_with("bits"))
      return function_->constant(type, in_.to_number<std::int64_t>(text.substr(4)));
    if (type == Type::f32 || type == Type::f64)
      return function_->float_constant(type, in_.to_number<double>(text));
    return function_->constant(type, in_.to_number<std::int64_t>(text));
  }

  void define(std::string_view name, Value* value) {
    Value* earlier = std::exchange(values_[name], value);
    if (!earlier) return;
    if (earlier->op != Op::undefined) in_.fail("%" + std::string(name) + " is defined twice");
    earlier->replace_uses_with(value);
  }

  Block* block(std::string_view name) {
    Block*& block = blocks_[name].block;
    return block ? block : block = function_->add_block();
  }

  struct Label {
    Block* block = nullptr;
    bool is_defined = false;
  };

  Scanner in_;
  std::map<unsigned, const std::string*> files_;
  Function* function_ = nullptr;
  std::unordered_map<std::string_view, Value*> values_;
  std::unordered_map<std::string_view, Label> blocks_;
};

}  // namespace

Module parse(std::string_view text, const std::string& origin) {
  return Parser(text, origin).module();
}

}  // namespace gangway::ir
