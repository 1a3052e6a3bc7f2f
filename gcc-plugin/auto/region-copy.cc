// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/auto/region-copy.h"

#include "gcc-plugin/clone/scalar-passes.h"
#include "gcc-plugin/markers.h"

// clang-format off
#include "cfgloop.h"
#include "gimplify-me.h"
#include "tree-dfa.h"
#include "tree-into-ssa.h"
// clang-format on

namespace gangway::plugin {
namespace {

tree declare_region(tree host_function, unsigned number, location_t location) {
  tree type = build_function_type_list(void_type_node, ptr_type_node, NULL_TREE);
  tree decl =
      build_decl(location, FUNCTION_DECL, clone_function_name(host_function, "loop", number), type);
  SET_DECL_ASSEMBLER_NAME(decl, DECL_NAME(decl));
  TREE_STATIC(decl) = DECL_ARTIFICIAL(decl) = DECL_IGNORED_P(decl) = 1;
  DECL_FUNCTION_SPECIFIC_OPTIMIZATION(decl) = DECL_FUNCTION_SPECIFIC_OPTIMIZATION(host_function);
  DECL_RESULT(decl) = build_decl(location, RESULT_DECL, NULL_TREE, void_type_node);
  DECL_ARGUMENTS(decl) = build_decl(location, PARM_DECL, NULL_TREE, ptr_type_node);
  DECL_ARG_TYPE(DECL_ARGUMENTS(decl)) = ptr_type_node;
  DECL_CONTEXT(DECL_RESULT(decl)) = DECL_CONTEXT(DECL_ARGUMENTS(decl)) = decl;
  return decl;
}

// A dummy argument that is a scalar or a descriptor, and not optional.
bool is_fortran_variable(tree input) {
  tree type = TREE_TYPE(input);
  return lang_GNU_Fortran() && SSA_NAME_IS_DEFAULT_DEF(input) &&
         TREE_CODE(type) == REFERENCE_TYPE && TYPE_RESTRICT(type) &&
         TREE_CODE(TREE_TYPE(type)) != ARRAY_TYPE;
}

// Fills the current function, which has one empty block.
class Copier {
 public:
  Copier(const Candidate& candidate, basic_block first)
      : candidate_(candidate),
        first_(first),
        last_(create_empty_bb(first)),
        arguments_(get_or_create_ssa_default_def(cfun, DECL_ARGUMENTS(current_function_decl))) {}

  void run() {
    add_bb_to_loop(last_, current_loops->tree_root);
    for (tree input : candidate_.inputs)
      copies_[input] = is_fortran_variable(input)
                           ? with_facts(next_slot(TREE_TYPE(input)), ir::whole_object)
                           : next_slot(TREE_TYPE(input));
    for (tree variable : candidate_.variables) {
      const bool is_confined = !is_global_var(variable) && !TREE_ADDRESSABLE(variable);
      copies_[variable] = object_in_next_slot(TREE_TYPE(variable), is_confined);
    }
    for (tree local : candidate_.locals) {
      tree copy = copies_[local] = create_tmp_var(TREE_TYPE(local), get_name(local));
      TREE_ADDRESSABLE(copy) = TREE_ADDRESSABLE(local);
      DECL_NOT_GIMPLE_REG_P(copy) = DECL_NOT_GIMPLE_REG_P(local);
    }
    for (gimple* statement : candidate_.preamble) copy_statement(statement, first_);
    copy_graph();
    for (basic_block block : candidate_.blocks)
      for (auto at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
        copy_statement(gsi_stmt(at), blocks_.at(block));
    for (basic_block block : candidate_.blocks) copy_phis(block);
    copy_phis(candidate_.end);
    for (tree result : candidate_.results)
      append(last_,
             gimple_build_assign(object_in_next_slot(TREE_TYPE(result), true), copy_of(result)));
    append(last_, gimple_build_return(NULL_TREE));
    gsi_commit_edge_inserts();
  }

 private:
  static void append(basic_block block, gimple* statement) {
    gimple_stmt_iterator at = gsi_last_bb(block);
    gsi_insert_after_without_update(&at, statement, GSI_NEW_STMT);
    gimple_regimplify_operands(statement, &at);
    update_stmt(statement);
  }

  tree next_slot(tree type) {
    tree value = make_ssa_name(TYPE_MAIN_VARIANT(type));
    append(first_, gimple_build_assign(value, slot_reference(arguments_, slots_++, type)));
    return value;
  }

  tree with_facts(tree pointer, std::uint32_t facts) {
    gcall* call = gimple_build_call(marker_function(Marker::pointer_facts, TREE_TYPE(pointer)), 2,
                                    pointer, build_int_cst(integer_type_node, facts));
    gimple_call_set_lhs(call, make_ssa_name(TREE_TYPE(pointer)));
    append(first_, call);
    return gimple_call_lhs(call);
  }

  tree object_in_next_slot(tree type, bool is_confined) {
    const std::uint32_t facts = ir::whole_object | (is_confined ? +ir::is_restrict : 0);
    return build_simple_mem_ref(with_facts(next_slot(build_pointer_type(type)), facts));
  }

  void copy_graph() {
    for (basic_block block : candidate_.blocks) {
      basic_block copy = blocks_[block] = create_empty_bb(last_->prev_bb);
      add_bb_to_loop(copy, current_loops->tree_root);
    }
    blocks_[candidate_.end] = last_;
    redirect_edge_succ(single_succ_edge(first_), blocks_.at(candidate_.entry->dest));
    edges_[candidate_.entry] = single_succ_edge(first_);
    single_succ_edge(first_)->flags = EDGE_FALLTHRU;
    make_edge(last_, EXIT_BLOCK_PTR_FOR_FN(cfun), 0);
    for (basic_block block : candidate_.blocks)
      for (edge way : block->succs)
        if (!(way->flags & EDGE_EH))
          edges_[way] =
              make_edge(blocks_.at(block), blocks_.at(way->dest),
                        way->flags & (EDGE_FALLTHRU | EDGE_TRUE_VALUE | EDGE_FALSE_VALUE));
  }

  tree copy_of(tree node) {
    if (const auto found = copies_.find(node); found != copies_.end())
      return unshare_expr(found->second);
    if (TREE_CODE(node) == SSA_NAME) return copies_[node] = make_ssa_name(TREE_TYPE(node));
    if (!EXPR_P(node) && TREE_CODE(node) != CONSTRUCTOR) return node;
    tree copy = copy_node(node);
    if (TREE_CODE(node) == CONSTRUCTOR) {
      CONSTRUCTOR_ELTS(copy) = vec_safe_copy(CONSTRUCTOR_ELTS(node));
      for (unsigned i = 0; i < CONSTRUCTOR_NELTS(copy); i++)
        CONSTRUCTOR_ELT(copy, i)->value = copy_of(CONSTRUCTOR_ELT(copy, i)->value);
      return copy;
    }
    for (int i = 0; i < TREE_OPERAND_LENGTH(node); i++)
      if (TREE_OPERAND(node, i)) TREE_OPERAND(copy, i) = copy_of(TREE_OPERAND(node, i));
    TREE_SET_BLOCK(copy, NULL_TREE);
    if (TREE_CODE(copy) == ADDR_EXPR) recompute_tree_invariant_for_addr_expr(copy);
    return copy;
  }

  void copy_statement(gimple* original, basic_block into) {
    if (gimple_clobber_p(original) ||
        !(is_gimple_assign(original) || is_gimple_call(original) || is_a<gcond*>(original)))
      return;
    gimple* copy = gimple_copy(original);
    if (gimple_has_mem_ops(copy)) {
      gimple_set_vuse(copy, NULL_TREE);
      gimple_set_vdef(copy, NULL_TREE);
    }
    for (unsigned i = 0; i < gimple_num_ops(copy); i++)
      if (tree operand = gimple_op(copy, i)) gimple_set_op(copy, i, copy_of(operand));
    if (tree result = gimple_get_lhs(copy)) gimple_set_lhs(copy, result);
    gimple_set_block(copy, DECL_INITIAL(current_function_decl));
    append(into, copy);
  }

  void copy_phis(basic_block block) {
    for (auto at = gsi_start_nonvirtual_phis(block); !gsi_end_p(at); gsi_next_nonvirtual_phi(&at)) {
      gphi* copy = create_phi_node(copy_of(gimple_phi_result(at.phi())), blocks_.at(block));
      for (edge way : block->preds) {
        gimple_seq computation = nullptr;
        tree value = force_gimple_operand(copy_of(PHI_ARG_DEF_FROM_EDGE(at.phi(), way)),
                                          &computation, true, NULL_TREE);
        if (computation) gsi_insert_seq_on_edge(edges_.at(way), computation);
        add_phi_arg(copy, value, edges_.at(way), UNKNOWN_LOCATION);
      }
    }
  }

  const Candidate& candidate_;
  basic_block first_;
  basic_block last_;
  tree arguments_;
  std::size_t slots_ = 0;
  std::map<tree, tree> copies_;
  std::map<basic_block, basic_block> blocks_;
  std::map<edge, edge> edges_;
};

}  // namespace

tree slot_reference(tree block, std::size_t slot, tree type) {
  return build2(MEM_REF, TYPE_MAIN_VARIANT(type), block,
                build_int_cstu(build_pointer_type(char_type_node), slot * sizeof(std::uint64_t)));
}

cgraph_node& copy_to_region(const Candidate& candidate, tree host_function, unsigned number) {
  tree decl = declare_region(host_function, number, LOCATION_LOCUS(candidate.location));
  push_cfun(nullptr);
  basic_block first = init_lowered_empty_function(decl, true, profile_count::uninitialized());
  cgraph_node* node = cgraph_node::create(decl);
  node->definition = node->analyzed = node->lowered = true;
  cfun->curr_properties = DECL_STRUCT_FUNCTION(host_function)->curr_properties;
  run_as_pass([&] {
    Copier(candidate, first).run();
    loops_state_clear(LOOPS_MAY_HAVE_MULTIPLE_LATCHES);
    loops_state_set(LOOPS_NEED_FIXUP | LOOPS_MAY_HAVE_MULTIPLE_LATCHES);
    mark_virtual_operands_for_renaming(cfun);
    return TODO_update_ssa | TODO_cleanup_cfg;
  });
  cgraph_edge::rebuild_edges();
  free_dominance_info(CDI_DOMINATORS);
  pop_cfun();
  return *node;
}

}  // namespace gangway::plugin
