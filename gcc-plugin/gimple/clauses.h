// SPDX-License-Identifier: GPL-3.0-or-later
// Reading and editing the clauses of directives.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

// Null for a statement that has no clauses about data.
tree* clause_chain(gimple* statement);
// For a directive that has not been gimplified.
tree* clause_chain(tree directive);

std::vector<tree> clauses_in(tree chain);
tree chain_of(const std::vector<tree>& clauses);
// The clauses of any directive; none for another statement.
std::vector<tree> clauses_of(const gimple* statement);
// Whether a clause says more about the item of the one before it.
bool continues_item(tree clause);
// The clauses of a chain, item by item.
std::vector<std::vector<tree>> groups_of(tree chain);
tree find_clause(const gimple* statement, omp_clause_code code);

// Takes those that pass the test out of a chain of clauses, and returns them.
std::vector<tree> remove_clauses(tree* chain, const std::function<bool(tree)>& test);
void prepend_clause(tree* chain, tree clause);
void append_clause(tree* chain, tree clause);
inline void prepend_clause(gimple* directive, tree clause) {
  prepend_clause(clause_chain(directive), clause);
}
inline void append_clause(gimple* directive, tree clause) {
  append_clause(clause_chain(directive), clause);
}
void insert_clause_after(tree earlier, tree clause);
// The new ones go last.
void replace_clause(gimple* directive, tree old, std::initializer_list<tree> clauses);

tree build_clause(omp_clause_code code, tree variable, location_t location);
tree build_map_clause(gomp_map_kind kind, tree item, tree size, location_t location);
// For what a variable points to.  libgomp passes over it if that is null.
tree build_optional_map(gomp_map_kind kind, tree address, tree size, location_t location);
// Makes a region's pointer or reference lead to `bias` bytes before the item of the clause ahead.
// For a reference to a pointer, it is that pointer which does.
tree build_pointer_clause(tree pointer, tree bias, location_t location);

bool is_map(tree clause, std::initializer_list<gomp_map_kind> kinds);
// Whether a map clause is the one that allocates, finds or copies an item.
bool maps_data(tree clause);
// Whether it is one of no bytes, by which a pointer only finds what is present.
bool is_lookup(tree clause);
// Null unless the clause is about one whole variable.
tree named_variable(tree clause);
// Whether GCC added it, for a variable that no clause of the program names.
bool is_implicit(tree clause);
bool is_implicitly_private(tree clause);

}  // namespace gangway::plugin
