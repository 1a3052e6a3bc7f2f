// SPDX-License-Identifier: GPL-3.0-or-later
// All that differs between the versions of GCC, from 12 to 16.
#pragma once

#include "gcc-plugin/gcc.h"

// clang-format off
#include "bversion.h"
#include "diagnostic.h"
#include "alloc-pool.h"
#include "symbol-summary.h"
#include "sreal.h"
#if BUILDING_GCC_MAJOR >= 14
#include "ipa-cp.h"
#endif
#include "ipa-prop.h"
#include "ipa-fnsummary.h"
#include "ipa-inline.h"
// clang-format on

namespace gangway::plugin {

// What a target region's num_teams clause holds if the region has no teams construct.
inline constexpr int num_teams_without_teams = BUILDING_GCC_MAJOR < 13 ? 1 : -2;

// Whether `firstprivate` on a target region copies the data of a Fortran descriptor too.
inline constexpr bool copies_firstprivate_data = BUILDING_GCC_MAJOR >= 13;

// Whether gfortran writes `has_device_addr` of an array with a descriptor as `firstprivate`.
inline constexpr bool has_device_addr_is_firstprivate = BUILDING_GCC_MAJOR < 13;

// Whether a clause for all of an array of `character(len=:)` has the right size.
inline constexpr bool measures_deferred_lengths = BUILDING_GCC_MAJOR >= 14;

// Whether g++ may crash on a template's `nowait`, `defaultmap` and `has_device_addr`.
inline constexpr bool instantiates_target_wrongly = BUILDING_GCC_MAJOR < 13;

// gfortran's ieee_class uses it where it exists.
#if BUILDING_GCC_MAJOR < 13
inline constexpr built_in_function issignaling_builtin = END_BUILTINS;
#else
inline constexpr built_in_function issignaling_builtin = BUILT_IN_ISSIGNALING;
#endif

// GCC 12 would refuse a class with static members wherever device code uses it.
inline void allow_static_members() {
#if BUILDING_GCC_MAJOR < 13
  lang_hooks.types.omp_mappable_type = [](tree type) {
    return type != error_mark_node && COMPLETE_TYPE_P(type);
  };
#endif
}

#if BUILDING_GCC_MAJOR < 14
inline bool& warnings_are_inhibited() { return global_dc->dc_inhibit_warnings; }

// The clauses by which an OpenACC region may stay on the host.
inline constexpr std::array host_conditions{OMP_CLAUSE_IF};

// Whether it is the clause for the descriptor of a component that `exit data` names.
inline bool releases_descriptor(tree /*clause*/) { return false; }

// The chain of kinds that a context selector asks of the device.
inline tree device_kinds(tree selector) {
  tree trait = omp_get_context_selector(selector, "device", "kind");
  return trait ? TREE_VALUE(trait) : NULL_TREE;
}
// An identifier or a string.
inline tree& kind_name(tree kind) {
  return TREE_PURPOSE(kind) ? TREE_PURPOSE(kind) : TREE_VALUE(kind);
}
#else
inline bool& warnings_are_inhibited() { return global_dc->m_inhibit_warnings; }

inline constexpr std::array host_conditions{OMP_CLAUSE_IF, OMP_CLAUSE_SELF};

inline bool releases_descriptor(tree clause) {
  return OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_MAP &&
         (OMP_CLAUSE_MAP_KIND(clause) == GOMP_MAP_RELEASE ||
          OMP_CLAUSE_MAP_KIND(clause) == GOMP_MAP_DELETE) &&
         OMP_CLAUSE_RELEASE_DESCRIPTOR(clause);
}

inline tree device_kinds(tree selector) {
  tree trait = omp_get_context_selector(selector, OMP_TRAIT_SET_DEVICE, OMP_TRAIT_DEVICE_KIND);
  return trait ? OMP_TS_PROPERTIES(trait) : NULL_TREE;
}
inline tree& kind_name(tree kind) { return OMP_TP_VALUE(kind); }
#endif

#if BUILDING_GCC_MAJOR < 15
inline constexpr unsigned requires_self_maps = 0;

// It stands for a choice among `declare variant` functions that waits for the target to be known.
inline bool is_variant_placeholder(const cgraph_node& node) { return node.declare_variant_alt; }
inline tree resolve_variant(tree placeholder) { return omp_resolve_declare_variant(placeholder); }

inline bool is_basic_asm(const gasm* statement) { return gimple_asm_input_p(statement); }
inline tree last_array_index(const_tree type) { return array_type_nelts(type); }
#else
inline constexpr unsigned requires_self_maps = OMP_REQUIRES_SELF_MAPS;

// The choice is an internal function instead, which the translation reports as unsupported.
inline bool is_variant_placeholder(const cgraph_node& /*node*/) { return false; }
inline tree resolve_variant(tree placeholder) { return placeholder; }

inline bool is_basic_asm(const gasm* statement) { return gimple_asm_basic_p(statement); }
inline tree last_array_index(const_tree type) { return array_type_nelts_minus_one(type); }
#endif

// Gives an inlined call a copy of its callee, and leaves the original as it is.
inline void copy_inlined_callee(cgraph_edge* call) {
#if BUILDING_GCC_MAJOR < 16
  clone_inlined_nodes(call, /*duplicate*/ true, false, nullptr);
#else
  clone_inlined_nodes(call, /*duplicate*/ true, false, false, nullptr);
#endif
}

}  // namespace gangway::plugin
