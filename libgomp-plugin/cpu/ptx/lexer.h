// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// Cuts PTX into tokens.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace gangway::runtime::cpu::syntax {

struct Token {
  enum class Kind : std::uint8_t { end, name, directive, number, string, punctuation };

  Kind kind = Kind::end;
  std::string_view text;  // a directive has its dot, and a string its quotes
  std::uint32_t line = 1;
};

class Lexer {
 public:
  explicit Lexer(std::string_view text) : rest_(text) { take(); }

  [[nodiscard]] const Token& peek() const { return next_; }
  Token take();

 private:
  void skip_blanks();
  [[nodiscard]] std::size_t word_length() const;
  [[nodiscard]] std::size_t number_length() const;
  [[nodiscard]] std::size_t string_length() const;

  std::string_view rest_;
  std::uint32_t line_ = 1;
  Token next_;
};

// The text that a string token stands for.
std::string unquote(std::string_view token);

}  // namespace gangway::runtime::cpu::syntax
