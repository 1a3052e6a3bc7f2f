// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/lower/arguments/map-kinds.h"

#include "gcc-plugin/gimple/statements.h"

namespace gangway::plugin::stand_in {
namespace {

// An entry of the table has the kind in its low byte, and an alignment above.
tree real_entry(tree entry) {
  constexpr unsigned kind_mask = 0xff;
  if (TREE_CODE(entry) != INTEGER_CST) return entry;
  const auto with_kind = [&](gomp_map_kind kind) {
    return build_int_cstu(TREE_TYPE(entry), (tree_to_uhwi(entry) & ~kind_mask) | kind);
  };
  switch (tree_to_uhwi(entry) & kind_mask) {
    case by_value: return with_kind(GOMP_MAP_FIRSTPRIVATE_INT);
    case translated_if_present: return with_kind(GOMP_MAP_USE_DEVICE_PTR_IF_PRESENT);
    case firstprivate: return with_kind(GOMP_MAP_FIRSTPRIVATE);
    default: return entry;
  }
}

}  // namespace

void replace_all(gimple_seq body) {
  constexpr int kinds_position = 2;
  VariableSet tables;
  for_each_statement(body, [&](gimple* statement) {
    if (!is_offloaded(statement)) return;
    if (tree data = gimple_omp_target_data_arg(as_a<gomp_target*>(statement))) {
      tables.insert(TREE_VEC_ELT(data, kinds_position));
    }
  });
  if (tables.empty()) return;

  for (tree table : tables) {
    tree entries = DECL_INITIAL(table);
    for (unsigned i = 0; entries && i < CONSTRUCTOR_NELTS(entries); ++i) {
      CONSTRUCTOR_ELT(entries, i)->value = real_entry(CONSTRUCTOR_ELT(entries, i)->value);
    }
  }
  // A table with kinds that depend on sizes is filled in at run time.
  for_each_statement(body, [&](gimple* statement) {
    tree element = gimple_assign_single_p(statement) ? gimple_assign_lhs(statement) : NULL_TREE;
    tree table = element && TREE_CODE(element) == ARRAY_REF ? TREE_OPERAND(element, 0) : NULL_TREE;
    if (table && VAR_P(table) && tables.contains(table)) {
      gimple_assign_set_rhs1(statement, real_entry(gimple_assign_rhs1(statement)));
    }
  });
}

}  // namespace gangway::plugin::stand_in
