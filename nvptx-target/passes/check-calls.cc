// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/passes/check-calls.h"

#include <cxxabi.h>
#include <dlfcn.h>

#include <cstdlib>

#include "nvptx-target/ir/diagnostic.h"
#include "nvptx-target/openmp/library.h"
#include "nvptx-target/passes/passes.h"

namespace gangway::passes {
namespace {

using namespace ir;

std::string demangled(const std::string& name) {
  if (!name.starts_with("_Z")) return name;
  const std::unique_ptr<char, decltype(&std::free)> text(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  return text ? text.get() : name;
}

std::string title(const Function& function) {
  if (function.initializer) return "the file's initializers";
  const std::string name =
      function.source_name.empty() ? demangled(function.name) : function.source_name;
  return (function.role == Role::function && !function.outlined ? "'" : "the region in '") + name +
         "'";
}

// A function, and the instruction through which the search reached it.
struct Step {
  const Function* function;
  const Value* use;
  std::size_t caller;
};

std::string report(const std::vector<Step>& steps, std::size_t at, const Value& culprit,
                   const std::string& message) {
  const Location& where = culprit.location.file ? culprit.location : steps[at].function->location;
  std::string text = diagnostic(where, "error", message);
  if (culprit.op == Op::call) text += culprit.text;
  for (; steps[at].use; at = steps[at].caller)
    text += "\n" +
            diagnostic(steps[at].use->location, "note",
                       "in " + title(*steps[at].function) + ", called from " +
                           title(*steps[steps[at].caller].function)) +
            steps[at].use->text;
  const Function& first = *steps.front().function;
  return text + "\n" + diagnostic(first.location, "note", "offloaded with " + title(first));
}

bool host_library_has(const char* library, const std::string& name) {
  const std::unique_ptr<void, int (*)(void*)> handle(dlopen(library, RTLD_LAZY), dlclose);
  return handle && dlsym(handle.get(), name.c_str());
}

// The language whose run-time library has this function on the host, or null.
const char* library_of(const std::string& name) {
  if (name.starts_with("_gfortran_") || name.starts_with("__ieee_")) return "Fortran";
  // A search of libm goes on into libc.
  if (host_library_has("libm.so.6", name)) return "C";
  return name.starts_with("_Z") && host_library_has("libstdc++.so.6", name) ? "C++" : nullptr;
}

std::string missing(const std::string& name, bool is_called) {
  if (const char* language = is_called ? library_of(name) : nullptr)
    return "'" + demangled(name) + "' has no code for the device, whose " + language +
           " library lacks it; call it on the host";
  return is_called ? "'" + demangled(name) +
                         "' has no code for the device; mark its definition 'acc routine' or "
                         "'omp declare target', and compile it with Gangway"
                   : "'" + demangled(name) +
                         "' does not exist on the device; name it in 'acc declare' or "
                         "'omp declare target' where it is defined";
}

}  // namespace

std::optional<std::string> find_obstacle(const Function& function, const Module& module,
                                         const Program& program) {
  std::vector<Step> steps{{&function, nullptr, 0}};
  std::set<const Function*> seen{&function};
  for (std::size_t at = 0; at < steps.size(); at++)
    for (const Value* value : steps[at].function->instructions()) {
      if (value->op == Op::unsupported) return report(steps, at, *value, value->text);
      for (const Value* operand : value->operands()) {
        if (operand->op != Op::symbol) continue;
        const std::string& name = operand->text;
        if (function.initializer && name.starts_with("GOMP_target"))
          return report(steps, at, *value, "a 'target' directive is for the host");
        if (const Function* named = module.function(name)) {
          if (seen.insert(named).second) steps.push_back({named, value, at});
        } else if (!module.globals.contains(name) && !program.module.globals.contains(name) &&
                   !program.libdevice.provides(name) && !openmp::is_hook(name)) {
          return report(steps, at, *value,
                        missing(name, value->op == Op::call && operand == value->operand(0)));
        }
      }
    }
  return std::nullopt;
}

void check_calls(Unit& unit) {
  if (!unit.root) return;
  if (const auto obstacle = find_obstacle(*unit.root, unit.module, unit.program))
    throw CompileError(*obstacle);
}

}  // namespace gangway::passes
