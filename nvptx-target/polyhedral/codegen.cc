// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/polyhedral/codegen.h"

#include <algorithm>
#include <numeric>

#include "nvptx-target/ir/edit.h"
#include "nvptx-target/ir/recompute.h"
#include "nvptx-target/ir/structure.h"
#include "nvptx-target/polyhedral/editing.h"

namespace gangway::polyhedral {
namespace {

using namespace ir;
using Kind = Node::Kind;

class Generator {
 public:
  Generator(const Model& model, const Statements& statements, Builder& builder)
      : model_(model), statements_(statements), builder_(builder) {}

  void take_snapshots(const Schedule& schedule, const std::vector<Guard::Interval>& intervals) {
    for (std::size_t i = 0; i < intervals.size(); i++) {
      const Array& array = *schedule.snapshots[i];
      Value* size = Guard::length(builder_, intervals[i]);
      const ArrayCopy copy =
          allocate_copy(builder_, Op::dynamic_alloca, array.base, intervals[i].least, size);
      snapshots_[&array] = copy.base;
      if (statements_.copied_whole.contains(&array))
        copy_whole(array, copy.start, builder_.offset(array.base, intervals[i].least), size);
    }
    is_rehearsal_ = true;
    emit(schedule.roots);
    is_rehearsal_ = false;
  }

  void emit(const std::vector<Node>& nodes) {
    const auto takes_part = [&](std::size_t number) { return is_rehearsed(number); };
    for (const Node& node : nodes) {
      if (!is_rehearsal_)
        node.kind == Kind::accumulation ? emit_accumulation(node) : emit_members(node, 0);
      else if (std::ranges::any_of(node.statements, takes_part))
        emit_members(node, 0);
    }
  }

  GeneratedLoops result;

 private:
  void copy_whole(const Array& array, Value* to, Value* from, Value* size) {
    std::int64_t piece = sizeof(std::int64_t);
    for (const Access* access : array.accesses) piece = std::gcd(piece, access->instruction->align);
    piece = std::gcd(piece, array.strides.back().constant_term());
    Value* loop = emit_loop(builder_, builder_.i64(0),
                            builder_.binary_constant(Op::udiv, size, piece), [&](Value* index) {
                              Value* offset = builder_.binary_constant(Op::mul, index, piece);
                              Value* word = builder_.load(integer_type(piece * 8),
                                                          builder_.offset(from, offset));
                              builder_.store(builder_.offset(to, offset), word);
                            });
    loop->loop.order = LoopAttributes::Order::independent;
    result.all.push_back(loop);
  }

  [[nodiscard]] bool reads_snapshot(const Statement& statement, const Access* access) const {
    return snapshots_.contains(access->array) && access != statement.updated &&
           std::ranges::count(statements_.reading_old_values, access);
  }

  [[nodiscard]] bool is_recorded(const Statement& statement, const Access* access) const {
    return reads_snapshot(statement, access) && !statements_.copied_whole.contains(access->array);
  }

  [[nodiscard]] bool is_rehearsed(std::size_t number) const {
    const Statement& statement = statements_.all[number];
    return std::ranges::any_of(
        statement.accesses, [&](const auto& entry) { return is_recorded(statement, entry.first); });
  }

  // The statement stores nothing but what it reads, and that into the snapshots.
  void rehearse(const Statement& statement, const Cloner& cloner) {
    for (const auto& [access, copy] : statement.accesses) {
      Value* instruction = cloner(copy);
      if (access->writes()) instruction->erase();
      if (!is_recorded(statement, access)) continue;
      Builder after(instruction->next());
      Value* store = after.store(
          rebased(after, instruction->operand(0), snapshots_.at(access->array)), instruction);
      // Several instances may record one element.
      if (instruction->align >= store->align && instruction->type != Type::i128)
        store->flags = is_atomic;
      store->align = std::min(store->align, instruction->align);
      if (Value* predicate = predicate_of(*instruction)) store->add_operand(predicate);
    }
  }

  template <class Expression>
  Value* build(const Expression& expression) {
    return expression.build(builder_, [&](Name name) {
      return builder_.resize(name.family == Family::position
                                 ? indexes_.at(name.number)
                                 : model_.reader.parameters().at(name.number),
                             Type::i64, true);
    });
  }

  [[nodiscard]] Type type_of(const Member& member) const {
    const auto is_narrow = [&](const auto& entry) {
      const Statement& statement = statements_.all[entry.first];
      const Row& row = entry.second;
      return !row.is_skewed() && statement.code->parameters[row.solved]->type == Type::i32 &&
             statement.fits_32_bits[row.solved];
    };
    return std::ranges::all_of(member.rows, is_narrow) ? Type::i32 : Type::i64;
  }

  void emit_members(const Node& node, std::size_t done) {
    builder_.location = statements_.all[node.statements.front()].anchor().instruction->location;
    if (done == node.members.size()) {
      const auto body = [&] {
        node.kind == Kind::statement ? emit_statement(node.statements.front())
                                     : emit(node.children);
      };
      return node.guard.is_plainly_everything() ? body()
                                                : if_then(builder_, build(node.guard), body);
    }
    const Member& member = node.members[done];
    const Type type = type_of(member);
    Value* start = builder_.resize(build(member.first), type, true);
    Value* count = builder_.resize(build(member.last - member.first + 1), type, true);
    Value* trips = builder_.select(build(member.runs), count, builder_.constant(type, 0));
    Value* loop = emit_loop(builder_, start, trips, [&](Value* index) {
      path_.push_back(&member);
      indexes_.push_back(index);
      emit_members(node, done + 1);
      path_.pop_back();
      indexes_.pop_back();
    });
    result.all.push_back(loop);
    if (node.kind == Kind::parallel) loop->loop.order = LoopAttributes::Order::independent;
    if (node.kind == Kind::accumulation && !is_rehearsal_ &&
        statements_.all[node.statements.front()].is_reduction)
      result.reductions.push_back(loop);
  }

  // A counter that the loops so far leave free is zero.
  Cloner bind(std::size_t number) {
    const Statement& statement = statements_.all[number];
    std::vector<Value*> counters(statement.depth, builder_.i64(0));
    for (std::size_t depth = path_.size(); depth-- > 0;) {
      const Row& row = path_[depth]->rows.at(number);
      Value* rest = indexes_[depth];
      for (std::size_t d = 0; d < statement.depth; d++)
        if (d != row.solved && row.coefficients[d])
          rest = builder_.binary(
              Op::sub, rest,
              builder_.binary_constant(Op::mul, builder_.resize(counters[d], Type::i64, true),
                                       row.coefficients[d]));
      counters[row.solved] = rest;
    }
    Cloner cloner(builder_.function());
    const std::vector<Value*>& parameters = statement.code->parameters;
    for (std::size_t d = 0; d < statement.depth; d++)
      cloner.map(parameters[d], builder_.resize(counters[d], parameters[d]->type, true));
    for (std::size_t i = 0; i < statement.inputs.size(); i++)
      cloner.map(parameters[statement.depth + i], statement.inputs[i]);
    return cloner;
  }

  void emit_statement(std::size_t number) {
    const Statement& statement = statements_.all[number];
    Cloner cloner = bind(number);
    cloner.copy(statement.code->blocks);
    Block* rest = detour(builder_, cloner(statement.code->entry()));
    for (Block* block : statement.code->blocks)
      if (Value* end = cloner(block)->last(); end->op == Op::ret) {
        Builder(end).jump(rest);
        end->erase();
      }
    if (is_rehearsal_) return rehearse(statement, cloner);
    for (const auto& [access, copy] : statement.accesses)
      if (reads_snapshot(statement, access)) {
        Value* load = cloner(copy);
        Builder before(load);
        load->set_operand(0, rebased(before, load->operand(0), snapshots_[access->array]));
      }
    for (const auto& [original, copy] : statement.inner_loops)
      result.copied.emplace_back(original, cloner(copy));
    const auto total = totals_.find(number);
    if (total == totals_.end()) return;
    Value* load = cloner(statement.copy_of(statement.updated));
    Value* store = cloner(statement.copy_of(&statement.anchor()));
    Builder at(load);
    load->replace_with(total->second.get(at));
    at = Builder(store);
    total->second.set(at, store->operand(1));
    store->erase();
  }

  // The elements stay in registers.
  void emit_accumulation(const Node& node) {
    struct Element {
      Value* address;
      Value* is_updated;
    };
    std::vector<Element> elements;
    const auto like = [](Value* access, const Access& original, const Element& element) {
      static_cast<Attributes&>(*access) = *original.instruction;
      access->add_operand(element.is_updated);
    };
    for (const std::size_t number : node.statements) {
      const Statement& statement = statements_.all[number];
      const Value* original = statement.copy_of(statement.updated);
      Cloner cloner = bind(number);
      Value* address = recompute(original->operand(0), cloner, builder_);
      elements.push_back({address, build(node.accumulates[elements.size()])});
      Value* initial = builder_.load(original->type, address);
      like(initial, *statement.updated, elements.back());
      totals_.emplace(number, Variable(builder_, initial));
    }
    emit_members(node, 0);
    for (std::size_t i = 0; i < elements.size(); i++) {
      const std::size_t number = node.statements[i];
      like(builder_.store(elements[i].address, totals_.at(number).get(builder_)),
           statements_.all[number].anchor(), elements[i]);
      totals_.erase(number);
    }
  }

  const Model& model_;
  const Statements& statements_;
  Builder& builder_;
  Path path_;
  std::vector<Value*> indexes_;  // of the loops of the path
  std::map<std::size_t, Variable> totals_;
  std::map<const Array*, Value*> snapshots_;  // stands for the array's base
  bool is_rehearsal_ = false;
};

}  // namespace

Value* emit_loop(Builder& builder, Value* start, Value* trips,
                 const std::function<void(Value*)>& body) {
  Value* loop = nullptr;
  for_counted(builder, trips, [&](Value* index) {
    index->flags = nsw;
    loop = index->block()->last();
    loop->set_operand(0, start);
    body(index);
  });
  return loop;
}

GeneratedLoops generate(const Model& model, const Statements& statements, const Schedule& schedule,
                        const std::vector<Guard::Interval>& snapshot_bytes, Builder& builder) {
  Generator generator(model, statements, builder);
  generator.take_snapshots(schedule, snapshot_bytes);
  generator.emit(schedule.roots);
  return std::move(generator.result);
}

}  // namespace gangway::polyhedral
