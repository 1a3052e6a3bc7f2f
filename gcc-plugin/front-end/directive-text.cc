// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/front-end/directive-text.h"

// Of the Fortran front end, whose header is not installed: a list of the unit's lines, and the
// parser's place in it.
struct gfc_linebuf {
  location_t location;
  const void* file;
  const gfc_linebuf* next;
  int is_truncated;
  bool has_debug_info;
  uint32_t letters[];
};
struct locus {
  const uint32_t* letter;
  const gfc_linebuf* line;
};
[[gnu::weak]] extern locus gfc_current_locus;

namespace gangway::plugin {
namespace {

std::vector<DirectiveText> directives;
std::vector<location_t> ends;

std::string in_lower_case(const gfc_linebuf& line) {
  std::string text;
  for (const uint32_t* letter = line.letters; *letter; letter++)
    text += static_cast<char>(TOLOWER(*letter));
  return text;
}

// A module may end with a bare `end`, which only the next one's start tells from an interface's.
bool bounds_module(std::string line) {
  line = line.substr(0, line.find_first_of("!;"));
  int words = 0;
  for (bool is_in_word = false; const char letter : line) {
    const bool was_in_word = std::exchange(is_in_word, ISIDNUM(letter));
    words += is_in_word && !was_in_word;
  }
  std::erase_if(line, [](char letter) { return ISSPACE(letter); });
  return line.starts_with("endmodule") || line.starts_with("submodule(") ||
         (line.starts_with("module") && words == 2 && !line.ends_with('&'));
}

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

}  // namespace

void read_directive_texts() {
  bool is_open = false;
  for (const gfc_linebuf* line = gfc_current_locus.line; line; line = line->next) {
    const std::string text = in_lower_case(*line);
    if (bounds_module(text)) ends.push_back(line->location);
    const std::optional<std::string_view> part = after_sentinel(text);
    if (!part || part->empty()) continue;
    const bool is_marked = !ISSPACE(part->front()) && part->front() != '0';
    if (directives.empty() || !(is_open || is_marked))
      directives.emplace_back().start = line->location;
    is_open = false;
    for (const char letter : part->substr(1)) {
      if (ISSPACE(letter)) continue;
      is_open = letter == '&';
      if (!is_open) directives.back().text += letter;
    }
    directives.back().end = line->next ? line->next->location : MAX_LOCATION_T;
  }
}

std::span<const DirectiveText> directive_texts() { return directives; }

std::span<const location_t> module_ends() { return ends; }

std::string text_at(location_t directive) {
  const location_t place = get_pure_location(directive);
  const auto found = std::ranges::upper_bound(directives, place, {}, &DirectiveText::end);
  return found != directives.end() && found->start <= place ? found->text : std::string();
}

std::string outline_of(std::string_view text) {
  std::string names;
  for (int depth = 0; const char letter : text) {
    depth += letter == '(';
    if (depth == 0) names += letter;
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
