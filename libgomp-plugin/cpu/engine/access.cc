// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// Loads, stores and atomics.  Each address is tested before it is used, so a kernel's fault never
// reaches the host program's memory.
#include "libgomp-plugin/cpu/engine/access.h"

#include <algorithm>
#include <atomic>
#include <tuple>

#include "libgomp-plugin/cpu/engine/launch.h"
#include "libgomp-plugin/cpu/engine/observer.h"
#include "libgomp-plugin/cpu/engine/traffic.h"
#include "libgomp-plugin/support/messages.h"

namespace gangway::runtime::cpu {
namespace {

// The host's view of an access to a generic address, by any route.
[[gnu::noinline]] std::byte* resolve(const Context& context, const Instruction& instruction,
                                     unsigned lane, std::uint64_t address) {
  const Extent access{address, access_bytes(instruction)};
  const auto refuse = [&](const std::string& problem) {
    fault(context, instruction, lane, DriverError::Cause::bad_access,
          concat(describe_access(instruction), " at ", hexadecimal(address), " is ", problem));
  };
  const auto inside = [&](std::uint64_t start, std::uint64_t bytes, const char* memory) {
    if (!Extent{start, bytes}.contains(access)) refuse(concat("outside ", memory));
    if (address % access.bytes != 0) refuse("misaligned");
    return address - start;
  };
  switch (space_of(instruction, address)) {
    case Space::shared:
      return context.shared +
             inside(shared_window, context.shared_bytes, "the gang's shared memory");
    case Space::local:
      return context.stacks + lane * context.stack_bytes +
             inside(local_window, context.stack_bytes, "the thread's stack");
    case Space::param:
      return const_cast<std::byte*>(context.parameters) +
             inside(0, context.launch->kernel.parameter_bytes, "the kernel's parameters");
    default:
      inside(context.memory_base, context.launch->arena.extent(), "device memory");
      return host_pointer(address);
  }
}

// Shows the access to those who watch.
void observe(const Instruction& instruction, const Context& context) {
  const WarpAddresses addresses(context, instruction);
  if (context.observer) context.observer->access(context, instruction, addresses);
  if (context.traffic) context.traffic->count(context, instruction, addresses);
}

// The host's view of all of a whole warp's access, if that is `bytes` of device or shared memory.
std::byte* resolve_warp(const Context& context, const Instruction& instruction, unsigned bytes) {
  const bool shared = instruction.space == Space::shared;
  const std::uint64_t address = get_bits(context, instruction.sources[0], 0) + instruction.offset;
  const Extent memory =
      shared ? Extent{0, context.shared_bytes} : Extent{context.memory_base, context.memory_bytes};
  if (!memory.contains({address, bytes}) || (address & (access_bytes(instruction) - 1)) != 0)
    return nullptr;
  return shared ? context.shared + address : host_pointer(address);
}

// Calls visit(lane, place) for each active lane's access of `bytes`.
template <class Address, unsigned bytes, class Visit>
[[gnu::always_inline]] inline void visit_places(const Instruction& instruction,
                                                const Context& context, Visit visit) {
  std::byte* memory = host_pointer(context.memory_base);
  std::uint64_t start = context.memory_base;
  std::uint64_t size = context.memory_bytes;
  std::uint64_t lane_stride = 0;
  if (instruction.space == Space::shared) {
    std::tie(memory, start, size) = std::tuple(context.shared, 0, context.shared_bytes);
  } else if (instruction.space == Space::local) {
    std::tie(memory, start, size) = std::tuple(context.stacks, 0, context.stack_bytes);
    lane_stride = size;
  } else if (instruction.space == Space::param) {
    size = 0;
  }
  const Row bases = context.row(instruction.sources[0]);
  const auto offset = static_cast<Address>(instruction.offset);
  const std::uint64_t elements = size / bytes;
  for (const unsigned lane : Bits{context.active}) {
    const std::uint64_t address = get<Address>(bases, lane) + offset;
    // The rotation makes a misaligned address too large.
    const bool plain = std::rotr(address - start, std::countr_zero(bytes)) < elements;
    visit(lane, __builtin_expect(plain, true)
                    ? memory + lane * lane_stride + (address - start)
                    : resolve(context, instruction, lane, window_of(instruction.space) + address));
  }
}

template <unsigned bytes, class Visit>
[[gnu::always_inline]] inline void for_each_place(const Instruction& instruction,
                                                  const Context& context, Visit visit) {
  if (instruction.sources[0].width == 8) {
    visit_places<std::uint64_t, bytes>(instruction, context, visit);
  } else {
    visit_places<std::uint32_t, bytes>(instruction, context, visit);
  }
}

template <class T>
std::atomic_ref<T> cell(std::byte* place) {
  return std::atomic_ref<T>(*reinterpret_cast<T*>(place));
}

template <class T>
using InRow = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;

template <class T, unsigned count>
[[gnu::flatten]] void load(const Instruction& instruction, Context& context) {
  std::array<std::byte*, count> results;
  for (unsigned i = 0; i < count; ++i) results[i] = context.rows + instruction.results[i].offset;
  observe(instruction, context);
  if (context.pattern != Pattern::unknown) {
    const unsigned step = context.pattern == Pattern::same ? 0 : count;
    if (const std::byte* place =
            resolve_warp(context, instruction, (count + (warp_size - 1) * step) * sizeof(T))) {
      if (step == 1) {
        std::memcpy(results[0], place, warp_size * sizeof(T));
        return;
      }
      for (unsigned i = 0; i < count; ++i) {
        PerLane<InRow<T>> row;
        row.fill(get<T>(place, i));
        for (unsigned lane = 1; step != 0 && lane < warp_size; ++lane)
          row[lane] = get<T>(place, lane * count + i);
        set(results[i], 0, row);
      }
      return;
    }
  }
  for_each_place<count * sizeof(T)>(
      instruction, context, [results](unsigned lane, std::byte* place) {
        for (unsigned i = 0; i < count; ++i) {
          set<InRow<T>>(results[i], lane,
                        cell<T>(place + i * sizeof(T)).load(std::memory_order_acquire));
        }
      });
  if (instruction.ordering >= Ordering::relaxed) context.poll();
}

template <class T, unsigned count>
[[gnu::flatten]] void store(const Instruction& instruction, Context& context) {
  std::array<Row, count> values;
  for (unsigned i = 0; i < count; ++i) values[i] = context.row(instruction.sources[1 + i]);
  observe(instruction, context);
  if (context.pattern == Pattern::consecutive && count == 1 &&
      !instruction.sources[1].is_constant()) {
    if (std::byte* place = resolve_warp(context, instruction, warp_size * sizeof(T))) {
      std::memcpy(place, values[0].bytes, warp_size * sizeof(T));
      return;
    }
  }
  for_each_place<count * sizeof(T)>(
      instruction, context, [values](unsigned lane, std::byte* place) {
        for (unsigned i = 0; i < count; ++i) {
          cell<T>(place + i * sizeof(T))
              .store(static_cast<T>(get<InRow<T>>(values[i], lane)), std::memory_order_release);
        }
      });
}

template <class T, bool is_sum>
[[gnu::flatten]] void update(const Instruction& instruction, Context& context) {
  const Row operands = context.row(instruction.sources[1]);
  const Row replacements = context.row(instruction.sources[2]);
  // Only one host thread runs a block.
  const bool is_private = instruction.space == Space::shared;
  std::byte* const result =
      instruction.results[0] ? context.rows + instruction.results[0].offset : nullptr;
  observe(instruction, context);
  for_each_place<sizeof(T)>(
      instruction, context, [=, &instruction](unsigned lane, std::byte* place) {
        const auto b = static_cast<T>(get<InRow<T>>(operands, lane));
        const auto updated = [&](T old) -> T {
          if constexpr (is_sum) return old + b;
          return combine(instruction.mode_as<Atomic>(), instruction.type, old, b,
                         static_cast<T>(get<InRow<T>>(replacements, lane)));
        };
        const std::atomic_ref<T> word = cell<T>(place);
        T old = 0;
        if (is_private) {
          old = word.load(std::memory_order_relaxed);
          word.store(updated(old), std::memory_order_relaxed);
        } else if (is_sum) {
          old = word.fetch_add(b);
        } else {
          old = word.load();
          while (!word.compare_exchange_weak(old, updated(old))) {
          }
        }
        if (result) set<InRow<T>>(result, lane, old);
      });
  if (result) context.poll();
}

template <class T>
void load_parameter(const Instruction& instruction, Context& context) {
  const T value = get<T>(context.parameters + instruction.offset, 0);
  for (const unsigned lane : Bits{context.active}) {
    set<InRow<T>>(context.rows + instruction.results[0].offset, lane, value);
  }
}

template <class T>
Handler find_for(const Instruction& instruction) {
  using Word = std::make_unsigned_t<T>;
  const unsigned shape = std::countr_zero(instruction.count);
  switch (instruction.op) {
    case Op::load: return std::array<Handler, 3>{load<T, 1>, load<T, 2>, load<T, 4>}[shape];
    case Op::store:
      return std::array<Handler, 3>{store<Word, 1>, store<Word, 2>, store<Word, 4>}[shape];
    case Op::parameter: return load_parameter<T>;
    case Op::atomic:
      if (sizeof(T) == 1 || shape != 0 || instruction.type == Type::f16) return nullptr;
      return instruction.mode_as<Atomic>() == Atomic::add && !is_float(instruction.type)
                 ? update<Word, true>
                 : update<Word, false>;
    default: return nullptr;
  }
}

template <class Real, class Word>
Word real_sum(std::uint64_t a, std::uint64_t b) {
  return std::bit_cast<Word>(std::bit_cast<Real>(static_cast<Word>(a)) +
                             std::bit_cast<Real>(static_cast<Word>(b)));
}

}  // namespace

std::uint64_t combine(Atomic operation, Type type, std::uint64_t old, std::uint64_t b,
                      std::uint64_t c) {
  const auto rank = [type](std::uint64_t value) {
    return is_signed(type) ? value ^ std::uint64_t{1} << (8 * size_of(type) - 1) : value;
  };
  switch (operation) {
    case Atomic::add:
      if (type == Type::f32) return real_sum<float, std::uint32_t>(old, b);
      return type == Type::f64 ? real_sum<double, std::uint64_t>(old, b) : old + b;
    case Atomic::min: return rank(b) < rank(old) ? b : old;
    case Atomic::max: return rank(b) > rank(old) ? b : old;
    case Atomic::bit_and: return old & b;
    case Atomic::bit_or: return old | b;
    case Atomic::bit_xor: return old ^ b;
    case Atomic::inc: return old >= b ? 0 : old + 1;
    case Atomic::dec: return old == 0 || old > b ? b : old - 1;
    case Atomic::exch: return b;
    default: return old == b ? c : old;
  }
}

std::string describe_access(const Instruction& instruction) {
  const char* kind = instruction.op == Op::load    ? "a read"
                     : instruction.op == Op::store ? "a write"
                                                   : "an atomic update";
  const unsigned bytes = access_bytes(instruction);
  return kind + (" of " + std::to_string(bytes)) + (bytes == 1 ? " byte" : " bytes");
}

Handler access_handler(const Instruction& instruction) {
  switch (integer_type(std::max(size_of(instruction.type), 1U), is_signed(instruction.type))) {
    case Type::u8: return find_for<std::uint8_t>(instruction);
    case Type::s8: return find_for<std::int8_t>(instruction);
    case Type::u16: return find_for<std::uint16_t>(instruction);
    case Type::s16: return find_for<std::int16_t>(instruction);
    case Type::u32:
    case Type::s32: return find_for<std::uint32_t>(instruction);
    default: return find_for<std::uint64_t>(instruction);
  }
}

}  // namespace gangway::runtime::cpu
