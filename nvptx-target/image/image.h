// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// The image: what mkoffload stores in a program or shared library, and the runtime loads.  It is
// all that the compiler and the runtime share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gangway::image {

// Raised whenever anything in this file changes its meaning.
inline constexpr std::uint32_t format_version = 6;

// A launch plan is a program over 64-bit registers.  Below, a, b and c are the registers that a
// step's operands name, and n is its immediate.  Division by zero gives zero.
enum class PlanOp : std::uint8_t {
  constant,  // n
  move,      // a
  add,
  sub,
  mul,
  sdiv,
  udiv,
  srem,
  urem,
  bit_and,
  bit_or,
  bit_xor,
  shl,
  lshr,
  ashr,
  smin,
  smax,
  umin,
  umax,
  eq,
  ne,
  slt,
  sle,
  ult,
  ule,
  sign_extend,  // the low n bits of a
  select,       // a ? b : c

  slot,          // word n of the argument block that libgomp passes
  requested,     // the size that libgomp passes for axis n (0 gang, 1 worker, 2 vector), or 0; in
                 // OpenMP, num_teams is the gang axis and thread_limit the worker axis
  default_size,  // GOMP_OPENACC_DIM's size for axis n, or 0
  adjusted,      // warns, once for a region, if a != b: axis n was asked to be a and will be b
  multiprocessors,
  compute_capability,
  load,     // n bytes of device memory at a, zero-extended, after the launches so far
  scratch,  // area n: a bytes of device memory, aligned to 256, until it is asked for again
  counter,  // a 32-bit word of device memory that is 0; each kernel leaves it 0 again

  jump,    // go to step n
  branch,  // go to step n if a != 0
  launch,  // kernel n; operands: grid x, y, z, block x, y, z, then one for each 64-bit parameter
  finish,

  // For plain loops.  No step before `accept` needs a device.
  host_load,  // n bytes of host memory at a, zero-extended, if b != 0
  accept,     // whether to go on, given that the device would save about a nanoseconds
  upload,     // c bytes from host address b to a, and also to the fourth operand unless that is 0
  download,   // c bytes from a to host address b; only those that differ from the fourth's, if any
};

struct PlanStep {
  PlanOp op = PlanOp::finish;
  std::uint32_t result = 0;
  std::int64_t immediate = 0;
  std::vector<std::uint32_t> operands;
};

struct Plan {
  std::uint32_t registers = 0;
  std::vector<PlanStep> steps;
};

// A parameter that the runtime may choose, or whose facts help when the kernel is compiled again.
struct Tunable {
  enum class Kind : std::uint8_t {
    integer,    // its low `bits` bits may become a constant
    pointer,    // its alignment and its allocation may matter
    direction,  // any launch may pass 1 for the plan's 0, and the blocks then work from the far end
  };
  std::uint32_t parameter = 0;
  Kind kind = Kind::integer;
  std::uint8_t bits = 64;
};

// Each kernel is a PTX module of its own, so that only those that run are compiled and loaded.  A
// plan launches none that is too new for the device.
struct Kernel {
  std::string name;  // of the .entry
  // The stack that a thread needs where ptxas cannot work it out (recursion, alloca), or 0.
  std::uint64_t stack_bytes = 0;
  std::string ptx;
  // What lib/gangway/specialise makes variants from; empty if no fact would help.
  std::string ir;
  std::vector<Tunable> tunables;
};

// A slot that points to a reduction's variable.  One thread reads and writes it once, as the
// region ends, and nothing else uses the slot, so the runtime may point it at pinned memory.
struct ResultSlot {
  std::uint32_t slot = 0;
  std::uint32_t bytes = 0;
};

// A kernel's PTX that needs the addresses below declares `.const .u64 gangway_environment[N]`,
// and the runtime fills it in after loading.
inline constexpr const char* environment_symbol = "gangway_environment";
enum class EnvironmentWord : unsigned {
  data,       // the image's data segment
  services,   // the device's block for output, faults and the like
  variables,  // from here on, each of Region::variables
};
// N, or 0 if there is no such declaration.
std::size_t environment_words(std::string_view ptx);

// A pointer that is stored this many bytes past where a slot points.
struct PointerField {
  std::uint32_t slot = 0;
  std::int64_t offset = 0;

  auto operator<=>(const PointerField&) const = default;
};

// Which memory a region can get at.
struct Reach {
  // It has no output, and touches only the device's variables, what its slots point into, and what
  // `fields` do.
  bool is_known = false;
  std::vector<PointerField> fields;  // sorted
  bool may_write_pointers = true;
};

// One directive's region.
struct Region {
  std::string name;      // GCC's outlined function
  std::string function;  // the user's function, as written
  std::string file;
  std::uint32_t line = 0;
  std::uint32_t slots = 0;  // how many words of the argument block the plan may read
  std::vector<ResultSlot> results;
  // Those of DataSegment::variables that it uses and that another image may hold instead.
  std::vector<std::uint32_t> variables;
  Reach reach;
  // It takes the image's lock for atomics, or relies on what the image does to complex numbers.  So
  // it must not run beside such a region of another image.  Its reach is not known.
  bool has_local_atomics = false;
  std::vector<Kernel> kernels;
  Plan plan;
};

// A `declare` or `declare target` variable, in the data segment.
struct Variable {
  std::string name;
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;  // for a `link` variable, those of the pointer that stands for it
};

// The device's static storage: one allocation, which all of an image's regions share.
struct DataSegment {
  std::uint64_t bytes = 0;
  std::string initial;  // the first bytes; the others are zero
  // Offsets of the 64-bit words to which the segment's address is added.
  std::vector<std::uint64_t> relocations;
  std::vector<Variable> variables;
  // The offset of the entries of counterparts.h, which only an image that searches them has.
  std::uint64_t counterparts = 0;
  std::uint32_t counterpart_count = 0;
};

struct Image {
  DataSegment data;
  std::vector<Region> regions;
};

std::string encode(const Image& image);

// Reads an encoded image in place; a region costs nothing until it is asked for.  Damaged bytes
// or another format version raise std::runtime_error.
class Reader {
 public:
  explicit Reader(std::string_view bytes);
  [[nodiscard]] std::size_t region_count() const;
  [[nodiscard]] Region region(std::size_t index) const;
  [[nodiscard]] DataSegment data() const;

 private:
  std::string_view bytes_;
};

}  // namespace gangway::image
