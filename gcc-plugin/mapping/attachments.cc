// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/mapping/attachments.h"

#include "gcc-plugin/gimple/clauses.h"
#include "gcc-plugin/gimple/emitter.h"
#include "gcc-plugin/gimple/statements.h"
#include "gcc-plugin/gimple/structures.h"
#include "gcc-plugin/object-sections.h"
#include "gcc-plugin/trees.h"
#include "nvptx-target/image/registration.h"

namespace gangway::plugin {
namespace {

bool maps_structure(tree clause) {
  return is_map(clause, {GOMP_MAP_STRUCT}) ||
         (maps_data(clause) &&
          RECORD_OR_UNION_TYPE_P(strip_array_types(TREE_TYPE(OMP_CLAUSE_DECL(clause)))));
}

bool may_be_empty(tree clause) {
  return clause && (maps_data(clause) || is_map(clause, {GOMP_MAP_RELEASE, GOMP_MAP_DELETE})) &&
         !DECL_P(OMP_CLAUSE_DECL(clause)) && OMP_CLAUSE_SIZE(clause) &&
         !integer_nonzerop(OMP_CLAUSE_SIZE(clause));
}

bool is_section_in_c(tree clause) {
  return may_be_empty(clause) && OMP_CLAUSE_MAP_MAYBE_ZERO_LENGTH_ARRAY_SECTION(clause);
}

bool is_structured(gomp_target* directive) {
  return is_offloaded(directive) || gimple_omp_body(directive) != nullptr;
}

void when_enabled(Emitter& out, const gimple* directive, const std::function<void()>& emit) {
  tree condition = find_clause(directive, OMP_CLAUSE_IF);
  if (!condition) return emit();
  out.when(compare(NE_EXPR, OMP_CLAUSE_IF_EXPR(condition), integer_zero_node), emit);
}

// The clauses for one member pointer and what it leads to.
struct Attachment {
  tree clause;
  tree descriptor;  // in Fortran; else null
  tree section;     // null unless it may be empty
};

std::vector<Attachment> attachments_of(const gimple* directive) {
  std::vector<Attachment> attachments;
  const std::vector<tree> clauses = clauses_of(directive);
  // Later versions move those of a region to the end.
  const bool follows_its_section = BUILDING_GCC_MAJOR < 13 || !is_gimple_omp_offloaded(directive);
  for (size_t i = 0; i < clauses.size(); ++i) {
    if (!attaches_member(clauses[i])) continue;
    const auto before = [&](size_t distance) {
      return i >= distance ? clauses[i - distance] : NULL_TREE;
    };
    const bool has_descriptor = is_map(before(1), {GOMP_MAP_TO_PSET});
    tree section = follows_its_section ? before(has_descriptor ? 2 : 1) : NULL_TREE;
    attachments.push_back({clauses[i], has_descriptor ? before(1) : NULL_TREE,
                           may_be_empty(section) ? section : NULL_TREE});
  }
  return attachments;
}

// Emits a directive with what has to run around it.
class Repair {
 public:
  Repair(Emitter& out, gomp_target* directive)
      : out_(out), directive_(directive), kind_(gimple_omp_target_kind(directive)) {}

  void emit() {
    const std::vector<Attachment> attachments = attachments_of(directive_);
    for (const Attachment& attachment : attachments)
      if (lang_GNU_Fortran() && attachment.section) skip_if_empty(attachment.section);
    if (is_structured(directive_)) {
      const bool maps_parent = std::ranges::any_of(clauses_of(directive_), maps_structure);
      for (const Attachment& attachment : attachments) attach_within(attachment, maps_parent);
      return out_.add(directive_);
    }
    for (tree clause : clauses_of(directive_))
      if (is_section_in_c(clause)) skip_if_empty(clause);
    const bool enters = kind_ == GF_OMP_TARGET_KIND_OACC_ENTER_DATA;
    if (enters) out_.add(directive_);
    for (const Attachment& attachment : attachments) emit_alone(attachment);
    if (!enters) out_.add(directive_);
  }

 private:
  tree is_present(tree address) {
    tree type =
        build_function_type_list(integer_type_node, ptr_type_node, size_type_node, NULL_TREE);
    return compare(NE_EXPR,
                   out_.call(library_function("acc_is_present", type), {address, size_one_node}),
                   integer_zero_node);
  }

  static tree has_bytes(tree section) {
    return compare(NE_EXPR, OMP_CLAUSE_SIZE(section), integer_zero_node);
  }

  // Whether the pointer leads to something on the device, and is there itself.
  void when_needed(const Attachment& attachment, bool has_parent,
                   const std::function<void()>& emit) {
    tree member = unshare_expr(OMP_CLAUSE_DECL(attachment.clause));
    tree pointer = POINTER_TYPE_P(TREE_TYPE(member)) ? member : data_of(member);
    when_enabled(out_, directive_, [&] {
      tree is_needed = create_tmp_var(boolean_type_node);
      out_.assign(is_needed, compare(NE_EXPR, pointer, null_pointer_node));
      const auto require_present = [&](tree condition, tree address) {
        out_.when(fold_build2(TRUTH_AND_EXPR, boolean_type_node, is_needed, condition),
                  [&] { out_.assign(is_needed, is_present(address)); });
      };
      if (attachment.section) {
        require_present(invert_truthvalue(has_bytes(attachment.section)),
                        fold_build_pointer_plus(pointer, OMP_CLAUSE_SIZE(attachment.clause)));
      }
      if (!has_parent && !lang_GNU_Fortran() && pointer_to_parent(attachment.clause))
        require_present(boolean_true_node, build_fold_addr_expr(member));
      out_.when(is_needed, emit);
    });
  }

  // libgomp passes over a clause whose address is null.  `choose` emits the code that gives it one.
  void make_optional(tree clause, const std::function<void(const std::function<void()>&)>& choose) {
    tree item = OMP_CLAUSE_DECL(clause);
    tree address = create_tmp_var(build_pointer_type(TREE_TYPE(item)));
    out_.assign(address, null_pointer_node);
    choose([&] { out_.assign(address, build_fold_addr_expr(unshare_expr(item))); });
    OMP_CLAUSE_DECL(clause) = build_simple_mem_ref(address);
  }

  // The size of a component that is not allocated is anything.
  void skip_if_empty(tree section) {
    tree start = out_.value(build_fold_addr_expr(unshare_expr(OMP_CLAUSE_DECL(section))));
    tree bytes = create_tmp_var(sizetype);
    out_.assign(bytes, size_zero_node);
    out_.when(compare(NE_EXPR, start, null_pointer_node),
              [&] { out_.assign(bytes, OMP_CLAUSE_SIZE(section)); });
    OMP_CLAUSE_SIZE(section) = bytes;
    OMP_CLAUSE_MAP_MAYBE_ZERO_LENGTH_ARRAY_SECTION(section) = 0;
    make_optional(section, [&](const auto& keep) { out_.when(has_bytes(section), keep); });
  }

  // libgomp goes by the order of the clauses, and C's may have the structure last.
  void attach_within(const Attachment& attachment, bool maps_parent) {
    make_optional(attachment.clause, [&](const auto& keep) {
      when_needed(attachment, maps_parent || is_offloaded(directive_), keep);
    });
    if (lang_GNU_Fortran()) return;
    remove_clauses(clause_chain(directive_),
                   [&](tree clause) { return clause == attachment.clause; });
    append_clause(directive_, attachment.clause);
  }

  void emit_alone(const Attachment& attachment) {
    gomp_target* alone = gimple_build_omp_target(nullptr, kind_, NULL_TREE);
    const auto is_its = [&](tree clause) {
      return clause == attachment.clause || clause == attachment.descriptor;
    };
    for (tree clause : remove_clauses(clause_chain(directive_), is_its))
      append_clause(alone, clause);
    for (tree clause : clauses_of(directive_)) {
      if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_ASYNC || OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_WAIT)
        append_clause(alone, copy_node(clause));
    }
    when_needed(attachment, /*has_parent=*/false, [&] { out_.add(alone); });
  }

  Emitter& out_;
  gomp_target* directive_;
  const int kind_;
};

// GCC looks `p` up for `p->a[0:n]`, and then crashes unless the directive is a region.
void drop_lookups(gomp_target* data) {
  std::unordered_set<tree> lookups;
  for (tree clause : clauses_of(data)) {
    tree pointer = OMP_CLAUSE_CHAIN(clause);
    if (is_lookup(clause) && is_map(pointer, {GOMP_MAP_FIRSTPRIVATE_POINTER}))
      lookups.insert({clause, pointer});
  }
  remove_clauses(clause_chain(data), [&](tree clause) { return lookups.contains(clause); });
}

// The descriptor, if the clause is for that of a `declare` array.
tree declared_allocatable(tree clause) {
  tree variable = is_map(clause, {GOMP_MAP_TO_PSET}) ? named_variable(clause) : NULL_TREE;
  return variable && is_global_var(variable) && is_declared_on_device(variable) &&
                 !has_attribute(variable, "omp declare target link") && is_allocatable(variable)
             ? variable
             : NULL_TREE;
}

// The runtime keeps such a descriptor up to date, and libgomp 12 aborts if asked to enter one.
void watch_allocatables(Emitter& out, gomp_target* directive) {
  const int kind = gimple_omp_target_kind(directive);
  for (tree clause : clauses_of(directive)) {
    tree descriptor = declared_allocatable(clause);
    if (!descriptor) continue;
    when_enabled(out, directive, [&] {
      out.call(memory_hook(GANGWAY_ALLOCATABLE_HOOK),
               {build_fold_addr_expr(descriptor), DECL_SIZE_UNIT(descriptor)});
    });
    tree pointer = OMP_CLAUSE_CHAIN(clause);
    if (kind == GF_OMP_TARGET_KIND_OACC_ENTER_DATA && is_map(pointer, {GOMP_MAP_POINTER}))
      remove_clauses(clause_chain(directive),
                     [&](tree other) { return other == clause || other == pointer; });
  }
}

bool needs_repair(gomp_target* directive) {
  return std::ranges::any_of(clauses_of(directive), [&](tree clause) {
    return attaches_member(clause) || declared_allocatable(clause) ||
           (is_section_in_c(clause) && !is_structured(directive));
  });
}

}  // namespace

tree pointer_to_parent(tree clause) {
  tree item = OMP_CLAUSE_DECL(clause);
  if (TREE_CODE(item) != COMPONENT_REF) return NULL_TREE;
  while (TREE_CODE(item) == COMPONENT_REF) item = TREE_OPERAND(item, 0);
  return TREE_CODE(item) == MEM_REF || TREE_CODE(item) == INDIRECT_REF ? root_of(item) : NULL_TREE;
}

bool attaches_member(tree clause) {
  return is_map(clause, {GOMP_MAP_ATTACH, GOMP_MAP_DETACH, GOMP_MAP_FORCE_DETACH}) &&
         TREE_CODE(OMP_CLAUSE_DECL(clause)) == COMPONENT_REF;
}

void repair_attachments(gimple_seq* body) {
  StatementSet done;
  walk(body, [&](gimple_stmt_iterator& at) {
    auto* directive = dyn_cast<gomp_target*>(gsi_stmt(at));
    if (!directive || !done.insert(directive).second) return true;
    if (!is_offloaded(directive) && is_structured(directive)) drop_lookups(directive);
    if (!is_gimple_omp_oacc(directive) || !needs_repair(directive)) return true;
    gbind* around = make_bind();
    gsi_replace(&at, around, false);
    const Temporaries temporaries(around);
    Emitter out(gimple_location(directive));
    watch_allocatables(out, directive);
    Repair(out, directive).emit();
    gimple_bind_set_body(around, out.take());
    for_each_statement(gimple_bind_body(around), [&](gimple* made) { done.insert(made); },
                       {directive});
    return true;
  });
}

}  // namespace gangway::plugin
