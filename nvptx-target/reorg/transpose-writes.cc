// SPDX-License-Identifier: GPL-3.0-or-later
// Where each thread writes the members of its own structure, every instruction of a warp touches
// 32 sectors, and the L2 cache takes as long for part of one as for all of it.  So the warp passes
// the values through shared memory, and neighbouring lanes write neighbouring members.  The same
// goes for atomic updates.
#include <algorithm>
#include <span>

#include "nvptx-target/analysis/neighbours.h"
#include "nvptx-target/cost-model.h"
#include "nvptx-target/ir/edit.h"
#include "nvptx-target/ir/structure.h"
#include "nvptx-target/passes/passes.h"
#include "nvptx-target/reorg/reorg.h"
#include "nvptx-target/reorg/threads.h"

namespace gangway::reorg {
namespace {

using namespace ir;
using analysis::Accesses;
using analysis::bytes_accessed;
using cost::warp_size;

// Writes that follow each other in memory.
struct Record {
  Accesses members;
  Value* last;  // in the block's order
  std::int64_t bytes = 0;
};

bool is_same_in_all_lanes(const analysis::Address& address) {
  const auto is_fixed = [](const Value* value) {
    return !value->block() || value->op == Op::environment;
  };
  return is_fixed(address.base) && std::ranges::all_of(address.offset.atoms(), is_fixed);
}

// A long row is cut into records of about one size.
void add_records(const Accesses& row, const Accesses& run, std::vector<Record>& records) {
  std::int64_t left = 0;
  for (const Value* member : row) left += bytes_accessed(*member);
  for (auto next = row.begin(); next != row.end();) {
    const std::int64_t parts = (left + cost::max_record_bytes - 1) / cost::max_record_bytes;
    Record record{};
    for (; next != row.end() && record.bytes * parts < left &&
           record.bytes + bytes_accessed(**next) <= cost::max_record_bytes;
         ++next) {
      record.members.push_back(*next);
      record.bytes += bytes_accessed(**next);
    }
    left -= record.bytes;
    record.last = *std::ranges::max_element(
        record.members, {}, [&](const Value* member) { return std::ranges::find(run, member); });
    if (record.members.size() >= cost::min_record_members) records.push_back(std::move(record));
  }
}

std::vector<Record> find_records(const Function& kernel) {
  analysis::Aliasing aliasing(kernel);
  std::vector<Record> records;
  for (const Block* block : kernel.blocks)
    for (Accesses& run : analysis::write_runs(*block, aliasing)) {
      std::erase_if(run, [&](Value* write) {
        const unsigned bytes = bytes_accessed(*write);
        return write->space != Space::global || bytes < 4 ||
               (write->op != Op::atomic && write->align < bytes) ||
               is_same_in_all_lanes(aliasing.polynomials().address(write->operand(0)));
      });
      for (const Accesses& row : analysis::rows_of(run, aliasing)) add_records(row, run, records);
    }
  return records;
}

Value* is_whole_warp_here(Builder& builder) {
  Value* statement = builder.emit(Op::assembly, Type::tuple);
  statement->text = "activemask.b32 %0;";
  return builder.binary_constant(Op::eq, builder.emit(Op::extract, Type::i32, {statement}), -1);
}

class Transposer {
 public:
  // `area` is the warp's own.
  Transposer(Builder& builder, const Record& record, Value* area)
      : b_(builder),
        record_(record),
        model_(*record.members.front()),
        area_(area),
        lane_(builder.special(Special::laneid)) {}

  void run() {
    deposit();
    b_.emit(Op::warp_barrier, Type::none, {b_.i32(-1)});
    const Type type = unit_type();
    const std::int64_t units = record_.bytes / bytes_of(type);
    for (std::int64_t round = 0; round < units; round++) {
      Value* number = b_.binary_constant(Op::add, lane_, round * warp_size);
      Value* start = shuffle(b_, Op::shuffle, model_.operand(0),
                             b_.binary_constant(Op::udiv, number, units), b_.i32(-1));
      write(element(start, b_.binary_constant(Op::urem, number, units), bytes_of(type)),
            b_.load(type, element(area_, number, bytes_of(type))));
    }
    b_.emit(Op::warp_barrier, Type::none, {b_.i32(-1)});
  }

 private:
  Value* element(Value* base, Value* index, std::int64_t bytes) {
    return b_.offset(base, b_.resize(b_.binary_constant(Op::mul, index, bytes), Type::i64, false));
  }

  [[nodiscard]] Type unit_type() const {
    if (model_.op == Op::atomic) return model_.type;
    const auto is_word = [](const Value* member) { return bytes_accessed(*member) == 4; };
    return std::ranges::any_of(record_.members, is_word) ? Type::i32 : Type::i64;
  }

  // The place of a record whose units are words is not aligned for anything longer.
  void deposit() {
    Value* place = element(area_, lane_, record_.bytes);
    for (const Value* member : record_.members)
      for (Value* value : std::span(member->operands()).subspan(1)) {
        const bool is_split = bytes_of(value->type) > bytes_of(unit_type());
        for (unsigned at = 0; at < bits_of(value->type); at += is_split ? 32 : 64)
          b_.store(b_.offset(place, at / 8), is_split ? word_of(value, at) : value);
        place = b_.offset(place, bytes_of(value->type));
      }
  }

  Value* word_of(Value* value, unsigned bit) {
    return b_.resize(b_.binary(Op::lshr, b_.bitcast(value, Type::i64), b_.i32(bit)), Type::i32,
                     false);
  }

  void write(Value* address, Value* value) {
    Value* access = model_.op == Op::atomic ? b_.emit(Op::atomic, value->type, {address, value})
                                            : b_.store(address, value);
    access->combiner = model_.combiner;
    access->space = Space::global;
  }

  Builder& b_;
  const Record& record_;
  const Value& model_;
  Value* area_;
  Value* lane_;
};

}  // namespace

void transpose_writes(Unit& unit) {
  Function& kernel = *unit.root;
  if (kernel.role != Role::kernel || kernel.axes.max_threads < warp_size) return;
  const std::vector<Record> records = find_records(kernel);
  if (records.empty() || records.size() > cost::max_transposed_records) return;
  const std::int64_t each = std::ranges::max(records, {}, &Record::bytes).bytes;
  std::int64_t taken = 0;
  for (const auto& [name, global] : unit.module.globals) taken += global.bytes + global.align;
  if (taken + each * kernel.axes.max_threads > cost::shared_storage_bytes) return;

  Builder start(kernel.entry()->first());
  Value* thread = start.binary(
      Op::add, start.special(Special::tid_x),
      start.binary(Op::mul, start.special(Special::tid_y), start.special(Special::ntid_x)));
  Value* first_lane = start.binary_constant(Op::bit_and, thread, -std::int64_t{warp_size});
  Value* area = start.offset(
      add_shared_variable(unit.module, kernel, "gangway.records", each * kernel.axes.max_threads,
                          sizeof(std::int64_t)),
      start.resize(start.binary_constant(Op::mul, first_lane, each), Type::i64, false));

  for (const Record& record : records) {
    Builder builder(record.last->next());
    builder.location = record.last->location;
    if_then(
        builder, is_whole_warp_here(builder), [&] { Transposer(builder, record, area).run(); },
        [&] {
          for (Value* member : record.members) member->move_to(builder.block(), builder.before());
        });
  }
  passes::simplify(kernel);
}

}  // namespace gangway::reorg
