// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/lower/arguments/arguments.h"

#include "gcc-plugin/gcc-versions.h"
#include "gcc-plugin/gimple/device-queries.h"
#include "gcc-plugin/gimple/structures.h"
#include "gcc-plugin/host/directive-notes.h"
#include "gcc-plugin/lower/arguments/map-kinds.h"
#include "gcc-plugin/mapping/pointees.h"
#include "nvptx-target/image/registration.h"

namespace gangway::plugin {
namespace {

// Each takes eight bytes of a kernel's parameters, and an entry that libgomp walks past.
constexpr size_t most_scalars_of_a_structure = 48;
// The pointers in a closure are of use only if they come this way, so only a kernel's 4 KB limit
// it.
constexpr size_t most_scalars_of_a_closure = 400;
// With a subscript that varies, every thread would first copy them to its stack.
constexpr ptrdiff_t most_elements_of_a_structure = 6;

tree base_of(tree clause) {
  return OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_MAP ? root_of(OMP_CLAUSE_DECL(clause)) : NULL_TREE;
}

bool is_captured_reference(tree scalar) { return TREE_CODE(TREE_TYPE(scalar)) == REFERENCE_TYPE; }

// The pointer that a statement gives to a lambda by reference; null if none.
tree captured_pointer(gimple* statement) {
  tree place = gimple_assign_single_p(statement) ? gimple_assign_lhs(statement) : NULL_TREE;
  const bool captures = place && TREE_CODE(place) == COMPONENT_REF &&
                        is_closure(TREE_TYPE(TREE_OPERAND(place, 0))) && refers_to_pointer(place);
  return captures ? root_of(gimple_assign_rhs1(statement)) : NULL_TREE;
}

// The scalars that a structure can be put together from; none if it cannot.
std::vector<tree> travelling_scalars(tree place) {
  const bool is_lambda = is_closure(TREE_TYPE(place));
  const std::vector<tree> scalars =
      scalars_of(place, is_lambda ? most_scalars_of_a_closure : most_scalars_of_a_structure);
  const auto travels = [&](tree scalar) {
    return ArgumentBlock::fits_slots(TREE_TYPE(scalar)) &&
           (!is_lambda || !is_captured_reference(scalar) ||
            int_size_in_bytes(TREE_TYPE(TREE_TYPE(scalar))) > 0);
  };
  const auto is_element = [](tree scalar) { return TREE_CODE(scalar) == ARRAY_REF; };
  const bool all_travel =
      std::ranges::all_of(scalars, travels) &&
      (is_lambda || std::ranges::count_if(scalars, is_element) <= most_elements_of_a_structure);
  return all_travel ? scalars : std::vector<tree>{};
}

bool can_travel_by_value(const Object& object) {
  return ArgumentBlock::fits_slots(object.type()) && !object.may_be_absent();
}

// For a clause on an allocatable array.
void emit_private_data(Emitter& out, tree clause, const std::function<tree(tree)>& allocate) {
  const Object array(OMP_CLAUSE_DECL(clause));
  out.when(array.presence(), [&] {
    emit_own_data(out, array.place(), OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_FIRSTPRIVATE, allocate);
  });
}

}  // namespace

Arguments::Arguments(gomp_target* region, gimple_seq copy, HostFunction& function, Emitter& host)
    : region_(region),
      function_(function),
      host_(host),
      is_openacc_(is_gimple_omp_oacc(region)),
      block_(region, host) {
  survey_body(copy);

  survey_clauses();
  const std::vector<tree> given = clauses_of(region);
  for (auto first = given.begin(); first != given.end();) {
    auto end = std::find_if_not(first + 1, given.end(), continues_item);
    // libgomp finds the members of a structure by counting entries.
    if (is_map(*first, {GOMP_MAP_STRUCT})) {
      end = first + 1 + tree_to_shwi(OMP_CLAUSE_SIZE(*first));
      keep({first, end});
    } else if (!unpacked_closures_.contains(base_of(*first))) {
      pass({first, end});
    }
    first = end;
  }
  // A clause on an array of variable length comes with one that makes its pointer private.
  for (tree clause : given) {
    tree variable = named_variable(clause);
    if (is_openacc_ && OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_FIRSTPRIVATE &&
        Object(variable).handle() != variable) {
      block_.remove_private(Object(variable).handle());
    }
  }
  block_.finish();
}

tree Arguments::wholly_mapped(Group group) {
  tree variable = named_variable(group.back());
  if (!variable || OMP_CLAUSE_CODE(group.front()) != OMP_CLAUSE_MAP) return NULL_TREE;
  if (!omp_privatize_by_reference(variable)) return group.size() == 1 ? variable : NULL_TREE;
  const tree_code code = TREE_CODE(OMP_CLAUSE_DECL(group.front()));
  return group.size() == 2 && (code == MEM_REF || code == INDIRECT_REF) ? variable : NULL_TREE;
}

void Arguments::survey_clauses() {
  for (tree clause : clauses_of(region_)) {
    tree variable = named_variable(clause);
    if (!variable) ++parts_named_[base_of(clause)];
    if (OMP_CLAUSE_CODE(clause) != OMP_CLAUSE_REDUCTION) ++times_named_[variable];
    tree base = base_of(clause);
    const bool is_lambda = base && is_variable(base) && is_closure(Object(base).type());
    maps_other_data_ |= maps_data(clause) && !is_lambda && !is_lookup(clause);
  }
}

void Arguments::survey_body(gimple_seq copy) {
  VariableSet unnamed;  // by `kernels`
  for (tree clause : clauses_of(region_)) {
    if (is_map(clause, {GOMP_MAP_FORCE_TO, GOMP_MAP_FORCE_TOFROM}) && base_of(clause))
      unnamed.insert(base_of(clause));
  }
  for_each_statement(copy, [&](gimple* statement) {
    // Such a pointer is private, so as to lead to the device's data.
    if (tree pointer = captured_pointer(statement); pointer && unnamed.contains(pointer)) return;
    if (!note_descriptor_read(statement)) usage_.add(note_lent_descriptors(statement));
    const auto* atomic = dyn_cast<gomp_atomic_load*>(statement);
    tree address = atomic ? gimple_omp_atomic_load_rhs(atomic) : NULL_TREE;
    if (address && TREE_CODE(address) == ADDR_EXPR && is_variable(TREE_OPERAND(address, 0))) {
      atomic_variables_.insert(TREE_OPERAND(address, 0));
    }
  });
}

bool Arguments::is_named_once(tree variable) const {
  const auto found = times_named_.find(variable);
  return found != times_named_.end() && found->second == 1 && !is_declared_on_device(variable);
}

bool Arguments::is_read_only(const Object& object) const {
  return !object.access(usage_).may_change();
}

tree Arguments::origin_of(tree pointer) const {
  const auto found = origins_.find(pointer);
  return found == origins_.end() ? pointer : found->second;
}

void Arguments::keep(Group group) {
  for (tree clause : group) {
    // `kernels` forces the mapping of scalars, which libgomp refuses for what is present.
    if (is_map(clause, {GOMP_MAP_FORCE_TO, GOMP_MAP_FORCE_TOFROM}))
      OMP_CLAUSE_SET_MAP_KIND(clause, OMP_CLAUSE_MAP_KIND(clause) & ~GOMP_MAP_FLAG_FORCE);
    meanings_.push_back(clause);
    block_.add(clause);
  }
}

void Arguments::pass(Group group) {
  tree first = group.front();
  tree variable = named_variable(first);
  if (pass_polymorphic(group) || pass_structure(group) || pass_mapped_scalar(group) ||
      pass_descriptor_members(group) || pass_array_base(group)) {
    return;
  }
  tree base = named_variable(group.back());
  if (base && is_gimple_reg(base) &&
      is_map(group.back(), {GOMP_MAP_POINTER_TO_ZERO_LENGTH_ARRAY_SECTION})) {
    // With this kind, GCC leaves out the value of a pointer that is not in memory.
    OMP_CLAUSE_MAP_DECL_MAKE_ADDRESSABLE(group.back()) = 1;
  }
  const bool is_alone = variable && group.size() == 1 && times_named_[variable] == 1;
  if (is_alone && OMP_CLAUSE_CODE(first) == OMP_CLAUSE_PRIVATE) {
    pass_private(first);
  } else if (is_alone && OMP_CLAUSE_CODE(first) == OMP_CLAUSE_FIRSTPRIVATE) {
    pass_firstprivate(first);
  } else if (is_alone && maps_data(first) && OMP_CLAUSE_MAP_IN_REDUCTION(first) &&
             omp_privatize_by_reference(variable)) {
    // For a reduction on a C++ reference, GCC maps the reference and not its target.
    map_original(Object(variable), OMP_CLAUSE_MAP_KIND(first));
  } else {
    keep(group);
  }
}

void Arguments::map_original(const Object& object, gomp_map_kind kind) {
  block_.map(kind, build_fold_addr_expr(object.place()), TYPE_SIZE_UNIT(object.type()),
             object.handle());
}

void Arguments::pass_private(tree clause) {
  tree variable = OMP_CLAUSE_DECL(clause);
  if (pass_private_allocatable(clause)) return;
  keep({&clause, 1});
  if (is_openacc_ && omp_privatize_by_reference(variable) && usage_.of(variable).itself.any()) {
    host_copies_.push_back(clause);
  }
}

void Arguments::pass_firstprivate(tree clause) {
  tree variable = OMP_CLAUSE_DECL(clause);
  const bool is_unnamed = is_implicit(clause);
  // GCC overlooks a `declare` directive at file scope.  With no clause, the device's copy is used.
  if (is_openacc_ && is_unnamed && is_global_var(variable) && is_declared_on_device(variable) &&
      !lookup_attribute("omp declare target link", DECL_ATTRIBUTES(variable))) {
    return;
  }
  if (is_openacc_ && is_unnamed && pass_declared_member(clause)) return;
  if (pass_argument_target(clause) || pass_private_allocatable(clause)) return;

  const bool is_selector =
      is_associate_name(variable) && ArgumentBlock::fits_slots(TREE_TYPE(TREE_TYPE(variable)));
  const Object object =
      is_selector ? Object::pointee(variable, TREE_TYPE(TREE_TYPE(variable))) : Object(variable);
  const auto map_instead = [&](gomp_map_kind kind) {
    tree map =
        build_map_clause(kind, variable, DECL_SIZE_UNIT(variable), OMP_CLAUSE_LOCATION(clause));
    keep({&map, 1});
  };
  const bool is_plain =
      !object.is_indirect() && !DECL_HAS_VALUE_EXPR_P(variable) && is_named_once(variable);
  if (is_openacc_ && !object.is_scalar()) note_firstprivate_copy(gimple_location(region_));
  if (is_plain && is_openacc_ && !object.is_scalar() && is_read_only(object)) {
    // GCC maps it like this, and then copies it for each gang.
    map_instead(GOMP_MAP_TO);
  } else if (is_plain && !is_openacc_ && atomic_variables_.contains(variable)) {
    // GCC would give each team its own, though they share it.
    map_instead(stand_in::firstprivate);
  } else if (can_travel_by_value(object)) {
    if (is_unnamed) suppress_warning(variable, OPT_Wuninitialized);
    meanings_.push_back(clause);
    // A pointer that no clause names is meant to lead to the device's copy of its data, if any.
    block_.pass_as(object, object.place(), is_openacc_ && is_unnamed);
  } else if (object.is_indirect() && (is_openacc_ || !object.has_constant_size() ||
                                      (object.may_be_absent() &&
                                       !(copies_firstprivate_data && has_descriptor(variable))))) {
    // GCC's own firstprivate fails for an absent argument, and for a size that varies.
    meanings_.push_back(clause);
    // OpenMP's inner constructs look for an array of variable length, and not just its pointer.
    block_.map(is_openacc_ ? GOMP_MAP_TO : stand_in::firstprivate,
               build_fold_addr_expr(object.place()), TYPE_SIZE_UNIT(object.type()),
               is_openacc_ ? object.handle() : variable);
    if (is_openacc_ && !is_read_only(object)) host_copies_.push_back(clause);
  } else {
    keep({&clause, 1});
  }
}

// The value that mapping the scalar would give the region: the device's own, if it has one.
tree Arguments::value_on_device(const Object& object) {
  tree value = create_tmp_var(TYPE_MAIN_VARIANT(object.type()));
  TREE_ADDRESSABLE(value) = 1;
  tree address = host_.value(build_fold_addr_expr(object.place()));
  tree bytes = fold_convert(size_type_node, TYPE_SIZE_UNIT(object.type()));
  host_.run(library_call(GANGWAY_READ_HOOK, void_type_node, {address, bytes}));
  host_.assign(value, object.place());
  tree clauses = gimple_omp_target_clauses(region_);
  host_.when(both(is_offloading(clauses), is_present(address, device_number(clauses, true))), [&] {
    host_.run(library_call("acc_wait_all", void_type_node, {}));
    tree on_device = library_call("acc_deviceptr", ptr_type_node, {address});
    host_.run(library_call("acc_memcpy_from_device", void_type_node,
                           {build_fold_addr_expr(value), on_device, bytes}));
  });
  return value;
}

// A mapped scalar becomes firstprivate if no one could see the difference.
bool Arguments::pass_mapped_scalar(Group group) {
  tree data = group.front();
  tree variable = wholly_mapped(group);
  const bool is_device_pointer = is_map(data, {GOMP_MAP_FORCE_DEVICEPTR}) && group.size() == 1;
  // Only `kernels` forces a mapping, for the scalars that no clause names.
  const bool is_forced = is_map(data, {GOMP_MAP_FORCE_TO, GOMP_MAP_FORCE_TOFROM});
  if (!variable || !is_named_once(variable) ||
      !(is_forced || is_device_pointer || is_map(data, {GOMP_MAP_TO, GOMP_MAP_TOFROM}))) {
    return false;
  }
  const Object object(variable);
  const Access access = object.access(usage_);
  const bool is_confined = !object.is_indirect() && function_.is_confined(variable);
  const bool result_matters =
      access.written && (!is_confined || function_.is_read_after(variable, region_));
  const bool may_be_present = !is_confined && !is_device_pointer;
  const bool can_ask = is_forced && (object.is_indirect() || !is_gimple_reg(object.place()));
  if (!can_travel_by_value(object) || access.addressed || result_matters ||
      (may_be_present && !can_ask)) {
    // GCC maps a register through a temporary, which it reads back before the region has run.
    if (find_clause(region_, OMP_CLAUSE_ASYNC) && !object.is_indirect() &&
        is_gimple_reg(variable)) {
      OMP_CLAUSE_MAP_DECL_MAKE_ADDRESSABLE(data) = 1;
    }
    return false;
  }
  suppress_warning(variable, OPT_Wuninitialized);
  meanings_.push_back(build_clause(OMP_CLAUSE_FIRSTPRIVATE, variable, OMP_CLAUSE_LOCATION(data)));
  // The parts of a decomposed `kernels` region force nothing.
  const bool may_be_unnamed = is_forced || (is_openacc_ && is_map(data, {GOMP_MAP_TOFROM}));
  block_.pass_as(object, may_be_present ? value_on_device(object) : object.place(), may_be_unnamed);
  return true;
}

void Arguments::pass_scalars(const std::vector<tree>& scalars, tree destination) {
  const bool is_lambda = is_closure(TREE_TYPE(destination));
  const std::vector<tree> places = scalars_of(destination, scalars.size());
  for (size_t i = 0; i < scalars.size(); ++i) {
    block_.deliver(places[i], is_lambda && is_captured_reference(scalars[i])
                                  ? pass_captured_reference(scalars[i])
                                  : block_.pass(scalars[i], is_lambda));
  }
}

// A pointer or another lambda becomes private, so as to lead to the device's data.  Any other
// variable is mapped.
tree Arguments::pass_captured_reference(tree reference) {
  tree type = TREE_TYPE(TREE_TYPE(reference));
  if (TREE_CODE(type) == POINTER_TYPE) {
    tree pointer = block_.add_local(type);
    block_.deliver(pointer, block_.pass(build_simple_mem_ref(reference), /*translated=*/true));
    return build_fold_addr_expr(pointer);
  }
  if (is_closure(type)) {
    const std::vector<tree> scalars =
        travelling_scalars(build_simple_mem_ref(host_.value(reference)));
    if (std::ranges::any_of(scalars,
                            [](tree scalar) { return POINTER_TYPE_P(TREE_TYPE(scalar)); })) {
      tree closure = block_.add_local(type);
      pass_scalars(scalars, closure);
      return build_fold_addr_expr(closure);
    }
  }
  tree variable = create_tmp_var(TREE_TYPE(reference));
  block_.map(TYPE_READONLY(type) ? GOMP_MAP_TO : GOMP_MAP_TOFROM, reference, TYPE_SIZE_UNIT(type),
             variable);
  return variable;
}

// A small structure that the region only reads is put together again from its scalars.  A closure
// is never mapped for longer than a region, and what it has captured leads to the device's data.
bool Arguments::pass_structure(Group group) {
  tree first = group.front();
  const bool is_firstprivate = OMP_CLAUSE_CODE(first) == OMP_CLAUSE_FIRSTPRIVATE;
  tree variable = is_firstprivate ? named_variable(first) : wholly_mapped(group);
  if (!variable || !is_named_once(variable) || DECL_HAS_VALUE_EXPR_P(variable) ||
      has_descriptor(variable)) {
    return false;
  }
  const Object object(variable);
  const bool is_lambda = is_closure(object.type());
  const bool is_copied = is_firstprivate || is_map(first, {GOMP_MAP_TO, GOMP_MAP_TOFROM}) ||
                         (is_lambda && is_map(first, {GOMP_MAP_FORCE_PRESENT}));
  if (!is_copied || TREE_CODE(object.type()) != RECORD_TYPE || object.may_be_absent() ||
      !is_read_only(object)) {
    return false;
  }
  // For OpenMP, GCC attaches a closure's pointers.  Only that leads them to data which a deferred
  // region itself maps.
  const bool is_deferred =
      find_clause(region_, OMP_CLAUSE_NOWAIT) || find_clause(region_, OMP_CLAUSE_DEPEND);
  const bool has_parts =
      parts_named_[variable] > (is_firstprivate || !object.is_indirect() ? 0 : 1);
  const bool is_private =
      is_firstprivate || (!object.is_indirect() && function_.is_confined(variable));
  if (is_lambda ? has_parts && maps_other_data_ && is_deferred : has_parts || !is_private)
    return false;

  const std::vector<tree> scalars = travelling_scalars(object.place());
  if (scalars.empty()) return false;
  pass_scalars(scalars, block_.rebuild(object));
  suppress_warning(variable, OPT_Wuninitialized);
  if (is_lambda) unpacked_closures_.insert(variable);
  return true;
}

void Arguments::emit_host_copies(Emitter& out) const {
  const auto allocate = [&](tree bytes) {
    return out.call(builtin_decl_explicit(BUILT_IN_ALLOCA_WITH_ALIGN),
                    {bytes, size_int(BIGGEST_ALIGNMENT)});
  };
  for (tree clause : host_copies_) {
    const Object object(OMP_CLAUSE_DECL(clause));
    tree bytes = fold_convert(size_type_node, TYPE_SIZE_UNIT(object.type()));
    tree copy = allocate(bytes);
    if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_PRIVATE) {
      out.assign(object.handle(), copy);
      continue;
    }
    out.when(compare(NE_EXPR, object.handle(), null_pointer_node), [&] {
      out.call(builtin_decl_explicit(BUILT_IN_MEMCPY), {copy, object.handle(), bytes});
      out.assign(object.handle(), copy);
    });
  }
  for (tree clause : allocatables_) emit_private_data(out, clause, allocate);
}

void Arguments::emit_device_copies(Emitter& out) const {
  for (tree clause : allocatables_)
    emit_private_data(out, clause,
                      [&](tree bytes) { return out.storage(bytes, OMP_CLAUSE_DECL(clause)); });
}

}  // namespace gangway::plugin
