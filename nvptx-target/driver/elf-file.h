// SPDX-License-Identifier: GPL-3.0-or-later
// The little of ELF that mkoffload needs.  Failures raise std::runtime_error.
#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace gangway::driver {

// Contents by section name.
using Sections = std::map<std::string, std::string>;

// The sections of an object that the linker leaves out of a program, where compilers keep their
// bytecode.  `object` is a path, or ARCHIVE@OFFSET as GCC's linker plugin names a member.
Sections read_excluded_sections(const std::string& object);

// Writes a copy of `model` with these contents at the end of its sections.  One that the model
// lacks is made, as an excluded section.
void write_object(const std::filesystem::path& model, const Sections& additions,
                  const std::filesystem::path& output);

}  // namespace gangway::driver
