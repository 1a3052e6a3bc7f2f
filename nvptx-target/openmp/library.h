// SPDX-License-Identifier: GPL-3.0-or-later
// What the OpenMP passes share: the library's names, and the calls of its hooks (see hooks.h).
#pragma once

#include "nvptx-target/ir/builder.h"
#include "nvptx-target/unit.h"

namespace gangway::openmp {

// The library's function from which all that the members of a parallel region run is called.
inline const std::string members_function = "gangway_openmp_take_part";
// Its array with each thread's current task.
inline const std::string tasks_variable = "gangway_openmp_tasks";

// Of a block's scratch memory, and of the threads' part of it.
inline constexpr std::int64_t scratch_alignment = 256;

// Beside those of the library, the passes leave these hooks for later ones: features(mask),
// thread_limit(), scratch(the initial thread's bytes, each thread's bytes), lock() and unlock().
bool is_hook(std::string_view symbol);
std::string hook_symbol(std::string_view name);

// The calls of gangway_hook_NAME.
bool is_hook_call(const ir::Value& value, std::string_view name);
std::vector<ir::Value*> hook_calls(const ir::Function& function, std::string_view name);
std::vector<ir::Value*> hook_calls(const Unit& unit, std::string_view name);
ir::Value* call_hook(ir::Builder& builder, std::string_view name, ir::Type result,
                     const std::vector<ir::Value*>& arguments = {});
void replace_hook(ir::Value* call, std::int64_t result);

// Returns the variable's name.
std::string add_shared_pointer(Unit& unit, const std::string& stem);

// Whether the unit's region is one for the library.
bool is_general(const Unit& unit);

}  // namespace gangway::openmp
