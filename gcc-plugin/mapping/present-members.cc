// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/mapping/present-members.h"

#include "gcc-plugin/gimple/device-queries.h"
#include "gcc-plugin/gimple/structures.h"
#include "nvptx-target/image/registration.h"

namespace gangway::plugin {
namespace {

// Each is an entry that libgomp walks past in every launch.
constexpr size_t most_members_for_callees = 64;

// The names of the members that a region's own statements mention.  gfortran has several
// declarations of each.
struct Fields {
  std::unordered_set<tree> mentioned;
  std::unordered_set<tree> assigned;
  bool has_calls = false;

  explicit Fields(gimple_seq body) {
    for_each_statement(body, [&](gimple* statement) {
      has_calls |= is_gimple_call(statement) && !gimple_call_internal_p(statement) &&
                   !gimple_call_builtin_p(statement);
      for (unsigned i = 0; i < gimple_num_ops(statement); ++i) {
        tree operand = gimple_op(statement, i);
        for (tree part = operand; part && EXPR_P(part); part = TREE_OPERAND(part, 0)) {
          if (TREE_CODE(part) != COMPONENT_REF) continue;
          tree name = DECL_NAME(TREE_OPERAND(part, 1));
          (operand == gimple_get_lhs(statement) ? assigned : mentioned).insert(name);
        }
      }
    });
  }
};

// Those that are pointers to data, or that start with one.
void add_pointer_members(tree structure, std::vector<tree>& members) {
  for (tree field = TYPE_FIELDS(TREE_TYPE(structure)); field; field = DECL_CHAIN(field)) {
    if (TREE_CODE(field) != FIELD_DECL || DECL_VIRTUAL_P(field)) continue;
    tree type = TREE_TYPE(field);
    tree member = build3(COMPONENT_REF, type, structure, field, NULL_TREE);
    if (is_descriptor(type) || is_class_container(type) ||
        (POINTER_TYPE_P(type) && !FUNC_OR_METHOD_TYPE_P(TREE_TYPE(type)))) {
      members.push_back(member);
    } else if (TREE_CODE(type) == RECORD_TYPE) {
      add_pointer_members(member, members);
    }
  }
}

// Null unless the clause copies one whole structure.
tree copied_structure(tree clause) {
  if (!is_map(clause, {GOMP_MAP_TO, GOMP_MAP_TOFROM})) return NULL_TREE;
  tree item = OMP_CLAUSE_DECL(clause);
  tree type = TREE_TYPE(item);
  const bool is_plain = TREE_CODE(type) == RECORD_TYPE && int_size_in_bytes(type) > 0 &&
                        tree_int_cst_equal(OMP_CLAUSE_SIZE(clause), TYPE_SIZE_UNIT(type)) &&
                        !is_closure(type) && !is_descriptor(type) && !is_class_container(type);
  const bool is_there =
      DECL_P(item) && (is_declared_on_device(item) || DECL_HAS_VALUE_EXPR_P(item));
  return is_plain && !is_there ? item : NULL_TREE;
}

// Detaching a pointer would undo an assignment to it.
std::vector<tree> members_to_attach(tree structure, const Fields& fields) {
  std::vector<tree> members;
  add_pointer_members(structure, members);
  const bool takes_all = fields.has_calls && members.size() <= most_members_for_callees;
  std::erase_if(members, [&](tree member) {
    tree name = DECL_NAME(TREE_OPERAND(member, 1));
    return fields.assigned.contains(name) || !(takes_all || fields.mentioned.contains(name));
  });
  return members;
}

void attach_if_absent(gomp_target* region, tree structure, std::span<const tree> members,
                      Emitter& host) {
  tree clauses = gimple_omp_target_clauses(region);
  tree device = host.value(device_number(clauses, is_gimple_omp_oacc(region)));
  tree address = host.value(build_fold_addr_expr(structure));
  tree is_absent = host.value(
      both(both(is_offloading(clauses), compare(NE_EXPR, address, null_pointer_node)),
           invert_truthvalue(is_present(build_fold_addr_expr(members.front()), device))));
  for (tree member : members) {
    tree pointer = POINTER_TYPE_P(TREE_TYPE(member)) ? member : data_of(member);
    tree slot = host.value(build_fold_addr_expr(pointer));
    tree section = host.value(
        null_unless(is_absent, library_call(GANGWAY_SECTION_HOOK, ptr_type_node, {slot, device})));
    tree is_needed =
        host.value(both(compare(NE_EXPR, section, null_pointer_node), is_present(section, device)));
    tree bias = fold_convert(sizetype, in_long(MINUS_EXPR, section, build_simple_mem_ref(slot)));
    bias = host.value(fold_build3(COND_EXPR, sizetype, is_needed, bias, size_zero_node));
    append_clause(
        region, build_optional_map(GOMP_MAP_ATTACH, host.value(null_unless(is_needed, slot)), bias,
                                   gimple_location(region)));
  }
}

// C++ attaches each pointer of *this or of a lambda that an OpenMP region uses, as if it led to the
// start of a section.
bool is_guess(tree clause) {
  return is_map(clause, {GOMP_MAP_ATTACH_ZERO_LENGTH_ARRAY_SECTION}) &&
         TREE_CODE(OMP_CLAUSE_DECL(clause)) == COMPONENT_REF;
}

// Those, and its clauses for their sections, would stop the program for a pointer that is null or
// a section that is empty.
tree forgiving(tree clause, Emitter& host) {
  tree pointer = OMP_CLAUSE_DECL(clause);
  if (!lang_GNU_CXX() || TREE_CODE(pointer) != COMPONENT_REF) return clause;
  tree is_set = compare(NE_EXPR, unshare_expr(pointer), null_pointer_node);
  return build_optional_map(
      GOMP_MAP_ATTACH_ZERO_LENGTH_ARRAY_SECTION,
      host.value(null_unless(is_set, build_fold_addr_expr(unshare_expr(pointer)))),
      OMP_CLAUSE_SIZE(clause), OMP_CLAUSE_LOCATION(clause));
}

}  // namespace

void attach_present_members(gomp_target* region, std::vector<tree> structures, Emitter& host) {
  for (tree clause : clauses_of(region))
    if (tree structure = copied_structure(clause)) structures.push_back(structure);
  std::optional<Fields> fields;
  for (tree structure : structures) {
    if (!fields) fields.emplace(gimple_omp_body(region));
    const std::vector<tree> members = members_to_attach(structure, *fields);
    if (!members.empty()) attach_if_absent(region, structure, members, host);
  }
  const auto attaches = [](tree clause) {
    return is_map(clause, {GOMP_MAP_ATTACH, GOMP_MAP_ATTACH_ZERO_LENGTH_ARRAY_SECTION});
  };
  std::vector<tree> attachments = remove_clauses(clause_chain(region), attaches);
  // The first for a pointer sets it.
  std::ranges::stable_partition(attachments, std::not_fn(is_guess));
  for (tree clause : attachments)
    append_clause(region, is_gimple_omp_oacc(region) ? clause : forgiving(clause, host));
}

}  // namespace gangway::plugin
