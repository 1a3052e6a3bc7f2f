// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/ptx/libdevice.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "nvptx-target/ir/diagnostic.h"

namespace gangway::ptx {
namespace {

bool is_name_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) || c == '_' || c == '$';
}

// The name that ends where `end` is in a line.
std::string name_before(const std::string& line, std::size_t end) {
  std::size_t start = end;
  while (start > 0 && is_name_character(line[start - 1])) start--;
  return line.substr(start, end - start);
}

}  // namespace

// nvcc starts each variable and function at the margin, and ends a body with a brace there.
const std::map<std::string, std::string, std::less<>>& Libdevice::definitions() const {
  if (!definitions_.empty()) return definitions_;
  std::ifstream file(path_);
  if (!file) throw CompileError(ir::Location{}, "cannot read the device's math library, " + path_);
  std::string name;
  std::string text;
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(".visible ")) line.erase(0, line.find(' ') + 1);
    if (line.starts_with(".global") || line.starts_with(".const")) {
      definitions_[name_before(line, std::min(line.find_first_of("[;"), line.size()))] =
          line + '\n';
    } else if (line.starts_with(".func")) {
      name = name_before(line, line.ends_with('(') ? line.size() - 1 : line.size());
      text = line + '\n';
    } else if (!line.empty()) {
      (text += line) += '\n';
      if (line == "}") definitions_[name] = text;
    }
  }
  return definitions_;
}

bool Libdevice::provides(const std::string& function) const {
  return definitions().contains(symbol(function));
}

bool Libdevice::is_pure(const std::string& function) const {
  if (!provides(function)) return false;
  const std::string& text = definitions().at(symbol(function));
  return std::ranges::none_of(
      std::array{"\tst.u", "\tst.f", "\tst.b", "\tst.v"},
      [&](const char* store) { return text.find(store) != std::string::npos; });
}

std::size_t Libdevice::lines(const std::string& function) const {
  return std::ranges::count(definitions().at(symbol(function)), '\n');
}

std::optional<std::string> Libdevice::splice(
    const std::string& function, const std::vector<std::string>& arguments,
    const std::map<std::size_t, std::string>& results) const {
  const std::string& text = definitions().at(symbol(function));
  const std::string parameter = "[" + symbol(function) + "_param_";
  std::istringstream body(text.substr(text.find("\n{\n") + 1));
  std::string out;
  for (std::string line; std::getline(body, line);) {
    const std::size_t read = line.find(parameter);
    const std::size_t written = line.find("[func_retval0");
    if (read != std::string::npos) {
      // A signed load also widens.
      const std::size_t number = std::strtoul(&line[read + parameter.size()], nullptr, 10);
      const std::size_t load = line.find("ld.param");
      if (number >= arguments.size() || load > read || line.find("ld.param.s") == load)
        return std::nullopt;
      line = line.substr(0, read).replace(load, 8, "mov") + arguments[number] + ";";
    } else if (written != std::string::npos) {
      const std::size_t plus = line.find('+', written);
      const std::size_t store = line.find("st.param");
      if (store > written) return std::nullopt;
      const auto result =
          results.find(plus == line.npos ? 0 : std::strtoul(&line[plus + 1], nullptr, 10));
      if (result == results.end()) continue;
      line = line.substr(0, written).replace(store, 8, "mov") + result->second +
             line.substr(line.find(']') + 1);
    } else if (line == "\tret;") {
      line = "\tbra.uni $L_return;";
    } else if (line == "}") {
      line = "$L_return:\n}";
    }
    (out += line) += '\n';
  }
  return out;
}

void Libdevice::append_needed(std::string_view ptx, std::set<std::string_view>& done,
                              std::string& out) const {
  for (const auto* at = ptx.begin(); at != ptx.end();) {
    const auto* end = std::find_if_not(at, ptx.end(), is_name_character);
    const std::string_view word(at, end);
    at = std::find_if(end, ptx.end(), is_name_character);
    if (!word.starts_with("__") && !word.starts_with(symbol(""))) continue;
    const auto found = definitions().find(word);
    if (found == definitions().end() || !done.insert(found->first).second) continue;
    append_needed(found->second, done, out);
    out += found->second;
  }
}

std::string Libdevice::definitions_for(const std::string& ptx) const {
  std::set<std::string_view> done;
  std::string out;
  append_needed(ptx, done, out);
  return out;
}

}  // namespace gangway::ptx
