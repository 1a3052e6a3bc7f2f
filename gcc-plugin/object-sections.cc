// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/object-sections.h"

#include "gcc-plugin/trees.h"
#include "nvptx-target/driver/object-format.h"

// clang-format off
#include "opts.h"
#include "output.h"
#include "toplev.h"
// clang-format on

namespace gangway::plugin {
namespace {

bool calls_device_api() {
  cgraph_node* node = nullptr;
  FOR_EACH_FUNCTION(node) {
    if (node->definition || !TREE_PUBLIC(node->decl)) continue;
    const std::string name = symbol_name(node->decl);
    for (const char* prefix : {"acc_", "GOACC_", "GOMP_target", "omp_target_"}) {
      if (name.starts_with(prefix)) return true;
    }
    if (name.starts_with("omp_") && name.find("device") != std::string::npos) return true;
  }
  return false;
}

// Differs between any two units of a program, and is the same each time that one is compiled.
std::string unit_name(const std::string& ir_text) {
  std::string identity = ir_text + lbasename(main_input_filename);
  symtab_node* node = nullptr;
  FOR_EACH_DEFINED_SYMBOL(node) {
    if (TREE_PUBLIC(node->decl)) identity += symbol_name(node->decl);
  }
  return std::to_string(driver::stable_hash(identity));
}

// In the form of COLLECT_GCC_OPTIONS.  GCC passes on those of -foffload-options to mkoffload.
std::string options_for_mkoffload() {
  // Another target's mkoffload may see the object too, and wants one programming model named.
  std::string options = "'-foffload-abi=lp64' '-fopenmp'";
  for (const cl_decoded_option& option :
       std::span(save_decoded_options, save_decoded_options_count)) {
    if (option.opt_index != OPT_foffload_options_) continue;
    options += " '-foffload-options=";
    for (const char c : std::string_view(option.arg)) {
      options += c == '\'' ? std::string(R"('\'')") : std::string(1, c);
    }
    options += '\'';
  }
  return options;
}

// Goes straight to the assembly, so that it is in the object under -flto too.
void write_excluded_section(const char* name, const std::string& text) {
  section* const previous = in_section;
  switch_to_section(get_section(name, SECTION_DEBUG | SECTION_EXCLUDE, nullptr));
  assemble_string(text.c_str(), static_cast<int>(text.size() + 1));
  switch_to_section(previous != nullptr ? previous : text_section);
}

void require_registration() {
  fputs("\t.pushsection .gangway.guard, \"aR\"\n", asm_out_file);
  fputs("\t.hidden " GANGWAY_LINK_GUARD "\n", asm_out_file);
  fputs("\t.long " GANGWAY_LINK_GUARD " - .\n", asm_out_file);
  fputs("\t.popsection\n", asm_out_file);
}

std::uintptr_t size_word(tree decl) {
  if (!VAR_P(decl)) return 0;
  const bool link = lookup_attribute("omp declare target link", DECL_ATTRIBUTES(decl)) != nullptr;
  return tree_to_uhwi(DECL_SIZE_UNIT(decl)) | (link ? driver::link_bit : 0);
}

// The members of a driver::HostTableEntry.
using Row = std::array<tree, 3>;

tree word(std::uintptr_t value) { return build_int_cstu(ptr_type_node, value); }

Row row_of(const std::string& unit, const HostEntry& entry) {
  TREE_ADDRESSABLE(entry.decl) = 1;
  return {word(driver::stable_hash(driver::qualified_key(unit, entry.key))),
          build_fold_addr_expr_with_type(entry.decl, ptr_type_node), word(size_word(entry.decl))};
}

// It is a variable, and not assembly, because link-time optimisation renames and moves what it
// points to.
void define_host_table(const std::vector<Row>& rows) {
  vec<constructor_elt, va_gc>* words = nullptr;
  for (const Row& row : rows) {
    for (tree member : row) CONSTRUCTOR_APPEND_ELT(words, NULL_TREE, member);
  }
  tree type = build_array_type_nelts(ptr_type_node, words->length());
  tree table = build_decl(UNKNOWN_LOCATION, VAR_DECL, get_identifier(".gangway_host_table"), type);
  TREE_STATIC(table) = DECL_ARTIFICIAL(table) = DECL_IGNORED_P(table) = DECL_PRESERVE_P(table) = 1;
  DECL_ATTRIBUTES(table) = tree_cons(get_identifier("retain"), NULL_TREE, NULL_TREE);
  // More alignment would leave gaps between the tables of two objects.
  DECL_USER_ALIGN(table) = 1;
  SET_DECL_ALIGN(table, TYPE_ALIGN(ptr_type_node));
  DECL_INITIAL(table) = build_constructor(type, words);
  TREE_STATIC(DECL_INITIAL(table)) = 1;
  set_decl_section_name(table, GANGWAY_HOST_TABLE_SECTION);
  varpool_node::finalize_decl(table);
  if (varpool_node* node = varpool_node::get(table); !node->analyzed) node->analyze();
}

}  // namespace

tree registration_function(const char* symbol, tree type) {
  tree name = get_identifier(symbol);
  if (symtab_node* known = symtab_node::get_for_asmname(name)) return known->decl;
  tree decl = build_fn_decl(symbol, type);
  SET_DECL_ASSEMBLER_NAME(decl, name);
  DECL_ATTRIBUTES(decl) = tree_cons(get_identifier("leaf"), NULL_TREE, NULL_TREE);
  DECL_VISIBILITY(decl) = VISIBILITY_HIDDEN;
  DECL_VISIBILITY_SPECIFIED(decl) = 1;
  cgraph_node::get_create(decl);
  return decl;
}

std::string host_key(tree decl) {
  return std::string(TREE_PUBLIC(decl) ? "" : driver::local_key_prefix) + symbol_name(decl);
}

// GCC raises these two flags whenever it meets offloaded code, and has no plugin event between the
// last time that it may do so and their use.  These hooks are called at just those points.
void suppress_gcc_offloading() {
  static const auto finalize_early_debug = lang_hooks.finalize_early_debug;
  lang_hooks.finalize_early_debug = [] {
    flag_generate_offload = 0;
    finalize_early_debug();
  };
  static const auto lto_start = targetm.asm_out.lto_start;
  targetm.asm_out.lto_start = [] {
    g->have_offload = false;
    lto_start();
  };
}

void write_object_sections(const std::string& ir_text, const std::vector<HostEntry>& regions,
                           const std::vector<HostEntry>& static_data) {
  vec_safe_truncate(offload_funcs, 0);
  vec_safe_truncate(offload_vars, 0);
  std::vector<HostEntry> entries = regions;
  entries.insert(entries.end(), static_data.begin(), static_data.end());
  const bool needs_runtime = !regions.empty() || calls_device_api();
  if (!needs_runtime && entries.empty() && !g->have_offload) return;

  const std::string unit = unit_name(ir_text);
  write_excluded_section(driver::ir_section, unit + "\n" + ir_text);
  write_excluded_section(driver::options_section, options_for_mkoffload());
  std::vector<Row> rows;
  for (const HostEntry& entry : entries) rows.push_back(row_of(unit, entry));
  if (!rows.empty()) define_host_table(rows);
  if (needs_runtime) require_registration();
}

// GCC's own list of regions stays, since its code for a reverse offload looks there.
void write_unmet_requirements(unsigned clauses) {
  write_excluded_section(driver::options_section, options_for_mkoffload());
  define_host_table({{word(driver::unmet_requirements_key), word(0), word(clauses)}});
  require_registration();
}

}  // namespace gangway::plugin
