// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/unit.h"

#include <algorithm>
#include <cstdio>

#include "nvptx-target/ir/diagnostic.h"
#include "nvptx-target/ir/edit.h"
#include "nvptx-target/ir/linker.h"
#include "nvptx-target/ir/text.h"
#include "nvptx-target/ir/verifier.h"
#include "nvptx-target/remarks.h"

namespace gangway {

using ir::Function;

namespace {

bool takes_image_lock(const std::string& function) {
  const bool is_builtin = function.starts_with("__atomic_") || function.starts_with("__sync_");
  return function == "GOMP_atomic_start" || (is_builtin && function.ends_with("_16"));
}

}  // namespace

Program::Program(ir::Module linked, const ptx::Libdevice& libdevice)
    : module(std::move(linked)), libdevice(libdevice) {
  std::set<std::string> names;
  for (const auto& [name, global] : module.globals)
    for (const ir::Global::Relocation& word : global.relocations) names.insert(word.symbol);
  for (const auto& [name, function] : module.functions)
    for (const std::string& taken : ir::addresses_taken(*function)) names.insert(taken);
  for (const std::string& name : names)
    if (const Function* function = module.function(name); function && !function->outlined)
      address_taken.push_back(function);
  for (const auto& [name, function] : module.functions)
    if (takes_image_lock(name)) with_local_atomics.insert(name);
}

Function* Unit::import(const std::string& name) {
  for (std::vector<std::string> work{name}; !work.empty();) {
    const std::string wanted = std::move(work.back());
    work.pop_back();
    const auto global = program.module.globals.find(wanted);
    if (global != program.module.globals.end() && global->second.space == ir::Space::shared)
      module.globals.insert(*global);
    const Function* source = program.module.function(wanted);
    if (!source || module.function(wanted)) continue;
    has_local_atomics |= program.with_local_atomics.contains(wanted);
    std::ranges::move(ir::references(ir::clone_function(*source, module, wanted)),
                      std::back_inserter(work));
  }
  return module.function(name);
}

Function& Unit::require(LibraryCall call) {
  const std::string name(call.name);
  Function* function = import(name);
  if (!function) throw InternalError("the device library lacks " + name);
  return *function;
}

void Unit::remove_unused() {
  if (!root) return;
  std::set<std::string> used{root->name};
  for (std::vector<const Function*> work{root}; !work.empty();) {
    const Function* function = work.back();
    work.pop_back();
    for (const std::string& name : ir::references(*function))
      if (used.insert(name).second && module.function(name)) work.push_back(module.function(name));
  }
  const auto is_unused = [&](const auto& entry) { return !used.contains(entry.first); };
  std::erase_if(module.functions, is_unused);
  std::erase_if(module.globals, is_unused);
}

void Unit::compact(const Function& function) {
  auto old = module.functions.extract(function.name);
  ir::clone_function(function, module, old.key());
}

std::vector<Function*> Unit::functions() const {
  std::vector<Function*> result;
  result.reserve(module.functions.size());
  for (const auto& [name, function] : module.functions) result.push_back(function.get());
  return result;
}

void Unit::run(std::string_view name, const std::function<void(Unit&)>& pass) {
  pass(*this);
  ir::verify(module, name);
  if (dumps(name)) dump(name, ir::print(module));
}

void Unit::run(std::string_view name, const std::function<void(Function&)>& pass,
               Function& function) const {
  pass(function);
  ir::verify(function, name);
  if (dumps(name)) dump(name, ir::print(function));
}

void Unit::run_optional(std::string_view name, const std::function<void(Function&)>& pass,
                        Function& function) const {
  if (is_enabled(name)) run(name, pass, function);
}

void Unit::dump(std::string_view name, const std::string& text) {
  std::fprintf(stderr, "; after %s\n%s\n", std::string(name).c_str(), text.c_str());
}

// A region may be compiled in several variants, which would each say the same.
void Unit::warn(const ir::Location& location, const std::string& message) const {
  const std::string line = diagnostic(location, "warning", message);
  if (reported_.insert(line).second) std::fprintf(stderr, "%s\n", line.c_str());
}

void Unit::remark(const ir::Location& location, const std::string& message) const {
  if (options.remarks) options.remarks->add(location, message);
}

}  // namespace gangway
