// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/mapping/frames.h"

#include "gcc-plugin/gimple/device-queries.h"
#include "gcc-plugin/gimple/structures.h"
#include "gcc-plugin/gimple/usage.h"
#include "gcc-plugin/lower/arguments/map-kinds.h"
#include "gcc-plugin/mapping/frame-variables.h"

namespace gangway::plugin {
namespace {

// What the procedures that a region calls do with the frame.
class FrameUse {
 public:
  // `base` is the frame, or the pointer to it.
  FrameUse(gomp_target* region, tree base) {
    for_each_statement(gimple_omp_body(region), [&](gimple* statement) {
      for (tree& operand : operands_of(statement))
        if (root_of(operand) == base && !follow_call(statement, operand)) is_direct = true;
    });
  }

  [[nodiscard]] bool has_calls() const { return !callees_.empty(); }

  bool is_direct = false;  // the region's own statements go through the frame
  bool only_reads_scalars = true;
  VariableSet members;

 private:
  bool follow_call(gimple* statement, const tree& operand) {
    auto* call = dyn_cast<gcall*>(statement);
    tree callee =
        call && &operand == gimple_call_chain_ptr(call) ? gimple_call_fndecl(call) : nullptr;
    function* body = callee ? DECL_STRUCT_FUNCTION(callee) : nullptr;
    if (!body) return false;
    if (!callees_.insert(callee).second || !body->static_chain_decl) return true;
    const auto add = [&](gimple* inner) { add_statement(inner, body->static_chain_decl); };
    for_each_statement(body->gimple_body, add);
    basic_block block = nullptr;
    if (body->cfg) {
      FOR_EACH_BB_FN(block, body) for_each_statement(bb_seq(block), add);
    }
    return true;
  }

  void add_statement(gimple* statement, tree chain) {
    for (tree& operand : operands_of(statement)) {
      if (root_of(place_of(operand)) != chain || follow_call(statement, operand)) continue;
      if (tree member = member_of(place_of(operand))) members.insert(member);
      only_reads_scalars &= gimple_assign_single_p(statement) && is_in_frame(operand) &&
                            &operand == gimple_assign_rhs1_ptr(statement) &&
                            is_gimple_reg_type(TREE_TYPE(operand));
    }
  }

  VariableSet callees_;
};

void drop_clauses(gomp_target* region, tree frame) {
  const auto drop = [&](gimple* statement) {
    if (tree* chain = clause_chain(statement))
      remove_clauses(chain, [&](tree clause) { return named_variable(clause) == frame; });
  };
  drop(region);
  for_each_statement(gimple_omp_body(region), drop);
}

// Whether the region changes its mapped copy of one of the members.
bool changes_any(gomp_target* region, const VariableSet& members) {
  const Usage usage(gimple_omp_body(region));
  return std::ranges::any_of(clauses_of(region), [&](tree clause) {
    tree variable = maps_data(clause) ? named_variable(clause) : NULL_TREE;
    tree member = variable ? member_of(place_of(variable)) : NULL_TREE;
    return member && members.contains(member) && usage.of(variable).itself.may_change();
  });
}

// Nothing translates the pointers in a frame that is mapped as a whole.
void refuse_pointers(gomp_target* region, VariableSet members, bool is_mapped) {
  for (tree clause : clauses_of(region)) {
    if (!is_mapped || !is_map(clause, {GOMP_MAP_TO_PSET})) continue;
    if (tree member = member_of(place_of(OMP_CLAUSE_DECL(clause)))) members.insert(member);
  }
  for (tree member : members) {
    if (!is_descriptor(TREE_TYPE(member)) && TREE_CODE(TREE_TYPE(member)) != REFERENCE_TYPE)
      continue;
    sorry_at(gimple_location(region),
             "a region that needs %qD cannot call an internal procedure that uses the variables of "
             "its host; pass them as arguments",
             member);
    return;
  }
}

// A private copy has the host's values, and the device may have newer ones.
void require_absence(Emitter& host, gomp_target* region, tree frame, const VariableSet& members) {
  tree clauses = gimple_omp_target_clauses(region);
  for (tree member : members) {
    if (DECL_NONADDRESSABLE_P(member)) continue;
    tree place = build3(COMPONENT_REF, TREE_TYPE(member), unshare_expr(frame), member, NULL_TREE);
    tree device = device_number(clauses, is_gimple_omp_oacc(region));
    host.when(both(is_offloading(clauses), is_present(build_fold_addr_expr(place), device)), [&] {
      host.run(fortran_error(gimple_location(region),
                             "An internal procedure cannot read the device's copy of '" +
                                 name_in_source(member) + "'; pass it as an argument"));
    });
  }
}

// In OpenACC, libgomp makes room for a private copy only if some other item is absent.
void map_spare_byte(Emitter& host, gomp_target* region) {
  tree spare = create_tmp_var(char_type_node);
  TREE_ADDRESSABLE(spare) = 1;
  append_clause(region, build_optional_map(GOMP_MAP_ALLOC, host.value(build_fold_addr_expr(spare)),
                                           size_one_node, gimple_location(region)));
}

void repair_frame(Emitter& host, gomp_target* region) {
  // An inner construct has a clause for the chain even if it names only private variables.
  if (tree chain = cfun->static_chain_decl;
      chain && !named_variables(gimple_omp_target_clauses(region)).contains(chain))
    drop_clauses(region, chain);
  for (tree clause : clauses_of(region)) {
    tree base = maps_data(clause) ? named_variable(clause) : NULL_TREE;
    const bool is_chain = base && base == cfun->static_chain_decl;
    if (!base || (!is_chain && !is_frame(TREE_TYPE(base)))) continue;
    const FrameUse use(region, base);
    if (use.is_direct) continue;
    if (!use.has_calls()) {
      drop_clauses(region, base);
      continue;
    }
    const bool is_private =
        lang_GNU_Fortran() && use.only_reads_scalars && !changes_any(region, use.members);
    refuse_pointers(region, use.members, !is_private);
    OMP_CLAUSE_SET_MAP_KIND(clause, is_private ? stand_in::firstprivate : GOMP_MAP_TOFROM);
    tree frame = is_chain ? build_simple_mem_ref(base) : base;
    if (is_private) require_absence(host, region, frame, use.members);
    if (is_private && is_gimple_omp_oacc(region)) map_spare_byte(host, region);
    if (!is_chain) continue;
    OMP_CLAUSE_DECL(clause) = frame;
    OMP_CLAUSE_SIZE(clause) = TYPE_SIZE_UNIT(TREE_TYPE(TREE_TYPE(base)));
    insert_clause_after(clause,
                        build_pointer_clause(base, size_zero_node, gimple_location(region)));
  }
}

}  // namespace

void repair_frames(gimple_seq* body) {
  emit_before_directives(body, [](Emitter& host, gomp_target* directive) {
    if (is_offloaded(directive)) repair_frame(host, directive);
  });
}

}  // namespace gangway::plugin
