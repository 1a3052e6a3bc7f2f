// SPDX-License-Identifier: GPL-3.0-or-later
// A unit: one region and copies of all that it calls, on their way to a PTX module.
#pragma once

#include <functional>
#include <set>

#include "nvptx-target/ir/ir.h"
#include "nvptx-target/library-calls.h"
#include "nvptx-target/pipeline.h"
#include "nvptx-target/ptx/libdevice.h"

namespace gangway {

// The linked program, from which each unit takes what it needs.
struct Program {
  Program(ir::Module linked, const ptx::Libdevice& libdevice);

  ir::Module module;
  const ptx::Libdevice& libdevice;
  // The functions that a pointer from anywhere in the program may name.
  std::vector<const ir::Function*> address_taken;
  // Those whose atomic accesses are atomic only among the regions of this image.
  std::set<std::string> with_local_atomics;
};

class Unit {
 public:
  Unit(const Program& program, const Options& options) : program(program), options(options) {}

  const Program& program;
  const Options& options;
  // Functions, and the variables in shared memory; the other globals stay in the program.
  ir::Module module;
  // The region, then its launch plan; or one kernel.
  ir::Function* root = nullptr;
  // As in image::Region.
  std::vector<image::ResultSlot> results;
  std::vector<std::uint32_t> variables;
  bool has_local_atomics = false;

  // Copies in a function of the program and all that it names, unless they are here.  Returns null
  // if the program has no such function.
  ir::Function* import(const std::string& name);
  // The same, for a function of the device library that a pass is about to call.
  ir::Function& require(LibraryCall call);
  // Removes what the root does not name, directly or not.
  void remove_unused();
  // A function keeps the memory of all that was erased from it.  This replaces it by a copy.
  void compact(const ir::Function& function);
  [[nodiscard]] std::vector<ir::Function*> functions() const;

  // Runs a pass, then verifies what it left and prints that if the options ask.
  void run(std::string_view name, const std::function<void(Unit&)>& pass);
  void run(std::string_view name, const std::function<void(ir::Function&)>& pass,
           ir::Function& function) const;
  void run_optional(std::string_view name, const std::function<void(ir::Function&)>& pass,
                    ir::Function& function) const;
  [[nodiscard]] bool is_enabled(std::string_view name) const {
    return !options.disabled.contains(std::string(name));
  }
  [[nodiscard]] bool dumps(std::string_view name) const {
    return options.dumps.contains(std::string(name));
  }
  static void dump(std::string_view name, const std::string& text);

  void warn(const ir::Location& location, const std::string& message) const;
  // For -fopt-info-omp.
  void remark(const ir::Location& location, const std::string& message) const;

 private:
  mutable std::set<std::string> reported_;
};

}  // namespace gangway
