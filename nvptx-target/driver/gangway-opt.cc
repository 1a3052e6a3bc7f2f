// SPDX-License-Identifier: GPL-3.0-or-later
// Runs passes on a file of IR, for tests and for work on the compiler.
#include <filesystem>
#include <iostream>
#include <sstream>

#include "nvptx-target/driver/files.h"
#include "nvptx-target/ir/diagnostic.h"
#include "nvptx-target/ir/linker.h"
#include "nvptx-target/ir/text.h"
#include "nvptx-target/ir/verifier.h"
#include "nvptx-target/pass-list.h"
#include "nvptx-target/remarks.h"

namespace gangway::driver {
namespace {

constexpr const char* usage = R"(Usage: gangway-opt [OPTION]... FILE...
Link files of Gangway IR, verify them, run passes and print the result.

  --passes=LIST   run these passes, in this order
  --ptx           run the whole pipeline, and print each kernel's PTX
  --dump=LIST     also print the IR after these passes, on standard error
  --disable=LIST  leave out these optional passes
  --list          print the names of the passes
  --help          print this text
)";

struct Request {
  Options options;
  std::vector<std::string> passes;
  std::vector<ir::Module> modules;
  bool wants_ptx = false;
};

std::vector<std::string> list_in(const std::string& argument) {
  std::vector<std::string> items;
  std::istringstream in(argument.substr(argument.find('=') + 1));
  for (std::string item; std::getline(in, item, ',');) items.push_back(item);
  return items;
}

void read_argument(const std::string& argument, Request& request) {
  const std::vector<std::string> items = list_in(argument);
  if (argument.starts_with("--passes=")) {
    request.passes = items;
  } else if (argument.starts_with("--dump=")) {
    request.options.dumps.insert(items.begin(), items.end());
  } else if (argument.starts_with("--disable=")) {
    request.options.disabled.insert(items.begin(), items.end());
  } else if (argument == "--ptx") {
    request.wants_ptx = true;
  } else if (argument.starts_with('-')) {
    throw std::runtime_error("unknown option " + argument + "; try --help");
  } else {
    ir::verify(request.modules.emplace_back(ir::parse(read_file(argument), argument)), "parsing");
  }
}

void run_passes(Request request) {
  const ptx::Libdevice libdevice(request.options.libdevice);
  const Program program(ir::link(std::move(request.modules), {}), libdevice);
  Unit unit(program, request.options);
  for (const auto& [name, function] : program.module.functions) {
    ir::Function* copy = unit.import(name);
    if (copy->role == ir::Role::region || copy->role == ir::Role::plan) unit.root = copy;
  }
  for (const std::string& name : request.passes) run_pass(unit, name);
  unit.module.globals.insert(program.module.globals.begin(), program.module.globals.end());
  std::cout << ir::print(unit.module);
}

void print_ptx(Request request) {
  const CompiledProgram program = compile_program(std::move(request.modules), {}, request.options);
  for (const image::Region& region : program.image.regions)
    for (const image::Kernel& kernel : region.kernels) std::cout << kernel.ptx;
}

void run(const std::vector<std::string>& arguments) {
  Request request;
  Remarks remarks;
  request.options.remarks = &remarks;
  request.options.libdevice = std::filesystem::read_symlink("/proc/self/exe").parent_path() /
                              "../lib/gangway/libdevice.ptx";
  for (const std::string& argument : arguments) {
    if (argument == "--help") {
      std::cout << usage;
      return;
    }
    if (argument == "--list") {
      std::cout << list_passes();
      return;
    }
    read_argument(argument, request);
  }
  if (request.modules.empty()) throw std::runtime_error("no input file; try --help");
  (request.wants_ptx ? print_ptx : run_passes)(std::move(request));
  remarks.print(std::cerr);
}

}  // namespace
}  // namespace gangway::driver

int main(int argc, char** argv) try {
  gangway::driver::run({argv + 1, argv + argc});
  return 0;
} catch (const gangway::CompileError& error) {
  std::cerr << error.what() << '\n';
  return 1;
} catch (const std::exception& error) {
  std::cerr << "gangway-opt: error: " << error.what() << '\n';
  return 1;
}
