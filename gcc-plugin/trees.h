// SPDX-License-Identifier: GPL-3.0-or-later
// Small questions about trees and statements, and scopes over GCC's global state.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

inline bool has_attribute(const_tree decl, const char* name) {
  return lookup_attribute(name, DECL_ATTRIBUTES(decl)) != NULL_TREE;
}

inline void add_attribute(tree decl, const char* name) {
  if (!has_attribute(decl, name))
    DECL_ATTRIBUTES(decl) = tree_cons(get_identifier(name), NULL_TREE, DECL_ATTRIBUTES(decl));
}

inline bool is_region(const_tree decl) { return has_attribute(decl, "omp target entrypoint"); }

// The levels that an OpenACC routine may use; none for any other function.
inline ir::Levels routine_levels(tree decl) {
  tree attribute = oacc_get_fn_attrib(decl);
  const int outermost = attribute && !is_region(decl) ? oacc_fn_attrib_level(attribute) : -1;
  return outermost < 0 ? 0 : (ir::all_levels << outermost) & ir::all_levels;
}

// Whether the device's own copy of a static variable is as good as the host's.  Front ends leave
// some of their tables writable.
inline bool is_constant_data(const_tree variable) {
  return TREE_READONLY(variable) || DECL_ARTIFICIAL(variable);
}

inline std::string symbol_name(tree decl) {
  return targetm.strip_name_encoding(IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(decl)));
}

// Those of now, so that the caller may replace or remove each.
inline std::vector<gcall*> calls_in(function* body) {
  std::vector<gcall*> calls;
  basic_block block = nullptr;
  FOR_EACH_BB_FN(block, body) {
    for (auto at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
      if (auto* call = dyn_cast<gcall*>(gsi_stmt(at))) calls.push_back(call);
  }
  return calls;
}

// Makes a function GCC's current one, with its own options in force.
class CurrentFunction {
 public:
  explicit CurrentFunction(tree decl) { push_cfun(DECL_STRUCT_FUNCTION(decl)); }
  CurrentFunction(const CurrentFunction&) = delete;
  CurrentFunction& operator=(const CurrentFunction&) = delete;
  ~CurrentFunction() { pop_cfun(); }
};

// Gives a variable another value until the end of the scope.
template <typename T>
class Override {
 public:
  Override(T& variable, std::type_identity_t<T> value)
      : variable_(variable), saved_(std::exchange(variable, value)) {}
  Override(const Override&) = delete;
  Override& operator=(const Override&) = delete;
  ~Override() { variable_ = saved_; }

 private:
  T& variable_;
  T saved_;
};

}  // namespace gangway::plugin
