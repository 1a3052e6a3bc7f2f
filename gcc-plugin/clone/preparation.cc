// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/clone/preparation.h"

#include "gcc-plugin/clone/expansion-repairs.h"
#include "gcc-plugin/clone/host-pointers.h"
#include "gcc-plugin/clone/scalar-passes.h"
#include "gcc-plugin/clone/variants.h"
#include "gcc-plugin/markers.h"

#include "cfgloop.h"
#include "except.h"
#include "gimplify-me.h"
#include "tree-eh.h"
#include "tree-into-ssa.h"

namespace gangway::plugin {
namespace {

// Takes a call away.  Its result becomes `value`, or zero.
void replace_call(gcall* call, tree value = NULL_TREE) {
  gimple_stmt_iterator at = gsi_for_stmt(call);
  tree result = gimple_call_lhs(call);
  gimple* replacement = gimple_build_nop();
  if (result) {
    tree type = TREE_TYPE(result);
    value = force_gimple_operand_gsi(&at, value ? fold_convert(type, value) : build_zero_cst(type),
                                     true, NULL_TREE, true, GSI_SAME_STMT);
    replacement = gimple_build_assign(result, value);
  }
  unlink_stmt_vdef(call);
  gsi_replace(&at, replacement, false);
  mark_virtual_operands_for_renaming(cfun);
}

// Down to the branch, since nothing else propagates constants at -O0.
void fold_guard(gcall* guard, bool value) {
  if (tree result = gimple_call_lhs(guard))
    replace_uses_by(result, build_int_cst(TREE_TYPE(result), value));
  gimple_stmt_iterator at = gsi_for_stmt(guard);
  gsi_remove(&at, true);
  release_defs(guard);
}

void drop_exception_handlers() {
  basic_block block = nullptr;
  FOR_EACH_BB_FN(block, cfun) {
    for (auto at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
      remove_stmt_from_eh_lp(gsi_stmt(at));
    for (edge_iterator at = ei_start(block->succs); edge way = ei_safe_edge(at);) {
      if (way->flags & EDGE_EH)
        remove_edge(way);
      else
        ei_next(&at);
    }
  }
  loops_state_set(LOOPS_NEED_FIXUP);
}

void replace_checked_arithmetic(gcall* call, tree_code code) {
  tree a = gimple_call_arg(call, 0);
  replace_call(call, build2(code, TREE_TYPE(a), a, gimple_call_arg(call, 1)));
}

// A `simd` loop that GCC expands is a plain loop here, and sanitizers are for the host.
void prepare_internal_call(gcall* call) {
  switch (gimple_call_internal_fn(call)) {
    case IFN_GOMP_SIMD_VF: return replace_call(call, integer_one_node);
    case IFN_BUILTIN_EXPECT: return replace_call(call, gimple_call_arg(call, 0));
    case IFN_UBSAN_CHECK_ADD: return replace_checked_arithmetic(call, PLUS_EXPR);
    case IFN_UBSAN_CHECK_SUB: return replace_checked_arithmetic(call, MINUS_EXPR);
    case IFN_UBSAN_CHECK_MUL: return replace_checked_arithmetic(call, MULT_EXPR);
    case IFN_GOMP_SIMD_ORDERED_START:
    case IFN_GOMP_SIMD_ORDERED_END:
      if (integer_onep(gimple_call_arg(call, 0))) {  // `ordered threads simd`
        gimple_stmt_iterator at = gsi_for_stmt(call);
        const bool starts = gimple_call_internal_p(call, IFN_GOMP_SIMD_ORDERED_START);
        tree callee =
            builtin_decl_explicit(starts ? BUILT_IN_GOMP_ORDERED_START : BUILT_IN_GOMP_ORDERED_END);
        gsi_insert_before(&at, gimple_build_call(callee, 0), GSI_SAME_STMT);
      }
      return replace_call(call);
    case IFN_UNIQUE:  // GCC lists a region's private variables ahead of the guard
      if (tree_to_uhwi(gimple_call_arg(call, 0)) == IFN_UNIQUE_OACC_PRIVATE) replace_call(call);
      return;
    case IFN_GOMP_SIMD_LANE:
    case IFN_GOMP_SIMD_LAST_LANE:
    case IFN_ASAN_MARK:
    case IFN_TSAN_FUNC_EXIT:
    case IFN_UBSAN_BOUNDS:
    case IFN_UBSAN_NULL:
    case IFN_UBSAN_OBJECT_SIZE:
    case IFN_UBSAN_PTR:
    case IFN_UBSAN_VPTR: return replace_call(call);
    default: return;
  }
}

// GCC takes these for constant, as each thread runs its own outlined function.  Lowered loops put
// the work of many threads in one function.
void forget_constness(gcall* call) {
  tree callee = gimple_call_fndecl(call);
  tree plain = build_fn_decl(symbol_name(callee).c_str(), TREE_TYPE(callee));
  SET_DECL_ASSEMBLER_NAME(plain, DECL_NAME(plain));
  gimple_call_set_fndecl(call, plain);
  update_stmt(call);
  mark_virtual_operands_for_renaming(cfun);
}

void fold_acc_on_device(gcall* call) {
  const auto is = [kind = gimple_call_arg(call, 0)](int device) {
    return fold_build2(EQ_EXPR, boolean_type_node, kind, build_int_cst(TREE_TYPE(kind), device));
  };
  replace_call(call, fold_build2(BIT_IOR_EXPR, boolean_type_node, is(GOMP_DEVICE_NOT_HOST),
                                 is(GOMP_DEVICE_NVIDIA_PTX)));
}

// Around an _Atomic float's update, GCC saves and restores the host's floating-point exceptions.
bool is_host_instrumentation(const std::string& name) {
  for (const char* control : {"fnstenv", "fldenv", "fnclex", "fnstsw", "stmxcsr", "ldmxcsr"})
    if (name == std::string("__builtin_ia32_") + control) return true;
  return name.starts_with("__ubsan_handle_") || name.starts_with("__sanitizer_ptr_") ||
         name.starts_with("__cyg_profile_func_") || name == "__builtin_return_address" ||
         name == "__builtin_dwarf_cfa";
}

void prepare_direct_call(gcall* call, tree callee) {
  tree variant = device_variant(callee);
  // At -O0 every nested function takes a static chain.  A placeholder's call passes none, nor does
  // one in a user-defined reduction of an array.
  if (DECL_STATIC_CHAIN(variant) && !gimple_call_chain(call))
    gimple_call_set_chain(call, null_pointer_node);
  if (variant != callee) {
    gimple_call_set_fndecl(call, variant);
    update_stmt(call);
    mark_virtual_operands_for_renaming(cfun);
    return;
  }
  const std::string name = symbol_name(callee);
  if (fndecl_built_in_p(callee, BUILT_IN_ACC_ON_DEVICE)) {
    fold_acc_on_device(call);
  } else if (name == "omp_is_initial_device" || name == "omp_is_initial_device_" ||
             is_host_instrumentation(name)) {
    replace_call(call);
  } else if (fndecl_built_in_p(callee) && name.starts_with("omp_")) {
    forget_constness(call);
  }
}

}  // namespace

void prepare_for_device(Expansion expansion) {
  run_as_pass([&] {
    drop_exception_handlers();
    repair_expansion();
    mark_host_pointers();
    for (gcall* call : calls_in(cfun)) {
      if (marker_of(call) == Marker::on_device)
        fold_guard(call, expansion == Expansion::lowered);
      else if (gimple_call_internal_p(call))
        prepare_internal_call(call);
      else if (tree callee = gimple_call_fndecl(call))
        prepare_direct_call(call, callee);
    }
    return TODO_cleanup_cfg | TODO_update_ssa | TODO_update_address_taken;
  });
  maybe_remove_unreachable_handlers();
}

void drop_device_code(cgraph_node& node) {
  std::vector<gcall*> guards;
  for (const cgraph_edge* call = node.callees; call; call = call->next_callee)
    if (marker_of(call->call_stmt) == Marker::on_device) guards.push_back(call->call_stmt);
  if (guards.empty()) return;

  const CurrentFunction scope(node.decl);
  run_as_pass([&] {
    for (gcall* guard : guards) fold_guard(guard, false);
    return TODO_cleanup_cfg | TODO_update_ssa | TODO_remove_unused_locals;
  });
  cgraph_edge::rebuild_edges();
  free_dominance_info(CDI_DOMINATORS);
}

}  // namespace gangway::plugin
