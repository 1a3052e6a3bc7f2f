// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// PTX's grammar.  What an instruction means, and whether it exists, is the decoder's business.
#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "libgomp-plugin/cpu/ptx/lexer.h"
#include "libgomp-plugin/cpu/ptx/syntax.h"
#include "libgomp-plugin/driver.h"

namespace gangway::runtime::cpu {

std::optional<Type> type_named(std::string_view name) {
  static constexpr auto types =
      std::to_array<std::pair<std::string_view, Type>>({{"pred", Type::pred},
                                                        {"b8", Type::u8},
                                                        {"u8", Type::u8},
                                                        {"s8", Type::s8},
                                                        {"b16", Type::u16},
                                                        {"u16", Type::u16},
                                                        {"s16", Type::s16},
                                                        {"b32", Type::u32},
                                                        {"u32", Type::u32},
                                                        {"s32", Type::s32},
                                                        {"b64", Type::u64},
                                                        {"u64", Type::u64},
                                                        {"s64", Type::s64},
                                                        {"f16", Type::f16},
                                                        {"f32", Type::f32},
                                                        {"f64", Type::f64}});
  for (const auto& [spelling, type] : types) {
    if (spelling == name) return type;
  }
  return std::nullopt;
}

std::optional<Space> space_named(std::string_view name) {
  if (name == "reg") return Space::reg;
  if (name == "global") return Space::global;
  if (name == "const") return Space::constant;
  if (name == "shared" || name == "shared::cta") return Space::shared;
  if (name == "local") return Space::local;
  if (name == "param" || name == "param::entry" || name == "param::func") return Space::param;
  return std::nullopt;
}

namespace syntax {

void reject(std::uint32_t ptx_line, const std::string& problem) {
  const std::string place = ptx_line == 0 ? "" : "line " + std::to_string(ptx_line) + " of ";
  throw DriverError(DriverError::Cause::other,
                    "the CPU device cannot load " + place + "the PTX: " + problem);
}

namespace {

using Kind = Expression::Kind;

// Far above what a GPU allows in any space but the global one, where the compiler has only tables.
constexpr std::uint64_t max_bytes = std::uint64_t{1} << 30;
constexpr std::uint64_t max_param_bytes = std::uint64_t{1} << 15;

class Parser {
 public:
  explicit Parser(std::string_view text) : lexer_(text) {}

  Module parse_module() {
    while (!at(Token::Kind::end)) parse_top_level();
    return std::move(module_);
  }

 private:
  [[nodiscard]] bool at(Token::Kind kind) const { return lexer_.peek().kind == kind; }
  [[nodiscard]] bool at(std::string_view text) const { return lexer_.peek().text == text; }

  bool accept(std::string_view text) {
    if (!at(text)) return false;
    lexer_.take();
    return true;
  }

  [[noreturn]] void expected(std::string_view what) const {
    const Token& found = lexer_.peek();
    reject(found.line, "expected " + std::string(what) + " before " +
                           (at(Token::Kind::end) ? "the end" : std::string(found.text)));
  }

  void expect(std::string_view text) {
    if (!accept(text)) expected(text);
  }

  std::string_view take(Token::Kind kind, std::string_view what) {
    if (!at(kind)) expected(what);
    return lexer_.take().text;
  }

  std::string_view take_name() { return take(Token::Kind::name, "a name"); }

  void skip_through(std::string_view text) {
    while (!accept(text)) {
      if (at(Token::Kind::end)) expected(text);
      lexer_.take();
    }
  }

  // Skips what follows the comma in `.loc 1 2 3, inlined_at ...` and the like.
  void skip_trailer() {
    if (!at(",")) return;
    const std::uint32_t line = lexer_.peek().line;
    while (!at(Token::Kind::end) && lexer_.peek().line == line) lexer_.take();
  }

  Expression parse_number() {
    if (!at(Token::Kind::number)) expected("a number");
    std::string_view text = lexer_.peek().text;
    if (text.ends_with('U')) text.remove_suffix(1);
    Expression number;
    const char prefix = text.size() > 2 && text[0] == '0' ? static_cast<char>(text[1] | ' ') : '\0';
    const char* const end = text.data() + text.size();
    std::from_chars_result read{};
    if (prefix == 'x' || prefix == 'f' || prefix == 'd' || prefix == 'b') {
      if (prefix == 'f') number.kind = Kind::f32;
      if (prefix == 'd') number.kind = Kind::f64;
      read = std::from_chars(text.data() + 2, end, number.value, prefix == 'b' ? 2 : 16);
    } else if (text.find_first_of(".eE") != std::string_view::npos) {
      double real = 0;
      read = std::from_chars(text.data(), end, real);
      number.kind = Kind::f64;
      number.value = std::bit_cast<std::uint64_t>(real);
    } else {
      read = std::from_chars(text.data(), end, number.value, text[0] == '0' ? 8 : 10);
    }
    if (read.ec != std::errc() || read.ptr != end) expected("a well-formed number");
    lexer_.take();
    return number;
  }

  Expression parse_signed_number() {
    const bool complement = accept("~");
    const bool minus = accept("-");
    Expression number = parse_number();
    if (minus && number.kind == Kind::integer) number.value = -number.value;
    if (minus && number.kind == Kind::f32) number.value ^= std::uint64_t{1} << 31;
    if (minus && number.kind == Kind::f64) number.value ^= std::uint64_t{1} << 63;
    if (complement) number.value = ~number.value;
    return number;
  }

  std::uint64_t parse_integer() {
    const Expression number = parse_signed_number();
    if (number.kind != Kind::integer) expected("an integer");
    return number.value;
  }

  Expression parse_term() {
    Expression term;
    term.negated = accept("!");
    if (accept("WARP_SZ")) {
      term.value = warp_size;
    } else if (at(Token::Kind::name)) {
      term.kind = Kind::name;
      term.name = take_name();
      if (term.name == "generic" && accept("(")) {
        term.kind = Kind::generic;
        term.name = take_name();
        expect(")");
      }
      if (at(Token::Kind::directive)) term.component = lexer_.take().text.substr(1);
    } else {
      term = parse_signed_number();
    }
    while (accept("+") || at("-")) term.value += parse_integer();
    return term;
  }

  Expression parse_list(std::string_view close) {
    Expression list;
    list.kind = Kind::list;
    while (!accept(close)) {
      if (!list.elements.empty()) expect(",");
      list.elements.push_back(parse_term());
    }
    return list;
  }

  Expression parse_operand() {
    if (accept("{")) return parse_list("}");
    if (accept("(")) return parse_list(")");
    if (accept("[")) {
      Expression address = parse_term();
      address.kind = Kind::address;
      expect("]");
      return address;
    }
    Expression term = parse_term();
    if (!accept("|")) return term;
    Expression pair;
    pair.kind = Kind::list;
    pair.elements = {std::move(term), parse_term()};
    return pair;
  }

  std::vector<Expression> parse_initializer() {
    std::vector<Expression> values;
    unsigned depth = 0;
    do {
      while (accept("{")) ++depth;
      if (!at("}")) values.push_back(parse_term());
      while (depth > 0 && accept("}")) --depth;
    } while (depth > 0 && accept(","));
    if (depth > 0) expected("}");
    return values;
  }

  [[nodiscard]] bool at_declaration() const {
    return at(Token::Kind::directive) && space_named(lexer_.peek().text.substr(1));
  }

  // The part of a declaration before the first name.
  Declaration parse_specifiers() {
    if (!at_declaration()) expected("a state space");
    Declaration declared;
    declared.space = *space_named(lexer_.take().text.substr(1));
    unsigned elements = 1;
    bool describes_pointee = false;
    while (at(Token::Kind::directive)) {
      const Token token = lexer_.take();
      const std::string_view word = token.text.substr(1);
      if (const auto type = type_named(word)) {
        declared.type = *type;
      } else if (word == "align") {
        const std::uint64_t alignment = parse_integer();
        if (!std::has_single_bit(alignment)) reject(token.line, "an alignment is no power of two");
        if (alignment > max_bytes) reject(token.line, "an alignment is too large");
        if (!describes_pointee) declared.alignment = alignment;
      } else if ((word == "v2" || word == "v4") && declared.space != Space::reg) {
        elements = word[1] - '0';
      } else if (word == "ptr" || (describes_pointee && space_named(word))) {
        describes_pointee = true;
      } else {
        reject(token.line, "a declaration with " + std::string(token.text) + " is not supported");
      }
    }
    declared.bytes = std::uint64_t{size_of(declared.type)} * elements;
    declared.alignment = std::max<std::uint32_t>(declared.alignment, declared.bytes);
    return declared;
  }

  Declaration parse_declarator(Declaration declared) {
    declared.name = take_name();
    if (accept("<")) {
      declared.range = parse_integer();
      expect(">");
    }
    while (accept("[")) {
      const std::uint64_t most = declared.space == Space::param ? max_param_bytes : max_bytes;
      const std::uint64_t length = at("]") ? 0 : parse_integer();
      declared.bytes *= length;
      if (length > most || declared.bytes > most) expected("a smaller array");
      expect("]");
    }
    if (accept("=")) declared.initializer = parse_initializer();
    const std::uint64_t given = declared.initializer.size() * size_of(declared.type);
    if (declared.bytes == 0) declared.bytes = given;
    if (given > declared.bytes) expected("a shorter initializer");
    return declared;
  }

  std::vector<Declaration> parse_declarations() {
    const Declaration common = parse_specifiers();
    std::vector<Declaration> all;
    do {
      all.push_back(parse_declarator(common));
    } while (accept(","));
    expect(";");
    return all;
  }

  std::vector<Declaration> parse_parameters() {
    std::vector<Declaration> parameters;
    if (!accept("(")) return parameters;
    while (!accept(")")) {
      if (!parameters.empty()) expect(",");
      parameters.push_back(parse_declarator(parse_specifiers()));
    }
    return parameters;
  }

  Instruction parse_instruction(std::optional<Expression> guard, std::string_view opcode) {
    Instruction instruction{std::move(guard), opcode, {}, {}, file_, line_};
    while (at(Token::Kind::directive))
      instruction.modifiers.push_back(lexer_.take().text.substr(1));
    while (!accept(";")) {
      if (!instruction.operands.empty()) expect(",");
      instruction.operands.push_back(parse_operand());
    }
    return instruction;
  }

  BranchTargets parse_branch_targets(std::string_view name) {
    BranchTargets targets{name, {}};
    for (const Expression& label : parse_list(";").elements) targets.labels.push_back(label.name);
    return targets;
  }

  std::vector<Statement> parse_body() {
    std::vector<Statement> body;
    file_ = line_ = 0;
    unsigned depth = 0;
    do {
      const std::uint32_t line = lexer_.peek().line;
      if (accept("{")) {
        body.push_back({line, OpenScope{}});
        ++depth;
      } else if (accept("}")) {
        body.push_back({line, CloseScope{}});
        --depth;
      } else if (accept(".loc")) {
        file_ = parse_integer();
        line_ = parse_integer();
        parse_integer();
        skip_trailer();
      } else if (accept(".pragma") || at(";")) {
        skip_through(";");
      } else if (at_declaration()) {
        for (Declaration& each : parse_declarations()) body.push_back({line, std::move(each)});
      } else if (accept("@")) {
        Expression guard = parse_term();
        body.push_back({line, parse_instruction(std::move(guard), take_name())});
      } else if (const std::string_view name = take(Token::Kind::name, "a statement");
                 !accept(":")) {
        body.push_back({line, parse_instruction(std::nullopt, name)});
      } else if (accept(".branchtargets")) {
        body.push_back({line, parse_branch_targets(name)});
      } else if (at(".callprototype") || at(".calltargets")) {
        reject(line, "indirect calls are not supported");
      } else {
        body.push_back({line, Label{name}});
      }
    } while (depth > 0);
    return body;
  }

  void parse_function(bool is_kernel) {
    Function function;
    function.is_kernel = is_kernel;
    function.results = parse_parameters();
    function.name = take_name();
    function.parameters = parse_parameters();
    while (at(Token::Kind::directive)) {
      const std::string_view directive = lexer_.take().text;
      if (directive == ".pragma") skip_through(";");
      std::uint64_t product = 1;
      while (at(Token::Kind::number) || accept(",")) product *= parse_integer();
      if (directive == ".maxntid" || directive == ".reqntid") {
        function.max_threads = std::min<std::uint64_t>(product, max_block_threads);
      }
    }
    if (accept(";")) return;
    if (!at("{")) expected("a function's body");
    function.body = parse_body();
    module_.functions.push_back(std::move(function));
  }

  void parse_top_level() {
    if (accept(".visible") || accept(".extern") || accept(".weak") || accept(".common")) return;
    if (accept(".version")) {
      parse_number();
    } else if (accept(".target")) {
      take_name();
      skip_trailer();
    } else if (accept(".address_size")) {
      expect("64");
    } else if (accept(".file")) {
      const std::uint32_t number = parse_integer();
      module_.files[number] = unquote(take(Token::Kind::string, "a file's name"));
      skip_trailer();
    } else if (accept(".section")) {
      skip_through("}");
    } else if (accept(".pragma")) {
      skip_through(";");
    } else if (at(".entry") || at(".func")) {
      parse_function(lexer_.take().text == ".entry");
    } else if (at_declaration()) {
      for (Declaration& each : parse_declarations()) module_.variables.push_back(std::move(each));
    } else {
      expected("a directive");
    }
  }

  Lexer lexer_;
  Module module_;
  std::uint32_t file_ = 0;
  std::uint32_t line_ = 0;
};

}  // namespace

Module parse(std::string_view text) { return Parser(text).parse_module(); }

}  // namespace syntax
}  // namespace gangway::runtime::cpu
