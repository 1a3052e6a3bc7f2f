// SPDX-License-Identifier: GPL-3.0-or-later
// The part of Arguments that deals with Fortran's references and private allocatables.
#include "gcc-plugin/front-end/declared-blocks.h"
#include "gcc-plugin/gcc-versions.h"
#include "gcc-plugin/gimple/device-queries.h"
#include "gcc-plugin/gimple/structures.h"
#include "gcc-plugin/host/directive-notes.h"
#include "gcc-plugin/lower/arguments/arguments.h"
#include "gcc-plugin/lower/arguments/map-kinds.h"
#include "gcc-plugin/mapping/empty-sections.h"
#include "gcc-plugin/mapping/implicit-clauses.h"

namespace gangway::plugin {
namespace {

tree value_or_zero(Emitter& out, tree condition, tree place) {
  tree value = create_tmp_var(TYPE_MAIN_VARIANT(TREE_TYPE(place)));
  out.assign(value, build_zero_cst(TREE_TYPE(value)));
  out.when(condition, [&] { out.assign(value, place); });
  return value;
}

}  // namespace

// GCC maps the pointer through which Fortran reaches an item.  It can be worked out from where the
// item is, as it is for C.
bool Arguments::pass_array_base(Group group) {
  tree first = group.front();
  tree last = group.back();
  tree pointer = named_variable(last);
  const bool points_to_descriptor = group.size() == 4 && is_map(group[1], {GOMP_MAP_TO_PSET});
  const bool is_device_pointer = is_map(first, {GOMP_MAP_FORCE_DEVICEPTR});
  if (!(group.size() == 2 || points_to_descriptor) ||
      !is_map(last, {GOMP_MAP_POINTER, GOMP_MAP_POINTER_TO_ZERO_LENGTH_ARRAY_SECTION}) ||
      !pointer || !(maps_data(first) || is_device_pointer) || DECL_P(OMP_CLAUSE_DECL(first))) {
    return false;
  }
  // GCC may read the new clause on a reference to a pointer as one on that pointer.
  if (refers_to_pointer(pointer)) return false;
  tree type = TREE_TYPE(pointer);
  tree bias = plain_bias(last);
  const bool is_array = TREE_CODE(type) == ARRAY_TYPE;
  const bool is_fixed = is_array || (POINTER_TYPE_P(type) && is_read_only(Object::direct(pointer)));
  if (!is_fixed || !is_named_once(pointer) || is_member(pointer)) return false;
  // An absent argument has to stay null.
  if (is_optional(pointer))
    bias = fold_build3(COND_EXPR, TREE_TYPE(bias), compare(NE_EXPR, pointer, null_pointer_node),
                       bias, build_zero_cst(TREE_TYPE(bias)));

  if (is_device_pointer) {
    OMP_CLAUSE_SET_MAP_KIND(first, stand_in::by_value);
    OMP_CLAUSE_SIZE(first) = size_zero_node;
  }
  OMP_CLAUSE_SET_MAP_KIND(
      last, is_array ? GOMP_MAP_FIRSTPRIVATE_POINTER : GOMP_MAP_FIRSTPRIVATE_REFERENCE);
  OMP_CLAUSE_SIZE(last) = block_.pass(bias);
  // Such a clause has to follow the one for what it points to.
  std::vector<tree> clauses(group.begin(), group.end());
  if (points_to_descriptor) std::swap(clauses[2], clauses[3]);
  keep(clauses);
  return true;
}

// GCC maps only the container of a `class` variable, which holds the host's pointer to the object.
// The region gets its own, and the object is mapped in its stead.
bool Arguments::pass_polymorphic(Group group) {
  tree clause = group.front();
  const bool is_firstprivate = OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_FIRSTPRIVATE;
  tree variable = is_firstprivate ? named_variable(clause) : wholly_mapped(group);
  if (!variable || !is_named_once(variable)) return false;
  const Object container(variable);
  if (!is_class_container(container.type())) return false;
  tree original = value_or_zero(host_, container.presence(), container.place());
  tree object = create_tmp_var(TREE_TYPE(data_of(original)));
  tree start = fold_convert(build_pointer_type(complex_long_double_type_node), data_of(original));
  if (is_firstprivate && is_class_pointer(container.type())) {
    object = block_.pass(start, /*translated=*/true);
  } else if (is_firstprivate) {
    block_.map(stand_in::firstprivate, start, polymorphic_bytes(original), object);
  } else if (!is_class_container(TREE_TYPE(OMP_CLAUSE_DECL(clause))) && group.size() == 2) {
    tree part = host_.address(OMP_CLAUSE_DECL(clause));
    block_.map(static_cast<gomp_map_kind>(OMP_CLAUSE_MAP_KIND(clause)),
               fold_convert(TREE_TYPE(start), part), OMP_CLAUSE_SIZE(clause), object);
    object = fold_build_pointer_plus(object, block_.pass(in_long(MINUS_EXPR, start, part)));
  } else {
    block_.map_parent(static_cast<gomp_map_kind>(OMP_CLAUSE_MAP_KIND(clause)), start,
                      polymorphic_bytes(original), object, implicit_variable(clause));
  }
  if (is_map(clause, {GOMP_MAP_TO, GOMP_MAP_TOFROM}) && !is_class_array(container.type()) &&
      TREE_CODE(TREE_TYPE(TREE_TYPE(object))) == RECORD_TYPE)
    polymorphic_objects_.push_back(build_simple_mem_ref(host_.value(data_of(original))));
  pass_wrapper(original, block_.rebuild(container), object);
  pass_presence(container);
  return true;
}

// Fills the region's descriptor or container, at `place`.  `data` is its pointer there.
void Arguments::pass_wrapper(tree original, tree place, tree data) {
  const std::vector<tree> members = scalars_of(original, SIZE_MAX);
  const std::vector<tree> places = scalars_of(place, SIZE_MAX);
  block_.deliver(places.front(), data);
  for (size_t i = 1; i < members.size(); ++i) block_.deliver(places[i], block_.pass(members[i]));
}

// OpenACC copies the target of a scalar pointer or allocatable that no clause names.  For a dummy
// argument, GCC passes only the pointer.
bool Arguments::pass_argument_target(tree clause) {
  const Object pointer(OMP_CLAUSE_DECL(clause));
  if (!lang_GNU_Fortran() || !is_openacc_ || !is_implicit(clause) || !pointer.is_indirect() ||
      !points_to_object(pointer.place()) ||
      !(is_read_only(pointer) || lang_hooks.decls.omp_allocatable_p(pointer.handle())))
    return false;
  tree target = create_tmp_var(pointer.type());
  block_.map_parent(GOMP_MAP_TOFROM, value_or_zero(host_, pointer.presence(), pointer.place()),
                    TYPE_SIZE_UNIT(TREE_TYPE(pointer.type())), target, /*may_be_partial=*/true);
  block_.deliver(block_.rebuild(pointer), target);
  pass_presence(pointer);
  return true;
}

// For an argument that the region has rebuilt.
void Arguments::pass_presence(const Object& argument) {
  if (!argument.may_be_absent()) return;
  block_.deliver(argument.handle(),
                 null_unless(block_.pass(argument.presence()), argument.handle()));
}

// Gives the region's pointer to a copy of an allocatable array's data.  The teams of an OpenMP
// region share one, which libgomp can make.
tree Arguments::pass_allocated_data(tree descriptor, bool is_firstprivate) {
  tree data = host_.value(
      fold_convert(build_pointer_type(complex_long_double_type_node), data_of(descriptor)));
  tree copy = create_tmp_var(ptr_type_node);
  const auto map = [&](tree address) {
    block_.map(is_openacc_ ? GOMP_MAP_TO : stand_in::firstprivate, address,
               emit_data_bytes(host_, descriptor), copy);
  };
  if (is_openacc_ || !is_firstprivate || !has_device_addr_is_firstprivate) {
    map(data);
    return copy;
  }
  tree is_there = host_.value(
      is_device_address(data, gimple_omp_target_clauses(region_), /*is_openacc=*/false));
  map(null_unless(invert_truthvalue(is_there), data));
  return build3(COND_EXPR, ptr_type_node, block_.pass(is_there),
                block_.pass(fold_convert(ptr_type_node, data)), copy);
}

// For a scalar of a common block that no clause names.  If only the link can tell whether it is
// declared, the region is compiled for a private copy.
bool Arguments::pass_declared_member(tree clause) {
  tree variable = OMP_CLAUSE_DECL(clause);
  const location_t location = gimple_location(region_);
  if (is_declared_member(variable)) {
    tree map = build_map_clause(GOMP_MAP_TOFROM, variable, DECL_SIZE_UNIT(variable), location);
    keep({&map, 1});
    return true;
  }
  tree is_declared = is_declared_by_module(variable);
  if (!is_declared) return false;
  const Object object(variable);
  if (!is_read_only(object) || !ArgumentBlock::fits_slots(object.type())) {
    host_.when(is_declared, [&] {
      host_.run(fortran_error(location, "A region needs '" + name_in_source(variable) +
                                            "', of a common block that another file declares, in "
                                            "a 'present' or 'private' clause"));
    });
    return false;
  }
  tree value = create_tmp_var(TYPE_MAIN_VARIANT(object.type()));
  host_.assign(value, variable);
  host_.when(is_declared, [&] { host_.assign(value, value_on_device(object)); });
  meanings_.push_back(clause);
  block_.pass_as(object, value, /*translated=*/false);
  return true;
}

// It gets a variable of the region's, if it is allocated.
void Arguments::pass_private_scalar(tree pointer, tree place, bool is_firstprivate) {
  tree is_allocated = compare(NE_EXPR, pointer, null_pointer_node);
  tree local = block_.add_local(TREE_TYPE(TREE_TYPE(pointer)));
  if (is_firstprivate)
    block_.deliver(local,
                   block_.pass(value_or_zero(host_, is_allocated, build_simple_mem_ref(pointer))));
  block_.deliver(place, null_unless(block_.pass(is_allocated), build_fold_addr_expr(local)));
}

void Arguments::pass_private_array(tree descriptor, tree place, tree clause) {
  const bool is_firstprivate = OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_FIRSTPRIVATE;
  pass_wrapper(descriptor, place,
               is_openacc_ && !is_firstprivate ? block_.pass(data_of(descriptor))
                                               : pass_allocated_data(descriptor, is_firstprivate));
  if (is_openacc_) allocatables_.push_back(clause);
  if (is_openacc_ && is_firstprivate) note_firstprivate_copy(gimple_location(region_));
}

// On a region, GCC makes only the descriptor or the pointer private, and leaves it pointing to the
// host's data or nowhere.
bool Arguments::pass_private_allocatable(tree clause) {
  tree variable = OMP_CLAUSE_DECL(clause);
  const Object object(variable);
  const bool is_scalar = lang_hooks.decls.omp_allocatable_p(variable) &&
                         !(is_openacc_ && is_implicit(clause)) && POINTER_TYPE_P(object.type()) &&
                         ArgumentBlock::fits_slots(TREE_TYPE(object.type()));
  if (!is_scalar && !is_allocatable(variable) && !is_assumed_shape(variable)) return false;
  tree original = value_or_zero(host_, object.presence(), object.place());
  tree place = block_.rebuild(object);
  if (is_scalar)
    pass_private_scalar(original, place, OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_FIRSTPRIVATE);
  else
    pass_private_array(original, place, clause);
  pass_presence(object);
  return true;
}

}  // namespace gangway::plugin
