// SPDX-License-Identifier: GPL-3.0-or-later
#include <algorithm>

#include "nvptx-target/analysis/aliasing.h"
#include "nvptx-target/analysis/dominators.h"
#include "nvptx-target/cost-model.h"
#include "nvptx-target/ir/edit.h"
#include "nvptx-target/passes/passes.h"

namespace gangway::passes {
namespace {

using namespace ir;

// A load or store whose value is still in memory.
struct Known {
  Value* access;
  analysis::Address address;

  [[nodiscard]] Value* value() const {
    return access->op == Op::load ? access : access->operand(1);
  }
};

class Forwarder {
 public:
  explicit Forwarder(Function& function) : dominators_(function), aliasing_(function) {}

  void run() {
    std::map<const Block*, std::vector<Known>> at_end;
    for (const Block* block : dominators_.order()) {
      known_.clear();
      if (const Block* above = dominators_.parent(block)) {
        known_ = at_end[above];
        if (block == dominators_.children(above).back()) at_end.erase(above);
        forget_on_the_way(above, block);
      }
      for (Value* value : *block) visit(value);
      if (!dominators_.children(block).empty()) at_end[block] = known_;
    }
  }

 private:
  void forget(Value* write) {
    std::erase_if(known_,
                  [&](const Known& known) { return aliasing_.may_overlap(known.access, write); });
  }

  void forget_on_the_way(const Block* above, const Block* block) {
    std::vector<const Block*> between{block};
    for (std::size_t i = 0; i < between.size() && !known_.empty(); i++) {
      if (between.size() > cost::max_searched_blocks) return known_.clear();
      for (const Block* from : dominators_.predecessors(between[i])) {
        if (from == above || std::find(between.begin() + 1, between.end(), from) != between.end())
          continue;
        between.push_back(from);
        for (Value* value : *from)
          if (analysis::writes_memory(*value)) forget(value);
      }
    }
  }

  void visit(Value* value) {
    if (analysis::writes_memory(*value)) forget(value);
    if (!analysis::is_plain(*value)) return;
    Known current{value, aliasing_.polynomials().address(value->operand(0))};
    const auto gives_it = [&](const Known& known) {
      const Value* predicate = predicate_of(*known.access);
      return known.value()->type == value->type && known.address.base == current.address.base &&
             (!predicate || predicate == predicate_of(*value)) &&
             known.address.offset == current.address.offset;
    };
    const auto earlier =
        value->op == Op::load ? std::ranges::find_if(known_, gives_it) : known_.end();
    if (earlier != known_.end()) return value->replace_with(earlier->value());
    if (known_.size() == cost::max_compared_accesses) known_.erase(known_.begin());
    known_.push_back(std::move(current));
  }

  analysis::Dominators dominators_;
  analysis::Aliasing aliasing_;
  std::vector<Known> known_;
};

}  // namespace

void forward_loads(Function& function) {
  Forwarder(function).run();
  simplify(function);
}

}  // namespace gangway::passes
