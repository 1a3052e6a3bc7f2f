// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/offload-pass.h"

#include "gcc-plugin/clone/host-pointers.h"
#include "gcc-plugin/clone/preparation.h"
#include "gcc-plugin/clone/scalar-passes.h"
#include "gcc-plugin/front-end/initializers.h"
#include "gcc-plugin/object-sections.h"
#include "gcc-plugin/requirements.h"
#include "gcc-plugin/translate/unit.h"
#include "nvptx-target/ir/text.h"
#include "nvptx-target/ir/verifier.h"

namespace gangway::plugin {
namespace {

bool is_routine(tree decl) {
  return TREE_CODE(decl) == FUNCTION_DECL && has_attribute(decl, "omp declare target") &&
         !has_attribute(decl, "omp declare target host");
}

// Whether another unit's device code may call it.  Any other function is emitted where it is used.
bool is_exported_routine(const cgraph_node& node) {
  tree decl = node.decl;
  return is_routine(decl) && TREE_PUBLIC(decl) && !DECL_EXTERNAL(decl) &&
         (!DECL_COMDAT(decl) || node.forced_by_abi);
}

// Another unit's device code may read a public constant whose value only this unit knows.  A
// Fortran module of parameters has no directive, so -fopenacc alone must do for those.
bool is_exported_constant(tree variable) {
  const bool is_parameter = lang_GNU_Fortran() && !DECL_ARTIFICIAL(variable);
  return TREE_PUBLIC(variable) && !DECL_COMDAT(variable) && is_constant_data(variable) &&
         (g->have_offload || (flag_openacc && is_parameter));
}

// The way to such a base's members leads through the vtable.
bool has_virtual_base(tree binfo) {
  tree base = NULL_TREE;
  for (unsigned i = 0; binfo && BINFO_BASE_ITERATE(binfo, i, base); i++)
    if (BINFO_VIRTUAL_P(base) || has_virtual_base(base)) return true;
  return false;
}

// Whether device code may meet objects of its type that the host has made.
bool is_exported_table(varpool_node& table) {
  if (!is_type_table(table.decl) || DECL_EXTERNAL(table.decl)) return false;
  if (lang_GNU_Fortran()) return g->have_offload || flag_openacc;
  if (g->have_offload && has_virtual_base(TYPE_BINFO(DECL_CONTEXT(table.decl)))) return true;
  ipa_ref* slot = nullptr;
  for (unsigned i = 0; table.iterate_reference(i, slot); i++)
    if (is_routine(slot->referred->decl)) return true;
  return false;
}

void compile_device_code(AutoMode mode) {
  if (const unsigned unmet = check_requirements()) return write_unmet_requirements(unmet);
  std::vector<HostEntry> regions;
  Unit unit;
  for (tree decl : offload_funcs) {
    if (!cgraph_node::get(decl)) continue;
    regions.push_back({decl, host_key(decl)});
    unit.require(decl);
  }
  varpool_node* variable = nullptr;
  FOR_EACH_DEFINED_VARIABLE(variable) {
    if (has_attribute(variable->decl, "omp declare target") ||
        is_exported_constant(variable->decl) || is_exported_table(*variable))
      unit.require(variable->decl);
  }
  for (tree decl : offload_vars)
    if (varpool_node::get(decl)) unit.require(decl);
  cgraph_node* function = nullptr;
  FOR_EACH_DEFINED_FUNCTION(function) {
    if (is_exported_routine(*function) || is_device_initializer(function->decl))
      unit.require(function->decl);
  }
  FOR_EACH_FUNCTION(function) {
    if (is_routine(function->decl) && is_pointed_to_on_host(function->decl))
      unit.require_address(function->decl);
  }
  PlainLoops plain_loops(mode, unit);
  ir::Module module = unit.finish();
  plain_loops.finish(module, regions);
  if (!module.globals.empty()) g->have_offload = true;  // so that the IR is written
  ir::verify(module, "translation from GIMPLE");
  write_object_sections(ir::print(module), regions, unit.static_data());
}

const pass_data offload_pass_data = {
    SIMPLE_IPA_PASS, "gangway", OPTGROUP_OMP, TV_NONE, 0, 0, 0, 0, 0,
};

class OffloadPass : public simple_ipa_opt_pass {
 public:
  OffloadPass(gcc::context* context, AutoMode mode)
      : simple_ipa_opt_pass(offload_pass_data, context), mode_(mode) {}

  bool gate(function* /*unused*/) override { return !seen_error(); }

  unsigned execute(function* /*unused*/) override {
    try {
      compile_device_code(mode_);
    } catch (const std::exception& failure) {
      fatal_error(UNKNOWN_LOCATION, "internal error in Gangway: %s", failure.what());
    }
    cgraph_node* node = nullptr;
    FOR_EACH_FUNCTION_WITH_GIMPLE_BODY(node) drop_device_code(*node);
    // At -O0 that would also take the bodies of external `always_inline` functions, too early.
    return optimize ? TODO_remove_functions : 0;
  }

 private:
  AutoMode mode_;
};

}  // namespace

opt_pass* make_offload_pass(gcc::context* context, AutoMode mode) {
  register_device_dump();
  return new OffloadPass(context, mode);
}

}  // namespace gangway::plugin
