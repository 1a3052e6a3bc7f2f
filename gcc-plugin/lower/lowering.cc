// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/lower/lowering.h"

#include "gcc-plugin/function-pass.h"
#include "gcc-plugin/gimple/copies.h"
#include "gcc-plugin/lower/arguments/map-kinds.h"
#include "gcc-plugin/lower/atomics.h"
#include "gcc-plugin/lower/region.h"
#include "gcc-plugin/lower/schedules.h"
#include "gcc-plugin/mapping/clause-repairs.h"
#include "gcc-plugin/mapping/declared-allocatables.h"
#include "gcc-plugin/mapping/decomposition.h"
#include "gcc-plugin/mapping/empty-sections.h"
#include "gcc-plugin/mapping/frame-variables.h"
#include "gcc-plugin/mapping/frames.h"
#include "gcc-plugin/mapping/implicit-clauses.h"
#include "gcc-plugin/mapping/lasting-data.h"
#include "gcc-plugin/mapping/pointees.h"
#include "gcc-plugin/mapping/strided-arrays.h"
#include "gcc-plugin/trees.h"
#include "nvptx-target/ir/size-limit.h"

namespace gangway::plugin {
namespace {

void lower_regions(gimple_seq* statements, HostFunction& function) {
  walk(statements, [&](gimple_stmt_iterator& at) {
    gimple* statement = gsi_stmt(at);
    if (is_offloaded(statement)) {
      lower_region(at, function);
      return false;
    }
    if (clauses_of(statement).empty() || is_a<gomp_target*>(statement)) return true;
    PlainVariables plain;
    plain.hide_definitions(clauses_of(statement));
    lower_regions(gimple_omp_body_ptr(statement), function);
    return false;
  });
}

// Those that are left may be in a function that a region calls, or in a region that GCC expands.
void guard_atomics(gimple_seq* statements) {
  walk(statements, [](gimple_stmt_iterator& at) {
    gimple* statement = gsi_stmt(at);
    if (!is_a<gomp_atomic_load*>(statement)) {
      return !(is_offloaded(statement) && is_gimple_omp_oacc(statement));
    }
    guard_atomic(at);
    return false;
  });
}

// Fatal, so that GCC does not go on to optimise the host's copy.
void refuse_if_too_large(gimple* statement) {
  if (!is_offloaded(statement)) return;
  std::size_t size = 0;
  for_each_statement(gimple_omp_body(statement), [&](gimple* /*unused*/) { ++size; });
  if (size > ir::max_operations) {
    fatal_error(gimple_location(statement), "%s", ir::too_many_operations().c_str());
  }
}

void repair_mapping(gimple_seq body) {
  restore_frame_variables(body);
  repair_device_addresses(&body);
  for_each_statement(body, repair_update);
  for_each_statement(body, localize_variables_of_parts);
  repair_implicit_clauses(body);
  map_pointees(&body);
  repair_frames(&body);
  trim_strided_arrays(&body);
  repair_empty_sections(&body);
  repair_lasting_data(body);
  watch_declared_allocatables(&body);
}

void lower_function(gimple_seq body) {
  for_each_statement(body, refuse_if_too_large);
  repair_mapping(body);
  if (any_statement(body, is_offloaded)) {
    clear_detached_events(&body);
    HostFunction host(body);
    lower_regions(&body, host);
  } else if (oacc_get_fn_attrib(current_function_decl)) {
    lower_routine(gimple_seq_first_stmt_as_a_bind(body));
  } else if (has_attribute(current_function_decl, "omp declare target")) {
    clear_detached_events(&body);
    guard_schedules(&body);
  }
  guard_atomics(&body);
}

// GCC asks the environment, each time, whether nvptx is a target.
void show_targets(bool are_shown) {
  static constexpr const char* variable = "OFFLOAD_TARGET_NAMES";
  static const std::string targets = getenv(variable);
  setenv(variable, are_shown ? targets.c_str() : "", 1);
}

// A pass over the structured body of each function.
opt_pass* make_body_pass(const char* name, void (*run)(gimple_seq)) {
  return new FunctionPass(name, [run](function* body) {
    run(gimple_body(body->decl));
    return 0;
  });
}

}  // namespace

opt_pass* make_lowering_pass() { return make_body_pass("gangway_lower", lower_function); }

opt_pass* make_target_hiding_pass() {
  return make_body_pass("gangway_hide_targets", [](gimple_seq) { show_targets(false); });
}

opt_pass* make_target_showing_pass() {
  return make_body_pass("gangway_show_targets", [](gimple_seq) { show_targets(true); });
}

opt_pass* make_map_kinds_pass() {
  return make_body_pass("gangway_map_kinds", stand_in::replace_all);
}

}  // namespace gangway::plugin
