// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/driver/invocation.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>
#include <iterator>
#include <sstream>
#include <stdexcept>
#include <utility>

#include "nvptx-target/driver/files.h"

namespace gangway::driver {
namespace {

// GCC writes response files with backslashes, and COLLECT_GCC_OPTIONS with single quotes.
std::vector<std::string> split_words(const std::string& text) {
  std::vector<std::string> words;
  bool in_word = false;
  bool quoted = false;
  bool escaped = false;
  for (const char c : text) {
    if (!quoted && !escaped && std::isspace(static_cast<unsigned char>(c)) != 0) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (!escaped && c == '\'') {
      quoted = !quoted;
    } else if (!escaped && !quoted && c == '\\') {
      escaped = true;
    } else {
      words.back() += c;
      escaped = false;
    }
  }
  return words;
}

std::vector<std::string> expand_response_files(std::span<char* const> arguments) {
  std::vector<std::string> words;
  for (const std::string argument : arguments) {
    if (argument.starts_with('@')) {
      std::ranges::move(split_words(read_file(argument.substr(1))), std::back_inserter(words));
    } else {
      words.push_back(argument);
    }
  }
  return words;
}

std::set<std::string> split_list(const std::string& list, char separator) {
  std::set<std::string> items;
  std::istringstream in(list);
  for (std::string item; std::getline(in, item, separator);) items.insert(item);
  return items;
}

// As GCC reads -fopt-info[-WORD...][=FILE]: with no group named, every group reports.
bool asks_for_remarks(const std::string& option) {
  const std::set<std::string> words = split_list(option.substr(0, option.find('=')), '-');
  const auto named = [&](const char* word) { return words.contains(word); };
  return named("omp") || named("optall") ||
         std::ranges::none_of(std::array{"ipa", "loop", "inline", "vec"}, named);
}

// Any other option is meant for the host, or for stock GCC's device compiler, as -lm and -misa are.
void read_option(const std::string& option, Invocation& invocation) {
  const std::string value = option.substr(option.find('=') + 1);
  if (option == "-save-temps") {
    invocation.save_temps = true;
  } else if (option.starts_with("-fgangway-dump=")) {
    invocation.options.dumps.merge(split_list(value, ','));
  } else if (option.starts_with("-fgangway-disable=")) {
    invocation.options.disabled.merge(split_list(value, ','));
  } else if (option.starts_with("-fopt-info") && asks_for_remarks(option)) {
    invocation.remarks_file = value == option ? "stderr" : value;
  }
}

}  // namespace

Invocation read_invocation(std::span<char* const> arguments) {
  Invocation invocation;
  const std::vector<std::string> words = expand_response_files(arguments);
  // The objects stand together after the output; later words may be the arguments of options.
  bool past_objects = false;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const bool has_next = i + 1 < words.size();
    if (words[i] == "-o" && has_next) {
      invocation.output = words[++i];
    } else if (words[i] == "-dumpbase" && has_next) {
      invocation.dump_base = words[++i];
    } else if (words[i].starts_with('-')) {
      past_objects = !invocation.objects.empty();
      read_option(words[i], invocation);
    } else if (!past_objects) {
      invocation.objects.push_back(words[i]);
    }
  }
  if (invocation.output.empty()) {
    throw std::runtime_error("no output file; GCC runs this program when it links offloaded code");
  }

  const char* link_options = std::getenv("COLLECT_GCC_OPTIONS");
  for (const std::string& option : split_words(link_options != nullptr ? link_options : "")) {
    invocation.relocatable |= option == "-r";
    if (option == "-static" || option == "-static-pie") invocation.static_option = option;
  }
  return invocation;
}

}  // namespace gangway::driver
