// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/ir/ir.h"

#include <algorithm>
#include <bit>
#include <set>

#include "nvptx-target/ir/diagnostic.h"

namespace gangway::ir {
namespace {

std::uint64_t mix(std::uint64_t hash, std::uint64_t word) {
  return std::rotl(hash * 0x9e3779b97f4a7c15, 29) + word;
}

std::uint64_t hash_of(const Value& value) {
  const auto order = value.op == Op::loop ? value.loop.order : LoopAttributes::Order{};
  std::uint64_t hash = std::uint64_t{value.id} << 24 | static_cast<unsigned>(order) << 16 |
                       static_cast<unsigned>(value.op) << 8 | static_cast<unsigned>(value.type);
  hash = mix(mix(hash, std::uint64_t{value.flags} << 32 | value.align), value.immediate);
  for (const Value* operand : value.operands())
    hash = mix(hash, reinterpret_cast<std::uintptr_t>(operand));
  for (const Block* block : value.blocks) hash = mix(hash, reinterpret_cast<std::uintptr_t>(block));
  return hash;
}

}  // namespace

unsigned bits_of(Type type) {
  switch (type) {
    case Type::i1: return 1;
    case Type::i8: return 8;
    case Type::i16:
    case Type::f16: return 16;
    case Type::i32:
    case Type::f32: return 32;
    case Type::i64:
    case Type::f64:
    case Type::ptr: return 64;
    case Type::i128: return 128;
    default: return 0;
  }
}

Type integer_type(unsigned bits) {
  for (Type type : {Type::i1, Type::i8, Type::i16, Type::i32, Type::i64, Type::i128})
    if (bits_of(type) == bits) return type;
  throw InternalError("no integer type has " + std::to_string(bits) + " bits");
}

const std::string* intern(std::string_view file) {
  static std::set<std::string> files;
  return &*files.emplace(file).first;
}

bool Value::has_side_effects() const {
  if (has(no_memory)) return false;
  return is(OpInfo::writes) || is(OpInfo::effect) || is(OpInfo::terminator) || has(is_volatile) ||
         has(is_atomic) || has(real) || has(imaginary);
}

void UseList::append(Value* value, unsigned place, std::pmr::memory_resource& memory) {
  if (size_ == capacity_) {
    Value* const* old_values = values_;
    const unsigned* old_places = places();
    capacity_ = std::max(2 * capacity_, 2U);
    values_ = static_cast<Value**>(
        memory.allocate(capacity_ * (sizeof(void*) + sizeof place), alignof(void*)));
    std::copy_n(old_values, size_, values_);
    std::copy_n(old_places, size_, places());
  }
  values_[size_] = value;
  places()[size_++] = place;
}

void Value::record_use(std::size_t i) {
  Value* used = operands_[i];
  if (used->is_constant()) return;
  operands_.places()[i] = used->users_.size();
  used->users_.append(this, i, used->memory_);
}

// The last user takes the place of this one.
void Value::drop_use(std::size_t i) {
  if (operands_[i]->is_constant()) return;
  UseList& users = operands_[i]->users_;
  const unsigned place = operands_.places()[i];
  const unsigned last = --users.size_;
  users.values_[place] = users[last];
  users.places()[place] = users.places()[last];
  users[place]->operands_.places()[users.places()[place]] = place;
}

void Value::set_operand(std::size_t i, Value* value) {
  drop_use(i);
  operands_.values_[i] = value;
  record_use(i);
}

void Value::add_operand(Value* value) {
  operands_.append(value, 0, memory_);
  record_use(operands_.size() - 1);
}

void Value::remove_operand(std::size_t i) {
  for (; i + 1 < operands_.size(); i++) set_operand(i, operands_[i + 1]);
  drop_use(i);
  operands_.size_--;
}

void Value::set_operands(const std::vector<Value*>& values) {
  while (!operands_.empty()) remove_operand(operands_.size() - 1);
  for (Value* value : values) add_operand(value);
}

void Value::add_incoming(Value* value, Block* from) {
  add_operand(value);
  blocks.push_back(from);
}

Value* Value::incoming(const Block* from) const {
  const auto found = std::ranges::find(blocks, from);
  return found == blocks.end() ? nullptr : operands_[found - blocks.begin()];
}

void Value::remove_incoming(const Block* from) {
  const auto found = std::ranges::find(blocks, from);
  if (found == blocks.end()) return;
  remove_operand(found - blocks.begin());
  blocks.erase(found);
}

void Value::replace_uses_with(Value* other) {
  while (other != this && !users_.empty())
    users_.back()->set_operand(users_.places()[users_.size() - 1], other);
}

void Value::replace_with(Value* other) {
  replace_uses_with(other);
  erase();
}

void Value::unlink() {
  if (!block_) return;
  (previous_ ? previous_->next_ : block_->first_) = next_;
  (next_ ? next_->previous_ : block_->last_) = previous_;
  block_ = nullptr;
  previous_ = next_ = nullptr;
}

void Value::move_to(Block* block, Value* before) {
  if (before == this) return;
  unlink();
  block_ = block;
  next_ = before;
  previous_ = before ? before->previous_ : block->last_;
  (previous_ ? previous_->next_ : block->first_) = this;
  (next_ ? next_->previous_ : block->last_) = this;
}

void Value::erase() {
  unlink();
  set_operands({});
}

Value* Block::first_ordinary() const {
  Value* at = first_;
  while (at && at->is(OpInfo::merges)) at = at->next();
  return at;
}

std::vector<Value*> Block::phis() const {
  std::vector<Value*> result;
  for (Value* at = first_; at && at->is(OpInfo::merges); at = at->next())
    if (at->is_phi()) result.push_back(at);
  return result;
}

Value* Block::terminator() const {
  return last_ && last_->is(OpInfo::terminator) ? last_ : nullptr;
}

Value* Function::add_parameter(Type type) {
  Value* parameter = create(Op::parameter, type);
  parameter->immediate = static_cast<std::int64_t>(parameters.size());
  return parameters.emplace_back(parameter);
}

Block* Function::add_block() {
  return blocks.emplace_back(&all_blocks_.emplace_back(*this, all_blocks_.size()));
}

Value* Function::create(Op op, Type type, const std::vector<Value*>& operands) {
  Value* value = &values_.emplace_back(op, type, values_.size(), memory_);
  value->set_operands(operands);
  return value;
}

Value* Function::interned(Op op, Type type, std::int64_t bits, const std::string& text) {
  Value*& value = interned_[{op, type, bits, text}];
  if (!value) {
    value = create(op, type);
    value->immediate = bits;
    value->text = text;
  }
  return value;
}

Value* Function::constant(Type type, std::int64_t bits) {
  const unsigned spare = 64 - std::clamp(bits_of(type), 1U, 64U);
  return interned(Op::constant, type, bits << spare >> spare, {});
}

Value* Function::float_constant(Type type, double value) {
  return constant(type, type == Type::f32 ? std::bit_cast<std::int32_t>(static_cast<float>(value))
                                          : std::bit_cast<std::int64_t>(value));
}

Value* Function::undefined(Type type) { return interned(Op::undefined, type, 0, {}); }

Value* Function::symbol(const std::string& name) {
  return interned(Op::symbol, Type::ptr, 0, name);
}

std::vector<Value*> Function::instructions() const {
  std::vector<Value*> result;
  result.reserve(value_count());
  for (const Block* block : blocks)
    for (Value* instruction : *block) result.push_back(instruction);
  return result;
}

std::uint64_t Function::fingerprint() const {
  std::uint64_t hash = mix(axes.vector_length, axes.max_workers);
  hash = mix(mix(mix(hash, axes.max_threads), axes.partitioned), static_cast<unsigned>(result));
  for (const Value* parameter : parameters) hash = mix(hash, hash_of(*parameter));
  for (const Block* block : blocks) {
    hash = mix(hash, block->id);
    for (const Value* instruction : *block) hash = mix(hash, hash_of(*instruction));
  }
  return hash;
}

double float_value(const Value& constant) {
  return constant.type == Type::f32
             ? std::bit_cast<float>(static_cast<std::int32_t>(constant.immediate))
             : std::bit_cast<double>(constant.immediate);
}

std::uint64_t unsigned_value(const Value& constant) {
  const unsigned spare = 64 - std::min(bits_of(constant.type), 64U);
  return static_cast<std::uint64_t>(constant.immediate) << spare >> spare;
}

Function& Module::add_function(const std::string& name, Type result) {
  return *(functions[name] = std::make_unique<Function>(name, result));
}

Function* Module::function(const std::string& name) const {
  const auto found = functions.find(name);
  return found == functions.end() ? nullptr : found->second.get();
}

Function* Module::callee(const Value& call) const {
  const bool calls = call.op == Op::call || call.op == Op::dispatch || call.op == Op::launch;
  return calls && call.operand(0)->op == Op::symbol ? function(call.operand(0)->text) : nullptr;
}

std::string Module::unused_name(const std::string& stem) const {
  std::string name = stem;
  for (std::size_t n = functions.size() + globals.size();
       functions.contains(name) || globals.contains(name) || aliases.contains(name); n++)
    name = stem + "." + std::to_string(n);
  return name;
}

}  // namespace gangway::ir
