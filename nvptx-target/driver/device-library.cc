// SPDX-License-Identifier: GPL-3.0-or-later
// Parsing the whole library would take most of a small link's time, so the definitions are chosen
// by their text.  That relies on the printer's layout, and on names that need no quotes.
#include "nvptx-target/driver/device-library.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "nvptx-target/driver/files.h"
#include "nvptx-target/driver/ir-records.h"
#include "nvptx-target/ir/linker.h"
#include "nvptx-target/ir/syntax.h"
#include "nvptx-target/library-calls.h"

namespace gangway::driver {
namespace {

// Removes from the text its next symbol, and all before it.  Empty if there is none.
std::string_view take_symbol(std::string_view& text) {
  const std::size_t at = text.find('@');
  text.remove_prefix(at == std::string_view::npos ? text.size() : at + 1);
  return {text.begin(), std::ranges::find_if_not(text, ir::syntax::is_word_character)};
}

class Library {
 public:
  Library(std::string_view section, std::string origin)
      : origin_(std::move(origin)), records_(split_records(section, origin_)) {
    chosen_.resize(records_.size());
    for (std::size_t unit = 0; unit < records_.size(); unit++) list_definitions(unit);
  }

  // Chooses the definitions of a name, and of all that they name.
  void choose(std::string_view name) {
    std::vector<Definition*> work = definitions_of(name, records_.size());
    while (!work.empty()) {
      Definition& definition = *work.back();
      work.pop_back();
      std::string_view text = std::exchange(definition.text, {});
      chosen_[definition.unit] += text;
      while (!text.empty())
        std::ranges::copy(definitions_of(take_symbol(text), definition.unit),
                          std::back_inserter(work));
    }
  }

  [[nodiscard]] std::vector<ir::Module> modules() const {
    std::vector<ir::Module> result;
    result.reserve(records_.size());
    for (std::size_t unit = 0; unit < records_.size(); unit++)
      result.push_back(parse_record({records_[unit].unit, chosen_[unit]}, origin_));
    return result;
  }

 private:
  struct Definition {
    std::size_t unit;
    std::string_view text;  // empty once it is chosen
  };

  void list_definitions(std::size_t unit) {
    for (std::string_view rest = records_[unit].text; !rest.empty();) {
      const std::string_view end = rest.starts_with("function ") ? "\n}\n" : "\n";
      const std::string_view text =
          rest.substr(0, std::min(rest.find(end), rest.size()) + end.size());
      rest.remove_prefix(text.size());
      if (text.starts_with(ir::syntax::magic) || text.starts_with("file ")) {
        chosen_[unit] += text;
      } else {
        std::string_view heading = text;
        definitions_[take_symbol(heading)].push_back({unit, text});
      }
    }
  }

  // A unit's own definition hides the others.
  std::vector<Definition*> definitions_of(std::string_view name, std::size_t user) {
    std::vector<Definition*> found;
    for (Definition& definition : definitions_[name]) {
      if (definition.unit == user) return {&definition};
      found.push_back(&definition);
    }
    return found;
  }

  std::string origin_;
  std::vector<Record> records_;
  std::unordered_map<std::string_view, std::vector<Definition>> definitions_;
  std::vector<std::string> chosen_;  // each unit's text so far
};

}  // namespace

std::vector<ir::Module> read_device_library(const std::filesystem::path& path,
                                            const std::vector<ir::Module>& objects) {
  const std::string section = read_file(path);
  const std::set<std::string> wanted = ir::undefined_names(objects);
  Library library(section, path);
  for (const std::string_view name : library_calls) library.choose(name);
  for (const std::string& name : wanted) library.choose(name);
  return library.modules();
}

}  // namespace gangway::driver
