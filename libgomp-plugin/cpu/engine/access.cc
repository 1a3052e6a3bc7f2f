// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// Loads, stores and atomics.  Each address is tested before it is used, so a kernel's fault never
// reaches the host program's memory.
#include "libgomp-plugin/cpu/engine/access.h"

#include <algorithm>
#include <atomic>

#include "libgomp-plugin/cpu/engine/launch.h"
#include "libgomp-plugin/cpu/engine/observer.h"

namespace gangway::runtime::cpu {
namespace {

bool fits(std::uint64_t offset, std::uint64_t bytes, std::uint64_t limit) {
  return offset < limit && bytes <= limit - offset;
}

[[noreturn]] void bad_access(const Context& context, const Instruction& instruction, unsigned lane,
                             std::uint64_t address, const std::string& problem) {
  fault(context, instruction, lane, DriverError::Cause::bad_access,
        describe_access(instruction) + " at " + hexadecimal(address) + ' ' + problem);
}

// Null outside the memory that the address belongs to.
[[gnu::always_inline]] inline std::byte* find_bytes(const Context& context, Space space,
                                                    unsigned lane, std::uint64_t address,
                                                    std::uint64_t bytes) {
  const auto may_be = [space](Space wanted) { return space == wanted || space == Space::generic; };
  if (may_be(Space::global) && address < shared_window) {
    const bool inside = fits(address - context.memory_base, bytes, context.memory_bytes) ||
                        context.launch->arena.holds(address, bytes);
    return inside ? host_pointer(address) : nullptr;
  }
  if (may_be(Space::shared) && fits(address - shared_window, bytes, context.shared_bytes)) {
    return context.shared + (address - shared_window);
  }
  if (may_be(Space::local) && fits(address - local_window, bytes, context.stack_bytes)) {
    return context.stacks + lane * context.stack_bytes + (address - local_window);
  }
  if (space == Space::param && fits(address, bytes, context.launch->kernel.parameter_bytes)) {
    return const_cast<std::byte*>(context.parameters) + address;
  }
  return nullptr;
}

[[noreturn]] void outside(const Context& context, const Instruction& instruction, unsigned lane,
                          std::uint64_t address) {
  const char* memory = address - shared_window < window_bytes  ? "the gang's shared memory"
                       : address - local_window < window_bytes ? "the thread's stack"
                                                               : "device memory";
  bad_access(context, instruction, lane, address, std::string("is outside ") + memory);
}

// Where each active lane's access goes.
void locate(const Instruction& instruction, Context& context, PerLane<std::byte*>& places) {
  const Space space = instruction.space;
  const Operand base = instruction.sources[0];
  const std::uint64_t displacement = window_of(space);
  PerLane<std::uint64_t> addresses;
  for (const unsigned lane : Bits{context.active}) {
    const std::uint64_t address = get_bits(context, base, lane) + instruction.offset;
    addresses[lane] = displacement + (base.width == 4 ? address % window_bytes : address);
  }
  if (context.observer) context.observer->access(context, instruction, addresses);
  const unsigned bytes = access_bytes(instruction);
  for (const unsigned lane : Bits{context.active}) {
    places[lane] = find_bytes(context, space, lane, addresses[lane], bytes);
    if (!places[lane]) outside(context, instruction, lane, addresses[lane]);
    if ((addresses[lane] & (bytes - 1)) != 0) {
      bad_access(context, instruction, lane, addresses[lane], "is misaligned");
    }
  }
}

template <class T>
std::atomic_ref<T> cell(std::byte* place) {
  return std::atomic_ref<T>(*reinterpret_cast<T*>(place));
}

template <class T>
using InRow = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;

template <class T>
void load(const Instruction& instruction, Context& context) {
  PerLane<std::byte*> places;
  locate(instruction, context, places);
  for (unsigned i = 0; i < instruction.count; ++i) {
    std::byte* result = context.rows + instruction.results[i].offset;
    for (const unsigned lane : Bits{context.active}) {
      set<InRow<T>>(result, lane,
                    cell<T>(places[lane] + i * sizeof(T)).load(std::memory_order_acquire));
    }
  }
  if (instruction.ordering >= Ordering::relaxed) context.poll();
}

template <class T>
void store(const Instruction& instruction, Context& context) {
  PerLane<std::byte*> places;
  locate(instruction, context, places);
  for (unsigned i = 0; i < instruction.count; ++i) {
    const std::byte* source = context.row(instruction.sources[1 + i]);
    for (const unsigned lane : Bits{context.active}) {
      cell<T>(places[lane] + i * sizeof(T))
          .store(static_cast<T>(get<InRow<T>>(source, lane)), std::memory_order_release);
    }
  }
}

template <class T>
void update(const Instruction& instruction, Context& context) {
  PerLane<std::byte*> places;
  locate(instruction, context, places);
  const auto operation = instruction.mode_as<Atomic>();
  const bool is_sum = operation == Atomic::add && !is_float(instruction.type);
  for (const unsigned lane : Bits{context.active}) {
    const auto b = static_cast<T>(get<InRow<T>>(context.row(instruction.sources[1]), lane));
    const auto c = static_cast<T>(get<InRow<T>>(context.row(instruction.sources[2]), lane));
    const auto updated = [&](T old) {
      return static_cast<T>(is_sum ? old + b : combine(operation, instruction.type, old, b, c));
    };
    const std::atomic_ref<T> word = cell<T>(places[lane]);
    T old = word.load(std::memory_order_relaxed);
    if (instruction.space == Space::shared) {
      // Only one host thread runs a block.
      word.store(updated(old), std::memory_order_relaxed);
    } else if (is_sum) {
      old = word.fetch_add(b);
    } else {
      while (!word.compare_exchange_weak(old, updated(old))) {
      }
    }
    if (const Operand result = instruction.results[0]) set_bits(context.rows, result, lane, old);
  }
  if (instruction.results[0]) context.poll();
}

template <class T>
void load_parameter(const Instruction& instruction, Context& context) {
  const T value = get<T>(context.parameters + instruction.offset, 0);
  for (const unsigned lane : Bits{context.active}) {
    set<InRow<T>>(context.rows + instruction.results[0].offset, lane, value);
  }
}

template <class T>
Handler find_for(Op op) {
  using Word = std::make_unsigned_t<T>;
  switch (op) {
    case Op::load: return load<T>;
    case Op::parameter: return load_parameter<T>;
    case Op::store: return store<Word>;
    case Op::atomic: return sizeof(T) > 1 ? update<Word> : nullptr;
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
  if (instruction.op == Op::atomic && instruction.type == Type::f16) return nullptr;
  switch (integer_type(std::max(size_of(instruction.type), 1U), is_signed(instruction.type))) {
    case Type::u8: return find_for<std::uint8_t>(instruction.op);
    case Type::s8: return find_for<std::int8_t>(instruction.op);
    case Type::u16: return find_for<std::uint16_t>(instruction.op);
    case Type::s16: return find_for<std::int16_t>(instruction.op);
    case Type::u32:
    case Type::s32: return find_for<std::uint32_t>(instruction.op);
    default: return find_for<std::uint64_t>(instruction.op);
  }
}

}  // namespace gangway::runtime::cpu
