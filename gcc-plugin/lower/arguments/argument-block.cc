// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/lower/arguments/argument-block.h"

#include "gcc-plugin/lower/arguments/map-kinds.h"

namespace gangway::plugin {
namespace {

bool is_integer_or_pointer(tree type) { return INTEGRAL_TYPE_P(type) || POINTER_TYPE_P(type); }

}  // namespace

bool ArgumentBlock::fits_one_slot(tree type) {
  return (is_integer_or_pointer(type) || SCALAR_FLOAT_TYPE_P(type)) &&
         tree_int_cst_le(TYPE_SIZE(type), TYPE_SIZE(ptr_type_node));
}

bool ArgumentBlock::fits_slots(tree type) {
  return !TYPE_VOLATILE(type) &&
         fits_one_slot(TREE_CODE(type) == COMPLEX_TYPE ? TREE_TYPE(type) : type);
}

void ArgumentBlock::remove_private(tree variable) {
  std::erase_if(clauses_, [&](tree clause) {
    return OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_PRIVATE && OMP_CLAUSE_DECL(clause) == variable;
  });
}

void ArgumentBlock::map(gomp_map_kind kind, tree address, tree bytes, tree pointer) {
  const location_t location = gimple_location(region_);
  tree start = create_tmp_var(TREE_TYPE(address));
  host_.assign(start, address);
  add(build_map_clause(kind, build_simple_mem_ref(start), host_.value(bytes), location));
  add(build_map_clause(GOMP_MAP_FIRSTPRIVATE_REFERENCE, pointer, size_zero_node, location));
}

void ArgumentBlock::map_parent(gomp_map_kind kind, tree address, tree bytes, tree pointer,
                               bool may_be_partial) {
  map(kind, address, bytes, pointer);
  std::ranges::rotate(clauses_, clauses_.end() - 2);
  OMP_CLAUSE_MAP_RUNTIME_IMPLICIT_P(clauses_.front()) = may_be_partial;
}

// The value goes where an entry has its address, which GCC converts to the type of any integer.
void ArgumentBlock::pass_integer(tree variable, tree value, bool translated) {
  const location_t location = gimple_location(region_);
  if (!POINTER_TYPE_P(TREE_TYPE(value))) value = fold_convert(pointer_sized_int_node, value);
  tree address = create_tmp_var(build_pointer_type(char_type_node));
  host_.assign(address, value);
  slots_.push_back(
      build_map_clause(translated ? stand_in::translated_if_present : stand_in::by_value,
                       build_simple_mem_ref(address), size_zero_node, location));
  slots_.push_back(
      build_map_clause(GOMP_MAP_FIRSTPRIVATE_REFERENCE, variable, size_zero_node, location));
}

tree ArgumentBlock::pass(tree value, bool translated) {
  if (CONSTANT_CLASS_P(value)) return value;
  tree type = TYPE_MAIN_VARIANT(TREE_TYPE(value));
  if (is_integer_or_pointer(type)) {
    // GCC may read a clause on a reference to a pointer as one on that pointer.
    if (TREE_CODE(type) == REFERENCE_TYPE) type = build_pointer_type(TREE_TYPE(type));
    tree variable = create_tmp_var(type);
    pass_integer(variable, value, translated && POINTER_TYPE_P(type));
    return variable;
  }
  value = host_.value(value);
  if (TREE_CODE(type) != COMPLEX_TYPE) return from_bits(type, pass(to_bits(value)));
  tree real = pass(fold_build1(REALPART_EXPR, TREE_TYPE(type), value));
  return build2(COMPLEX_EXPR, type, real, pass(fold_build1(IMAGPART_EXPR, TREE_TYPE(type), value)));
}

void ArgumentBlock::pass_as(const Object& object, tree value, bool translated) {
  if (is_integer_or_pointer(object.type()) && !object.is_indirect()) {
    pass_integer(object.handle(), value, translated && POINTER_TYPE_P(object.type()));
  } else {
    tree place = rebuild(object);
    deliver(place, pass(value, translated));
  }
}

tree ArgumentBlock::rebuild(const Object& object) {
  add(build_clause(OMP_CLAUSE_PRIVATE, object.handle(), gimple_location(region_)));
  if (!object.is_indirect()) return object.handle();
  tree local = add_local(object.type());
  deliver(object.handle(), build_fold_addr_expr(local));
  return local;
}

tree ArgumentBlock::add_local(tree type) {
  tree local = locals_.emplace_back(create_tmp_var_raw(TYPE_MAIN_VARIANT(type)));
  TREE_ADDRESSABLE(local) = 1;
  DECL_CONTEXT(local) = current_function_decl;
  return local;
}

void ArgumentBlock::finish() {
  clauses_.insert(clauses_.begin(), slots_.begin(), slots_.end());
  gimple_omp_target_set_clauses(region_, chain_of(clauses_));
}

void ArgumentBlock::emit_prologue(Emitter& out) const {
  for (tree local : locals_) gimple_add_tmp_var(local);
  for (const auto& [place, value] : deliveries_) out.assign(place, value);
}

}  // namespace gangway::plugin
