// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// A decoded PTX module: what the interpreter runs and the native compiler translates.
//
// An instruction acts on a whole warp.  A register is a row, which holds a value of 4 or 8 bytes
// for each lane, or a predicate's Mask.  The bits above an 8- or 16-bit value are unspecified.
// A value that is the same throughout a launch is a constant, and is kept once.
// Decoding splits PTX's compound forms, so that the operations below are all there is.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "libgomp-plugin/cpu/ptx/types.h"

namespace gangway::runtime::cpu {

// Generic addresses of shared and local memory.  As on a GPU, they are the same in every thread,
// and each thread finds its own memory there.  No host address is this high.
inline constexpr std::uint64_t shared_window = 0xfe00'0000'0000;
inline constexpr std::uint64_t local_window = 0xff00'0000'0000;
inline constexpr std::uint64_t window_bytes = std::uint64_t{1} << 32;

// What turns an address in `space` into a generic one.
constexpr std::uint64_t window_of(Space space) {
  return space == Space::shared ? shared_window : space == Space::local ? local_window : 0;
}

inline constexpr unsigned row_alignment = 64;
// At least this many unused bytes follow each variable on the stack, for the checker.
inline constexpr std::uint64_t local_gap = 16;

// Unless it says otherwise, an operation has the meaning of its PTX namesake, for types of 32 and
// 64 bits.  Below, a, b and c are the sources.
enum class Op : std::uint8_t {
  move,
  add,
  sub,
  mul,
  mul_high,
  mul_wide,
  carry,   // out of a + b + c
  borrow,  // out of a - b - c
  div,
  rem,
  abs,
  neg,
  min,
  max,
  bit_and,
  bit_or,
  bit_xor,
  shl,
  shr,
  popc,
  clz,
  brev,
  bfe,
  bfi,
  prmt,
  fma,
  sqrt,
  sin,
  cos,
  lg2,
  ex2,
  tanh,
  flush,    // a subnormal becomes a zero of its sign
  round,    // to an integer, by `rounding`
  convert,  // from `from`; to an integer it truncates, and a floating-point value saturates
  compare,  // mode: Relation
  select,   // c ? a : b

  special,    // mode: Special
  parameter,  // the kernel's parameter at `offset`
  clock,      // in nanoseconds
  active_mask,
  load,    // `count` elements from a + offset
  store,   // `count` elements, b and those after it, to a + offset
  atomic,  // mode: Atomic; at a + offset, with b and c
  fence,
  sleep,
  allocate,  // a bytes of stack, aligned to `offset`
  trap,

  // These wait for the lanes in the mask a, and exchange b (and c).
  warp_barrier,
  shuffle,  // mode: Shuffle; of b, with PTX's b and c after it
  vote,     // mode: Vote
  match,    // mode: Vote::any or Vote::all
  redux,    // mode: Atomic
  mma,

  // These end a basic block.
  branch,   // to `target`
  barrier,  // mode: Barrier; number a, for b threads or all, with the predicate c
  call,     // `target` indexes the function's calls
  ret,
  exit,
};

constexpr bool is_pure(Op op) { return op <= Op::parameter; }
constexpr bool is_collective(Op op) { return op >= Op::warp_barrier && op <= Op::mma; }

// The outcomes of a comparison for which it holds.
enum Relation : std::uint8_t { less = 1, equal = 2, greater = 4, unordered = 8 };

enum class Rounding : std::uint8_t { nearest, down, up, zero };
enum class Ordering : std::uint8_t { weak, read_only, relaxed, acquire, release, acquire_release };
enum class Atomic : std::uint8_t { add, min, max, bit_and, bit_or, bit_xor, inc, dec, exch, cas };
enum class Shuffle : std::uint8_t { up, down, butterfly, index };
enum class Vote : std::uint8_t { all, any, uniform, ballot };
enum class Barrier : std::uint8_t { sync, arrive, count, all, any };

enum class Special : std::uint8_t {
  // Three each, for x, y and z.
  thread = 0,
  block_size = 3,
  block = 6,
  grid_size = 9,

  warp = 12,
  dynamic_shared_bytes,
  lane,
};

struct Operand {
  enum class Kind : std::uint8_t {
    none,
    reg,
    temporary,  // a row that lives only within one PTX statement
    literal,
    uniform,  // a constant that is known once the kernel is launched
  };

  Kind kind = Kind::none;
  std::uint8_t width = 0;    // bytes for a lane; 0 for a predicate
  std::uint32_t offset = 0;  // in bytes, among the frame's rows or the launch's constants

  explicit operator bool() const { return kind != Kind::none; }
  [[nodiscard]] bool is_constant() const { return kind >= Kind::literal; }
  bool operator==(const Operand&) const = default;
};

constexpr std::uint8_t width_of(Type type) {
  return type == Type::pred ? 0 : size_of(type) == 8 ? 8 : 4;
}
constexpr unsigned row_bytes(unsigned width) {
  return width == 0 ? sizeof(Mask) : width * warp_size;
}

struct Context;
struct Instruction;
using Handler = void (*)(const Instruction&, Context&);

struct Instruction {
  Op op = Op::move;
  Type type = Type::u32;
  Type from = Type::u32;
  std::uint8_t mode = 0;
  Rounding rounding = Rounding::nearest;
  Ordering ordering = Ordering::weak;
  Space space = Space::generic;
  std::uint8_t count = 1;
  bool guard_negated = false;
  bool starts_block = false;
  bool is_plain_barrier = false;  // number 0, for the whole block, with no guard and no result
  Operand guard;
  std::array<Operand, 4> results;
  std::array<Operand, 5> sources;
  std::int64_t offset = 0;
  // For a load or a store, the offset of a word in the frame that native code may use.
  std::uint32_t target = 0;
  std::uint32_t place = 0;    // indexes the program's places
  Handler handler = nullptr;  // set by the engine, unless the warp's scheduler runs the instruction

  template <class Mode>
  [[nodiscard]] Mode mode_as() const {
    return static_cast<Mode>(mode);
  }
};

struct Call {
  std::uint32_t callee = 0;
  std::vector<Operand> arguments;
  std::vector<Operand> results;
};

// A variable in device, shared or local memory.
struct Variable {
  std::string name;
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
};

struct Function {
  // The local addresses at which a frame's variables start, and its free stack.
  static constexpr Operand stack_base{Operand::Kind::reg, 8, 0};
  static constexpr Operand stack_top{Operand::Kind::reg, 8, row_bytes(8)};

  std::string name;
  bool is_kernel = false;
  std::vector<Instruction> prologue;  // computes a kernel's uniform constants, in lane 0
  std::vector<Instruction> code;
  std::vector<Call> calls;
  std::vector<Operand> parameters;
  std::vector<Operand> results;
  std::uint32_t frame_bytes = 2 * row_bytes(8);  // of rows
  std::vector<Variable> local_variables;
  std::uint64_t local_bytes = 0;
  std::uint32_t local_alignment = 16;
  std::uint32_t parameter_bytes = 0;  // of a kernel
  std::uint32_t max_threads = max_block_threads;
};

struct Place {
  std::string file;  // empty where the PTX names none
  std::uint32_t line = 0;
};

struct Program {
  std::vector<Function> functions;
  std::vector<Place> places;

  std::vector<std::uint64_t> constants;
  std::vector<std::uint32_t> data_constants;  // those to which the data's address is added

  // The .global and .const variables.
  std::vector<Variable> variables;
  std::uint64_t data_bytes = 0;
  std::vector<std::byte> initial_data;     // the bytes after these are zero
  std::vector<std::uint64_t> relocations;  // the words to which the data's address is added

  std::vector<Variable> shared_variables;
  std::uint32_t shared_bytes = 0;  // dynamic shared memory starts here
};

// Calls `visit` for each operand that an instruction reads, or writes.
template <class FunctionType, class InstructionType, class Visit>
void for_each_read(FunctionType& function, InstructionType& instruction, Visit visit) {
  if (instruction.guard) visit(instruction.guard);
  for (auto& source : instruction.sources) {
    if (source) visit(source);
  }
  if (instruction.op == Op::call) {
    for (auto& argument : function.calls[instruction.target].arguments) visit(argument);
  } else if (instruction.op == Op::ret) {
    for (auto& result : function.results) visit(result);
  }
}

template <class FunctionType, class InstructionType, class Visit>
void for_each_written(FunctionType& function, InstructionType& instruction, Visit visit) {
  for (auto& result : instruction.results) {
    if (result) visit(result);
  }
  if (instruction.op != Op::call) return;
  for (auto& result : function.calls[instruction.target].results) visit(result);
}

// Raises a DriverError that names the line of anything that is malformed or not supported.
Program decode(std::string_view ptx);

}  // namespace gangway::runtime::cpu
