// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/lower/arguments.h"

#include "gcc-plugin/directive-notes.h"
#include "gcc-plugin/lower/map-kinds.h"

#include "tree-dfa.h"

namespace gangway::plugin {
namespace {

// Whether a clause says more about the item of the one before it.
bool continues_item(tree clause) {
  return is_map(clause, {GOMP_MAP_POINTER, GOMP_MAP_TO_PSET, GOMP_MAP_ALWAYS_POINTER,
                         GOMP_MAP_FIRSTPRIVATE_POINTER, GOMP_MAP_FIRSTPRIVATE_REFERENCE});
}

bool maps_data(tree clause) {
  return is_map(clause, {GOMP_MAP_ALLOC, GOMP_MAP_TO, GOMP_MAP_FROM, GOMP_MAP_TOFROM,
                         GOMP_MAP_ALWAYS_TO, GOMP_MAP_ALWAYS_FROM, GOMP_MAP_ALWAYS_TOFROM,
                         GOMP_MAP_FORCE_ALLOC, GOMP_MAP_FORCE_TO, GOMP_MAP_FORCE_FROM,
                         GOMP_MAP_FORCE_TOFROM, GOMP_MAP_FORCE_PRESENT});
}

tree named_variable(tree clause) {
  const omp_clause_code code = OMP_CLAUSE_CODE(clause);
  const bool has_item = code >= OMP_CLAUSE_PRIVATE && code <= OMP_CLAUSE_HAS_DEVICE_ADDR;
  return has_item && is_variable(OMP_CLAUSE_DECL(clause)) ? OMP_CLAUSE_DECL(clause) : NULL_TREE;
}

bool fits_slot(tree type) {
  return (INTEGRAL_TYPE_P(type) || SCALAR_FLOAT_TYPE_P(type) || POINTER_TYPE_P(type)) &&
         tree_int_cst_le(TYPE_SIZE(type), TYPE_SIZE(ptr_type_node));
}

bool can_travel_by_value(const Object& object) {
  tree type = object.type();
  return fits_slot(TREE_CODE(type) == COMPLEX_TYPE ? TREE_TYPE(type) : type) &&
         !TYPE_VOLATILE(type) && !object.may_be_absent();
}

// For a load of a member at a constant offset: the variable, or the pointer to the structure.
tree structure_read_by(gimple* statement, HOST_WIDE_INT* offset) {
  if (!gimple_assign_single_p(statement)) return NULL_TREE;
  tree member = gimple_assign_rhs1(statement);
  if (TREE_CODE(member) != COMPONENT_REF || !fits_slot(TREE_TYPE(member))) return NULL_TREE;
  poly_int64 bytes;
  tree base = get_addr_base_and_unit_offset(member, &bytes);
  if (base && TREE_CODE(base) == MEM_REF && is_whole_pointee(base)) base = TREE_OPERAND(base, 0);
  return base && is_variable(base) && bytes.is_constant(offset) ? base : NULL_TREE;
}

}  // namespace

Arguments::Arguments(gomp_target* region, gimple_seq copy, HostFunction& function, Emitter& host)
    : region_(region),
      function_(function),
      host_(host),
      is_openacc_(is_gimple_omp_oacc(region)),
      location_(gimple_location(region)) {
  std::vector<tree> given = clauses_of(region);
  for (tree clause : given) {
    if (OMP_CLAUSE_CODE(clause) != OMP_CLAUSE_REDUCTION) ++times_named_[named_variable(clause)];
  }
  find_descriptor_reads(copy);
  for (auto first = given.begin(); first != given.end();) {
    const auto end = std::find_if_not(first + 1, given.end(), continues_item);
    // libgomp finds the members of a structure by counting entries.
    if (is_map(*first, {GOMP_MAP_STRUCT})) {
      const auto members = static_cast<ptrdiff_t>(tree_to_uhwi(OMP_CLAUSE_SIZE(*first)));
      clauses_.insert(clauses_.end(), first, first + members + 1);
      first += members + 1;
    } else {
      simplify({first, end});
      first = end;
    }
  }
  for (tree clause : clauses_) pack(clause);
  std::erase_if(trailing_, [&](tree clause) {
    return OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_PRIVATE &&
           variable_length_.contains(OMP_CLAUSE_DECL(clause));
  });

  tree* link = gimple_omp_target_clauses_ptr(region);
  for (const auto* clauses : {&leading_, &trailing_}) {
    for (tree clause : *clauses) {
      *link = clause;
      link = &OMP_CLAUSE_CHAIN(clause);
    }
  }
  *link = NULL_TREE;
}

void Arguments::find_descriptor_reads(gimple_seq copy) {
  for_each_statement(copy, [&](gimple* statement) {
    HOST_WIDE_INT offset = 0;
    tree structure = lang_GNU_Fortran() ? structure_read_by(statement, &offset) : NULL_TREE;
    if (structure && lang_hooks.decls.omp_array_data(structure, true) &&
        is_gimple_reg(gimple_assign_lhs(statement))) {
      descriptor_reads_[structure].push_back(statement);
    } else {
      usage_.add(statement);
    }
    const auto* atomic = dyn_cast<gomp_atomic_load*>(statement);
    tree address = atomic ? gimple_omp_atomic_load_rhs(atomic) : NULL_TREE;
    if (address && TREE_CODE(address) == ADDR_EXPR) address = TREE_OPERAND(address, 0);
    if (address && is_variable(address) && (address != gimple_omp_atomic_load_rhs(atomic))) {
      atomic_variables_.insert(address);
    }
  });
}

bool Arguments::is_named_once(tree variable) const {
  const auto found = times_named_.find(variable);
  return found != times_named_.end() && found->second == 1 && !is_declared_on_device(variable);
}

tree Arguments::origin_of(tree pointer) const {
  const auto found = origins_.find(pointer);
  return found == origins_.end() ? pointer : found->second;
}

void Arguments::simplify(Group group) {
  tree first = group.front();
  if (OMP_CLAUSE_CODE(first) == OMP_CLAUSE_FIRSTPRIVATE && group.size() == 1) {
    simplify_firstprivate(first);
    return;
  }
  if (group.size() == 1 && maps_data(first) && OMP_CLAUSE_MAP_IN_REDUCTION(first) &&
      named_variable(first) && omp_privatize_by_reference(named_variable(first))) {
    // For a reduction on a C++ reference, GCC maps the reference and not its target.
    map_pointee(Object(named_variable(first)), OMP_CLAUSE_MAP_KIND(first), clauses_);
    return;
  }
  if (pass_scalar_by_value(group) || pass_descriptor_by_value(group)) return;

  tree last = group.back();
  tree pointer = named_variable(last);
  const bool ends_in_pointer = group.size() > 1 && is_map(last, {GOMP_MAP_POINTER}) && pointer &&
                               !DECL_P(OMP_CLAUSE_DECL(first));
  if (ends_in_pointer && group.size() == 2) {
    pass_pointer_by_value(group, last, first);
  } else if (ends_in_pointer && group.size() == 4 && is_map(group[1], {GOMP_MAP_TO_PSET})) {
    pass_pointer_by_value(group, last, group[1]);
  } else {
    clauses_.insert(clauses_.end(), group.begin(), group.end());
  }
}

// A variable of the region that holds this value of the host's.
tree Arguments::by_value(tree value) {
  if (CONSTANT_CLASS_P(value)) return value;
  tree variable = host_.value(value);
  clauses_.insert(clauses_.begin(), build_clause(OMP_CLAUSE_FIRSTPRIVATE, variable, location_));
  return variable;
}

// GCC maps the pointer through which Fortran reaches an item.  It can be worked out from where the
// item is, as it is for C.
void Arguments::pass_pointer_by_value(Group group, tree pointer_clause, tree pointee_clause) {
  tree pointer = OMP_CLAUSE_DECL(pointer_clause);
  tree bias = OMP_CLAUSE_SIZE(pointer_clause);
  const bool is_array = TREE_CODE(TREE_TYPE(pointer)) == ARRAY_TYPE;
  const bool is_device_pointer = is_map(group.front(), {GOMP_MAP_FORCE_DEVICEPTR});
  const bool converts = (maps_data(group.front()) || is_device_pointer) && is_named_once(pointer) &&
                        !DECL_HAS_VALUE_EXPR_P(pointer) &&
                        (is_array || (POINTER_TYPE_P(TREE_TYPE(pointer)) &&
                                      !usage_.of(pointer).itself.may_change())) &&
                        (integer_zerop(bias) || !is_optional(pointer));
  if (!converts) {
    clauses_.insert(clauses_.end(), group.begin(), group.end());
    return;
  }
  if (is_device_pointer) {
    OMP_CLAUSE_SET_MAP_KIND(group.front(), stand_in::by_value);
    OMP_CLAUSE_SIZE(group.front()) = size_zero_node;
  }
  OMP_CLAUSE_SET_MAP_KIND(
      pointer_clause, is_array ? GOMP_MAP_FIRSTPRIVATE_POINTER : GOMP_MAP_FIRSTPRIVATE_REFERENCE);
  OMP_CLAUSE_SIZE(pointer_clause) = by_value(bias);
  for (tree clause : group.first(group.size() - 1)) {
    clauses_.push_back(clause);
    if (clause == pointee_clause) clauses_.push_back(pointer_clause);
  }
}

// A descriptor that the region only reads from is replaced by those of its members.
bool Arguments::pass_descriptor_by_value(Group group) {
  if (group.size() < 3 || group.size() > 4 || !maps_data(group[0]) ||
      !is_map(group[1], {GOMP_MAP_TO_PSET}) || DECL_P(OMP_CLAUSE_DECL(group[0]))) {
    return false;
  }
  const bool by_reference = group.size() == 4;
  tree descriptor = named_variable(by_reference ? group[3] : group[1]);
  if (!descriptor || !is_named_once(descriptor) || usage_.of(descriptor).mentioned() ||
      DECL_HAS_VALUE_EXPR_P(descriptor) || is_optional(descriptor) ||
      !lang_hooks.decls.omp_array_data(descriptor, true)) {
    return false;
  }

  clauses_.push_back(group[0]);
  tree local = by_reference ? create_tmp_var_raw(TREE_TYPE(TREE_TYPE(descriptor))) : descriptor;
  if (by_reference) deliveries_.push_back({local, NULL_TREE, descriptor});
  std::map<HOST_WIDE_INT, tree> members;
  for (gimple* read : descriptor_reads_[descriptor]) {
    HOST_WIDE_INT offset = 0;
    structure_read_by(read, &offset);
    tree member = gimple_assign_rhs1(read);
    tree& variable = members[offset];
    if (!variable) {
      if (POINTER_TYPE_P(TREE_TYPE(member))) {
        variable = create_tmp_var(TREE_TYPE(member), get_name(descriptor));
        origins_[variable] = descriptor;
        tree bias = by_value(OMP_CLAUSE_SIZE(group[2]));
        clauses_.push_back(
            build_map_clause(GOMP_MAP_FIRSTPRIVATE_REFERENCE, variable, bias, location_));
      } else {
        variable = by_value(member);
      }
      deliveries_.push_back({unshare_expr(member), variable});
    }
    gimple_assign_set_rhs1(read, variable);
    gimple_assign_set_rhs_code(read, VAR_DECL);
  }
  clauses_.push_back(build_clause(OMP_CLAUSE_PRIVATE, descriptor, location_));
  return true;
}

// The value that mapping the scalar would give the region: the device's own, if it has one.
tree Arguments::value_on_device(const Object& object) {
  const auto call = [&](const char* name, tree result, const std::vector<tree>& arguments) {
    std::vector<tree> types;
    for (tree argument : arguments) types.push_back(TREE_TYPE(argument));
    tree type = build_function_type_array(result, static_cast<int>(types.size()), types.data());
    return host_.call(library_function(name, type), arguments);
  };
  tree value = create_tmp_var(TYPE_MAIN_VARIANT(object.type()));
  TREE_ADDRESSABLE(value) = 1;
  host_.assign(value, object.place());
  tree address = host_.value(build_fold_addr_expr(object.place()));
  tree bytes = fold_convert(size_type_node, TYPE_SIZE_UNIT(object.type()));
  tree present = call("acc_is_present", integer_type_node, {address, bytes});
  host_.when(compare(NE_EXPR, present, integer_zero_node), [&] {
    call("acc_wait_all", void_type_node, {});
    call("acc_memcpy_from_device", void_type_node,
         {build_fold_addr_expr(value), call("acc_deviceptr", ptr_type_node, {address}), bytes});
  });
  return value;
}

// A mapped scalar becomes firstprivate if no one could see the difference.
bool Arguments::pass_scalar_by_value(Group group) {
  tree data = group.front();
  tree variable = named_variable(group.back());
  const bool is_device_pointer = is_map(data, {GOMP_MAP_FORCE_DEVICEPTR}) && group.size() == 1;
  // Only `kernels` forces a mapping, for the scalars that no clause names.
  const bool is_forced = is_map(data, {GOMP_MAP_FORCE_TO, GOMP_MAP_FORCE_TOFROM});
  if (!variable || !is_named_once(variable) ||
      !(is_forced || is_device_pointer || is_map(data, {GOMP_MAP_TO, GOMP_MAP_TOFROM}))) {
    return false;
  }
  const Object object(variable);
  const bool is_whole = object.is_indirect() ? group.size() == 2 && !DECL_P(OMP_CLAUSE_DECL(data))
                                             : group.size() == 1;
  const Access access = object.access(usage_);
  const bool is_confined = !object.is_indirect() && function_.is_confined(variable);
  const bool result_matters =
      access.written && (!is_confined || function_.is_read_after(variable, region_));
  const bool may_be_present = !is_confined && !is_device_pointer;
  const bool can_ask = is_forced && !find_clause(region_, OMP_CLAUSE_IF) &&
                       !DECL_HAS_VALUE_EXPR_P(variable) &&
                       (object.is_indirect() || !is_gimple_reg(variable));
  if (!is_whole || !can_travel_by_value(object) || access.escapes || result_matters ||
      (may_be_present && !can_ask)) {
    if (is_forced) OMP_CLAUSE_SET_MAP_KIND(data, OMP_CLAUSE_MAP_KIND(data) & ~GOMP_MAP_FLAG_FORCE);
    return false;
  }
  if (may_be_present) values_[variable] = value_on_device(object);
  tree clause = build_clause(OMP_CLAUSE_FIRSTPRIVATE, variable, OMP_CLAUSE_LOCATION(data));
  OMP_CLAUSE_FIRSTPRIVATE_IMPLICIT(clause) = is_forced || is_map(data, {GOMP_MAP_TOFROM});
  clauses_.push_back(clause);
  return true;
}

void Arguments::simplify_firstprivate(tree clause) {
  tree variable = OMP_CLAUSE_DECL(clause);
  // GCC overlooks a `declare` directive at file scope.  Without a clause, the device's copy is
  // used.
  if (is_openacc_ && OMP_CLAUSE_FIRSTPRIVATE_IMPLICIT(clause) && is_global_var(variable) &&
      is_declared_on_device(variable) &&
      !lookup_attribute("omp declare target link", DECL_ATTRIBUTES(variable))) {
    return;
  }
  const Object object(variable);
  if (is_openacc_ && !object.is_scalar()) note_firstprivate_copy(location_);
  if (is_named_once(variable) && !object.is_indirect() && !DECL_HAS_VALUE_EXPR_P(variable)) {
    if (is_openacc_ && !object.is_scalar() && !object.access(usage_).may_change()) {
      // GCC maps it like this, and then copies it for each gang.
      clause = build_map_clause(GOMP_MAP_TO, variable, DECL_SIZE_UNIT(variable), location_);
    } else if (!is_openacc_ && atomic_variables_.contains(variable)) {
      // GCC would give each team its own, though they share it.
      clause =
          build_map_clause(stand_in::firstprivate, variable, DECL_SIZE_UNIT(variable), location_);
    }
  }
  clauses_.push_back(clause);
}

// libgomp passes the address of such an entry on as it is, and GCC converts that to any integer.
void Arguments::pass_in_slot(tree variable, gomp_map_kind kind, tree value) {
  if (!is_openacc_) {
    leading_.push_back(build_clause(OMP_CLAUSE_FIRSTPRIVATE, variable, location_));
    return;
  }
  if (!POINTER_TYPE_P(TREE_TYPE(value))) value = fold_convert(pointer_sized_int_node, value);
  tree address = create_tmp_var(build_pointer_type(char_type_node));
  host_.assign(address, value);
  leading_.push_back(
      build_map_clause(kind, build_simple_mem_ref(address), size_zero_node, location_));
  leading_.push_back(
      build_map_clause(GOMP_MAP_FIRSTPRIVATE_REFERENCE, variable, size_zero_node, location_));
}

void Arguments::pack(tree clause) {
  const bool is_firstprivate = OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_FIRSTPRIVATE;
  const bool is_private = OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_PRIVATE;
  tree variable = named_variable(clause);
  if (!(is_firstprivate || is_private) || times_named_[variable] > 1) {
    trailing_.push_back(clause);
    return;
  }
  const Object object(variable);
  if (is_private) {
    trailing_.push_back(clause);
    if (is_openacc_ && omp_privatize_by_reference(variable) && usage_.of(variable).itself.any()) {
      host_copies_.push_back(clause);
    }
  } else if (can_travel_by_value(object)) {
    pack_scalar(clause);
  } else if (object.is_indirect() && (is_openacc_ || object.may_be_absent())) {
    map_original(clause);
  } else {
    trailing_.push_back(clause);
  }
}

void Arguments::map_pointee(const Object& object, gomp_map_kind kind, std::vector<tree>& clauses) {
  tree address = host_.value(build_fold_addr_expr(object.place()));
  tree bytes = host_.value(TYPE_SIZE_UNIT(object.type()));
  clauses.push_back(build_map_clause(kind, build_simple_mem_ref(address), bytes, location_));
  clauses.push_back(build_map_clause(GOMP_MAP_FIRSTPRIVATE_REFERENCE, object.handle(),
                                     size_zero_node, location_));
}

// GCC's own firstprivate fails for an absent argument, and in OpenACC for a size that varies.
void Arguments::map_original(tree clause) {
  tree variable = OMP_CLAUSE_DECL(clause);
  const Object object(variable);
  map_pointee(object, is_openacc_ ? GOMP_MAP_TO : stand_in::firstprivate, trailing_);
  if (object.handle() != variable) variable_length_.insert(object.handle());
  if (is_openacc_ && object.access(usage_).may_change()) host_copies_.push_back(clause);
}

void Arguments::add_host_copies(gimple_seq* original) const {
  Emitter out(location_);
  for (tree clause : host_copies_) {
    const Object object(OMP_CLAUSE_DECL(clause));
    const bool copies_in = OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_FIRSTPRIVATE;
    tree bytes = fold_convert(size_type_node, TYPE_SIZE_UNIT(object.type()));
    out.when(copies_in ? compare(NE_EXPR, object.handle(), null_pointer_node) : boolean_true_node,
             [&] {
               tree copy = out.call(builtin_decl_explicit(BUILT_IN_ALLOCA_WITH_ALIGN),
                                    {bytes, size_int(TYPE_ALIGN(object.type()))});
               if (copies_in)
                 out.call(builtin_decl_explicit(BUILT_IN_MEMCPY), {copy, object.handle(), bytes});
               out.assign(object.handle(), copy);
             });
  }
  out.append(*original);
  *original = out.take();
}

void Arguments::pack_scalar(tree clause) {
  tree variable = OMP_CLAUSE_DECL(clause);
  const Object object(variable);
  tree type = TYPE_MAIN_VARIANT(object.type());
  const bool is_integer = INTEGRAL_TYPE_P(type) || POINTER_TYPE_P(type);
  if (is_integer && !is_openacc_) {
    trailing_.push_back(clause);
    return;
  }

  const bool is_implicit = OMP_CLAUSE_FIRSTPRIVATE_IMPLICIT(clause);
  if (is_implicit) suppress_warning(variable, OPT_Wuninitialized);
  tree value = values_.contains(variable) ? values_[variable] : object.place();
  // A pointer that no clause names is meant to lead to the device's copy of its data, if any.
  const gomp_map_kind kind =
      is_implicit && POINTER_TYPE_P(type) ? stand_in::translated_if_present : stand_in::by_value;
  if (is_integer && !object.is_indirect()) {
    pass_in_slot(variable, kind, value);
    return;
  }

  const auto through_slot = [&](tree part) {
    tree slot = create_tmp_var(pointer_sized_int_node, get_name(variable));
    host_.assign(slot, to_bits(part));
    pass_in_slot(slot, kind, slot);
    return from_bits(TREE_TYPE(part), slot);
  };
  if (TREE_CODE(type) == COMPLEX_TYPE) {
    value = host_.value(value);
    tree real = through_slot(fold_build1(REALPART_EXPR, TREE_TYPE(type), value));
    tree imaginary = through_slot(fold_build1(IMAGPART_EXPR, TREE_TYPE(type), value));
    value = build2(COMPLEX_EXPR, type, real, imaginary);
  } else {
    value = through_slot(host_.value(value));
  }
  trailing_.push_back(build_clause(OMP_CLAUSE_PRIVATE, variable, OMP_CLAUSE_LOCATION(clause)));
  if (object.is_indirect()) {
    deliveries_.push_back({create_tmp_var_raw(type), value, variable});
  } else {
    deliveries_.push_back({variable, value});
  }
}

void Arguments::emit_prologue(Emitter& out) const {
  for (const auto& [place, value, reference] : deliveries_) {
    if (reference) {
      TREE_ADDRESSABLE(place) = 1;
      gimple_add_tmp_var(place);
      out.assign(reference, build_fold_addr_expr(place));
    }
    if (value) out.assign(place, value);
  }
}

}  // namespace gangway::plugin
