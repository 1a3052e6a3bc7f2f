// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/front-end/directive-text.h"

namespace gangway::plugin {
namespace {

// What follows the sentinel, up to a comment.
std::optional<std::string_view> after_sentinel(std::string_view line) {
  const bool is_fixed_form = line.starts_with('c') || line.starts_with('*');
  const size_t start = is_fixed_form ? 0 : line.find_first_not_of(" \t");
  if (!is_fixed_form && (start == line.npos || line[start] != '!')) return std::nullopt;
  line.remove_prefix(start + 1);
  if (!line.starts_with("$omp") && !line.starts_with("$acc")) return std::nullopt;
  line.remove_prefix(4);
  // In the column that marks a continuation, `!` starts no comment.
  return line.substr(0, line.find('!', 1));
}

std::vector<DirectiveText> read_directives(const char* file) {
  std::vector<DirectiveText> directives;
  std::ifstream in(file);
  bool is_open = false;
  bool is_interrupted = false;
  int number = 1;
  for (std::string line; std::getline(in, line); number++) {
    for (char& letter : line) letter = TOLOWER(letter);
    is_interrupted |= line.starts_with('#');
    const std::optional<std::string_view> part = after_sentinel(line);
    if (!part || part->empty()) continue;
    const bool is_marked = !ISSPACE(part->front()) && part->front() != '0';
    if (directives.empty() || !(is_open || is_marked)) {
      directives.emplace_back().first_line = number;
    } else if (is_interrupted) {
      directives.back().text += '#';
    }
    is_open = is_interrupted = false;
    for (const char letter : part->substr(1)) {
      if (ISSPACE(letter)) continue;
      is_open = letter == '&';
      if (!is_open) directives.back().text += letter;
    }
    directives.back().last_line = number;
  }
  return directives;
}

}  // namespace

const std::vector<DirectiveText>& directives_in(const char* file) {
  static std::map<std::string, std::vector<DirectiveText>> files;
  const auto [entry, is_new] = files.try_emplace(file);
  if (is_new) entry->second = read_directives(file);
  return entry->second;
}

std::string text_at(location_t directive) {
  const expanded_location place = expand_location(directive);
  if (!place.file) return {};
  const std::vector<DirectiveText>& all = directives_in(place.file);
  const auto found = std::ranges::lower_bound(all, place.line, {}, &DirectiveText::last_line);
  return found != all.end() && found->first_line <= place.line ? found->text : std::string();
}

std::string outline_of(std::string_view text) {
  std::string names;
  for (int depth = 0; const char letter : text) {
    depth += letter == '(';
    if (depth == 0 || letter == '#') names += letter;
    depth -= letter == ')';
  }
  return names;
}

bool has_item(std::string_view text, std::string_view clause, std::string_view item) {
  bool is_in_clause = false;
  for (size_t end = 0; (end = text.find_first_of("(,)")) != text.npos;
       text.remove_prefix(end + 1)) {
    if (text[end] == '(') {
      is_in_clause = text.substr(0, end).ends_with(clause);
    } else if (is_in_clause && text.substr(0, end) == item) {
      return true;
    }
  }
  return false;
}

}  // namespace gangway::plugin
