// SPDX-License-Identifier: GPL-3.0-or-later
// GCC runs mkoffload during a link.  It compiles the IR of the link's objects to an image, and
// writes an object that registers the image with libgomp.

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <set>
#include <stdexcept>

#include "nvptx-target/driver/device-library.h"
#include "nvptx-target/driver/elf-file.h"
#include "nvptx-target/driver/files.h"
#include "nvptx-target/driver/invocation.h"
#include "nvptx-target/driver/ir-records.h"
#include "nvptx-target/driver/object-format.h"
#include "nvptx-target/ir/diagnostic.h"
#include "nvptx-target/pipeline.h"
#include "nvptx-target/remarks.h"

namespace gangway::driver {
namespace {

namespace fs = std::filesystem;

// lib/gangway, wherever the tree is now.
fs::path support_file(const char* name) {
  return fs::read_symlink("/proc/self/exe").parent_path().parent_path().parent_path() / name;
}

bool has_section_with_prefix(const Sections& sections, const std::string& prefix) {
  const auto found = sections.lower_bound(prefix);
  return found != sections.end() && found->first.starts_with(prefix);
}

std::vector<ir::Module> read_objects(const std::vector<std::string>& objects) {
  std::set<std::string> units;
  std::vector<ir::Module> modules;
  for (const std::string& object : objects) {
    Sections sections = read_excluded_sections(object);
    if (has_section_with_prefix(sections, ".gnu.offload_lto_.decls")) {
      throw std::runtime_error(object +
                               " was compiled for stock GCC's offloading; recompile it with "
                               "gangway-gcc, gangway-g++ or gangway-gfortran");
    }
    // The linker can name one object twice.
    for (const Record& record : split_records(sections[ir_section], object))
      if (units.emplace(record.unit).second) modules.push_back(parse_record(record, object));
  }
  return modules;
}

template <typename T>
std::string bytes_of(std::span<const T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

std::string make_payload(const CompiledProgram& program) {
  using Kind = ImageSymbol::Kind;
  std::vector<ImageSymbol> symbols;
  for (std::uint32_t i = 0; const std::string& key : program.region_keys) {
    symbols.push_back({stable_hash(key), i++, Kind::region});
  }
  for (std::uint32_t i = 0; const std::string& key : program.variable_keys) {
    symbols.push_back({stable_hash(key), i++, Kind::variable});
  }
  for (std::uint32_t i = program.variable_keys.size();
       const std::string& key : program.counterpart_keys) {
    symbols.push_back({stable_hash(key), i++, Kind::counterpart});
  }
  std::ranges::sort(symbols, {}, &ImageSymbol::key);

  const std::string table = bytes_of<ImageSymbol>(symbols);
  const std::string image = image::encode(program.image);
  const Payload header{.symbol_count = symbols.size(),
                       .runtime_path_offset = sizeof header + table.size() + image.size(),
                       .image_offset = sizeof header + table.size(),
                       .image_bytes = image.size()};
  return bytes_of<Payload>({&header, 1}) + table + image +
         support_file("libgomp-plugin-nvptx.so.1").string() + '\0';
}

// A file for each kernel, since each is a PTX module of its own.
void save_ptx(const image::Image& image, const std::string& dump_base) {
  std::size_t count = 0;
  for (const image::Region& region : image.regions) {
    for (const image::Kernel& kernel : region.kernels) {
      write_file(dump_base + "." + std::to_string(count++) + ".ptx", kernel.ptx);
    }
  }
}

// GCC's compilers append to such a file too.  Standard output belongs to the linker.
void print_remarks(const Remarks& remarks, const std::string& file) {
  if (file == "stderr" || file == "stdout") return remarks.print(std::cerr);
  std::ofstream out(file, std::ios::app);
  remarks.print(out);
  if (!out.flush()) throw std::runtime_error("cannot write " + file);
}

// `gcc -r` leaves the compiling to the final link.  The linker carries the IR of ordinary objects
// into its output, but discards those that link-time optimisation replaces.
void carry_ir_over(const Invocation& invocation) {
  Sections carried;
  for (const std::string& object : invocation.objects) {
    Sections sections = read_excluded_sections(object);
    if (!has_section_with_prefix(sections, ".gnu.lto_")) continue;
    for (const char* name : {ir_section, options_section}) carried[name] += sections[name];
  }
  write_object(support_file("gangway.specs.d/crtoffloadtable.o"), carried, invocation.output);
}

void compile_and_register(Invocation invocation) {
  invocation.options.libdevice = support_file("libdevice.ptx");
  std::vector<ir::Module> objects = read_objects(invocation.objects);
  std::vector<ir::Module> library = read_device_library(support_file("device-lib.ir"), objects);
  Remarks remarks;
  if (!invocation.remarks_file.empty()) invocation.options.remarks = &remarks;
  const CompiledProgram program =
      compile_program(std::move(objects), std::move(library), invocation.options);
  if (invocation.options.remarks != nullptr) print_remarks(remarks, invocation.remarks_file);
  if (invocation.save_temps) save_ptx(program.image, invocation.dump_base);
  write_object(support_file("registration.o"), {{GANGWAY_PAYLOAD_SECTION, make_payload(program)}},
               invocation.output);
}

void make_object(const Invocation& invocation) try {
  if (!invocation.static_option.empty()) {
    throw std::runtime_error("a program linked with " + invocation.static_option +
                             " cannot load the GPU's driver; drop that option, or build with "
                             "-foffload=disable");
  }
  if (invocation.relocatable) {
    carry_ir_over(invocation);
  } else {
    compile_and_register(invocation);
  }
} catch (...) {
  // GCC has created it, and would leave it behind.
  fs::remove(invocation.output);
  throw;
}

}  // namespace
}  // namespace gangway::driver

int main(int argc, char** argv) try {
  using namespace gangway::driver;
  make_object(read_invocation({argv + 1, argv + argc}));
  return 0;
} catch (const gangway::CompileError& error) {
  std::cerr << error.what() << '\n';
  return 1;
} catch (const std::logic_error& error) {
  std::cerr << "gangway: internal compiler error: " << error.what() << '\n';
  return 1;
} catch (const std::exception& error) {
  std::cerr << "gangway: error: " << error.what() << '\n';
  return 1;
}
