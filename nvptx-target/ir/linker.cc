// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/ir/linker.h"

#include <span>

#include "nvptx-target/ir/diagnostic.h"

namespace gangway::ir {
namespace {

using Renaming = std::map<std::string, std::string>;

template <class Visit>
void for_each_definition(const Module& module, Visit visit) {
  for (const auto& [name, function] : module.functions) visit(name, function->linkage);
  for (const auto& [name, global] : module.globals) visit(name, global.linkage);
  for (const auto& [name, alias] : module.aliases) visit(name, alias.second);
}

std::string renamed(const Renaming& renaming, const std::string& name) {
  const auto found = renaming.find(name);
  return found == renaming.end() ? name : found->second;
}

void rename_uses(Module& module, const Renaming& renaming) {
  if (renaming.empty()) return;
  for (const auto& [name, function] : module.functions) {
    for (const std::string& used : references(*function))
      function->symbol(used)->replace_uses_with(function->symbol(renamed(renaming, used)));
    function->general_body = renamed(renaming, function->general_body);
  }
  for (auto& [name, global] : module.globals)
    for (Global::Relocation& word : global.relocations)
      word.symbol = renamed(renaming, word.symbol);
  for (auto& [name, alias] : module.aliases) alias.first = renamed(renaming, alias.first);
}

class Linker {
 public:
  // Every public name, defined or only used, is reserved before any internal one is chosen.
  void reserve_public_names(const Module& module) {
    std::set<std::string> internal;
    for_each_definition(module, [&](const std::string& name, Linkage linkage) {
      (linkage == Linkage::internal ? internal : taken_).insert(name);
    });
    for (const auto& [name, function] : module.functions)
      for (const std::string& used : references(*function))
        if (!internal.contains(used)) taken_.insert(used);
  }

  void add(Module module, bool is_library) {
    Renaming renaming;
    for_each_definition(module, [&](const std::string& name, Linkage linkage) {
      if (linkage == Linkage::internal && !taken_.insert(name).second)
        renaming[name] = name + ".L" + std::to_string(renamed_count_++);
    });
    rename_uses(module, renaming);

    for (auto& [old_name, function] : module.functions) {
      const std::string name = function->name = renamed(renaming, old_name);
      if (wins(name, function->linkage, is_library, function->location))
        program_.functions[name] = std::move(function);
    }
    for (auto& [old_name, global] : module.globals) {
      const std::string name = global.name = renamed(renaming, old_name);
      // Whichever definition wins, the host table must still find the variable.
      const auto rival = program_.globals.find(name);
      if (rival != program_.globals.end()) {
        std::string& rival_key = rival->second.host_key;
        rival_key = global.host_key = rival_key.empty() ? global.host_key : rival_key;
      }
      if (wins(name, global.linkage, is_library, {})) program_.globals[name] = std::move(global);
    }
    for (const auto& [old_name, alias] : module.aliases) {
      const std::string name = renamed(renaming, old_name);
      if (wins(name, alias.second, is_library, {})) program_.aliases[name] = alias;
    }
  }

  Module finish() {
    Renaming targets;
    for (const auto& [name, alias] : program_.aliases) {
      std::string target = alias.first;
      for (std::size_t steps = 0; program_.aliases.contains(target); steps++) {
        if (steps > program_.aliases.size())
          throw CompileError(Location{}, "'" + name + "' aliases itself");
        target = program_.aliases[target].first;
      }
      targets[name] = target;
    }
    program_.aliases.clear();
    rename_uses(program_, targets);
    return std::move(program_);
  }

 private:
  // Whether a new definition is the one to keep; if so, drops its rival.
  bool wins(const std::string& name, Linkage linkage, bool is_library, const Location& location) {
    const auto [earlier, is_first] = linkages_.try_emplace(name, linkage);
    if (is_first) return true;
    if (is_library || linkage == Linkage::weak) return false;
    if (earlier->second != Linkage::weak)
      throw CompileError(location, "'" + name + "' is defined twice for the device");
    earlier->second = linkage;
    program_.functions.erase(name);
    program_.globals.erase(name);
    program_.aliases.erase(name);
    return true;
  }

  Module program_;
  std::map<std::string, Linkage> linkages_;
  std::set<std::string> taken_;
  unsigned renamed_count_ = 0;
};

std::vector<std::string> symbols(const Function& function, bool with_callees) {
  std::vector<std::string> names;
  std::vector<bool> seen(function.value_count());
  for (const Value* instruction : function.instructions()) {
    const std::size_t first = instruction->op == Op::call && !with_callees ? 1 : 0;
    for (const Value* operand : std::span(instruction->operands()).subspan(first))
      if (operand->op == Op::symbol && !seen[operand->id]) {
        seen[operand->id] = true;
        names.push_back(operand->text);
      }
  }
  return names;
}

}  // namespace

std::vector<std::string> references(const Function& function) { return symbols(function, true); }

std::vector<std::string> addresses_taken(const Function& function) {
  return symbols(function, false);
}

std::set<std::string> undefined_names(const std::vector<Module>& modules) {
  std::set<std::string> result;
  for (const Module& module : modules) {
    std::set<std::string> used;
    for (const auto& [name, function] : module.functions)
      for (std::string& symbol : references(*function)) used.insert(std::move(symbol));
    for (const auto& [name, global] : module.globals)
      for (const Global::Relocation& word : global.relocations) used.insert(word.symbol);
    for (const auto& [name, alias] : module.aliases) used.insert(alias.first);
    for_each_definition(module, [&](const std::string& name, Linkage) { used.erase(name); });
    result.merge(used);
  }
  return result;
}

Module link(std::vector<Module> objects, std::vector<Module> library) {
  Linker linker;
  for (const Module& module : objects) linker.reserve_public_names(module);
  for (const Module& module : library) linker.reserve_public_names(module);
  for (Module& module : objects) linker.add(std::move(module), false);
  for (Module& module : library) linker.add(std::move(module), true);
  return linker.finish();
}

}  // namespace gangway::ir
