// SPDX-License-Identifier: GPL-3.0-or-later
// The compiler from linked IR to an image.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "nvptx-target/image/image.h"
#include "nvptx-target/ir/ir.h"

namespace gangway {

class Remarks;

struct Options {
  std::string libdevice;           // the path of libdevice.ptx
  std::set<std::string> dumps;     // stages to print on standard error: pass names, ir, ptx...
  std::set<std::string> disabled;  // optional passes to leave out
  Remarks* remarks = nullptr;      // for -fopt-info-omp
};

struct CompiledProgram {
  image::Image image;
  // The host_key of each of the image's regions, variables and counterparts.
  std::vector<std::string> region_keys;
  std::vector<std::string> variable_keys;
  std::vector<std::string> counterpart_keys;
};

// Links the objects, and what they need of the device library, then compiles every region.
// Raises CompileError or InternalError.
CompiledProgram compile_program(std::vector<ir::Module> objects, std::vector<ir::Module> library,
                                const Options& options);

// Compiles an image::Kernel's `ir` again, given facts about its parameters (see specialise.h).  The
// result gives the same bits as the general kernel whenever the facts hold.
std::string compile_variant(ir::Module kernel, const std::vector<std::string>& facts,
                            const Options& options);

}  // namespace gangway
