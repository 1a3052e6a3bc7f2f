// SPDX-License-Identifier: GPL-3.0-or-later
// Gangway's IR: typed SSA over a control-flow graph, in which a parallel loop is still a loop.
// Running every loop in order, as one gang, is always a right execution; threads are assigned by
// the reorg stage.  opcodes.def says what each instruction means.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "nvptx-target/ir/use-list.h"

namespace gangway::ir {

// Raised whenever the IR changes its meaning; objects of another version must be recompiled.
inline constexpr unsigned version = 3;

enum class Type : std::uint8_t { none, i1, i8, i16, i32, i64, i128, f16, f32, f64, ptr, tuple };

constexpr bool is_integer(Type type) { return type >= Type::i1 && type <= Type::i128; }
constexpr bool is_float(Type type) { return type >= Type::f16 && type <= Type::f64; }
unsigned bits_of(Type type);
// In memory an i1 is one byte, 0 or 1.
inline unsigned bytes_of(Type type) { return (bits_of(type) + 7) / 8; }
Type integer_type(unsigned bits);

enum class Op : std::uint8_t {
#define OP(name, text, signature, traits) name,
#include "nvptx-target/ir/opcodes.def"
#undef OP
};

struct OpInfo {
  enum Trait : unsigned {
    pure = 1,  // depends on its operands alone, and may run where it did not before
    commutative = 2,
    reads = 4,
    writes = 8,
    effect = 16,  // stays where it is, though it touches no memory of the program's
    merges = 32,  // stands at the head of its block
    allocates = 64,
    terminator = 128,
  };
  std::string_view text;
  std::string_view signature;
  unsigned traits;

  static const OpInfo all[];
};
inline constexpr OpInfo OpInfo::all[] = {
#define OP(name, text, signature, traits) {text, signature, traits},
#include "nvptx-target/ir/opcodes.def"
#undef OP
};
inline const OpInfo& info(Op op) { return OpInfo::all[static_cast<unsigned>(op)]; }

enum Flag : std::uint32_t {
  nsw = 1U << 0,           // add, sub, mul, shl, index: no signed overflow
  nuw = 1U << 1,           // the same, unsigned
  contract = 1U << 2,      // may fuse into an fma (-ffp-contract=fast)
  fast = 1U << 3,          // may be reassociated or approximated (-ffast-math)
  is_volatile = 1U << 4,   // load, store
  is_atomic = 1U << 5,     // load, store
  ordered = 1U << 6,       // an atomic access that is stronger than relaxed
  invariant = 1U << 7,     // load: nothing writes this memory while the region runs
  is_restrict = 1U << 8,   // pointer load or parameter: its memory is reached through no other
  whole_object = 1U << 9,  // pointer load or parameter: a named variable, disjoint from the others
  scoped = 1U << 10,       // alloca
  real = 1U << 11,         // reduce
  imaginary = 1U << 12,    // reduce
  no_memory = 1U << 13,    // call, asm: the result depends on the operands alone
  per_thread = 1U << 14,   // pointer parameter: each thread has a variable there, as on its stack
  direction = 1U << 15,    // parameter: image::Tunable::Kind::direction
};

enum class Space : std::uint8_t { generic, global, shared, local };

// Accesses of two different classes never overlap, unless one of them is `any`.
enum class AliasClass : std::uint8_t { any, i16, i32, i64, f32, f64, pointer };

enum class Special : std::uint8_t {
  tid_x,
  tid_y,
  ntid_x,
  ntid_y,
  ctaid_x,
  ctaid_y,
  ctaid_z,
  nctaid_x,
  nctaid_y,
  nctaid_z,
  laneid,
};

enum Axis : unsigned { gang, worker, vector };
inline constexpr unsigned axis_count = 3;

// A set of axes.
using Levels = unsigned;
constexpr Levels level(Axis axis) { return 1U << axis; }
inline constexpr Levels all_levels = 7;

struct LoopAttributes {
  enum class Order : std::uint8_t {
    sequential,
    unknown,      // `auto`: sequential unless analysis shows otherwise
    independent,  // the header has no ordinary phi
  };
  Order order = Order::sequential;
  // What the directive names; none leaves the choice to us.  In OpenMP `distribute` is gang, `for`
  // is worker and `simd` is vector.
  Levels levels = 0;
  // gang(static:N) or dist_schedule(static, N); -1 is one block for each gang, and 0 leaves it
  // free.
  std::int64_t gang_chunk = 0;
  // A size for each dimension, outermost first, 0 for `*`; empty without a tile clause.
  std::vector<std::int64_t> tile;

  bool operator==(const LoopAttributes&) const = default;
};

struct Location {
  const std::string* file = nullptr;  // from intern()
  unsigned line = 0;
  unsigned column = 0;
};
// One copy of each file name, which lasts as long as the process.
const std::string* intern(std::string_view file);

// All of an instruction but its operands and its place.  What every pass reads comes last, to share
// a cache line with those.
struct Attributes {
  std::string text;  // for an alloca, the variable's name
  LoopAttributes loop;
  Location location;
  unsigned align = 0;  // of an access, an alloca, or what a parameter points to
  // Parameters with two different nonzero numbers point into different allocations.
  unsigned allocation = 0;
  std::int64_t immediate = 0;
  std::uint32_t flags = 0;
  Space space = Space::generic;
  AliasClass alias = AliasClass::any;
  Op combiner = Op::constant;  // add, mul, fadd, fmul, a minimum, a maximum or a bitwise operation
};

class Block;
class Function;

// An instruction, or a constant, symbol or parameter.  Its function owns it.
class Value : public Attributes {
 public:
  Value(Op op, Type type, unsigned id, std::pmr::memory_resource& memory)
      : op(op), type(type), id(id), memory_(memory) {}
  Value(const Value&) = delete;
  Value& operator=(const Value&) = delete;

  Op op;
  Type type;
  const unsigned id;           // below Function::value_count()
  std::vector<Block*> blocks;  // a terminator's successors, or a phi's predecessors

  [[nodiscard]] bool has(Flag flag) const { return (flags & flag) != 0; }
  [[nodiscard]] bool is(OpInfo::Trait trait) const { return (info(op).traits & trait) != 0; }
  [[nodiscard]] bool is_constant() const { return op == Op::constant; }
  [[nodiscard]] bool is_constant(std::int64_t n) const { return is_constant() && immediate == n; }
  [[nodiscard]] bool is_phi() const { return op == Op::phi || op == Op::reduce; }
  [[nodiscard]] bool is_slot() const { return op == Op::alloca || op == Op::dynamic_alloca; }
  // Of a load or a store.
  [[nodiscard]] Type type_accessed() const { return op == Op::store ? operand(1)->type : type; }
  // Whether it must run even if nothing uses its result.
  [[nodiscard]] bool has_side_effects() const;

  [[nodiscard]] const UseList& operands() const { return operands_; }
  [[nodiscard]] Value* operand(std::size_t i) const { return operands_[i]; }
  void set_operand(std::size_t i, Value* value);
  void add_operand(Value* value);
  void remove_operand(std::size_t i);
  void set_operands(const std::vector<Value*>& values);

  void add_incoming(Value* value, Block* from);
  [[nodiscard]] Value* incoming(const Block* from) const;
  void remove_incoming(const Block* from);

  // Once for each use, in no order.  Constants keep no users.
  [[nodiscard]] const UseList& users() const { return users_; }
  void replace_uses_with(Value* other);
  // Also erases this instruction.
  void replace_with(Value* other);

  [[nodiscard]] Block* block() const { return block_; }
  [[nodiscard]] Value* next() const { return next_; }
  [[nodiscard]] Value* previous() const { return previous_; }
  // Moves it in front of `before`, or to the block's end if that is null.
  void move_to(Block* block, Value* before);
  void move_before(Value* before) { move_to(before->block(), before); }
  // Takes it out of its block and drops its operands.  The pointer stays valid.
  void erase();

 private:
  void unlink();
  void drop_use(std::size_t i);
  void record_use(std::size_t i);

  Value* next_ = nullptr;
  UseList operands_;
  Block* block_ = nullptr;
  Value* previous_ = nullptr;
  UseList users_;
  std::pmr::memory_resource& memory_;
};

class Block {
 public:
  Block(Function& function, unsigned id) : function(function), id(id) {}
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;

  Function& function;
  const unsigned id;  // below Function::block_count()

  // The current instruction may be erased or moved during a walk.
  class Iterator {
   public:
    explicit Iterator(Value* at) : at_(at), next_(at ? at->next() : nullptr) {}
    Value* operator*() const { return at_; }
    Iterator& operator++() { return *this = Iterator(next_); }
    bool operator!=(const Iterator& other) const { return at_ != other.at_; }

   private:
    Value* at_;
    Value* next_;
  };
  [[nodiscard]] Iterator begin() const { return Iterator(first_); }
  [[nodiscard]] static Iterator end() { return Iterator(nullptr); }

  [[nodiscard]] Value* first() const { return first_; }
  [[nodiscard]] Value* last() const { return last_; }
  // The first instruction after the phis, reduces and indexes.
  [[nodiscard]] Value* first_ordinary() const;
  [[nodiscard]] std::vector<Value*> phis() const;
  // Null while the block is being built.
  [[nodiscard]] Value* terminator() const;
  [[nodiscard]] const std::vector<Block*>& successors() const { return last_->blocks; }

 private:
  friend class Value;
  Value* first_ = nullptr;
  Value* last_ = nullptr;
};

enum class Linkage : std::uint8_t { external, weak, internal };

enum class Role : std::uint8_t {
  function,
  // A directive's body as GCC outlines it.  Its one parameter is the argument block: read-only
  // 64-bit slots.
  region,
  plan,      // runs on the host; the slots are its parameters
  parallel,  // run by every gang, as an OpenACC `parallel` region is
  kernel,    // run by every thread
};

enum class Construct : std::uint8_t {
  parallel,
  serial,
  kernels,
  target,          // OpenMP, lowered to gang, worker and vector loops
  target_general,  // OpenMP as GCC expands it, with calls to GOMP_*
  automatic,       // a plain loop, whose pointers are the host's
};

// The sizes that a region's clauses ask for.
inline constexpr std::int64_t size_unspecified = 0;
inline constexpr std::int64_t size_at_run_time = -1;  // libgomp passes it

// How the reorg stage lays a function's threads out; x is the vector axis and y the worker axis.
struct AxisDimensions {
  unsigned vector_length = 0;  // 0 before the reorg stage; the most, if it varies
  bool vector_length_varies = false;
  unsigned max_workers = 0;
  unsigned max_threads = 0;
  // The axes whose threads already do different work when the function is entered.
  Levels partitioned = 0;

  bool operator==(const AxisDimensions&) const = default;
};

struct FunctionAttributes {
  Linkage linkage = Linkage::external;
  Role role = Role::function;
  std::string source_name;  // as the user wrote it; for a region, the function around it
  Location location;
  bool no_inline = false;
  // Outlined by GCC for GOMP_parallel, GOMP_task or the like: its address never leaves a launch.
  bool outlined = false;
  // The levels that an OpenACC routine may use; all threads of those axes enter it together.
  Levels routine_levels = 0;

  // For regions, and for the functions made from them.
  Construct construct = Construct::parallel;
  std::array<std::int64_t, axis_count> sizes{};
  unsigned slots = 0;        // in the argument block, used or not
  std::string host_key;      // ties it to its entry in the host table
  bool initializer = false;  // of a C++ file's variables; it is no directive's
  // For Construct::target: the same body as GCC expands it, a plain function of the argument
  // block, to use if a callee turns out to need the OpenMP device library.
  std::string general_body;

  AxisDimensions axes;
  // For kernels: the oldest GPU that can run it, and how many blocks its registers must leave room
  // for on a multiprocessor (0 leaves that to ptxas).
  unsigned min_capability = 70;
  unsigned min_blocks = 0;
};

class Function : public FunctionAttributes {
 public:
  Function(std::string name, Type result) : name(std::move(name)), result(result) {}
  Function(const Function&) = delete;
  Function& operator=(const Function&) = delete;

  std::string name;
  Type result;
  std::vector<Value*> parameters;
  std::vector<Block*> blocks;  // the entry, which has no predecessor, comes first
  // Its fingerprint when it was last verified, and simplified.  Most passes change nothing.
  mutable std::uint64_t verified_as = 0;
  std::uint64_t simplified_as = 0;

  [[nodiscard]] Block* entry() const { return blocks.front(); }
  Value* add_parameter(Type type);
  Block* add_block();
  // An instruction that is in no block yet.
  Value* create(Op op, Type type, const std::vector<Value*>& operands = {});

  // An integer, cut to its type, or a float's bits.  True is -1, as all are sign-extended.
  Value* constant(Type type, std::int64_t bits);
  Value* float_constant(Type type, double value);  // f32 or f64
  Value* undefined(Type type);
  Value* symbol(const std::string& name);

  [[nodiscard]] unsigned value_count() const { return values_.size(); }
  [[nodiscard]] unsigned block_count() const { return all_blocks_.size(); }
  // Those of now, in block order, so that a pass may change the function while it walks them.
  [[nodiscard]] std::vector<Value*> instructions() const;
  // A hash of all that the verifier or the simplifier looks at.  It differs from run to run.
  [[nodiscard]] std::uint64_t fingerprint() const;

 private:
  Value* interned(Op op, Type type, std::int64_t bits, const std::string& text);

  // Passes walk the whole function again and again, which is slow if it is scattered over the heap.
  std::pmr::monotonic_buffer_resource memory_;
  std::pmr::deque<Value> values_{&memory_};
  std::pmr::deque<Block> all_blocks_{&memory_};
  std::pmr::map<std::tuple<Op, Type, std::int64_t, std::string>, Value*> interned_{&memory_};
};

// The value of an f32 or f64 constant, and of an integer constant read as unsigned.
double float_value(const Value& constant);
std::uint64_t unsigned_value(const Value& constant);

struct Global {
  struct Relocation {
    std::uint64_t offset = 0;  // of a 64-bit word, which becomes the symbol's address plus addend
    std::string symbol;
    std::int64_t addend = 0;
  };

  std::string name;
  Linkage linkage = Linkage::external;
  std::uint64_t bytes = 0;
  unsigned align = 1;
  Space space = Space::global;  // or shared: one for each block, with no initial value
  bool read_only = false;
  std::string initial;  // the first bytes; the others are zero
  std::vector<Relocation> relocations;
  std::string host_key;  // set if libgomp maps it to a host variable
  // Then it is no variable, and only says that `host_key` is the host's for its one relocation.
  bool counterpart = false;
};

// Definitions only: a symbol that none of them has is external.
class Module {
 public:
  std::map<std::string, std::unique_ptr<Function>> functions;
  std::map<std::string, Global> globals;
  std::map<std::string, std::pair<std::string, Linkage>> aliases;  // to the target

  Function& add_function(const std::string& name, Type result);
  [[nodiscard]] Function* function(const std::string& name) const;
  // The function that a call, dispatch or launch names, if it is defined here.
  [[nodiscard]] Function* callee(const Value& call) const;
  // `stem`, with a number after it if that is taken.
  [[nodiscard]] std::string unused_name(const std::string& stem) const;
};

}  // namespace gangway::ir
