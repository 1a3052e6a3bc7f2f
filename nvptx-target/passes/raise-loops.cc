// SPDX-License-Identifier: GPL-3.0-or-later
#include <algorithm>
#include <optional>

#include "nvptx-target/analysis/loops.h"
#include "nvptx-target/ir/edit.h"
#include "nvptx-target/passes/passes.h"

namespace gangway::passes {
namespace {

using namespace ir;
using analysis::Loop;

// The loop goes on while `counter` is before `bound` (or at it, if inclusive), going by `step`.
struct Test {
  Value* counter;
  Value* bound;
  std::int64_t step;
  Op strict;  // slt, ult or ne
  bool inclusive;
  std::uint32_t no_wrap;
};

class Raiser {
 public:
  Raiser(const Loop& loop, const analysis::Loops& loops) : loop_(loop), loops_(loops) {}

  // Whether the loop has the shape of a counted one, and if so what ends it.
  std::optional<Test> match() {
    const Value* end = loop_.header->last();
    if (end->op != Op::branch || loop_.entries.size() != 1 || loop_.latches.size() != 1 ||
        loop_.blocks.size() == 1)
      return std::nullopt;
    const bool stays_if_true = loops_.contains(loop_, end->blocks[0]);
    body_ = end->blocks[!stays_if_true];
    exit_ = end->blocks[stays_if_true];
    if (loops_.contains(loop_, exit_) || !leaves_only_to_trap()) return std::nullopt;
    for (const Value* value = loop_.header->first_ordinary(); value != end; value = value->next())
      if (!value->is(OpInfo::pure)) return std::nullopt;
    const Value* comparison = end->operand(0);
    if (comparison->op < Op::eq || comparison->op > Op::ule) return std::nullopt;
    const auto first = match_test(*comparison, 0, stays_if_true);
    return first ? first : match_test(*comparison, 1, stays_if_true);
  }

  void raise(const Test& test) {
    Block* header = loop_.header;
    Builder before(split_edge(loop_.entries.front(), header)->last());
    Value* start = test.counter->incoming(before.block());
    Value* step = before.constant(start->type, test.step);
    Value* trips = count_trips(before, test, start);

    Block* body = split_edge(header, body_);
    Block* exit = split_edge(header, exit_);
    const Location location = header->last()->location;
    header->last()->erase();
    Builder builder(header);
    builder.location = location;
    std::vector<Value*> computed;
    for (Value* value = header->first_ordinary(); value; value = value->next())
      computed.push_back(value);
    builder.emit(Op::loop, Type::none, {start, step, trips})->blocks = {body, exit};
    builder.move_to(header, header->first());
    Value* index = builder.emit(Op::index, start->type);
    index->flags = test.no_wrap;

    // All else that the header computed is now computed once inside and once after.
    Builder inside(body->last());
    Builder after(exit->last());
    Cloner to_inside(header->function);
    Cloner to_after(header->function);
    std::vector<Value*> replaced;
    for (Value* phi : header->phis()) {
      Value* increment = increment_of(*phi);
      if (phi != test.counter && (!increment || std::abs(test.step) != 1 || !fits(*phi, test)))
        continue;
      Value* first = phi->incoming(before.block());
      Value* count = test.step > 0 ? inside.binary(Op::sub, index, start)
                                   : inside.binary(Op::sub, start, index);
      to_inside.map(phi, phi == test.counter ? index : advance(inside, first, increment, count));
      to_after.map(phi, advance(after, first, increment, trips));
      replaced.push_back(phi);
    }
    for (Value* value : computed) {
      to_inside.copy(*value, inside);
      to_after.copy(*value, after);
      replaced.push_back(value);
    }
    for (Value* value : replaced)
      for (Value* user : std::vector<Value*>(value->users()))
        for (std::size_t i = 0; i < user->operands().size(); i++) {
          if (user->operand(i) != value) continue;
          const Block* at = user->is_phi() ? user->blocks[i] : user->block();
          user->set_operand(i, at == body || is_in_body(at) ? to_inside(value) : to_after(value));
        }
    for (Value* value : replaced) value->erase();
  }

 private:
  [[nodiscard]] bool is_in_body(const Block* block) const {
    return loops_.dominators().is_reachable(block) && loops_.dominators().dominates(body_, block);
  }

  [[nodiscard]] bool leaves_only_to_trap() const {
    for (std::vector<const Block*> work{body_}; !work.empty();) {
      const Block* block = work.back();
      work.pop_back();
      const auto stays = [&](const Block* next) {
        return next == loop_.header || is_in_body(next);
      };
      if (block->last()->op == Op::ret || !std::ranges::all_of(block->successors(), stays))
        return false;
      std::ranges::copy(loops_.dominators().children(block), std::back_inserter(work));
    }
    return true;
  }

  // The invariant that each iteration adds to a phi, or null.
  [[nodiscard]] Value* increment_of(const Value& phi) const {
    const Value* next = phi.incoming(loop_.latches.front());
    const bool advances =
        (next->op == Op::add || next->op == Op::offset) && next->operand(0) == &phi;
    return advances && !loops_.contains(loop_, next->operand(1)) ? next->operand(1) : nullptr;
  }

  static bool fits(const Value& phi, const Test& test) {
    return phi.type == Type::ptr || phi.type == Type::i64 || phi.type == test.counter->type;
  }

  static Value* advance(Builder& builder, Value* first, Value* increment, Value* count) {
    Value* distance =
        builder.binary(Op::mul, builder.resize(count, increment->type, false), increment);
    return first->type == Type::ptr ? builder.offset(first, distance)
                                    : builder.binary(Op::add, first, distance);
  }

  [[nodiscard]] std::optional<Test> match_test(const Value& comparison, unsigned side,
                                               bool stays_if_true) const {
    Value* counter = comparison.operand(side);
    Value* bound = comparison.operand(1 - side);
    if (counter->op != Op::phi || counter->block() != loop_.header ||
        loops_.contains(loop_, bound) || (counter->type != Type::i32 && counter->type != Type::i64))
      return std::nullopt;
    const Value* increment = increment_of(*counter);
    if (!increment || !increment->is_constant() || increment->immediate == 0 ||
        increment->immediate != static_cast<std::int32_t>(increment->immediate))
      return std::nullopt;
    const std::int64_t step = increment->immediate;
    const std::uint32_t signed_flag = counter->incoming(loop_.latches.front())->flags & nsw;
    const Op op = comparison.op;
    if (op == Op::eq || op == Op::ne) {
      if (stays_if_true != (op == Op::ne) || std::abs(step) != 1) return std::nullopt;
      return Test{counter, bound, step, Op::ne, false, signed_flag};
    }
    const bool is_signed = op == Op::slt || op == Op::sle;
    const bool inclusive = (op == Op::sle || op == Op::ule) == stays_if_true;
    const bool counts_up = (side == 0) == stays_if_true;
    // A 64-bit counter would take centuries to wrap.
    const bool is_long = counter->type == Type::i64 && counts_up;
    const bool cannot_wrap =
        (std::abs(step) == 1 && (!inclusive || is_long)) || (is_signed && signed_flag);
    if (counts_up != (step > 0) || !cannot_wrap) return std::nullopt;
    return Test{
        counter, bound, step, is_signed ? Op::slt : Op::ult, inclusive, is_signed ? nsw : nuw};
  }

  static Value* count_trips(Builder& builder, const Test& test, Value* start) {
    Value* low = test.step > 0 ? start : test.bound;
    Value* high = test.step > 0 ? test.bound : start;
    Value* distance = builder.binary(Op::sub, high, low);
    if (test.strict == Op::ne) return distance;
    Value* gaps = builder.binary_constant(Op::sub, distance, !test.inclusive);
    Value* trips = builder.binary_constant(
        Op::add, builder.binary_constant(Op::udiv, gaps, std::abs(test.step)), 1);
    const Op inclusive = test.strict == Op::slt ? Op::sle : Op::ule;
    Value* runs = builder.binary(test.inclusive ? inclusive : test.strict, low, high);
    return builder.select(runs, trips, builder.constant(start->type, 0));
  }

  const Loop& loop_;
  const analysis::Loops& loops_;
  Block* body_ = nullptr;
  Block* exit_ = nullptr;
};

}  // namespace

// Raising a loop adds blocks on its edges, so each round takes loops that do not touch.
void raise_loops(Function& function) {
  for (bool changed = true; changed;) {
    changed = false;
    const analysis::Loops loops(function);
    std::set<const Block*> touched;
    std::set<const Loop*> outdated;
    for (const Loop* loop : std::vector(loops.all().rbegin(), loops.all().rend())) {
      Raiser raiser(*loop, loops);
      const bool is_current =
          !outdated.contains(loop) &&
          std::ranges::none_of(loop->entries,
                               [&](const Block* b) { return touched.contains(b); }) &&
          !touched.contains(loop->header);
      const std::optional<Test> test = is_current ? raiser.match() : std::nullopt;
      if (!is_current || test) outdated.insert(loop->parent);
      if (!test) continue;
      touched.insert({loop->header, loop->entries.front()});
      raiser.raise(*test);
      changed = true;
    }
  }
  simplify(function);
}

}  // namespace gangway::passes
