// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/cpu/engine/collective.h"

#include <cmath>

#include "libgomp-plugin/cpu/engine/access.h"
#include "libgomp-plugin/cpu/engine/observer.h"

namespace gangway::runtime::cpu {
namespace {

// What a shuffle reads from a lane that takes no part.  PTX leaves it undefined.
constexpr std::uint32_t absent_value = 0xdeadbeef;

// What the waiting lanes offer each other.
struct Exchange {
  PerLane<Mask> members;
  PerLane<std::uint16_t> kinds;
  std::array<PerLane<std::uint64_t>, 2> values;
};

void post(const Context& context, const Party& party, Exchange& exchange) {
  const Instruction& instruction = *party.instruction;
  for (const unsigned lane : Bits{party.lanes}) {
    const Mask members = get<Mask>(context.row(instruction.sources[0]), lane);
    if ((members & bit(lane)) == 0) {
      fault(context, instruction, lane, DriverError::Cause::other,
            "the lane is not in its own member mask " + hexadecimal(members));
    }
    exchange.members[lane] = members & context.live;
    exchange.kinds[lane] = static_cast<unsigned>(instruction.op) << 8 | instruction.mode;
    if (instruction.sources[1])
      exchange.values[0][lane] = get_bits(context, instruction.sources[1], lane);
    if (instruction.op == Op::mma) {
      exchange.values[1][lane] = get_bits(context, instruction.sources[2], lane);
    }
  }
}

Mask lanes_holding(const Exchange& exchange, Mask members, std::uint64_t value) {
  Mask found = 0;
  for (const unsigned lane : Bits{members}) {
    if (exchange.values[0][lane] == value) found |= bit(lane);
  }
  return found;
}

using Results = std::array<std::uint64_t, 2>;

Results shuffle(const Context& context, const Instruction& instruction, const Exchange& exchange,
                unsigned lane) {
  const auto [source, in_range] =
      shuffle_source(instruction.mode_as<Shuffle>(), lane,
                     get<unsigned>(context.row(instruction.sources[2]), lane),
                     get<unsigned>(context.row(instruction.sources[3]), lane));
  const bool present = (exchange.members[lane] & bit(source)) != 0;
  return {present ? exchange.values[0][source] : absent_value, in_range};
}

std::uint64_t vote(Vote mode, Mask members, Mask ayes) {
  switch (mode) {
    case Vote::all: return ayes == members;
    case Vote::any: return ayes != 0;
    case Vote::uniform: return ayes == members || ayes == 0;
    default: return ayes;
  }
}

Results multiply_matrices(const Context& context, const Instruction& instruction,
                          const Exchange& exchange, unsigned lane) {
  Results sums;
  for (unsigned half = 0; half < sums.size(); ++half) {
    auto sum = get<double>(context.row(instruction.sources[3 + half]), lane);
    for (unsigned k = 0; k < mma_depth; ++k) {
      sum = std::fma(std::bit_cast<double>(exchange.values[0][mma_left_lane(lane, k)]),
                     std::bit_cast<double>(exchange.values[1][mma_right_lane(lane, half, k)]), sum);
    }
    sums[half] = std::bit_cast<std::uint64_t>(sum);
  }
  return sums;
}

Results outcome(const Context& context, const Instruction& instruction, const Exchange& exchange,
                unsigned lane) {
  const Mask members = exchange.members[lane];
  const PerLane<std::uint64_t>& values = exchange.values[0];
  switch (instruction.op) {
    case Op::shuffle: return shuffle(context, instruction, exchange, lane);
    case Op::vote:
      return {vote(instruction.mode_as<Vote>(), members, lanes_holding(exchange, members, 1))};
    case Op::match: {
      const Mask same = lanes_holding(exchange, members, values[lane]);
      if (instruction.mode_as<Vote>() == Vote::any) return {same};
      return {same == members ? members : 0, same == members};
    }
    case Op::redux: {
      std::uint64_t total = values[lane];
      for (const unsigned other : Bits{members & ~bit(lane)}) {
        total = combine(instruction.mode_as<Atomic>(), instruction.type, total, values[other]);
      }
      return {total};
    }
    default:
      if (members != all_lanes) {
        fault(context, instruction, lane, DriverError::Cause::other, "mma needs a whole warp");
      }
      return multiply_matrices(context, instruction, exchange, lane);
  }
}

}  // namespace

Mask complete_collectives(Context& context, std::span<const Party> parties) {
  Exchange exchange;
  Mask waiting = 0;
  for (const Party& party : parties) {
    context.rows = party.rows;
    post(context, party, exchange);
    waiting |= party.lanes;
  }

  Mask complete = 0;
  for (Mask rest = waiting; rest != 0;) {
    const unsigned first = lowest(rest);
    const Mask members = exchange.members[first];
    Mask agreeing = 0;
    for (const unsigned lane : Bits{members & rest}) {
      if (exchange.members[lane] == members && exchange.kinds[lane] == exchange.kinds[first]) {
        agreeing |= bit(lane);
      }
    }
    rest &= ~agreeing;
    if (agreeing != members) continue;
    complete |= members;
    // Only bar.warp.sync orders memory.
    if (context.observer && static_cast<Op>(exchange.kinds[first] >> 8) == Op::warp_barrier) {
      context.observer->lanes_met(context, members);
    }
  }

  for (const Party& party : parties) {
    const Instruction& instruction = *party.instruction;
    if (instruction.op == Op::warp_barrier) continue;
    context.rows = party.rows;
    for (const unsigned lane : Bits{party.lanes & complete}) {
      const Results results = outcome(context, instruction, exchange, lane);
      set_bits(party.rows, instruction.results[0], lane, results[0]);
      if (instruction.results[1]) set_bits(party.rows, instruction.results[1], lane, results[1]);
    }
  }
  return complete;
}

}  // namespace gangway::runtime::cpu
