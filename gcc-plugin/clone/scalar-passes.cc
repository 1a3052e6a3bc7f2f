// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/clone/scalar-passes.h"

#include "gcc-plugin/clone/long-double.h"

namespace gangway::plugin {
namespace {

// GCC's analysis of value ranges takes quadratic time: about 0.1 s at this size.
constexpr int max_blocks_for_ranges = 1000;

int dump_number = -1;

const pass_data step_data = {GIMPLE_PASS, "gangway_device", OPTGROUP_NONE, TV_NONE, 0, 0, 0, 0, 0};

class Step : public gimple_opt_pass {
 public:
  explicit Step(std::function<unsigned()> work)
      : gimple_opt_pass(step_data, g), work_(std::move(work)) {}
  unsigned execute(function* /*unused*/) override { return work_(); }

 private:
  std::function<unsigned()> work_;
};

void run(opt_pass& pass) {
  const Override outer_pass(current_pass, nullptr);
  const Override outer_dump(dump_file, nullptr);
  const Override outer_dump_name(dump_file_name, nullptr);
  pass.static_pass_number = dump_number;
  execute_one_pass(&pass);
}

// Some passes take one flag, as in GCC's passes.def.
void run(gimple_opt_pass* (*make)(gcc::context*), std::optional<bool> flag = std::nullopt) {
  const auto release = [](opt_pass* pass) { ::operator delete(pass); };  // no virtual destructor
  const std::unique_ptr<opt_pass, decltype(release)> pass(make(g));
  if (flag) pass->set_pass_param(0, *flag);
  run(*pass);
}

}  // namespace

void register_device_dump() {
  static Step owner(nullptr);
  owner.static_pass_number = -1;
  g->get_dumps()->register_pass(&owner);
  dump_number = owner.static_pass_number;
}

tree device_options(tree decl) {
  gcc_options options = global_options;
  gcc_options given = global_options_set;
  cl_optimization_restore(&options, &given, opts_for_fn(decl));
  options.x_optimize = 2;
  for (int* on : {&options.x_flag_tree_ccp, &options.x_flag_tree_bit_ccp, &options.x_flag_tree_dce,
                  &options.x_flag_tree_dse, &options.x_flag_tree_forwprop, &options.x_flag_tree_fre,
                  &options.x_flag_tree_pta, &options.x_flag_tree_sra, &options.x_flag_tree_vrp,
                  &options.x_flag_ssa_phiopt})
    *on = 1;
  // The device has no exceptions, errno or arithmetic traps.
  for (int* off :
       {&options.x_optimize_size, &options.x_optimize_debug, &options.x_flag_no_inline,
        &options.x_flag_exceptions, &options.x_flag_non_call_exceptions, &options.x_flag_errno_math,
        &options.x_flag_trapping_math, &options.x_flag_trapv, &options.x_flag_ipa_modref})
    *off = 0;
  return build_optimization_node(&options, &given);
}

void run_as_pass(const std::function<unsigned()>& step) {
  Step pass(step);
  run(pass);
}

// Nothing here copies or moves a statement.  Jump threading and unrolling would duplicate markers;
// code motion makes signed index arithmetic unsigned, which hides the shape of arrays.
void run_scalar_passes() {
  // gfortran may give one derived type several trees, which look unrelated once calls are inlined.
  const Override by_type(flag_strict_aliasing, flag_strict_aliasing && !lang_GNU_Fortran());
  run(make_pass_remove_cgraph_callee_edges);
  run(make_pass_ccp, /*keep nonzero bits*/ false);
  run(make_pass_forwprop);
  run(make_pass_sra_early);
  run(make_pass_build_ealias);
  run(make_pass_fre, /*iterate*/ true);
  if (n_basic_blocks_for_fn(cfun) <= max_blocks_for_ranges) run(make_pass_early_vrp);
  run(make_pass_merge_phi);
  run(make_pass_dse);
  run(make_pass_cd_dce, /*update address-taken*/ true);
  run(make_pass_phiopt, /*early*/ true);
  // A closure's captures become registers only after the closure itself has.
  run(make_pass_lower_complex);
  run(make_pass_sra_early);
  run(make_pass_ccp, /*keep nonzero bits*/ false);
  run(make_pass_fre, /*iterate*/ false);
  run_as_pass([] {
    narrow_long_double();
    return 0;
  });
  run(make_pass_dse);
  run(make_pass_dce);
}

}  // namespace gangway::plugin
