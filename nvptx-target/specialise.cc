// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/specialise.h"

#include <algorithm>
#include <bit>
#include <set>
#include <sstream>

#include "nvptx-target/analysis/aliasing.h"
#include "nvptx-target/ir/diagnostic.h"

namespace gangway {
namespace {

using namespace ir;

// Whether an integer decides an address, a trip count or a branch, and is not just data.
bool steers(const Value& parameter) {
  std::set<const Value*> seen;
  for (std::vector<const Value*> work{&parameter}; !work.empty();) {
    const Value* value = work.back();
    work.pop_back();
    for (const Value* user : value->users()) {
      if (user->op == Op::offset || user->op == Op::loop || user->op == Op::branch) return true;
      if (user->is(OpInfo::pure) && is_integer(user->type) && seen.insert(user).second)
        work.push_back(user);
    }
  }
  return false;
}

// A scalar that travels in a slot fills only its low bits.
unsigned bits_used(const Value& value) {
  unsigned bits = 0;
  for (const Value* user : value.users())
    bits = std::max(bits, user->op == Op::bitcast
                              ? bits_used(*user)
                              : bits_of(user->op == Op::trunc ? user->type : value.type));
  return bits;
}

}  // namespace

std::vector<image::Tunable> find_tunables(const Function& kernel) {
  using Kind = image::Tunable::Kind;
  std::vector<image::Tunable> tunables;
  for (Value* parameter : kernel.parameters) {
    const auto number = static_cast<std::uint32_t>(parameter->immediate);
    const auto is_conversion = [](const Value* user) { return user->op == Op::bitcast; };
    if (parameter->has(direction)) {
      tunables.push_back({number, Kind::direction});
    } else if (parameter->type == Type::ptr &&
               !std::ranges::all_of(parameter->users(), is_conversion)) {
      if (!analysis::PointerUses(parameter).accesses.empty())
        tunables.push_back({number, Kind::pointer});
    } else if (!is_float(parameter->type) && steers(*parameter)) {
      tunables.push_back({number, Kind::integer, static_cast<std::uint8_t>(bits_used(*parameter))});
    }
  }
  return tunables;
}

void apply_fact(Function& kernel, const std::string& fact) {
  std::istringstream in(fact);
  std::size_t number = 0;
  std::string kind;
  std::uint64_t value = 0;
  const bool is_readable = in >> number && in.get() == '=' && std::getline(in, kind, ':') &&
                           in >> value && in.eof() && number < kernel.parameters.size();
  Value* parameter = is_readable ? kernel.parameters[number] : nullptr;
  if (parameter && kind == "value")
    parameter->replace_uses_with(
        kernel.constant(parameter->type, static_cast<std::int64_t>(value)));
  else if (parameter && kind == "align" && std::has_single_bit(value))
    parameter->align = value;
  else if (parameter && kind == "allocation")
    parameter->allocation = value;
  else
    throw CompileError(Location{}, "'" + fact + "' is no fact about a parameter of this kernel");
}

}  // namespace gangway
