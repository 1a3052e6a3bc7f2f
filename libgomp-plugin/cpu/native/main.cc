// SPDX-License-Identifier: GPL-3.0-or-later
// gangway-cpu-compile: makes a shared object of one PTX function, for the CPU device.
#include <algorithm>
#include <fstream>
#include <iostream>
#include <iterator>

#include "libgomp-plugin/cpu/native/translate.h"

namespace gangway::runtime::cpu {
namespace {

void compile(bool avx512, const std::string& input, const std::string& name,
             const std::string& output) {
  std::ifstream file(input, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + input);
  const Program program = decode(std::string(std::istreambuf_iterator<char>(file), {}));
  const auto function = std::ranges::find(program.functions, name, &Function::name);
  if (function == program.functions.end())
    throw std::runtime_error(input + " has no function " + name);

  gccjit::context context = gccjit::context::acquire();
  context.set_int_option(GCC_JIT_INT_OPTION_OPTIMIZATION_LEVEL, 1);
  context.set_bool_allow_unreachable_blocks(1);
  // Faults are exceptions, which pass through the code.
  for (const char* option :
       {avx512 ? "-march=x86-64-v4" : "-march=x86-64-v3", "-masm=intel", "-mvzeroupper",
        "-fcaller-saves", "-fno-strict-aliasing", "-fasynchronous-unwind-tables"}) {
    context.add_command_line_option(option);
  }
  context.add_driver_option("-nostdlib");
  translate(context, program, *function, avx512);
  context.compile_to_file(GCC_JIT_OUTPUT_KIND_DYNAMIC_LIBRARY, output.c_str());
  if (const char* error = gcc_jit_context_get_first_error(context.get_inner_context())) {
    throw std::runtime_error(error);
  }
}

}  // namespace
}  // namespace gangway::runtime::cpu

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() != 4 || (words[0] != "avx2" && words[0] != "avx512")) {
    std::cerr << "usage: gangway-cpu-compile avx2|avx512 MODULE.ptx FUNCTION OUTPUT.so\n";
    return 2;
  }
  gangway::runtime::cpu::compile(words[0] == "avx512", words[1], words[2], words[3]);
  return 0;
} catch (const std::exception& error) {
  std::cerr << "gangway-cpu-compile: " << error.what() << '\n';
  return 1;
} catch (const gccjit::error&) {
  // libgccjit has said what is wrong.
  return 1;
}
