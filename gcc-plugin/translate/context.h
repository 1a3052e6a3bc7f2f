// SPDX-License-Identifier: GPL-3.0-or-later
// What the files that translate one function's GIMPLE share.  They run with that function as GCC's
// current one, so GCC's flags are the function's.
#pragma once

#include "gcc-plugin/markers.h"
#include "gcc-plugin/translate/locations.h"
#include "gcc-plugin/translate/types.h"
#include "gcc-plugin/translate/unit.h"
#include "nvptx-target/ir/builder.h"

namespace gangway::plugin {

struct Context {
  Unit& unit;
  ir::Function& function;
  ir::Builder builder;
  std::vector<Parts> names = {};                    // by SSA version
  std::unordered_map<tree, ir::Value*> homes = {};  // the addresses of variables in memory
  ir::Value* result_address = nullptr;              // for a result that is no scalar
  ir::Value* extra_arguments = nullptr;             // of a variadic function
};

// function.cc
void translate_body(tree body, ir::Function& function, Unit& unit);

// operands.cc.  `read` and `write` take any operand of a register type, in memory or not.
Parts read(Context& context, tree operand);
ir::Value* read_scalar(Context& context, tree operand);
// An integer or pointer operand as this integer type.
ir::Value* read_integer(Context& context, tree operand, ir::Type type);
void write(Context& context, tree target, const Parts& value);
Parts undefined_value(Context& context, tree type);
ir::Value* integer_constant(Context& context, ir::Type type, const wide_int& bits);

// memory.cc
struct MemoryAccess {
  ir::Value* address = nullptr;
  unsigned align = 1;
  ir::AliasClass alias = ir::AliasClass::any;
  std::uint32_t flags = 0;
};
ir::Value* address_of(Context& context, tree reference);
// The second operand of a pointer addition.
ir::Value* byte_offset(Context& context, tree offset);
MemoryAccess access_to(Context& context, tree reference);
// A fresh stack slot for a type of constant size.
MemoryAccess temporary(Context& context, tree type);
Parts load(Context& context, const MemoryAccess& access, tree type);
void store(Context& context, const MemoryAccess& access, tree type, const Parts& value);
Parts load_reference(Context& context, tree reference);
void store_reference(Context& context, tree reference, const Parts& value);
// Stores an operand of any type, or assigns what is in memory to one.
void store_operand(Context& context, const MemoryAccess& to, tree operand);
void assign_from(Context& context, tree target, const MemoryAccess& from);
void assign_aggregate(Context& context, tree target, tree source);
void copy(Context& context, const MemoryAccess& to, const MemoryAccess& from, ir::Value* bytes);
void fill(Context& context, const MemoryAccess& to, ir::Value* byte, ir::Value* bytes);

// arithmetic.cc
void translate_assignment(Context& context, gassign* statement);
ir::Value* compare(Context& context, tree_code code, tree a, tree b);
ir::Value* convert(Context& context, ir::Value* value, tree from, tree to);
// Any IR integer or pointer as the register of an integer or pointer type.
ir::Value* to_register(Context& context, ir::Value* value, tree type, bool is_signed);
// The flags that the current function's options allow on floating-point instructions.
std::uint32_t float_flags();

// calls.cc
bool returns_in_memory(tree function_type);
void declare_signature(tree decl, ir::Function& function);
void receive_parameters(Context& context);
void translate_call(Context& context, gcall* call);
void translate_return(Context& context, greturn* statement);
ir::Value* translate_trampoline(Context& context, gcall* call);
void translate_va_arg(Context& context, gcall* call);
// Assigns to the call's result, if it has one; an integer is converted to the result's type.
void set_result(Context& context, gcall* call, ir::Value* value);

// builtins.cc and atomics.cc.  Those that return false leave the call to a library function.
void translate_internal_call(Context& context, gcall* call);
bool translate_builtin(Context& context, gcall* call);
bool translate_atomic_builtin(Context& context, gcall* call);
void translate_internal_compare_exchange(Context& context, gcall* call);

// assembly.cc
void translate_assembly(Context& context, gasm* statement);

}  // namespace gangway::plugin
