// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/counterparts.h"

#include <algorithm>
#include <cstddef>

#include "nvptx-target/image/counterparts.h"

namespace gangway {
namespace {

template <class Record>
std::string bytes_of(const Record& record) {
  return {reinterpret_cast<const char*>(&record), sizeof record};
}

}  // namespace

std::vector<std::string> gather_counterparts(ir::Module& program) {
  ir::Global table;
  std::vector<std::string> keys;
  for (const auto& [name, global] : program.globals) {
    if (!global.counterpart) continue;
    const std::string& symbol = global.relocations.front().symbol;
    const auto type_table = program.globals.find(symbol);
    if (type_table == program.globals.end() && !program.function(symbol)) continue;
    const std::size_t entry = sizeof(GangwayCounterparts) + table.initial.size();
    // C++ never points to a table's start, but to the end of one that has only the offsets of
    // virtual bases.  Another may start there.
    const unsigned skipped = symbol.starts_with("_ZT") ? 1 : 0;
    table.relocations.push_back({entry + offsetof(GangwayCounterpart, device), symbol, skipped});
    const std::uint64_t bytes = type_table == program.globals.end() ? 1 : type_table->second.bytes;
    table.initial += bytes_of(GangwayCounterpart{skipped, bytes, 0});
    keys.push_back(global.host_key);
  }
  std::erase_if(program.globals, [](const auto& entry) { return entry.second.counterpart; });
  table.name = counterparts_symbol;
  table.initial.insert(0, bytes_of(GangwayCounterparts{keys.size()}));
  table.bytes = table.initial.size();
  table.align = alignof(GangwayCounterpart);
  program.globals[table.name] = table;
  return keys;
}

bool has_counterpart(const ir::Module& program, const std::string& symbol) {
  const auto table = program.globals.find(counterparts_symbol);
  return table != program.globals.end() &&
         std::ranges::count(table->second.relocations, symbol, &ir::Global::Relocation::symbol) > 0;
}

}  // namespace gangway
