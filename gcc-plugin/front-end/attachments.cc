// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/front-end/attachments.h"

#include "gcc-plugin/front-end/expressions.h"
#include "gcc-plugin/front-end/holders.h"
#include "gcc-plugin/gcc-versions.h"
#include "gcc-plugin/gimple/device-queries.h"
#include "gcc-plugin/gimple/emitter.h"
#include "gcc-plugin/gimple/structures.h"
#include "nvptx-target/image/registration.h"

namespace gangway::plugin {
namespace {

enum class Role { none, region, data, enter, exit, update };

Role role_of(tree node) {
  switch (TREE_CODE(node)) {
    case OACC_KERNELS:
    case OACC_PARALLEL:
    case OACC_SERIAL:
    case OMP_TARGET: return Role::region;
    case OACC_DATA:
    case OMP_TARGET_DATA: return Role::data;
    case OACC_ENTER_DATA:
    case OMP_TARGET_ENTER_DATA: return Role::enter;
    case OACC_EXIT_DATA:
    case OMP_TARGET_EXIT_DATA: return Role::exit;
    case OACC_UPDATE: return Role::update;
    default: return Role::none;
  }
}

bool is_openacc(tree directive) {
  return std::string_view(get_tree_code_name(TREE_CODE(directive))).starts_with("oacc");
}

// The clauses that say whether, where and when a directive acts.
bool is_control(tree clause) {
  const omp_clause_code code = OMP_CLAUSE_CODE(clause);
  return std::ranges::count(host_conditions, code) != 0 || code == OMP_CLAUSE_DEVICE ||
         code == OMP_CLAUSE_ASYNC || code == OMP_CLAUSE_WAIT;
}

// The values that one item has before its directive.
struct Link {
  const StoredPointer& item;
  tree slot;    // the pointer's address
  tree target;  // where the section starts
  tree bias;    // from where the pointer points
  tree is_needed;
  tree is_new;  // whether a descriptor's data is about to get device memory
};

class Rewriter {
 public:
  Rewriter(tree directive, std::vector<StoredPointer> items)
      : directive_(directive),
        role_(role_of(directive)),
        location_(EXPR_LOCATION(directive)),
        items_(std::move(items)),
        out_(location_) {}

  // Gives what takes the directive's place.
  tree rewrite() {
    for (tree clause : controls())
      OMP_CLAUSE_OPERAND(clause, 0) = out_.value(OMP_CLAUSE_OPERAND(clause, 0));
    is_offloading_ = out_.value(is_offloading(*clause_chain(directive_)));
    device_ = out_.value(device_number(*clause_chain(directive_), is_openacc(directive_)));
    for (const StoredPointer& item : items_) links_.push_back(map_section(item));
    switch (role_) {
      case Role::region: attach_in_region(); break;
      case Role::data: attach_in_inner_construct(); break;
      case Role::enter: attach_afterwards(); break;
      case Role::exit: detach_beforehand(); break;
      default: out_.run(directive_);
    }
    return out_.finish();
  }

 private:
  [[nodiscard]] std::vector<tree> controls() const {
    std::vector<tree> clauses = clauses_in(*clause_chain(directive_));
    std::erase_if(clauses, std::not_fn(is_control));
    return clauses;
  }

  // Another directive of the same kind, on the same device and queue.
  [[nodiscard]] tree companion(std::vector<tree> clauses) const {
    for (tree clause : controls()) clauses.push_back(copy_node(clause));
    return build_directive(TREE_CODE(directive_), clauses, location_);
  }

  void add(tree clause) const { append_clause(clause_chain(directive_), clause); }

  Link map_section(const StoredPointer& item) {
    tree slot = out_.value(build_fold_addr_expr(item.pointer));
    tree pointer = out_.value(build_fold_indirect_ref(slot));
    tree is_set = compare(NE_EXPR, pointer, null_pointer_node);
    if (!item.has_section()) {
      tree is_needed = both(both(is_offloading_, is_set), is_present(pointer, device_));
      return {item, slot, pointer, size_zero_node, out_.value(is_needed), boolean_false_node};
    }

    tree clause = item.clause;
    tree section = OMP_CLAUSE_DECL(clause);
    tree element = strip_array_types(TREE_TYPE(section));
    tree target =
        out_.value(fold_convert(build_pointer_type(element), build_fold_addr_expr(section)));
    tree bytes =
        fold_convert(sizetype, OMP_CLAUSE_SIZE(clause) ?: TYPE_SIZE_UNIT(TREE_TYPE(section)));
    // The size of a component that is not allocated is anything.
    if (lang_GNU_Fortran()) bytes = fold_build3(COND_EXPR, sizetype, is_set, bytes, size_zero_node);
    bytes = out_.value(bytes);
    tree has_bytes = compare(NE_EXPR, bytes, size_zero_node);
    tree start = lang_GNU_Fortran() ? out_.value(null_unless(has_bytes, target)) : target;
    OMP_CLAUSE_DECL(clause) = build1(INDIRECT_REF, element, start);
    OMP_CLAUSE_SIZE(clause) = bytes;
    add(clause);

    tree bias = out_.value(
        size_binop(MINUS_EXPR, fold_convert(sizetype, target), fold_convert(sizetype, pointer)));
    tree is_mapped = is_map(clause, {GOMP_MAP_IF_PRESENT}) ? boolean_false_node : has_bytes;
    tree is_needed = out_.value(both(
        both(is_offloading_, is_set),
        fold_build2(TRUTH_ORIF_EXPR, boolean_type_node, is_mapped, is_present(target, device_))));
    const bool may_be_new = item.member != item.pointer && role_ != Role::exit &&
                            role_ != Role::update && !is_map(clause, {GOMP_MAP_FORCE_PRESENT});
    tree is_new = may_be_new
                      ? out_.value(both(is_needed, invert_truthvalue(is_present(target, device_))))
                      : boolean_false_node;
    return {item, slot, target, bias, is_needed, is_new};
  }

  // libgomp writes a pointer only for its first attachment, and never the rest of a descriptor.
  void refresh(Block& out, const Link& link) const {
    tree bytes = fold_convert(size_type_node, TYPE_SIZE_UNIT(TREE_TYPE(link.item.member)));
    out.run_if(link.is_needed,
               library_call(GANGWAY_REFRESH_HOOK, void_type_node,
                            {link.slot, bytes, link.target,
                             fold_convert(integer_type_node, link.is_new), device_}));
  }

  tree entry(Block& out, gomp_map_kind kind, const Link& link, tree condition) const {
    return build_optional_map(kind, out.value(null_unless(condition, link.slot)), link.bias,
                              location_);
  }

  [[nodiscard]] tree can_attach(const Link& link) const {
    return both(link.is_needed, is_present(link.slot, device_));
  }

  void attach_in_region() {
    for (const Link& link : links_) refresh(out_, link);
    Holders holders(directive_, items_, out_, is_offloading_, device_);
    for (const Link& link : links_) {
      const bool is_reached = holders.map_way_to(link.item.member);
      add(entry(out_, GOMP_MAP_ATTACH, link, is_reached ? link.is_needed : can_attach(link)));
    }
    holders.finish();
    out_.run(directive_);
  }

  void attach_in_inner_construct() {
    join_named_members();
    Block inside(location_);
    std::vector<tree> entries;
    for (const Link& link : links_) {
      refresh(inside, link);
      entries.push_back(entry(inside, GOMP_MAP_ATTACH, link, can_attach(link)));
    }
    tree inner = companion(entries);
    OMP_BODY(inner) = OMP_BODY(directive_);
    inside.run(inner);
    OMP_BODY(directive_) = inside.finish();
    out_.run(directive_);
  }

  void attach_afterwards() {
    join_named_members();
    // With dependences, it would be deferred.
    remove_clauses(clause_chain(directive_),
                   [](tree clause) { return OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_NOWAIT; });
    out_.run(directive_);
    for (const Link& link : links_) {
      refresh(out_, link);
      out_.run_if(
          can_attach(link),
          companion({build_optional_map(GOMP_MAP_ATTACH, link.slot, link.bias, location_)}));
    }
  }

  // libgomp ends the program for a pointer that is not attached, and in OpenACC for a null entry.
  void detach_beforehand() {
    join_named_members();
    tree finalize = omp_find_clause(*clause_chain(directive_), OMP_CLAUSE_FINALIZE);
    for (const Link& link : links_) {
      tree is_attached =
          both(is_offloading_,
               compare(NE_EXPR,
                       library_call(GANGWAY_ATTACHED_HOOK, integer_type_node, {link.slot, device_}),
                       integer_zero_node));
      if (!is_openacc(directive_)) {
        add(entry(out_, GOMP_MAP_DETACH, link, is_attached));
        continue;
      }
      std::vector clauses{build_optional_map(GOMP_MAP_DETACH, link.slot, link.bias, location_)};
      if (finalize) clauses.push_back(copy_node(finalize));
      out_.run_if(is_attached, companion(clauses));
    }
    out_.run(directive_);
  }

  void join_named_members() const {
    for (const StoredPointer& item : items_) {
      gomp_map_kind kind = GOMP_MAP_TO;
      if (role_ == Role::exit)
        kind = is_map(item.clause, {GOMP_MAP_DELETE}) ? GOMP_MAP_DELETE : GOMP_MAP_RELEASE;
      if (item.has_section()) map_with_siblings(directive_, item.member, kind);
    }
  }

  tree directive_;
  Role role_;
  location_t location_;
  std::vector<StoredPointer> items_;
  std::vector<Link> links_;
  Block out_;
  tree is_offloading_ = NULL_TREE;
  tree device_ = NULL_TREE;
};

// For OpenMP's regions the C++ front end has rules of its own about `this` and about lambdas.
bool is_left_to_front_end(tree directive, tree member) {
  tree root = root_variable(member);
  if (!root || is_closure(TREE_TYPE(holder_of(member)))) return true;
  return TREE_CODE(directive) == OMP_TARGET && lang_GNU_CXX() &&
         (is_this(root) || DECL_ARTIFICIAL(root) || DECL_HAS_VALUE_EXPR_P(root));
}

}  // namespace

void rewrite_attachments(tree* body) {
  std::vector<tree*> directives;
  hash_set<tree> visited;
  walk_nodes(body, [&](tree& node) {
    if (visited.add(node)) return false;
    if (role_of(node) != Role::none) directives.push_back(&node);
    return true;
  });

  VariableSet parents;
  std::vector<tree> regions;
  // Each is rewritten before what holds it, which may move its place.
  std::ranges::reverse(directives);
  for (tree* place : directives) {
    tree directive = *place;
    std::vector<StoredPointer> items = take_stored_pointers(
        directive, [&](tree member) { return is_left_to_front_end(directive, member); });
    if (role_of(directive) == Role::region) {
      regions.push_back(directive);
    } else {
      for (const StoredPointer& item : items)
        if (tree pointer = pointer_to_parent(item.member)) parents.insert(pointer);
    }
    if (!items.empty()) *place = Rewriter(directive, std::move(items)).rewrite();
  }
  for (tree region : regions) map_parents(region, parents);
}

}  // namespace gangway::plugin
