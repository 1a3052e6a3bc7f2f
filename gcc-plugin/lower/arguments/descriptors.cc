// SPDX-License-Identifier: GPL-3.0-or-later
// The part of Arguments that deals with the descriptors of mapped Fortran arrays.
#include "gcc-plugin/gimple/device-queries.h"
#include "gcc-plugin/gimple/structures.h"
#include "gcc-plugin/lower/arguments/arguments.h"
#include "gcc-plugin/mapping/empty-sections.h"
#include "nvptx-target/image/registration.h"

#include "attr-fnspec.h"
#include "tree-dfa.h"

namespace gangway::plugin {
namespace {

struct Member {
  tree variable;  // the structure, or the pointer to it
  HOST_WIDE_INT offset;
};

std::optional<Member> member_at(tree place) {
  poly_int64 offset;
  tree base = get_addr_base_and_unit_offset(place, &offset);
  if (base && (TREE_CODE(base) == MEM_REF || TREE_CODE(base) == INDIRECT_REF) &&
      is_whole_pointee(base))
    base = TREE_OPERAND(base, 0);
  if (!base || !is_variable(base)) return std::nullopt;
  return Member{base, offset.to_constant()};
}

std::optional<Member> member_loaded_by(gimple* statement) {
  if (!gimple_assign_single_p(statement) || !is_gimple_reg(gimple_assign_lhs(statement)) ||
      TREE_CODE(gimple_assign_rhs1(statement)) != COMPONENT_REF) {
    return std::nullopt;
  }
  return member_at(gimple_assign_rhs1(statement));
}

// The variable whose descriptor a call passes to an assumed-shape array, which cannot change it;
// else null.  gfortran promises nothing about an argument that is a pointer.
tree descriptor_lent_by(const gcall* call, unsigned index, tree parameter_type) {
  tree argument = gimple_call_arg(call, index);
  if (TREE_CODE(argument) == ADDR_EXPR) argument = TREE_OPERAND(argument, 0);
  attr_fnspec promises = gimple_call_fnspec(call);
  const bool is_lent = is_variable(argument) && has_descriptor(argument) && promises.known_p() &&
                       promises.arg_specified_p(index) && promises.arg_noescape_p(index) &&
                       POINTER_TYPE_P(parameter_type) && is_descriptor(TREE_TYPE(parameter_type)) &&
                       !is_allocatable(create_tmp_var_raw(TREE_TYPE(parameter_type)));
  return is_lent ? argument : NULL_TREE;
}

}  // namespace

bool Arguments::note_descriptor_read(gimple* statement) {
  const std::optional<Member> member = member_loaded_by(statement);
  if (!member || !has_descriptor(member->variable)) return false;
  descriptor_reads_[member->variable].push_back(statement);
  return true;
}

// Gives the statement without those arguments.
gimple* Arguments::note_lent_descriptors(gimple* statement) {
  auto* call = dyn_cast<gcall*>(statement);
  if (!call || !lang_GNU_Fortran() || !gimple_call_fntype(call)) return statement;
  gimple* rest = statement;
  tree types = TYPE_ARG_TYPES(gimple_call_fntype(call));
  for (unsigned i = 0; types && i < gimple_call_num_args(call); i++, types = TREE_CHAIN(types)) {
    tree descriptor = descriptor_lent_by(call, i, TREE_VALUE(types));
    if (!descriptor) continue;
    lent_descriptors_.insert(descriptor);
    if (rest == statement) rest = gimple_copy(statement);
    gimple_call_set_arg(rest, i, null_pointer_node);
  }
  return rest;
}

// The device's may be older than the host's, as after `move_alloc`.  But it stays as regions have
// left it if the host's is not allocated, or is a pointer that they set.
void Arguments::refresh_descriptor(Group group, tree descriptor) {
  tree pointer = group[2];
  if (!is_map(pointer, {GOMP_MAP_POINTER}) ||
      (!is_allocatable(descriptor) && function_.is_set_by_a_region(descriptor)))
    return;
  const auto address = [&](tree clause) {
    return host_.value(build_fold_addr_expr(unshare_expr(OMP_CLAUSE_DECL(clause))));
  };
  tree start = address(group[0]);
  tree is_set = compare(NE_EXPR, start, null_pointer_node);
  // libgomp would not find the start of an array that is present in part.
  if (is_implicit(group[0])) {
    tree clauses = gimple_omp_target_clauses(region_);
    tree answer = library_call(GANGWAY_INNER_PART_HOOK, integer_type_node,
                               {fold_convert(ptr_type_node, start),
                                fold_convert(size_type_node, OMP_CLAUSE_SIZE(group[0])),
                                device_number(clauses, is_openacc_)});
    is_set =
        both(both(is_set, is_offloading(clauses)), compare(EQ_EXPR, answer, integer_zero_node));
  }
  OMP_CLAUSE_DECL(pointer) =
      build_simple_mem_ref(host_.value(null_unless(is_set, address(pointer))));
  OMP_CLAUSE_SET_MAP_KIND(pointer, GOMP_MAP_ALWAYS_POINTER);
}

// An array's clauses map its data, its descriptor, the pointer in that, and for an argument the
// pointer to that.  A region that only reads the descriptor gets those members instead.
bool Arguments::pass_descriptor_members(Group group) {
  if (group.size() < 3 || group.size() > 4 ||
      !(maps_data(group[0]) || is_map(group[0], {GOMP_MAP_IF_PRESENT})) ||
      !is_map(group[1], {GOMP_MAP_TO_PSET}) || DECL_P(OMP_CLAUSE_DECL(group[0]))) {
    return false;
  }
  tree descriptor = named_variable(group.size() == 4 ? group[3] : group[1]);
  if (!descriptor || !has_descriptor(descriptor) || is_declared_on_device(descriptor)) return false;
  if (!is_named_once(descriptor) || usage_.of(descriptor).mentioned() || is_member(descriptor) ||
      is_optional(descriptor) ||
      (lent_descriptors_.contains(descriptor) && function_.is_set_by_a_region(descriptor))) {
    refresh_descriptor(group, descriptor);
    return false;
  }

  keep(group.first(1));
  tree data = create_tmp_var(TREE_TYPE(data_of(Object(descriptor).place())), get_name(descriptor));
  tree base = build_map_clause(GOMP_MAP_FIRSTPRIVATE_REFERENCE, data,
                               block_.pass(plain_bias(group[2])), OMP_CLAUSE_LOCATION(group[0]));
  keep({&base, 1});
  origins_[data] = descriptor;

  const Object object = POINTER_TYPE_P(TREE_TYPE(descriptor))
                            ? Object::pointee(descriptor, TREE_TYPE(TREE_TYPE(descriptor)))
                            : Object::direct(descriptor);
  block_.rebuild(object);
  std::map<HOST_WIDE_INT, tree> members;
  const auto value_of = [&](tree member) {
    const HOST_WIDE_INT offset = member_at(member)->offset;
    tree& variable = members[offset];
    if (!variable) {
      variable = offset == 0 ? data : block_.pass(member);
      block_.deliver(unshare_expr(member), variable);
    }
    return variable;
  };
  for (gimple* read : descriptor_reads_[descriptor]) {
    gimple_assign_set_rhs1(read, value_of(gimple_assign_rhs1(read)));
    refresh_rhs_code(read);
  }
  if (lent_descriptors_.contains(descriptor))
    for (tree member : scalars_of(object.place(), SIZE_MAX)) value_of(member);
  return true;
}

}  // namespace gangway::plugin
