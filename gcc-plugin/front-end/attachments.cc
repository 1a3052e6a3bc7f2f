// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/front-end/attachments.h"

#include "gcc-plugin/front-end/expressions.h"
#include "gcc-plugin/front-end/holders.h"
#include "gcc-plugin/gimple/device-queries.h"
#include "gcc-plugin/gimple/emitter.h"
#include "gcc-plugin/gimple/structures.h"
#include "nvptx-target/image/registration.h"

namespace gangway::plugin {
namespace {

enum class Role { none, region, data, enter, exit, update };

Role role_of(tree node) {
  if (is_compute_construct(node)) return Role::region;
  switch (TREE_CODE(node)) {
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

tree bytes_of(tree place) { return fold_convert(size_type_node, TYPE_SIZE_UNIT(TREE_TYPE(place))); }

// libgomp writes a pointer only for its first attachment, and never the rest of a descriptor.
tree refreshing_call(tree slot, tree member, tree target, tree is_new, tree device) {
  return library_call(
      GANGWAY_REFRESH_HOOK, void_type_node,
      {slot, bytes_of(member), target, fold_convert(integer_type_node, is_new), device});
}

// The values that one item has before its directive.
struct Link {
  const StoredPointer& item;
  tree slot;        // the pointer's address
  tree target;      // where the section starts
  tree bias;        // from where the pointer points
  tree is_needed;   // whether to attach it, if it is on the device
  tree has_target;  // whether `target` will be on the device
  tree is_new;      // whether a descriptor's data is about to get device memory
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
    keep_controls(directive_, out_);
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
  // Another directive of the same kind, on the same device and queue.
  [[nodiscard]] tree companion(std::vector<tree> clauses) const {
    for (tree clause : controls_of(directive_)) clauses.push_back(copy_node(clause));
    if (tree finalize = omp_find_clause(*clause_chain(directive_), OMP_CLAUSE_FINALIZE))
      clauses.push_back(copy_node(finalize));
    return build_directive(TREE_CODE(directive_), clauses, location_);
  }

  void add(tree clause) const { append_clause(clause_chain(directive_), clause); }

  Link map_section(const StoredPointer& item) {
    // It may be a reference, to which C++ allows no pointer.
    tree type = build_pointer_type(build_pointer_type(TREE_TYPE(TREE_TYPE(item.pointer))));
    tree slot = out_.value(fold_convert(type, build_fold_addr_expr(item.pointer)));
    tree pointer = out_.value(build_fold_indirect_ref(slot));
    tree is_set = compare(NE_EXPR, pointer, null_pointer_node);
    if (!item.has_section()) {
      tree can_ask = role_ == Role::exit ? boolean_false_node : both(is_offloading_, is_set);
      tree is_there = out_.value(both(can_ask, is_present(pointer, device_)));
      // It may be attached to a section that starts further on.
      tree is_needed = out_.value(both(can_ask, either(is_there, is_attached(slot))));
      return {item, slot, pointer, size_zero_node, is_needed, is_there, boolean_false_node};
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
    const bool attaches = role_ != Role::exit && role_ != Role::update;
    tree is_needed = attaches ? out_.value(both(both(is_offloading_, is_set),
                                                either(is_mapped, is_present(target, device_))))
                              : boolean_false_node;
    const bool may_be_new =
        item.member != item.pointer && !is_map(clause, {GOMP_MAP_FORCE_PRESENT});
    tree is_new = may_be_new
                      ? out_.value(both(is_needed, invert_truthvalue(is_present(target, device_))))
                      : boolean_false_node;
    return {item, slot, target, bias, is_needed, is_needed, is_new};
  }

  void refresh(Block& out, const Link& link) const {
    out.run_if(link.has_target,
               refreshing_call(link.slot, link.item.member, link.target, link.is_new, device_));
  }

  tree entry(Block& out, gomp_map_kind kind, const Link& link, tree condition) const {
    return build_optional_map(kind, out.value(null_unless(condition, link.slot)), link.bias,
                              location_);
  }

  [[nodiscard]] tree can_attach(const Link& link) const {
    return both(link.is_needed, is_present(link.slot, device_));
  }

  [[nodiscard]] tree is_attached(tree slot) const {
    tree answer = library_call(GANGWAY_ATTACHED_HOOK, integer_type_node, {slot, device_});
    return both(is_offloading_, compare(NE_EXPR, answer, integer_zero_node));
  }

  // In OpenACC, a member that is mapped without the rest of its structure has a count of its own,
  // which goes up and down with that of its section.
  [[nodiscard]] tree is_mapped_alone(const Link& link) const {
    tree holder = holder_of(link.item.member);
    if (!is_openacc(directive_) || !link.item.has_section() || holder == link.item.member)
      return boolean_false_node;
    tree is_whole = library_call("acc_is_present", integer_type_node,
                                 {build_fold_addr_expr(holder), bytes_of(holder)});
    return both(both(is_offloading_, is_present(link.slot, device_)),
                compare(EQ_EXPR, is_whole, integer_zero_node));
  }

  void attach_in_region() {
    for (const Link& link : links_) refresh(out_, link);
    Holders holders(directive_, items_, out_, is_offloading_, device_);
    for (const Link& link : links_) {
      const bool is_reached = holders.map_way_to(link.item.member);
      if (is_reached && !is_openacc(directive_) && !lang_GNU_Fortran()) {
        // OpenMP has its own rule for an empty section of what is absent.
        tree is_set = compare(NE_EXPR, build_fold_indirect_ref(link.slot), null_pointer_node);
        add(entry(out_, GOMP_MAP_ATTACH_ZERO_LENGTH_ARRAY_SECTION, link, is_set));
      } else {
        add(entry(out_, GOMP_MAP_ATTACH, link, is_reached ? link.is_needed : can_attach(link)));
      }
    }
    holders.finish();
    out_.run(directive_);
  }

  void attach_in_inner_construct() {
    for (const Link& link : links_) join_siblings(link);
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
    std::vector<bool> joined;
    for (const Link& link : links_) joined.push_back(join_siblings(link));
    // With dependences, it would be deferred.
    remove_clauses(clause_chain(directive_),
                   [](tree clause) { return OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_NOWAIT; });
    out_.run(directive_);
    for (size_t i = 0; const Link& link : links_) {
      const std::vector member{link.slot, bytes_of(link.item.member)};
      if (!joined[i++]) {
        out_.run_if(is_mapped_alone(link), library_call("acc_create", ptr_type_node, member));
      } else if (is_openacc(directive_)) {
        out_.run_if(both(is_offloading_, invert_truthvalue(is_mapped_alone(link))),
                    library_call("acc_delete", void_type_node, member));
      }
      refresh(out_, link);
      out_.run_if(
          can_attach(link),
          companion({build_optional_map(GOMP_MAP_ATTACH, link.slot, link.bias, location_)}));
    }
  }

  // libgomp ends the program for a pointer that is not attached, and in OpenACC for a null entry.
  void detach_beforehand() {
    for (const Link& link : links_) {
      if (!is_openacc(directive_)) {
        add(entry(out_, GOMP_MAP_DETACH, link, is_attached(link.slot)));
        continue;
      }
      const auto leave = [&](tree condition, gomp_map_kind kind, tree size) {
        out_.run_if(condition, companion({build_optional_map(kind, link.slot, size, location_)}));
      };
      leave(is_attached(link.slot), GOMP_MAP_DETACH, link.bias);
      leave(is_mapped_alone(link), GOMP_MAP_RELEASE, bytes_of(link.item.member));
    }
    out_.run(directive_);
  }

  bool join_siblings(const Link& link) const {
    return link.item.has_section() && map_with_siblings(directive_, link.item.member);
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

// Those rules don't follow a member of *this that has changed, as when two buffers are swapped.
tree with_fresh_members(tree directive, tree statement, const std::vector<StoredPointer>& members) {
  Block out(EXPR_LOCATION(directive));
  tree chain = *clause_chain(directive);
  keep_controls(directive, out);
  tree offloads = out.value(is_offloading(chain));
  tree device = out.value(device_number(chain, /*is_openacc=*/false));
  for (const StoredPointer& item : members) {
    tree member = item.member;
    tree slot = out.value(build_fold_addr_expr(unshare_expr(member)));
    tree pointer = out.value(build_fold_indirect_ref(slot));
    tree target = item.has_section()
                      ? out.value(build_fold_addr_expr(unshare_expr(OMP_CLAUSE_DECL(item.clause))))
                      : pointer;
    tree is_set = both(offloads, compare(NE_EXPR, pointer, null_pointer_node));
    out.run_if(both(is_set, is_present(target, device)),
               refreshing_call(slot, member, target, boolean_false_node, device));
    // GCC 14 crashes as it works out what such a section's pointer is part of.
    if (tree next = OMP_CLAUSE_CHAIN(item.clause);
        GOMP_MAP_ALWAYS_P(OMP_CLAUSE_MAP_KIND(item.clause)) &&
        is_map(next, {GOMP_MAP_ATTACH_DETACH})) {
      OMP_CLAUSE_DECL(item.clause) = opaque(OMP_CLAUSE_DECL(item.clause));
      OMP_CLAUSE_SET_MAP_KIND(next, GOMP_MAP_ATTACH);
    }
  }
  out.run(statement);
  return out.finish();
}

// libgomp 12 aborts if asked to enter the descriptor of a Fortran pointer in a `declare` directive.
tree with_declared_pointers(tree enter, tree statement) {
  std::vector<std::vector<tree>> groups = groups_of(*clause_chain(enter));
  std::erase_if(groups, [](const std::vector<tree>& group) {
    tree array = group.size() == 3 && is_map(group[1], {GOMP_MAP_TO_PSET})
                     ? named_variable(group[1])
                     : NULL_TREE;
    return !array || !is_declared_on_device(array) || is_allocatable(array);
  });
  if (groups.empty()) return statement;
  Block out(EXPR_LOCATION(enter));
  keep_controls(enter, out);
  out.run(statement);
  for (const std::vector<tree>& group : groups) {
    OMP_CLAUSE_CHAIN(group.front()) = OMP_CLAUSE_CHAIN(group.back());
    tree array = named_variable(group[1]);
    tree target = build_fold_addr_expr(unshare_expr(OMP_CLAUSE_DECL(group.front())));
    out.run_if(is_offloading(*clause_chain(enter)),
               refreshing_call(build_fold_addr_expr(array), array, target, boolean_true_node,
                               int_constant(image::openacc_device)));
  }
  return out.finish();
}

}  // namespace

void rewrite_attachments(tree* body) {
  VariableSet parents;
  std::vector<tree> regions;
  const auto has_role = [](tree node) { return role_of(node) != Role::none; };
  for (tree* place : innermost_first(body, has_role)) {
    tree directive = *place;
    std::vector<StoredPointer> own_members;
    std::vector<StoredPointer> items =
        take_stored_pointers(directive, [&](const StoredPointer& item) {
          tree member = item.member;
          const bool stays = is_left_to_front_end(directive, member);
          tree object = stays ? base_pointer(member) : NULL_TREE;
          if (object && is_variable(object) && is_this(object) &&
              !is_closure(TREE_TYPE(holder_of(member))))
            own_members.push_back(item);
          return stays;
        });
    if (role_of(directive) == Role::region) {
      regions.push_back(directive);
    } else {
      for (const StoredPointer& item : items)
        if (tree pointer = pointer_to_parent(item.member)) parents.insert(pointer);
    }
    if (!items.empty()) *place = Rewriter(directive, std::move(items)).rewrite();
    if (TREE_CODE(directive) == OACC_ENTER_DATA) *place = with_declared_pointers(directive, *place);
    if (!own_members.empty()) *place = with_fresh_members(directive, *place, own_members);
  }
  for (tree region : regions) map_parents(region, parents);
}

}  // namespace gangway::plugin
