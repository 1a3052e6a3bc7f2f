// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/host/directive-notes.h"

#include "gcc-plugin/function-pass.h"
#include "gcc-plugin/host/entry-names.h"
#include "gcc-plugin/object-sections.h"
#include "gcc-plugin/trees.h"
#include "nvptx-target/image/registration.h"

// clang-format off
#include "file-prefix-map.h"
#include "tree-into-ssa.h"
// clang-format on

namespace gangway::plugin {
namespace {

enum class Role { none, launch, data_start, data_end, other };

// Of libgomp's calls for a launch.
constexpr unsigned sizes_argument = 4;
constexpr unsigned kinds_argument = 5;
constexpr unsigned depend_argument = 7;

bool asks_for_host(const gimple* launch) {
  tree device = gimple_call_arg(launch, 0);
  return tree_fits_shwi_p(device) && tree_to_shwi(device) == GOMP_DEVICE_HOST_FALLBACK;
}

Role role_of(const gimple* statement) {
  tree callee = is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE;
  if (!callee || !fndecl_built_in_p(callee, BUILT_IN_NORMAL)) return Role::none;
  switch (DECL_FUNCTION_CODE(callee)) {
    case BUILT_IN_GOACC_PARALLEL: return Role::launch;
    case BUILT_IN_GOMP_TARGET:
      // GCC expects a reverse offload to follow a marker of its own directly.
      if (asks_for_host(statement)) return Role::none;
      // While it waits for its dependences, the thread carries out other tasks' directives.
      return integer_zerop(gimple_call_arg(statement, depend_argument)) ? Role::launch
                                                                        : Role::other;
    case BUILT_IN_GOACC_DATA_START:
    case BUILT_IN_GOMP_TARGET_DATA: return Role::data_start;
    case BUILT_IN_GOACC_DATA_END:
    case BUILT_IN_GOMP_TARGET_END_DATA: return Role::data_end;
    case BUILT_IN_GOACC_DECLARE:
    case BUILT_IN_GOACC_ENTER_DATA:
    case BUILT_IN_GOACC_EXIT_DATA:
    case BUILT_IN_GOACC_UPDATE:
    case BUILT_IN_GOMP_TARGET_ENTER_EXIT_DATA:
    case BUILT_IN_GOMP_TARGET_UPDATE: return Role::other;
    default: return Role::none;
  }
}

// Of the directive's hook, and of the map hook.
constexpr unsigned flags_argument = 2;

std::set<location_t> capturing_directives;
bool noted_launch = false;

// Empty unless the statement calls a function that has a name.
std::string_view called_name(const gimple* statement) {
  tree callee = is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE;
  return callee && DECL_NAME(callee) ? IDENTIFIER_POINTER(DECL_NAME(callee)) : "";
}

bool calls(const gimple* statement, std::string_view name) {
  return called_name(statement) == name;
}

// These stop the program if OpenMP has opened the device, unless the runtime has prepared for them.
bool opens_openacc_device(const gimple* statement) {
  static constexpr std::array prefixes{
      "acc_copyin", "acc_create",   "acc_deviceptr", "acc_hostptr", "acc_is_present",
      "acc_malloc", "acc_map_data", "acc_pcopyin",   "acc_pcreate", "acc_present_or_"};
  const std::string_view name = called_name(statement);
  if (std::ranges::none_of(prefixes, [&](const char* start) { return name.starts_with(start); }))
    return false;
  tree callee = gimple_call_fndecl(statement);
  return DECL_EXTERNAL(callee) && symbol_name(callee).starts_with(name);
}

gcall* call_hook(const gimple* directive, tree file, unsigned line, unsigned flags) {
  const auto table = [&](unsigned argument) {
    return (flags & image::directive_launches) != 0
               ? unshare_expr(gimple_call_arg(directive, argument))
               : null_pointer_node;
  };
  tree type = build_function_type_list(void_type_node, const_ptr_type_node, unsigned_type_node,
                                       unsigned_type_node, const_ptr_type_node, const_ptr_type_node,
                                       NULL_TREE);
  gcall* call = gimple_build_call(registration_function(GANGWAY_DIRECTIVE_HOOK, type), 5, file,
                                  build_int_cst(unsigned_type_node, line),
                                  build_int_cst(unsigned_type_node, flags), table(sizes_argument),
                                  table(kinds_argument));
  if (directive) gimple_set_location(call, gimple_location(directive));
  return call;
}

// The position of the first of the four arguments that say what to map, if the call maps it at
// once.
std::optional<unsigned> map_arguments(const gimple* directive) {
  // After the kinds come OpenMP's flags, such as `nowait`, and its dependences.
  const auto unless_deferred = [&](unsigned first) {
    return integer_zerop(gimple_call_arg(directive, first + 4)) &&
                   integer_zerop(gimple_call_arg(directive, first + 5))
               ? std::optional(first)
               : std::nullopt;
  };
  switch (DECL_FUNCTION_CODE(gimple_call_fndecl(directive))) {
    case BUILT_IN_GOACC_PARALLEL: return 2;
    case BUILT_IN_GOMP_TARGET: return unless_deferred(2);
    case BUILT_IN_GOMP_TARGET_ENTER_EXIT_DATA: return unless_deferred(1);
    case BUILT_IN_GOACC_DATA_START:
    case BUILT_IN_GOACC_DECLARE:
    case BUILT_IN_GOACC_ENTER_DATA:
    case BUILT_IN_GOMP_TARGET_DATA: return 1;
    default: return std::nullopt;
  }
}

// Returns whether the directive's tables allow it.
bool pass_kinds_through_hook(gimple_stmt_iterator& at, tree file, unsigned line, unsigned flags,
                             const EntryNames& names) {
  gimple* directive = gsi_stmt(at);
  const std::optional<unsigned> first = map_arguments(directive);
  if (!first) return false;
  const auto argument = [&](unsigned index) {
    return unshare_expr(gimple_call_arg(directive, *first + index));
  };
  if (TREE_CODE(argument(1)) != ADDR_EXPR) return false;
  const std::string list = names.of(TREE_OPERAND(argument(1), 0));
  tree type = build_function_type_list(ptr_type_node, const_ptr_type_node, unsigned_type_node,
                                       unsigned_type_node, size_type_node, const_ptr_type_node,
                                       const_ptr_type_node, const_ptr_type_node,
                                       const_ptr_type_node, NULL_TREE);
  gcall* call = gimple_build_call(registration_function(GANGWAY_MAP_HOOK, type), 8, file,
                                  build_int_cst(unsigned_type_node, line),
                                  build_int_cst(unsigned_type_node, flags), argument(0),
                                  argument(1), argument(2), argument(3),
                                  build_string_literal(list.size() + 1, list.c_str()));
  gimple_call_set_lhs(call, make_ssa_name(ptr_type_node, call));
  gimple_set_location(call, gimple_location(directive));
  gsi_insert_before(&at, call, GSI_SAME_STMT);
  gimple_call_set_arg(directive, *first + 3, gimple_call_lhs(call));
  update_stmt(directive);
  return true;
}

void bracket(gimple_stmt_iterator& at, location_t location, const EntryNames& names) {
  const gimple* directive = gsi_stmt(at);
  unsigned flags = 0;
  if (role_of(directive) == Role::launch)
    flags = image::directive_launches |
            (capturing_directives.contains(get_pure_location(location)) ? image::directive_captures
                                                                        : 0U);
  noted_launch |= flags != 0;
  if (role_of(directive) == Role::data_start) flags = image::directive_opens_data;
  if (role_of(directive) == Role::data_end) flags = image::directive_closes_data;
  if (symbol_name(gimple_call_fndecl(directive)).starts_with("GOACC_"))
    flags |= image::directive_is_openacc;
  const expanded_location place = expand_location(
      LOCATION_LOCUS(location) != UNKNOWN_LOCATION ? location
                                                   : DECL_SOURCE_LOCATION(current_function_decl));
  const char* name = place.file ? remap_debug_filename(place.file) : "";
  tree file = build_string_literal(strlen(name) + 1, name);
  if (!pass_kinds_through_hook(at, file, place.line, flags, names))
    gsi_insert_before(&at, call_hook(directive, file, place.line, flags), GSI_SAME_STMT);
  gcall* after = gimple_build_call(
      registration_function(GANGWAY_END_HOOK, build_function_type_list(void_type_node, NULL_TREE)),
      0);
  gimple_set_location(after, gimple_location(directive));
  if (stmt_ends_bb_p(gsi_stmt(at)))
    gsi_insert_on_edge(find_fallthru_edge(gsi_bb(at)->succs), after);
  else
    gsi_insert_after(&at, after, GSI_NEW_STMT);
}

// The end of a data region has no location of its own, so the walk keeps the open regions.
bool note_directives(function* host) {
  std::optional<EntryNames> names;
  bool has_routine = false;
  auto_bitmap seen;
  std::vector<std::pair<basic_block, std::vector<location_t>>> pending;
  pending.emplace_back(ENTRY_BLOCK_PTR_FOR_FN(host), std::vector<location_t>{});
  while (!pending.empty()) {
    auto [block, open_regions] = std::move(pending.back());
    pending.pop_back();
    for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
      if (opens_openacc_device(gsi_stmt(at))) {
        gsi_insert_before(
            &at, call_hook(gsi_stmt(at), null_pointer_node, 0, image::directive_is_routine),
            GSI_SAME_STMT);
        has_routine = true;
      }
      const Role role = role_of(gsi_stmt(at));
      if (role == Role::none) continue;
      location_t location = gimple_location(gsi_stmt(at));
      if (role == Role::data_start) open_regions.push_back(location);
      if (role == Role::data_end && !open_regions.empty()) {
        location = open_regions.back();
        open_regions.pop_back();
      }
      if (!names) names.emplace(host);
      bracket(at, location, *names);
    }
    for (edge out : block->succs)
      if (bitmap_set_bit(seen, out->dest->index)) pending.emplace_back(out->dest, open_regions);
  }
  return names.has_value() || has_routine;
}

}  // namespace

void note_firstprivate_copy(location_t directive) {
  capturing_directives.insert(get_pure_location(directive));
}

bool has_noted_launch() { return noted_launch; }

bool is_launch_note(const gimple* statement) {
  if (!calls(statement, GANGWAY_DIRECTIVE_HOOK) && !calls(statement, GANGWAY_MAP_HOOK))
    return false;
  tree flags = gimple_call_arg(statement, flags_argument);
  return tree_fits_uhwi_p(flags) && (tree_to_uhwi(flags) & image::directive_launches) != 0;
}

void allow_chain(gcall* launch_note) {
  const auto flags = tree_to_uhwi(gimple_call_arg(launch_note, flags_argument));
  gimple_call_set_arg(launch_note, flags_argument,
                      build_int_cstu(unsigned_type_node, flags | image::directive_chains));
}

gcall* build_end_of_chain() {
  return call_hook(nullptr, null_pointer_node, 0, image::directive_ends_chain);
}

bool keeps_order_of_launches(const gcall* call) {
  const Role role = role_of(call);
  constexpr std::array quiet{
      GANGWAY_DIRECTIVE_HOOK, GANGWAY_MAP_HOOK,         GANGWAY_END_HOOK,
      GANGWAY_READ_HOOK,      GANGWAY_ALLOCATABLE_HOOK, GANGWAY_REFRESH_HOOK,
      GANGWAY_SECTION_HOOK,   GANGWAY_STAND_IN_HOOK,    GANGWAY_INNER_PART_HOOK,
      "acc_is_present",       "omp_target_is_present",  "omp_get_default_device"};
  return (role != Role::none && role != Role::other) ||
         std::ranges::any_of(quiet, [&](const char* name) { return calls(call, name); });
}

opt_pass* make_directive_notes_pass() {
  return new FunctionPass("gangway_notes", [](function* host) {
    if (!note_directives(host)) return 0;
    gsi_commit_edge_inserts();
    mark_virtual_operands_for_renaming(host);
    cgraph_edge::rebuild_edges();
    return TODO_update_ssa_only_virtuals;
  });
}

}  // namespace gangway::plugin
