// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/cpu/ptx/lexer.h"

#include <algorithm>
#include <charconv>

#include "libgomp-plugin/cpu/ptx/syntax.h"

namespace gangway::runtime::cpu::syntax {
namespace {

// <cctype> would follow the user's locale.
bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_word(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$';
}

}  // namespace

void Lexer::skip_blanks() {
  while (!rest_.empty()) {
    std::size_t length = 1;
    if (rest_.starts_with("//")) {
      length = std::min(rest_.find('\n'), rest_.size());
    } else if (rest_.starts_with("/*")) {
      length = rest_.find("*/", 2);
      if (length == std::string_view::npos) reject(line_, "a comment has no end");
      length += 2;
    } else if (static_cast<unsigned char>(rest_[0]) > ' ') {
      return;
    }
    line_ += std::count(rest_.begin(), rest_.begin() + length, '\n');
    rest_.remove_prefix(length);
  }
}

std::size_t Lexer::word_length() const {
  std::size_t length = 1;
  while (length < rest_.size()) {
    if (is_word(rest_[length])) {
      ++length;
    } else if (rest_[0] == '.' && rest_.substr(length).starts_with("::")) {
      length += 2;
    } else {
      break;
    }
  }
  return length;
}

std::size_t Lexer::number_length() const {
  const bool decimal =
      rest_.size() < 2 || std::string_view("xXfFdD").find(rest_[1]) == std::string_view::npos;
  std::size_t length = 1;
  for (; length < rest_.size(); ++length) {
    const char c = rest_[length];
    const bool exponent_sign =
        decimal && (c == '+' || c == '-') && (rest_[length - 1] == 'e' || rest_[length - 1] == 'E');
    if (!is_word(c) && c != '.' && !exponent_sign) break;
  }
  return length;
}

std::size_t Lexer::string_length() const {
  for (std::size_t i = 1; i < rest_.size(); ++i) {
    if (rest_[i] == '"') return i + 1;
    if (rest_[i] == '\\') ++i;
  }
  reject(line_, "a string has no end");
}

Token Lexer::take() {
  const Token taken = next_;
  skip_blanks();
  const auto cut = [&](Token::Kind kind, std::size_t length) {
    next_ = {kind, rest_.substr(0, length), line_};
    rest_.remove_prefix(length);
  };
  if (rest_.empty()) {
    cut(Token::Kind::end, 0);
  } else if (is_digit(rest_[0])) {
    cut(Token::Kind::number, number_length());
  } else if (is_word(rest_[0]) || rest_[0] == '%') {
    cut(Token::Kind::name, word_length());
  } else if (rest_[0] == '.') {
    cut(Token::Kind::directive, word_length());
  } else if (rest_[0] == '"') {
    cut(Token::Kind::string, string_length());
  } else {
    cut(Token::Kind::punctuation, 1);
  }
  return taken;
}

std::string unquote(std::string_view token) {
  std::string text;
  const char* const end = token.data() + token.size() - 1;
  for (const char* next = token.data() + 1; next < end;) {
    if (*next != '\\') {
      text += *next++;
      continue;
    }
    ++next;
    unsigned code = 0;
    const auto octal = std::from_chars(next, std::min(next + 3, end), code, 8);
    text += octal.ptr == next ? *next : static_cast<char>(code);
    next = std::max(octal.ptr, next + 1);
  }
  return text;
}

}  // namespace gangway::runtime::cpu::syntax
