// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/data-segment.h"

#include <algorithm>
#include <cstring>

#include "nvptx-target/counterparts.h"
#include "nvptx-target/driver/object-format.h"
#include "nvptx-target/image/counterparts.h"
#include "nvptx-target/ir/linker.h"

namespace gangway {
namespace {

// C++ keeps a flag in the low bit of a member function's address, and a Fortran closure has the
// high one.
constexpr std::uint64_t function_bits = 0x7ffffffffffffff0;

bool has_contents(const ir::Global& global) {
  return !global.initial.empty() || !global.relocations.empty();
}

// libgomp takes a variable of no size for a missing one, and a sub-word atomic touches a whole
// word.
std::uint64_t padded_size(const ir::Global& global) { return (global.bytes + 4) / 4 * 4; }

}  // namespace

DataSegment::DataSegment(const ir::Module& program) : program_(program) {
  for (const auto& [name, global] : program.globals) {
    if (has_contents(global)) next_zeroed_ += padded_size(global) + global.align;
    if (!global.host_key.empty()) mapped_.push_back(&global);
  }
}

std::uint64_t DataSegment::offset_of(const ir::Global& global) {
  const auto [entry, is_new] = offsets_.try_emplace(global.name);
  if (!is_new) return entry->second;
  std::uint64_t& next = has_contents(global) ? next_initialised_ : next_zeroed_;
  entry->second = (next + global.align - 1) / global.align * global.align;
  next = entry->second + padded_size(global);
  segment_.bytes = std::max(segment_.bytes, next);
  if (has_contents(global)) unwritten_.push_back(&global);
  return entry->second;
}

// The number follows from the function alone, so one from another library is not taken for a
// different function here.
std::int64_t DataSegment::number_of(const std::string& name) const {
  std::string key = name;
  const ir::Function* function = program_.function(name);
  if (function && function->linkage == ir::Linkage::internal && function->location.file)
    key += *function->location.file;
  return static_cast<std::int64_t>(driver::stable_hash(key) & function_bits);
}

// A program and its libraries share one copy of a variable that several of them define.
ir::Value* DataSegment::address_of(const ir::Global& global, Unit& unit, ir::Builder& builder) {
  const auto word = [&](image::EnvironmentWord first, std::int64_t index) {
    ir::Value* address = builder.emit(ir::Op::environment, ir::Type::ptr, {},
                                      static_cast<std::int64_t>(first) + index);
    address->text = global.name;
    return address;
  };
  if (global.host_key.empty() || global.linkage == ir::Linkage::internal)
    return builder.offset(word(image::EnvironmentWord::data, 0),
                          static_cast<std::int64_t>(offset_of(global)));

  const auto variable = static_cast<std::uint32_t>(
      std::ranges::lower_bound(mapped_, global.name, {}, &ir::Global::name) - mapped_.begin());
  std::vector<std::uint32_t>& used = unit.variables;
  const std::int64_t index = std::ranges::find(used, variable) - used.begin();
  if (index == std::ssize(used)) used.push_back(variable);
  ir::Value* address = word(image::EnvironmentWord::variables, index);
  address->align = global.align;
  return address;
}

void DataSegment::place_symbols(Unit& unit) {
  for (ir::Function* function : unit.functions()) {
    if (function->role == ir::Role::plan) continue;
    ir::Builder builder(function->entry()->first());
    for (const std::string& name : ir::addresses_taken(*function)) {
      if (unit.module.globals.contains(name)) continue;
      ir::Value* symbol = function->symbol(name);
      if (const auto global = program_.globals.find(name); global != program_.globals.end()) {
        symbol->replace_uses_with(address_of(global->second, unit, builder));
        continue;
      }
      for (ir::Value* user : std::vector<ir::Value*>(symbol->users()))
        for (std::size_t i = user->op == ir::Op::call ? 1 : 0; i < user->operands().size(); i++)
          if (user->operand(i) == symbol)
            user->set_operand(i, builder.constant(ir::Type::ptr, number_of(name)));
    }
  }
  unit.remove_unused();
}

// A table may name what the device lacks, such as a class's type_info; that word is null.
void DataSegment::write_contents(const ir::Global& global) {
  const std::uint64_t start = offset_of(global);
  segment_.initial.resize(std::max<std::uint64_t>(segment_.initial.size(), start + global.bytes));
  std::ranges::copy(global.initial, &segment_.initial[start]);
  for (const auto& [offset, symbol, addend] : global.relocations) {
    std::uint64_t word = 0;
    if (const auto target = program_.globals.find(symbol); target != program_.globals.end()) {
      word = offset_of(target->second) + addend;
      segment_.relocations.push_back(start + offset);
    } else if (program_.function(symbol)) {
      word = number_of(symbol);
    }
    std::memcpy(&segment_.initial[start + offset], &word, sizeof word);
  }
}

image::DataSegment DataSegment::finish(std::vector<std::string>& variable_keys) {
  for (const ir::Global* global : mapped_) {
    segment_.variables.push_back({global->name, offset_of(*global), global->bytes});
    variable_keys.push_back(global->host_key);
  }
  while (!unwritten_.empty()) {
    const ir::Global* global = unwritten_.back();
    unwritten_.pop_back();
    write_contents(*global);
  }
  if (const auto table = offsets_.find(counterparts_symbol); table != offsets_.end()) {
    segment_.counterparts = table->second + sizeof(GangwayCounterparts);
    segment_.counterpart_count = program_.globals.at(table->first).relocations.size();
  }
  return std::move(segment_);
}

}  // namespace gangway
