// SPDX-License-Identifier: GPL-3.0-or-later
// What cc1, cc1plus and f951 call when they load the plugin.
#include "gcc-plugin/clone/expansion-repairs.h"
#include "gcc-plugin/clone/variants.h"
#include "gcc-plugin/front-end/array-destructors.h"
#include "gcc-plugin/front-end/captures.h"
#include "gcc-plugin/front-end/initializers.h"
#include "gcc-plugin/front-end/repairs.h"
#include "gcc-plugin/gcc-versions.h"
#include "gcc-plugin/host/directive-notes.h"
#include "gcc-plugin/host/launch-chains.h"
#include "gcc-plugin/lower/lowering.h"
#include "gcc-plugin/mapping/implicit-clauses.h"
#include "gcc-plugin/object-sections.h"
#include "gcc-plugin/offload-pass.h"

#include "plugin-version.h"

// GCC loads no plugin that lacks this symbol.
int plugin_is_GPL_compatible;

namespace gangway::plugin {
namespace {

// GCC's driver lists the targets of -foffload here, and leaves it empty for -foffload=disable.
bool offloading_requested() {
  const char* targets = getenv("OFFLOAD_TARGET_NAMES");
  return targets && std::string_view(targets).find("nvptx") != std::string_view::npos;
}

void check_compiler(const plugin_gcc_version& compiler) {
  if (std::string_view(compiler.basever) != gcc_version.basever) {
    fatal_error(UNKNOWN_LOCATION, "Gangway was built for GCC %s, and this is %s; rebuild Gangway",
                gcc_version.basever, compiler.basever);
  }
  if (!strstr(compiler.configuration_arguments, "nvptx")) {
    fatal_error(UNKNOWN_LOCATION,
                "Gangway needs a GCC that was built with %<--enable-offload-targets=nvptx-none%>; "
                "use that of Debian, Ubuntu, Fedora or openSUSE");
  }
}

AutoMode auto_mode(const plugin_name_args& plugin) {
  AutoMode mode = AutoMode::off;
  for (const plugin_argument& argument : std::span(plugin.argv, plugin.argc)) {
    if (std::string_view(argument.key) != "auto") continue;
    mode = argument.value ? AutoMode::always : AutoMode::if_profitable;
    if (argument.value && std::string_view(argument.value) != "always")
      error("%<-fgangway-auto=%> takes only %<always%>, not %qs", argument.value);
  }
  return mode;
}

void insert_pass(const char* plugin, opt_pass* pass, const char* before) {
  register_pass_info place = {pass, before, 1, PASS_POS_INSERT_BEFORE};
  register_callback(plugin, PLUGIN_PASS_MANAGER_SETUP, nullptr, &place);
}

// What GCC says about an OpenACC loop's parallelism is about the host's half of the region.
void silence_host_loop_remarks() {
  if (dump_file_info* dump = g->get_dumps()->get_dump_file_info_by_switch("tree-oaccloops")) {
    dump->alt_state = 0;
    dump->alt_filename = nullptr;
  }
}

// These passes look for parallelism in the host's half of a `kernels` region, which has no use for
// it.  For their sake -fopenacc implies -fipa-pta, which is worse than quadratic in the regions.
void skip_host_kernels_passes(void* gate, void* /*data*/) {
  const std::string_view name = current_pass->name;
  if (name == "ipa_oacc" || (name == "pta" && !global_options_set.x_flag_ipa_pta))
    *static_cast<bool*>(gate) = false;
}

}  // namespace
}  // namespace gangway::plugin

int plugin_init(plugin_name_args* plugin, plugin_gcc_version* version) {
  using namespace gangway::plugin;
  check_compiler(*version);
  const bool is_link_time = std::string_view(lang_hooks.name) == "GNU GIMPLE";
  const AutoMode mode = auto_mode(*plugin);
  if (is_link_time || !(flag_openacc || flag_openmp || mode != AutoMode::off) ||
      !offloading_requested())
    return 0;
  suppress_gcc_offloading();
  silence_host_loop_remarks();
  allow_static_members();
  disguise_lambdas();
  watch_implicit_clauses();
  repair_unit_once_parsed(mode != AutoMode::off);
  register_callback(
      plugin->base_name, PLUGIN_FINISH_DECL,
      [](void* decl, void* /*data*/) {
        label_initializer(static_cast<tree>(decl));
        give_destructor_a_block(static_cast<tree>(decl));
      },
      nullptr);
  register_callback(
      plugin->base_name, PLUGIN_FINISH_PARSE_FUNCTION,
      [](void* function, void* /*data*/) {
        end_disguise(static_cast<tree>(function));
        repair_template(static_cast<tree>(function));
      },
      nullptr);
  register_callback(
      plugin->base_name, PLUGIN_PRE_GENERICIZE,
      [](void* function, void* /*data*/) { repair_directives(static_cast<tree>(function)); },
      nullptr);
  register_callback(plugin->base_name, PLUGIN_OVERRIDE_GATE, skip_host_kernels_passes, nullptr);
  insert_pass(plugin->base_name, make_lowering_pass(), "omplower");
  insert_pass(plugin->base_name, make_map_kinds_pass(), "lower");
  insert_pass(plugin->base_name, make_variant_keeping_pass(), "omplower");
  insert_pass(plugin->base_name, make_target_hiding_pass(), "omplower");
  insert_pass(plugin->base_name, make_target_showing_pass(), "lower");
  insert_pass(plugin->base_name, make_pointer_steps_pass(), "ssa");
  insert_pass(plugin->base_name, make_offload_pass(g, mode), "opt_local_passes");
  insert_pass(plugin->base_name, make_directive_notes_pass(), "local-fnsummary");
  insert_pass(plugin->base_name, make_launch_chains_pass(g), "increase_alignment");
  return 0;
}
