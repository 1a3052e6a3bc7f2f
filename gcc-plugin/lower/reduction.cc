// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/lower/reduction.h"

#include "gcc-plugin/gcc-versions.h"
#include "gcc-plugin/gimple/array-accesses.h"
#include "gcc-plugin/gimple/structures.h"

namespace gangway::plugin {
namespace {

// Each element costs a register, and a copy in every iteration if the subscripts vary.
constexpr size_t most_elements_in_registers = 16;

using Item = Reduction::Item;

Item item_of(tree clause) {
  tree named = OMP_CLAUSE_DECL(clause);
  if (TREE_CODE(named) != MEM_REF) return {named};
  Item item{TREE_OPERAND(named, 0), TREE_OPERAND(named, 1), TREE_TYPE(named)};
  if (TREE_CODE(item.variable) == POINTER_PLUS_EXPR) {
    item.offset = fold_build2(PLUS_EXPR, sizetype, TREE_OPERAND(item.variable, 1),
                              fold_convert(sizetype, item.offset));
    item.variable = TREE_OPERAND(item.variable, 0);
  }
  if (TREE_CODE(item.variable) == ADDR_EXPR) {
    item.variable = TREE_OPERAND(item.variable, 0);
  } else {
    item.is_pointer = TREE_CODE(TREE_TYPE(item.variable)) != REFERENCE_TYPE;
  }
  return item;
}

Object object_of(const Item& item) {
  return item.is_pointer ? Object::pointee(item.variable, item.section) : Object(item.variable);
}

}  // namespace

bool Reduction::is_supported(tree clause) {
  const Item item = item_of(clause);
  if (!is_variable(item.variable) || OMP_CLAUSE_REDUCTION_INSCAN(clause) ||
      OMP_CLAUSE_REDUCTION_TASK(clause)) {
    return false;
  }
  tree type = object_of(item).type();
  // Fortran spells out the operation for any array.
  const bool is_spelled_out = OMP_CLAUSE_REDUCTION_PLACEHOLDER(clause) != NULL_TREE &&
                              !(lang_GNU_Fortran() && TREE_CODE(type) == ARRAY_TYPE);
  return !is_spelled_out && ReductionOperator::is_supported(OMP_CLAUSE_REDUCTION_CODE(clause),
                                                            strip_array_types(type));
}

Reduction::Reduction(tree clause) : Reduction(clause, item_of(clause)) {}

Reduction::Reduction(tree clause, const Item& item)
    : object_(object_of(item)),
      operator_(OMP_CLAUSE_REDUCTION_CODE(clause), strip_array_types(object_.type())),
      location_(OMP_CLAUSE_LOCATION(clause)),
      through_pointer_(item.is_pointer),
      offset_(item.offset),
      section_(item.section ?: object_.type()),
      last_(OMP_CLAUSE_REDUCTION_INIT(clause)) {
  const auto count = [&](tree bytes) -> size_t {
    const bool is_known = bytes && tree_fits_uhwi_p(bytes);
    return is_known ? tree_to_uhwi(bytes) / int_size_in_bytes(operator_.type()) : 0;
  };
  const size_t total = count(TYPE_SIZE_UNIT(object_.type()));
  const bool starts_inside =
      item.is_pointer ? integer_zerop(item.offset) : tree_fits_uhwi_p(item.offset);
  if (total == 0 || total > most_elements_in_registers || !starts_inside) return;
  first_ = count(item.offset);
  count_ = item.section ? count(TYPE_SIZE_UNIT(item.section)) : total;
}

std::vector<tree> Reduction::elements_of(tree place) const {
  std::vector<tree> elements = scalars_of(place, most_elements_in_registers);
  elements.resize(first_ + count_);
  elements.erase(elements.begin(), elements.begin() + static_cast<ptrdiff_t>(first_));
  return elements;
}

void Reduction::add_to(Loop& loop, Access access) const {
  gimple_seq body = gimple_bind_body(loop.body);
  const Copy copy(object_, access, &body, loop.location);
  Emitter setup(loop.location);
  Emitter iteration(loop.location);
  Emitter update(loop.location);
  Emitter after(loop.location);
  const std::vector<tree> originals = elements_of(object_.place());
  const std::vector<tree> copies = elements_of(copy.place());
  const std::string name = name_in_source(object_.handle());
  for (size_t element = 0; element < count_; ++element) {
    std::vector<tree> initial = operator_.parts_of(setup.value(originals[element]));
    for (tree& part : initial) part = setup.value(part);
    const std::vector<tree> updated = operator_.parts_of(update.value(copies[element]));
    std::vector<tree> partials;
    std::vector<tree> results;
    for (size_t part = 0; part < initial.size(); ++part) {
      tree type = TREE_TYPE(initial[part]);
      const ir::Flag which = part == 0 ? ir::real : ir::imaginary;
      tree token =
          setup.marker(Marker::reduction_begin, integer_type_node,
                       {loop.token(), int_constant(operator_.combiner()),
                        int_constant(operator_.is_complex_product() ? +which : 0), initial[part],
                        build_string_literal(name.size() + 1, name.c_str())});
      partials.push_back(iteration.marker(Marker::reduction_partial, type, {token}));
      update.marker(Marker::reduction_update, void_type_node, {token, updated[part]});
      results.push_back(after.marker(Marker::reduction_result, type, {token}));
    }
    iteration.assign(copies[element], operator_.value_of(partials));
    after.assign(originals[element], operator_.value_of(results));
  }
  iteration.append(body);
  iteration.append(update.take());
  gimple_bind_add_seq(loop.setup, setup.take());
  gimple_bind_set_body(loop.body, copy.enclose(iteration.take()));
  gimple_bind_add_seq(loop.after, after.take());
}

void Reduction::enclose(gimple_seq* construct, bool shared) const {
  const Copy copy(object_, object_.access(Usage(*construct)), construct, location_);
  const std::vector<tree> originals = elements_of(object_.place());
  const std::vector<tree> copies = elements_of(copy.place());
  Emitter out(location_);
  for (tree element : copies) out.assign(element, operator_.identity());
  out.append(*construct);
  for (size_t i = 0; i < count_; ++i) {
    tree result = out.value(copies[i]);
    if (shared) {
      operator_.combine(out, out.address(originals[i]), result);
    } else if (through_pointer_) {
      operator_.join_atomically(out, out.address(originals[i]), result);
    } else {
      out.assign(originals[i], operator_.joined(originals[i], result));
    }
  }
  *construct = copy.enclose(out.take());
}

void Reduction::enclose_in_place(gimple_seq* construct) const {
  Emitter out(location_);
  tree before = out.value(object_.place());
  out.assign(object_.place(), operator_.identity());
  out.append(*construct);
  out.assign(object_.place(), operator_.joined(before, object_.place()));
  *construct = out.take();
}

// In effect each update has a private copy of its own: it reads the identity, and what it writes is
// joined to the original.
bool Reduction::update_in_place(gimple_seq* construct) const {
  const std::optional<ArrayAccesses> accesses =
      find_accesses(*construct, object_, operator_.type());
  if (!accesses) return false;
  walk(construct, [&](gimple_stmt_iterator& at) {
    gimple* statement = gsi_stmt(at);
    if (accesses->loads.contains(statement)) {
      gimple_assign_set_rhs_from_tree(&at, operator_.identity());
    } else if (accesses->stores.contains(statement)) {
      Emitter out(gimple_location(statement));
      operator_.join_atomically(out, out.address(gimple_assign_lhs(statement)),
                                out.value(gimple_assign_rhs1(statement)));
      gsi_replace(&at, make_bind(out.take()), false);
      return false;
    }
    return true;
  });
  return true;
}

void Reduction::update_through_copy(gimple_seq* statements) const {
  const Object copied = through_pointer_ ? Object::direct(object_.handle()) : object_;
  const Copy copy(copied, {.addressed = !through_pointer_}, statements, location_);
  Emitter out(location_);
  out.with_own_stack([&] {
    tree begin = out.value(fold_convert(sizetype, offset_));
    tree count = size_binop(PLUS_EXPR, fold_convert(sizetype, last_), size_one_node);
    tree bytes = out.value(size_binop(MULT_EXPR, count, TYPE_SIZE_UNIT(TREE_TYPE(section_))));
    if (through_pointer_) {
      out.assign(copy.place(), fold_build_pointer_plus(out.storage(bytes, object_.handle()),
                                                       fold_build1(NEGATE_EXPR, sizetype, begin)));
    }
    tree own = through_pointer_ ? copy.place() : out.address(copy.place());
    tree original = through_pointer_ ? object_.handle() : out.address(object_.place());
    const auto element = [&](tree array, tree offset) {
      return out.value(
          fold_convert(build_pointer_type(operator_.type()),
                       fold_build_pointer_plus(array, size_binop(PLUS_EXPR, begin, offset))));
    };
    tree step = TYPE_SIZE_UNIT(operator_.type());
    out.count_up_to(bytes, step, [&](tree offset) {
      out.assign(build_simple_mem_ref(element(own, offset)), operator_.identity());
    });
    out.append(*statements);
    out.count_up_to(bytes, step, [&](tree offset) {
      tree result = out.value(build_simple_mem_ref(element(own, offset)));
      out.when(compare(NE_EXPR, result, operator_.identity()),
               [&] { operator_.join_atomically(out, element(original, offset), result); });
    });
  });
  *statements = copy.enclose(out.take());
}

std::vector<Reduction> reductions_of(const gimple* directive) {
  std::vector<Reduction> reductions;
  for (tree clause : clauses_of(directive)) {
    if (OMP_CLAUSE_CODE(clause) != OMP_CLAUSE_REDUCTION) continue;
    if (Reduction::is_supported(clause)) {
      reductions.emplace_back(clause);
    } else {
      sorry_at(OMP_CLAUSE_LOCATION(clause), "an OpenACC reduction on %qT",
               TREE_TYPE(OMP_CLAUSE_DECL(clause)));
    }
  }
  return reductions;
}

// No OpenACC reduction has an initializer, so that operand is free.
void expose_lengths_of_sections(gimple_seq statements) {
  for_each_statement(statements, [](gimple* statement) {
    for (tree clause : clauses_of(statement)) {
      tree section =
          OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_REDUCTION ? item_of(clause).section : NULL_TREE;
      if (section) OMP_CLAUSE_REDUCTION_INIT(clause) = last_array_index(section);
    }
  });
}

void drop_array_reductions(gimple_seq statements) {
  for_each_statement(statements, [](gimple* statement) {
    if (!is_a<gomp_for*>(statement)) return;
    remove_clauses(gimple_omp_for_clauses_ptr(statement), [](tree clause) {
      return OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_REDUCTION && item_of(clause).section;
    });
  });
}

}  // namespace gangway::plugin
