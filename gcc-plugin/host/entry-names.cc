// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/host/entry-names.h"

#include "gcc-plugin/gimple/statements.h"
#include "gcc-plugin/gimple/structures.h"

namespace gangway::plugin {
namespace {

// Far more than a clause needs, and an end to the cycles of a loop's variables.
constexpr unsigned most_steps = 64;

bool wraps_data(tree type) { return is_descriptor(type) || is_class_container(type); }

bool is_table(tree variable) {
  return DECL_NAME(variable) &&
         std::string_view(IDENTIFIER_POINTER(DECL_NAME(variable))).starts_with(".omp_data_arr");
}

}  // namespace

// The variable or member that an address comes from.
std::string EntryNames::name_of(tree value, unsigned& steps) const {
  if (!value || ++steps > most_steps) return "";
  if (const auto known = known_.find(value); known != known_.end()) return known->second;
  if (DECL_P(value)) return name_in_source(value);
  if (TREE_CODE(value) == SSA_NAME) {
    if (tree variable = SSA_NAME_VAR(value); variable && !name_in_source(variable).empty())
      return name_in_source(variable);
    const gimple* definition = SSA_NAME_DEF_STMT(value);
    if (is_gimple_assign(definition)) return name_of(gimple_assign_rhs1(definition), steps);
    const auto* choice = dyn_cast<const gphi*>(definition);
    for (unsigned i = 0; choice && i < gimple_phi_num_args(choice); ++i) {
      if (std::string name = name_of(gimple_phi_arg_def(choice, i), steps); !name.empty())
        return name;
    }
    return "";
  }
  if (!EXPR_P(value)) return "";
  tree outer = TREE_OPERAND(value, 0);
  std::string name = name_of(outer, steps);
  if (TREE_CODE(value) != COMPONENT_REF || wraps_data(TREE_TYPE(outer))) return name;
  const std::string member = name_in_source(TREE_OPERAND(value, 1));
  if (name.empty() || member.empty()) return name + member;
  return name + (lang_GNU_Fortran() ? "%" : TREE_CODE(outer) == MEM_REF ? "->" : ".") + member;
}

// GCC fills in a table as a structure of its own type, with a field for each entry.
EntryNames::EntryNames(function* host) {
  basic_block block = nullptr;
  FOR_EACH_BB_FN(block, host) {
    for (auto at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
      const gimple* statement = gsi_stmt(at);
      tree place = gimple_assign_single_p(statement) ? gimple_assign_lhs(statement) : NULL_TREE;
      if (!place || TREE_CODE(place) != COMPONENT_REF) continue;
      tree whole = TREE_OPERAND(place, 0);
      tree field = TREE_OPERAND(place, 1);
      if (!VAR_P(whole) || !DECL_ARTIFICIAL(whole)) continue;
      unsigned steps = 0;
      if (is_table(whole)) {
        std::string& name = known_.try_emplace(field, name_in_source(field)).first->second;
        if (name.empty()) name = name_of(gimple_assign_rhs1(statement), steps);
      } else if (wraps_data(TREE_TYPE(whole)) && POINTER_TYPE_P(TREE_TYPE(field))) {
        known_.emplace(whole, name_of(gimple_assign_rhs1(statement), steps));
      }
    }
  }
}

std::string EntryNames::of(tree addresses) const {
  std::string names;
  for (tree field = TYPE_FIELDS(TREE_TYPE(addresses)); field; field = DECL_CHAIN(field)) {
    if (const auto found = known_.find(field); found != known_.end()) names += found->second;
    names += ',';
  }
  return names;
}

}  // namespace gangway::plugin
