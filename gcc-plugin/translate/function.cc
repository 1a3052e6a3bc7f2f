// SPDX-License-Identifier: GPL-3.0-or-later
// A function's control flow: blocks, phis and terminators.
#include "gcc-plugin/translate/marker-calls.h"
#include "gcc-plugin/translate/temporaries.h"

#include "cfganal.h"

namespace gangway::plugin {
namespace {

using ir::Op;
using ir::Type;
using ir::Value;

// A `case` range up to this long is listed value by value, and a longer one is a comparison.
constexpr unsigned longest_listed_range = 16;

std::vector<basic_block> reverse_postorder() {
  std::vector<int> indexes(n_basic_blocks_for_fn(cfun));
  indexes.resize(pre_and_rev_post_order_compute(nullptr, indexes.data(), false));
  std::vector<basic_block> order;
  order.reserve(indexes.size());
  for (const int index : indexes) order.push_back(BASIC_BLOCK_FOR_FN(cfun, index));
  return order;
}

std::vector<gphi*> phis_of(basic_block block) {
  std::vector<gphi*> phis;
  for (gphi_iterator at = gsi_start_nonvirtual_phis(block); !gsi_end_p(at);
       gsi_next_nonvirtual_phi(&at))
    phis.push_back(at.phi());
  return phis;
}

class FunctionTranslator {
 public:
  FunctionTranslator(ir::Function& function, Unit& unit)
      : context_{unit, function, ir::Builder(function.add_block())},
        blocks_(last_basic_block_for_fn(cfun)),
        markers_(context_, blocks_),
        temporaries_(context_) {}

  void run() {
    context_.names.resize(num_ssa_names);
    builder().location = context_.function.location;
    receive_parameters(context_);
    const std::vector<basic_block> order = reverse_postorder();
    for (basic_block block : order) blocks_[block->index] = context_.function.add_block();
    builder().jump(follow(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(cfun))));
    for (basic_block block : order) translate_block(block);
    for (basic_block block : order) complete_phis(block);
  }

 private:
  ir::Builder& builder() { return context_.builder; }

  // Runs a piece of the translation; what it leaves undefined reads as `undefined`.
  template <typename Step>
  bool attempt(const gimple* statement, Step step) {
    try {
      step();
      return true;
    } catch (const Unsupported& failure) {
      builder().emit(Op::unsupported, Type::none)->text =
          failure.what() + inlining_notes(gimple_location(statement));
      return false;
    }
  }

  // The target for a terminator in the builder's block.
  ir::Block* follow(edge way) {
    sources_[way] = builder().block();
    return blocks_[way->dest->index];
  }

  // The same, through a block that belongs to the edge alone.
  ir::Block* follow_apart(edge way) {
    if (!sources_.contains(way)) {
      ir::Builder between(context_.function.add_block());
      between.location = builder().location;
      between.jump(blocks_[way->dest->index]);
      sources_[way] = between.block();
    }
    return sources_[way];
  }

  static std::pair<edge, edge> entry_and_back_edge(basic_block header) {
    edge first = EDGE_PRED(header, 0);
    edge second = EDGE_PRED(header, 1);
    if (dominated_by_p(CDI_DOMINATORS, first->src, header)) return {second, first};
    return {first, second};
  }

  Parts read_on_edge(gphi* phi, edge way) {
    const Override resume(builder(), ir::Builder(sources_.at(way)->terminator()));
    Parts value = undefined_value(context_, TREE_TYPE(gimple_phi_result(phi)));
    attempt(phi, [&] { value = read(context_, PHI_ARG_DEF_FROM_EDGE(phi, way)); });
    return value;
  }

  // An independent loop carries nothing.  A phi there is a private variable that some iterations do
  // not set, and each iteration starts with its own copy.
  bool carries_values(basic_block block) const {
    const Value* loop = markers_.loop_ending(block);
    return !loop || loop->loop.order != ir::LoopAttributes::Order::independent;
  }

  void begin_phis(basic_block block) {
    for (gphi* phi : phis_of(block)) {
      Parts parts = undefined_value(context_, TREE_TYPE(gimple_phi_result(phi)));
      if (carries_values(block))
        for (Value*& part : parts) part = builder().phi(part->type);
      else
        parts = read_on_edge(phi, entry_and_back_edge(block).first);
      write(context_, gimple_phi_result(phi), parts);
    }
  }

  void complete_phis(basic_block block) {
    if (markers_.loop_ending(block)) {
      const auto [entry, back] = entry_and_back_edge(block);
      markers_.close_loop(block, sources_.at(entry), sources_.at(back));
    }
    if (!carries_values(block)) return;
    for (gphi* phi : phis_of(block)) {
      const Parts parts = read(context_, gimple_phi_result(phi));
      for (edge way : *block->preds) {
        if (!sources_.contains(way)) continue;
        const Parts incoming = read_on_edge(phi, way);
        for (std::size_t i = 0; i < parts.size(); i++)
          parts[i]->add_incoming(incoming[i], sources_[way]);
      }
    }
  }

  void translate_block(basic_block block) {
    builder().move_to(blocks_[block->index]);
    begin_phis(block);
    if (Value* loop = markers_.loop_ending(block)) return end_header(block, loop);
    for (auto at = gsi_start_nondebug_bb(block); !gsi_end_p(at); gsi_next_nondebug(&at)) {
      gimple* statement = gsi_stmt(at);
      if (const ir::Location here = location_of(gimple_location(statement)); here.file)
        builder().location = here;
      if (!attempt(statement, [&] { translate_statement(statement); }) && is_ctrl_stmt(statement))
        return end_at_random(block);
    }
    if (builder().block()->terminator()) return;
    if (edge next = find_fallthru_edge(block->succs))
      builder().jump(follow(next));
    else
      builder().emit(Op::unreachable, Type::none);
  }

  // After an unsupported test, which keeps the shape of the loops around it.
  void end_at_random(basic_block block) {
    Parts operands = {context_.function.undefined(Type::i32)};
    std::vector<ir::Block*> targets;
    for (edge way : *block->succs) {
      if (way->dest == EXIT_BLOCK_PTR_FOR_FN(cfun)) continue;
      if (!targets.empty()) operands.push_back(builder().i32(std::ssize(targets)));
      targets.push_back(follow_apart(way));
    }
    if (targets.empty())
      builder().emit(Op::unreachable, Type::none);
    else
      builder().emit(Op::select_case, Type::none, operands)->blocks = targets;
  }

  // A header holds only the call of loop_more and the test of its result.
  void end_header(basic_block header, Value* loop) {
    const auto* test = as_a<gcond*>(gsi_stmt(gsi_last_bb(header)));
    edge body = nullptr;
    edge exit = nullptr;
    extract_true_false_edges_from_block(header, &body, &exit);
    if ((gimple_cond_code(test) == NE_EXPR) != integer_zerop(gimple_cond_rhs(test)))
      std::swap(body, exit);
    builder().location = loop->location;
    loop->blocks = {follow_apart(body), follow_apart(exit)};
    loop->move_to(builder().block(), nullptr);
  }

  void translate_statement(gimple* statement) {
    switch (gimple_code(statement)) {
      case GIMPLE_ASSIGN: return translate_assignment(context_, as_a<gassign*>(statement));
      case GIMPLE_CALL: return translate_any_call(as_a<gcall*>(statement));
      case GIMPLE_ASM: return translate_assembly(context_, as_a<gasm*>(statement));
      case GIMPLE_COND: return translate_branch(as_a<gcond*>(statement));
      case GIMPLE_SWITCH: return translate_switch(as_a<gswitch*>(statement));
      case GIMPLE_RETURN: return translate_return(context_, as_a<greturn*>(statement));
      case GIMPLE_GOTO: throw Unsupported("the device cannot jump to a label's address");
      case GIMPLE_LABEL:
      case GIMPLE_NOP:
      case GIMPLE_PREDICT: return;
      default:
        throw Unsupported(std::string("Gangway cannot translate ") +
                          gimple_code_name[gimple_code(statement)]);
    }
  }

  void translate_any_call(gcall* call) {
    if (const std::optional<Marker> marker = marker_of(call))
      markers_.translate(call, *marker);
    else if (gimple_call_internal_p(call))
      translate_internal_call(context_, call);
    else if (!temporaries_.translate(call) && !translate_builtin(context_, call))
      translate_call(context_, call);
  }

  void translate_branch(gcond* test) {
    Value* holds =
        compare(context_, gimple_cond_code(test), gimple_cond_lhs(test), gimple_cond_rhs(test));
    edge if_true = nullptr;
    edge if_false = nullptr;
    extract_true_false_edges_from_block(gimple_bb(test), &if_true, &if_false);
    builder().branch(holds, follow(if_true), follow(if_false));
  }

  void translate_switch(gswitch* statement) {
    tree index = gimple_switch_index(statement);
    const Type type = passed_type(TREE_TYPE(index));
    Parts operands = {read_integer(context_, index, type)};
    std::vector<ir::Block*> targets = {follow_apart(gimple_switch_default_edge(cfun, statement))};
    for (unsigned i = 1; i < gimple_switch_num_labels(statement); i++) {
      tree label = gimple_switch_label(statement, i);
      ir::Block* target = follow_apart(gimple_switch_edge(cfun, statement, i));
      const widest_int low = wi::to_widest(CASE_LOW(label));
      const widest_int span =
          CASE_HIGH(label) ? wi::to_widest(CASE_HIGH(label)) - low : widest_int(0);
      const auto constant = [&](const widest_int& n) {
        return integer_constant(context_, type, wide_int::from(n, ir::bits_of(type), SIGNED));
      };
      if (type != Type::i128 && wi::ltu_p(span, longest_listed_range)) {
        for (unsigned k = 0; k <= span.to_uhwi(); k++) operands.push_back(constant(low + k));
        targets.resize(operands.size(), target);
        continue;
      }
      Value* distance = builder().binary(Op::sub, operands.front(), constant(low));
      ir::Block* otherwise = context_.function.add_block();
      builder().branch(builder().binary(Op::ule, distance, constant(span)), target, otherwise);
      builder().move_to(otherwise);
    }
    if (operands.size() == 1)
      builder().jump(targets.front());
    else
      builder().emit(Op::select_case, Type::none, operands)->blocks = targets;
  }

  Context context_;
  std::vector<ir::Block*> blocks_;  // where each basic block begins, by its index
  MarkerCalls markers_;
  HeapTemporaries temporaries_;
  std::unordered_map<edge, ir::Block*> sources_;  // the block that each edge leaves
};

}  // namespace

void translate_body(tree body, ir::Function& function, Unit& unit) {
  const CurrentFunction scope(body);
  calculate_dominance_info(CDI_DOMINATORS);
  declare_signature(body, function);
  FunctionTranslator(function, unit).run();
  free_dominance_info(CDI_DOMINATORS);
}

}  // namespace gangway::plugin
