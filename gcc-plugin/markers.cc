// SPDX-License-Identifier: GPL-3.0-or-later
// Markers are undefined functions.  What GCC's passes may do to a call of one is settled by the
// properties that it gets here.
#include "gcc-plugin/markers.h"

namespace gangway::plugin {
namespace {

// With a space in it, no user can write this attribute.
constexpr const char* marker_attribute = "gangway marker";

enum class Behaviour {
  constant,   // may be moved, merged or dropped
  pinned,     // stays where it is, and touches no memory
  allocates,  // gives memory that nothing else points to
  opaque,     // reads and writes whatever it can reach
};

struct Description {
  const char* name;
  Behaviour behaviour;
};

Description describe(Marker marker) {
  switch (marker) {
    case Marker::on_device: return {"on_device", Behaviour::constant};
    case Marker::region: return {"region", Behaviour::pinned};
    case Marker::loop_begin: return {"loop_begin", Behaviour::opaque};
    case Marker::loop_more: return {"loop_more", Behaviour::opaque};
    case Marker::loop_index: return {"loop_index", Behaviour::pinned};
    case Marker::loop_next: return {"loop_next", Behaviour::pinned};
    case Marker::reduction_begin: return {"reduction_begin", Behaviour::pinned};
    case Marker::reduction_partial: return {"reduction_partial", Behaviour::pinned};
    case Marker::reduction_update: return {"reduction_update", Behaviour::pinned};
    case Marker::reduction_result: return {"reduction_result", Behaviour::pinned};
    case Marker::storage: return {"storage", Behaviour::allocates};
    case Marker::combine: return {"combine", Behaviour::opaque};
    case Marker::atomic: return {"atomic", Behaviour::opaque};
    case Marker::pointer_facts: return {"pointer_facts", Behaviour::constant};
    case Marker::counterpart: return {"counterpart", Behaviour::constant};
  }
  gcc_unreachable();
}

}  // namespace

tree marker_function(Marker marker, tree result_type) {
  const auto [name, behaviour] = describe(marker);
  tree decl = build_fn_decl((std::string("__gangway_") + name).c_str(),
                            build_varargs_function_type_list(result_type, NULL_TREE));
  SET_DECL_ASSEMBLER_NAME(decl, DECL_NAME(decl));
  TREE_READONLY(decl) = behaviour == Behaviour::constant;
  DECL_IS_NOVOPS(decl) = behaviour == Behaviour::pinned;
  DECL_IS_MALLOC(decl) = behaviour == Behaviour::allocates;
  DECL_ATTRIBUTES(decl) = tree_cons(get_identifier(marker_attribute),
                                    build_int_cst(integer_type_node, static_cast<int>(marker)),
                                    tree_cons(get_identifier("leaf"), NULL_TREE, NULL_TREE));
  return decl;
}

std::optional<Marker> marker_of(const gimple* statement) {
  if (!is_gimple_call(statement)) return std::nullopt;
  tree callee = gimple_call_fndecl(statement);
  tree attribute = callee ? lookup_attribute(marker_attribute, DECL_ATTRIBUTES(callee)) : NULL_TREE;
  if (!attribute) return std::nullopt;
  return static_cast<Marker>(tree_to_shwi(TREE_VALUE(attribute)));
}

}  // namespace gangway::plugin
