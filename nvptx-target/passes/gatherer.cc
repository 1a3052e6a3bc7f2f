// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/passes/gatherer.h"

#include <algorithm>

#include "nvptx-target/cost-model.h"

namespace gangway::passes {

using ir::Value;

void Gatherer::start_group(Value* member) {
  groups.push_back({member});
  is_open_ = true;
  behind_ = {};
}

// Lists what must move up with a value, operands first.
bool Gatherer::collect(const Value& value, std::vector<Value*>& needed) const {
  for (Value* operand : value.operands()) {
    if (std::ranges::count(groups.back(), operand)) return false;
    if (!behind_.contains(operand) || std::ranges::count(needed, operand)) continue;
    if (!operand->is(ir::OpInfo::pure) || needed.size() > cost::max_address_size ||
        !collect(*operand, needed))
      return false;
    needed.push_back(operand);
  }
  return true;
}

bool Gatherer::try_to_join(Value* member) {
  std::vector<Value*> needed;
  if (!is_open_ || !collect(*member, needed)) return false;
  for (Value* value : needed) {
    behind_.erase(value);
    value->move_before(groups.back().front());
  }
  member->move_before(groups.back().back()->next());
  groups.back().push_back(member);
  return true;
}

}  // namespace gangway::passes
