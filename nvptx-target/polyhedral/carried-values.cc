// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/polyhedral/carried-values.h"

#include <algorithm>
#include <set>

#include "nvptx-target/ir/edit.h"
#include "nvptx-target/polyhedral/editing.h"
#include "nvptx-target/polyhedral/reductions.h"

namespace gangway::polyhedral {
namespace {

using namespace ir;
using analysis::Loop;

// If a phi only hands the last iteration's value on, perhaps through inner loops with fixed trip
// counts: it and the phis of those loops.
std::vector<Value*> last_value_chain(Value* phi, const Loop& outermost,
                                     const analysis::Loops& loops) {
  std::vector<Value*> chain{phi};
  for (const Loop* loop = &outermost;;) {
    std::vector<Value*> inside = chain.back()->users();
    std::erase_if(inside, [&](const Value* user) { return !loops.contains(*loop, user); });
    Value* next = chain.back()->incoming(loop->latches.front());
    if (inside.empty())
      return next->type == Type::i1 && next->is_constant() ? std::vector<Value*>() : chain;
    const Loop* inner = loops.around(next->block());
    const auto varies = [&](const Value* value) { return loops.contains(outermost, value); };
    const auto is_elsewhere = [&](const Value* user) {
      return user != chain.back() && !loops.contains(*inner, user);
    };
    if (inside != std::vector{next} || next->op != Op::phi || inner->header != next->block() ||
        inner->parent != loop || !inner->counted() ||
        next->incoming(inner->entries.front()) != chain.back() ||
        std::ranges::any_of(inner->counted()->operands(), varies) ||
        std::ranges::any_of(next->users(), is_elsewhere))
      return {};
    chain.push_back(next);
    loop = inner;
  }
}

// The phis and selects that choose between a header's phi and other values, which nothing else in
// the loop reads.
class Choices {
 public:
  Choices(Value* phi, const Loop& loop, const analysis::Loops& loops)
      : phi_(phi), loop_(loop), members_(partial_results(phi, loop, loops)) {}

  // Null unless there is just one other value.
  [[nodiscard]] Value* only_assigned() const {
    const std::set<const Value*> known(members_.begin(), members_.end());
    std::set<Value*> assigned;
    for (const Value* member : members_) {
      const bool is_choice = member->op == Op::select
                                 ? !known.contains(member->operand(0))
                                 : member->op == Op::phi && member->block() != loop_.header;
      if (!is_choice && member != phi_) return nullptr;
      for (std::size_t i = first_choice(*member); i < member->operands().size(); i++)
        if (!known.contains(member->operand(i)) && !is_initial(*member, i))
          assigned.insert(member->operand(i));
    }
    return assigned.size() == 1 ? *assigned.begin() : nullptr;
  }

  // They then say whether it has been chosen.
  void make_flags(const Value* assigned) const {
    Function& function = loop_.header->function;
    for (Value* member : members_) {
      member->type = Type::i1;
      member->flags = 0;
      for (std::size_t i = first_choice(*member); i < member->operands().size(); i++)
        if (is_initial(*member, i) || member->operand(i) == assigned)
          member->set_operand(i, function.constant(Type::i1, !is_initial(*member, i)));
    }
  }

 private:
  static std::size_t first_choice(const Value& member) { return member.op == Op::select; }

  [[nodiscard]] bool is_initial(const Value& member, std::size_t operand) const {
    return &member == phi_ && member.blocks[operand] == loop_.entries.front();
  }

  const Value* phi_;
  const Loop& loop_;
  std::vector<Value*> members_;
};

}  // namespace

void expand_inductions(const Loop& loop, const analysis::Loops& loops) {
  if (dimensions_of(*loop.counted()).size() != 1) return;
  for (Value* phi : loop.header->phis()) {
    const Value* next = phi->incoming(loop.latches.front());
    if (phi->op != Op::phi || (next->op != Op::add && next->op != Op::offset) ||
        next->operand(0) != phi)
      continue;
    Builder before(loop.entries.front()->last());
    Value* increment = compute_before(loop, loops, next->operand(1), before);
    if (!increment) continue;
    const auto after = [&](Builder& builder, Value* count) {
      Value* distance =
          builder.binary(Op::mul, builder.resize(count, increment->type, false), increment);
      return builder.emit(next->op, phi->type, {phi->incoming(loop.entries.front()), distance});
    };
    Builder body(loop.header->successors()[0]->first_ordinary());
    Value* current = after(body, iterations_done(*loop.counted(), 0, body));
    Builder exit(loop.header->successors()[1]->first_ordinary());
    Value* last = after(exit, dimensions_of(*loop.counted()).front().trips);
    for (Value* user : std::vector<Value*>(phi->users()))
      replace_operand(user, phi, loops.contains(loop, user) ? current : last);
    phi->erase();
  }
}

void store_last_values(const Loop& loop, const analysis::Loops& loops) {
  for (Value* phi : loop.header->phis()) {
    const std::vector<Value*> chain =
        phi->op == Op::phi ? last_value_chain(phi, loop, loops) : std::vector<Value*>();
    const auto has_constant_step = [](const Value* link) {
      return has_constant_steps(*link->block()->last());
    };
    if (chain.empty() || !std::ranges::all_of(chain, has_constant_step)) continue;
    Builder builder(loop.entries.front()->last());
    Value* slot = builder.stack_slot(bytes_of(phi->type), bytes_of(phi->type));
    builder.store(slot, phi->incoming(loop.entries.front()));

    const Block* latch = loops.around(chain.back()->block())->latches.front();
    builder = Builder(latch->last());
    Value* is_last = builder.constant(Type::i1, 1);
    for (const Value* link : chain)
      is_last =
          builder.binary(Op::bit_and, is_last, is_last_iteration(*link->block()->last(), builder));
    builder.store(slot, chain.back()->incoming(latch))->add_operand(is_last);

    for (Value* link : chain) link->set_operands({});
    phi->replace_uses_with(
        Builder(loop.header->successors()[1]->first_ordinary()).load(phi->type, slot));
    for (Value* link : chain) link->erase();
  }
}

void reduce_flags(const Loop& loop, const analysis::Loops& loops) {
  for (Value* phi : loop.header->phis()) {
    if (phi->op != Op::phi || phi->type == Type::i1) continue;
    const Choices choices(phi, loop, loops);
    Value* assigned = choices.only_assigned();
    if (!assigned || loops.contains(loop, assigned)) continue;
    const std::vector<Value*> users = phi->users();
    Value* result = Builder(loop.header->successors()[1]->first_ordinary())
                        .select(phi, assigned, phi->incoming(loop.entries.front()));
    for (Value* user : users)
      if (!loops.contains(loop, user)) replace_operand(user, phi, result);
    choices.make_flags(assigned);
  }
}

bool count_pointer_steps(const Loop& loop, const analysis::Loops& loops) {
  Value* end = loop.header->last();
  if (end->op != Op::branch || loop.entries.size() != 1 || loop.latches.size() != 1) return false;
  const Value* test = end->operand(0);
  if (test->op < Op::eq || test->op > Op::ule || test->operand(0)->type != Type::ptr) return false;
  const bool is_first = test->operand(0)->block() == loop.header;
  const Value* pointer = test->operand(!is_first);
  Value* bound = test->operand(is_first);
  if (pointer->op != Op::phi || pointer->block() != loop.header || loops.contains(loop, bound))
    return false;
  const Value* next = pointer->incoming(loop.latches.front());
  if (next->op != Op::offset || next->operand(0) != pointer || !next->operand(1)->is_constant() ||
      next->operand(1)->immediate <= 0)
    return false;

  // Both pointers are into one array, so their distance is signed, and a multiple of the step if
  // they can be equal.
  const std::int64_t step = next->operand(1)->immediate;
  const bool is_equality = test->op == Op::eq || test->op == Op::ne;
  const bool is_strict = test->op == Op::slt || test->op == Op::ult;
  const bool rounds_down = !is_equality && is_first != is_strict;
  Builder before(loop.entries.front()->last());
  Value* distance =
      before.binary(Op::sub, before.bitcast(bound, Type::i64),
                    before.bitcast(pointer->incoming(loop.entries.front()), Type::i64));
  Value* padded = before.binary_constant(Op::add, distance, step - !rounds_down);
  Value* limit =
      before.binary_constant(Op::sub, before.binary_constant(Op::sdiv, padded, step), rounds_down);

  Builder header(end);
  Builder latch(loop.latches.front()->last());
  Value* counter = header.phi(Type::i64);
  counter->add_incoming(before.i64(0), before.block());
  counter->add_incoming(latch.binary_constant(Op::add, counter, 1, nsw), latch.block());
  const Op order = is_strict ? Op::slt : Op::sle;
  end->set_operand(0, header.binary(is_equality ? test->op : order, is_first ? counter : limit,
                                    is_first ? limit : counter));
  return true;
}

}  // namespace gangway::polyhedral
