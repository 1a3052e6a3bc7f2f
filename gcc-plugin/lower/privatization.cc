// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/lower/privatization.h"

#include "gcc-plugin/gimple/structures.h"

namespace gangway::plugin {
namespace {

void initialize(Emitter& out, const Private& item, tree copy, tree source) {
  const auto& hooks = lang_hooks.decls;
  if (item.copy_in && item.clause) {
    out.run(hooks.omp_clause_copy_ctor(item.clause, copy, source));
  } else if (item.copy_in) {
    out.assign(copy, source);
  } else if (item.clause) {
    out.run(hooks.omp_clause_default_ctor(item.clause, copy, source));
  }
}

void destroy(Emitter& out, const Private& item, tree copy) {
  if (item.clause) out.run(lang_hooks.decls.omp_clause_dtor(item.clause, copy));
}

void copy_out(Emitter& out, const Private& item, tree copy, const Loop& loop) {
  if (!item.copy_out) return;
  out.when(loop.is_last_iteration(), [&] {
    out.run(lang_hooks.decls.omp_clause_assign_op(item.copy_out, item.object.place(), copy));
  });
}

// Gives `construct` one copy, except for the statements in `skipped`, and returns its place.
tree copy_once(const Private& item, Access access, gimple_seq* construct, location_t location,
               const StatementSet& skipped = {}) {
  const Copy copy(item.object, access, construct, location, skipped);
  Emitter out(location);
  initialize(out, item, copy.place(), item.object.place());
  out.append(*construct);
  destroy(out, item, copy.place());
  *construct = copy.enclose(out.take());
  return copy.place();
}

tree advanced(tree start, tree step, tree iterations) {
  tree type = TREE_TYPE(start);
  tree modular = POINTER_TYPE_P(type) ? sizetype : unsigned_type_for(type);
  tree distance = fold_build2(MULT_EXPR, modular, fold_convert(modular, iterations),
                              fold_convert(modular, step));
  if (POINTER_TYPE_P(type)) return fold_build_pointer_plus(start, distance);
  return fold_build2(PLUS_EXPR, modular, fold_convert(modular, start), distance);
}

// Whether it is an allocatable array whose copy need not come from the heap.
bool keeps_allocation(const Private& item, Access access) {
  return item.clause && !item.copy_out && !access.may_change() &&
         is_plain_allocatable(item.object.handle());
}

void copy_in_each_iteration(const Private& item, Access access, const Loop& loop, tree source) {
  gimple_seq body = gimple_bind_body(loop.body);
  const Copy copy(item.object, access, &body, loop.location);
  Emitter out(loop.location);
  if (item.linear_step) {
    out.assign(copy.place(), advanced(source, item.linear_step, loop.iteration_number()));
  } else if (keeps_allocation(item, access)) {
    out.with_own_stack([&] {
      out.assign(copy.place(), source);
      emit_own_data(out, copy.place(), item.copy_in,
                    [&](tree bytes) { return out.storage(bytes, item.object.handle()); });
      out.append(body);
    });
    gimple_bind_set_body(loop.body, copy.enclose(out.take()));
    return;
  } else {
    initialize(out, item, copy.place(), source);
  }
  out.append(body);
  copy_out(out, item, copy.place(), loop);
  destroy(out, item, copy.place());
  gimple_bind_set_body(loop.body, copy.enclose(out.take()));
}

// Reading a descriptor, or a pointer member, is enough to change what the copy owns.
bool may_change(const Private& item, Access access) {
  const bool owns_memory =
      item.clause && lang_hooks.decls.omp_private_outer_ref(item.object.handle());
  return access.may_change() || (owns_memory && access.any()) ||
         (access.any() && TREE_ADDRESSABLE(item.object.type()));
}

// Whether the original serves as well as a copy.
bool needs_no_copy(const Private& item, Access access) {
  // C++ puts a class's constructors and destructor here, unless they are trivial.
  if (item.clause && TREE_TYPE(item.clause)) return false;
  if (!access.any()) return true;
  if (!item.copy_in || item.linear_step) return false;
  return item.object.may_be_absent() ? !access.written
                                     : !may_change(item, access) && !item.object.is_scalar();
}

// Steps the iteration variables past the last iteration, for their final values to be copied out.
void finish_last_iteration(const std::vector<Private>& privates, const Loop& loop) {
  Emitter steps(loop.location);
  for (const Private& item : privates) {
    if (!item.copy_out) continue;
    gimple_seq& given = OMP_CLAUSE_CODE(item.copy_out) == OMP_CLAUSE_LINEAR
                            ? OMP_CLAUSE_LINEAR_GIMPLE_SEQ(item.copy_out)
                            : OMP_CLAUSE_LASTPRIVATE_GIMPLE_SEQ(item.copy_out);
    if (given) {
      steps.append(std::exchange(given, nullptr));
    } else if (tree next = loop.next_value(item.object.handle())) {
      steps.assign(item.object.handle(), next);
    }
  }
  if (gimple_seq statements = steps.take()) {
    Emitter out(loop.location);
    out.when(loop.is_last_iteration(), [&] { out.append(statements); });
    gimple_bind_add_seq(loop.body, out.take());
  }
}

Private describe(tree clause) {
  tree variable = OMP_CLAUSE_DECL(clause);
  Private item{.object = Object(variable), .clause = clause};
  switch (OMP_CLAUSE_CODE(clause)) {
    case OMP_CLAUSE_FIRSTPRIVATE:
      item.copy_in = true;
      if (OMP_CLAUSE_FIRSTPRIVATE_NO_REFERENCE(clause)) item.object = Object::direct(variable);
      break;
    case OMP_CLAUSE_LASTPRIVATE:
      // The class iterator of a `loop` construct is set beforehand.
      item.copy_in =
          OMP_CLAUSE_LASTPRIVATE_LOOP_IV(clause) && RECORD_OR_UNION_TYPE_P(item.object.type());
      item.copy_out = clause;
      break;
    case OMP_CLAUSE_LINEAR:
      item.copy_in = !OMP_CLAUSE_LINEAR_NO_COPYIN(clause);
      if (item.copy_in) item.linear_step = OMP_CLAUSE_LINEAR_STEP(clause);
      if (!OMP_CLAUSE_LINEAR_NO_COPYOUT(clause)) item.copy_out = clause;
      break;
    default: break;
  }
  return item;
}

}  // namespace

std::vector<Private> privates_of(const gimple* directive) {
  std::vector<Private> privates;
  std::unordered_map<tree, size_t> positions;
  for (tree clause : clauses_of(directive)) {
    const omp_clause_code code = OMP_CLAUSE_CODE(clause);
    const bool applies = code == OMP_CLAUSE_FIRSTPRIVATE || code == OMP_CLAUSE_LINEAR ||
                         (code == OMP_CLAUSE_PRIVATE && !OMP_CLAUSE_PRIVATE_DEBUG(clause)) ||
                         code == OMP_CLAUSE_LASTPRIVATE;
    if (!applies) continue;
    Private item = describe(clause);
    const auto [position, is_new] = positions.try_emplace(item.object.handle(), privates.size());
    if (is_new) {
      privates.push_back(item);
      continue;
    }
    // Either firstprivate and lastprivate, or an array of variable length and its pointer.
    Private& known = privates[position->second];
    if (known.object.is_indirect() != item.object.is_indirect()) {
      if (item.object.is_indirect()) known = item;
      continue;
    }
    if (!item.copy_in) std::swap(known, item);
    item.copy_out = item.copy_out ? item.copy_out : known.copy_out;
    known = item;
  }
  return privates;
}

void privatize_allocatables_in_place(gimple_seq* statements) {
  walk(statements, [](gimple_stmt_iterator& at) {
    auto* loop = dyn_cast<gomp_for*>(gsi_stmt(at));
    if (!loop) return true;
    privatize_allocatables_in_place(gimple_omp_body_ptr(loop));
    const std::vector<tree> clauses =
        remove_clauses(gimple_omp_for_clauses_ptr(loop), [](tree clause) {
          return OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_PRIVATE &&
                 OMP_CLAUSE_PRIVATE_OUTER_REF(clause);
        });
    if (clauses.empty()) return false;
    PlainVariables plain;
    plain.hide_definitions(clauses);
    gbind* around = make_bind();
    gsi_replace(&at, around, false);
    const Temporaries temporaries(around);
    Emitter before(gimple_location(loop));
    Emitter after(gimple_location(loop));
    for (tree clause : clauses) {
      const Private item = describe(clause);
      tree original = before.value(item.object.place());
      initialize(before, item, item.object.place(), original);
      destroy(after, item, item.object.place());
      after.assign(item.object.place(), original);
    }
    before.add(loop);
    before.append(after.take());
    gimple_bind_set_body(around, before.take());
    return false;
  });
}

void privatize(const std::vector<Private>& privates, gimple_seq* construct, location_t location) {
  const Usage usage(*construct);
  for (const Private& item : privates) {
    const Access access = item.object.access(usage);
    if (!needs_no_copy(item, access)) copy_once(item, access, construct, location);
  }
}

void privatize(const std::vector<Private>& privates, gimple_seq* construct, Loop& loop) {
  finish_last_iteration(privates, loop);
  const Usage everywhere(*construct);
  const Usage inside(gimple_bind_body(loop.body));
  const Usage outside(*construct, {loop.body});
  for (const Private& item : privates) {
    const Access access = item.object.access(everywhere);
    if (needs_no_copy(item, access)) continue;
    const Access in_body = item.object.access(inside);
    const Access around = item.object.access(outside);
    const bool in_each_iteration =
        item.linear_step || (loop.has_markers() && (item.copy_in ? may_change(item, in_body)  //
                                                                 : in_body.any()));
    if (!in_each_iteration) {
      tree copy = copy_once(item, access, construct, loop.location);
      Emitter out(loop.location);
      copy_out(out, item, copy, loop);
      gimple_bind_add_seq(loop.body, out.take());
    } else if (around.any() || (item.copy_in && item.copy_out)) {
      // Iterations start from a copy, which the last of them does not overwrite.  C++ iterators
      // are private, yet set before the loop.
      tree seed = copy_once(item, around, construct, loop.location, {loop.body});
      Private seeded = item;
      seeded.clause = item.copy_in ? item.clause : NULL_TREE;
      seeded.copy_in = true;
      copy_in_each_iteration(seeded, in_body, loop, seed);
    } else {
      copy_in_each_iteration(item, in_body, loop, item.object.place());
    }
  }
}

bool privatize_in_team(const std::vector<Private>& privates, gimple_seq* construct,
                       const std::vector<Loop*>& loops, location_t location) {
  StatementSet bodies;
  for (const Loop* loop : loops) bodies.insert(loop->body);
  std::vector<Usage> insides;
  const auto survey_loops = [&] {
    insides.clear();
    for (const Loop* loop : loops) insides.emplace_back(gimple_bind_body(loop->body));
  };
  // Fails if one loop only reads what its thread wrote in another.
  const auto hand_to_loops = [&](const Private& item) {
    for (size_t i = 0; i < loops.size(); ++i) {
      const Access access = item.object.access(insides[i]);
      if (!access.any()) continue;
      if (i != 0 && !item.copy_in && !may_change(item, access) && !access.partly_written)
        return false;
      copy_in_each_iteration(item, access, *loops[i], item.object.place());
    }
    return true;
  };

  survey_loops();
  const Usage everywhere(*construct);
  Usage outside(*construct, bodies);
  for (const Private& item : privates) {
    const Access access = item.object.access(everywhere);
    if (needs_no_copy(item, access)) continue;
    const bool in_memory = !item.object.is_scalar() || access.addressed || access.partly_written;
    if (in_memory && !item.object.access(outside).any() && (!item.copy_in || loops.size() == 1)) {
      if (!hand_to_loops(item)) return false;
    } else if (item.object.has_constant_size()) {
      copy_once(item, access, construct, location);
    } else {
      return false;
    }
  }

  survey_loops();
  outside = Usage(*construct, bodies);
  for (tree variable : declared_variables(*construct, bodies)) {
    const Access around = outside.of(variable).itself;
    const auto changes = [&](const Usage& inside) {
      return inside.of(variable).itself.may_change();
    };
    if (is_gimple_reg(variable)) {
      for (Loop* loop : loops) loop->thread_private.insert(variable);
    } else if (!around.any()) {
      if (!is_temporary(variable) && !hand_to_loops({.object = Object::direct(variable)}))
        return false;
    } else if (!TREE_READONLY(variable) &&
               (around.escapes || std::ranges::any_of(insides, changes))) {
      return false;
    }
  }
  return true;
}

}  // namespace gangway::plugin
