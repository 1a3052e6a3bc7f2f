// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// Scopes, registers and operands: what all instructions have in common.
#include "libgomp-plugin/cpu/ptx/decoder.h"

#include <algorithm>
#include <charconv>

namespace gangway::runtime::cpu {
namespace {

using Kind = syntax::Expression::Kind;

const Families& families() {
  // Never destroyed: a program may load a module while it exits.
  static const Families& all = *[] {
    auto* table = new Families;
    add_arithmetic(*table);
    add_conversions(*table);
    add_accesses(*table);
    add_control(*table);
    return table;
  }();
  return all;
}

Type row_type(unsigned width) { return width == 0 ? Type::pred : integer_type(width); }

bool takes_address(const syntax::Function& function, std::string_view name) {
  return std::ranges::any_of(function.body, [&](const syntax::Statement& statement) {
    const auto* instruction = std::get_if<syntax::Instruction>(&statement.content);
    return instruction && (instruction->opcode == "mov" || instruction->opcode == "cvta") &&
           instruction->operands.size() == 2 && instruction->operands[1].name == name;
  });
}

}  // namespace

void Decoder::reject(const std::string& problem) const {
  std::string spelling;
  if (statement_) {
    spelling = statement_->opcode;
    for (const std::string_view modifier : statement_->modifiers) (spelling += '.') += modifier;
    spelling += ": ";
  }
  syntax::reject(ptx_line_, spelling + problem);
}

const syntax::Expression& Decoder::operand(std::size_t index) const {
  if (index >= operand_count()) reject("too few operands");
  return statement_->operands[index];
}

std::vector<syntax::Expression> Decoder::elements(std::size_t index) const {
  const Expression& whole = operand(index);
  if (whole.kind != Kind::list) return {whole};
  if (whole.elements.empty()) reject("a list is empty");
  return whole.elements;
}

bool Decoder::take(std::string_view modifier) { return std::erase(modifiers_, modifier) > 0; }

std::optional<unsigned> Decoder::take_one_of(std::initializer_list<std::string_view> choices) {
  for (const std::string_view& choice : choices) {
    if (take(choice)) return &choice - choices.begin();
  }
  return std::nullopt;
}

unsigned Decoder::require_one_of(std::initializer_list<std::string_view> choices) {
  const auto choice = take_one_of(choices);
  if (!choice) reject("this form is not supported");
  return *choice;
}

void Decoder::ignore_prefixed(std::string_view prefix) {
  std::erase_if(modifiers_, [&](std::string_view each) { return each.starts_with(prefix); });
}

Type Decoder::take_type() {
  for (auto each = modifiers_.begin(); each != modifiers_.end(); ++each) {
    if (const auto type = type_named(*each)) {
      modifiers_.erase(each);
      return *type;
    }
  }
  reject("its type is missing or not supported");
}

Space Decoder::take_space() {
  for (const std::string_view modifier : modifiers_) {
    if (const auto space = space_named(modifier); space && space != Space::reg) {
      take(modifier);
      return *space;
    }
  }
  return Space::generic;
}

Operand Decoder::new_row(Operand::Kind kind, std::uint8_t width) {
  const auto offset = static_cast<std::uint32_t>(
      align_up(function_.frame_bytes, std::min(row_bytes(width), row_alignment)));
  function_.frame_bytes = offset + row_bytes(width);
  return {kind, width, offset};
}

std::uint64_t Decoder::reserve_local(std::string_view name, std::uint64_t bytes,
                                     std::uint32_t alignment) {
  const std::uint64_t offset = align_up(function_.local_bytes, alignment);
  function_.local_variables.push_back({std::string(name), offset, bytes});
  function_.local_bytes = align_up(offset + bytes + local_gap, local_gap);
  function_.local_alignment = std::max(function_.local_alignment, alignment);
  return offset;
}

Symbol& Decoder::declare(const syntax::Declaration& declared) {
  Symbol symbol{declared.space, declared.type, 0, declared.bytes, declared.range, {}};
  Scope& scope = scopes_[scope_];
  if (declared.range != 0) {
    if (declared.space != Space::reg) reject("only registers can be declared in ranges");
    return scope.ranges[declared.name] = symbol;
  }
  if (declared.space == Space::reg) {
    symbol.rows = {new_row(Operand::Kind::reg, width_of(declared.type))};
  } else if (declared.space == Space::param) {
    const std::uint8_t width = declared.bytes <= 4 ? 4 : 8;
    for (std::uint64_t offset = 0; offset < declared.bytes; offset += width) {
      symbol.rows.push_back(new_row(Operand::Kind::reg, width));
    }
  } else if (declared.space == Space::local) {
    symbol.offset = reserve_local(declared.name, declared.bytes, declared.alignment);
  } else {
    symbol = module_.symbol(declared);
  }
  return scope.symbols[declared.name] = symbol;
}

// PTX gives a function's parameter a local address when the function asks for one.
void Decoder::move_to_stack(Symbol& parameter, const syntax::Declaration& declared) {
  const std::vector<Operand> words = std::exchange(parameter.rows, {});
  parameter.space = Space::local;
  parameter.offset =
      reserve_local(declared.name, align_up(parameter.bytes, 8), std::max(declared.alignment, 8U));
  std::uint64_t offset = parameter.offset;
  for (const Operand word : words) {
    Instruction& store = emit(Op::store, row_type(word.width), {}, {Function::stack_base, word});
    store.space = Space::local;
    store.offset = static_cast<std::int64_t>(offset);
    offset += word.width;
  }
}

void Decoder::declare_interface() {
  for (const syntax::Declaration& declared : source_.results) {
    std::ranges::copy(declare(declared).rows, std::back_inserter(function_.results));
  }
  for (const syntax::Declaration& declared : source_.parameters) {
    if (source_.is_kernel) {
      const std::uint64_t offset = align_up(function_.parameter_bytes, declared.alignment);
      function_.parameter_bytes = offset + declared.bytes;
      scopes_[0].symbols[declared.name] = {
          Space::param, declared.type, offset, declared.bytes, 0, {}};
      continue;
    }
    Symbol& symbol = declare(declared);
    std::ranges::copy(symbol.rows, std::back_inserter(function_.parameters));
    if (declared.space == Space::param && takes_address(source_, declared.name)) {
      move_to_stack(symbol, declared);
    }
  }
}

// A register of a range gets its row when it is first used.
const Symbol* Decoder::find_in(Scope& scope, std::string_view name) {
  if (const auto found = scope.symbols.find(name); found != scope.symbols.end()) {
    return &found->second;
  }
  for (std::size_t cut = name.find_last_not_of("0123456789") + 1; cut < name.size(); ++cut) {
    const auto range = scope.ranges.find(name.substr(0, cut));
    std::uint32_t index = UINT32_MAX;
    std::from_chars(name.data() + cut, name.data() + name.size(), index);
    if (range != scope.ranges.end() && index < range->second.range) {
      Symbol& symbol = scope.symbols[name] = range->second;
      symbol.rows = {new_row(Operand::Kind::reg, width_of(symbol.type))};
      return &symbol;
    }
  }
  return nullptr;
}

const Symbol* Decoder::find(std::string_view name) {
  for (std::size_t scope = scope_;; scope = scopes_[scope].parent) {
    if (const Symbol* symbol = find_in(scopes_[scope], name)) return symbol;
    if (scope == 0) break;
  }
  const auto found = module_.symbols().find(name);
  return found == module_.symbols().end() ? nullptr : &found->second;
}

Operand Decoder::literal(Type type, std::uint64_t bits) {
  return module_.literal(width_of(type), bits);
}

Operand Decoder::real(Type type, double value) {
  Expression number;
  number.kind = Kind::f64;
  number.value = std::bit_cast<std::uint64_t>(value);
  return literal(type, literal_bits(number, type));
}

Operand Decoder::temporary(Type type) {
  const std::uint8_t width = width_of(type);
  std::vector<Operand>& rows = temporaries_[width / 4];
  std::size_t& used = temporaries_used_[width / 4];
  if (used == rows.size()) rows.push_back(new_row(Operand::Kind::temporary, width));
  return rows[used++];
}

Operand Decoder::carry_flag() {
  if (!carry_flag_) carry_flag_ = new_row(Operand::Kind::reg, 4);
  return carry_flag_;
}

Operand Decoder::address_of(const Symbol& symbol, std::uint64_t offset) {
  offset += symbol.offset;
  if (symbol.space == Space::global || symbol.space == Space::constant) {
    return module_.data_address(offset);
  }
  if (!symbol.rows.empty()) reject("the address of an argument or a result cannot be taken");
  const Operand constant = literal(Type::u64, offset);
  if (symbol.space != Space::local || source_.is_kernel) return constant;
  return compute(Op::add, Type::u64, {Function::stack_base, constant});
}

Operand Decoder::read_special(const Expression& expression) {
  const std::string_view name = expression.name;
  const auto special = [&](Special which, std::size_t axis = 0) {
    const Operand value = compute(Op::special, Type::u32, {});
    last().mode = static_cast<std::uint8_t>(static_cast<unsigned>(which) + axis);
    return value;
  };
  if (const std::size_t axis = std::string_view("xyz").find(expression.component);
      expression.component.size() == 1 && axis != std::string_view::npos) {
    if (name == "%tid") return special(Special::thread, axis);
    if (name == "%ntid") return special(Special::block_size, axis);
    if (name == "%ctaid") return special(Special::block, axis);
    if (name == "%nctaid") return special(Special::grid_size, axis);
  }
  if (name == "%laneid") return special(Special::lane);
  if (name == "%warpid") return special(Special::warp);
  if (name == "%dynamic_smem_size") return special(Special::dynamic_shared_bytes);
  if (name == "%nwarpid") return literal(Type::u32, max_block_warps);
  if (name == "%smid") return literal(Type::u32, 0);
  if (name == "%nsmid") return literal(Type::u32, 1);
  if (name == "%clock" || name == "%clock64" || name == "%globaltimer" ||
      name == "%globaltimer_lo") {
    return compute(Op::clock, Type::u64, {});
  }
  const auto shifted = [&](Mask mask) {
    return compute(Op::shl, Type::u32, {literal(Type::u32, mask), special(Special::lane)});
  };
  const auto inverted = [&](Operand mask) {
    return compute(Op::bit_xor, Type::u32, {mask, literal(Type::u32, all_lanes)});
  };
  if (name == "%lanemask_eq") return shifted(1);
  if (name == "%lanemask_ge") return shifted(all_lanes);
  if (name == "%lanemask_gt") return shifted(all_lanes << 1);
  if (name == "%lanemask_lt") return inverted(shifted(all_lanes));
  if (name == "%lanemask_le") return inverted(shifted(all_lanes << 1));
  reject(std::string(name) + " has not been declared");
}

Operand Decoder::resize(Operand value, Type type) {
  if (value.width == width_of(type)) return value;
  if (value.width == 0 || type == Type::pred) reject("an operand has the wrong type");
  return convert(row_type(width_of(type)), row_type(value.width), value);
}

Operand Decoder::read(const Expression& expression, Type type) {
  if (expression.kind == Kind::address || expression.kind == Kind::list) {
    reject("an operand must be a single value");
  }
  if (expression.name.empty()) return literal(type, literal_bits(expression, type));
  const Symbol* symbol = find(expression.name);
  if (!symbol) return resize(read_special(expression), type);
  if (symbol->space != Space::reg) return resize(address_of(*symbol, expression.value), type);
  if (size_of(symbol->type) < size_of(type))
    reject(std::string(expression.name) + " is too narrow");
  const Operand value = resize(symbol->rows[0], type);
  if (expression.negated) return compute(Op::bit_xor, type, {value, literal(type, all_lanes)});
  if (expression.value == 0) return value;
  return compute(Op::add, type, {value, literal(type, expression.value)});
}

Instruction& Decoder::emit(Op op, Type type, Operand result, Sources sources) {
  Instruction& instruction = function_.code.emplace_back();
  instruction.op = op;
  instruction.type = type;
  instruction.guard = guard_;
  instruction.guard_negated = guard_negated_;
  instruction.results[0] = result;
  std::ranges::copy(sources, instruction.sources.begin());
  instruction.place = place_;
  if (op == Op::load || op == Op::store) {
    instruction.target = align_up(function_.frame_bytes, sizeof(std::uint64_t));
    function_.frame_bytes = instruction.target + sizeof(std::uint64_t);
  }
  return instruction;
}

Operand Decoder::compute(Op op, Type type, Sources sources) {
  return emit(op, type, temporary(type), sources).results[0];
}

Operand Decoder::convert(Type to, Type from, Operand value) {
  const Operand result = compute(Op::convert, to, {value});
  last().from = from;
  return result;
}

Operand Decoder::compare(Type type, unsigned relation, Operand a, Operand b) {
  Instruction& comparison = emit(Op::compare, type, temporary(Type::pred), {a, b});
  comparison.mode = relation;
  return comparison.results[0];
}

void Decoder::assign(Operand row, Operand value) {
  // The instruction that has just made a temporary can as well write to the register.
  if (value.kind == Operand::Kind::temporary && function_.code.size() > first_of_statement_ &&
      last().results[0] == value && !last().results[1]) {
    last().results[0] = row;
  } else {
    emit(Op::move, row_type(row.width), row, {value});
  }
}

void Decoder::write(const Expression& expression, Type type, Operand value) {
  if (expression.name == "_") return;
  const Symbol* symbol = expression.kind == Kind::name ? find(expression.name) : nullptr;
  if (!symbol || symbol->space != Space::reg) reject("the destination is no declared register");
  const Operand row = symbol->rows[0];
  if (size_of(symbol->type) < size_of(type) || (row.width == 0) != (type == Type::pred)) {
    reject(std::string(expression.name) + " has the wrong type");
  }
  if (row.width > value.width) value = convert(Type::u64, integer_type(4, is_signed(type)), value);
  assign(row, value);
}

void Decoder::branch(std::string_view label) {
  branches_.push_back({function_.code.size(), scope_, label, ptx_line_});
  emit(Op::branch, Type::u32);
}

const std::vector<std::string_view>& Decoder::branch_targets(std::string_view name) const {
  const auto found = branch_targets_.find(name);
  if (found == branch_targets_.end()) reject(std::string(name) + " is no list of targets");
  return found->second;
}

void Decoder::add_call(Call call) {
  emit(Op::call, Type::u32).target = function_.calls.size();
  function_.calls.push_back(std::move(call));
}

void Decoder::decode_instruction(const syntax::Instruction& statement) {
  statement_ = &statement;
  modifiers_ = statement.modifiers;
  temporaries_used_ = {};
  first_of_statement_ = function_.code.size();
  place_ = module_.place(statement.file, statement.line);
  if (statement.guard) {
    Expression predicate = *statement.guard;
    guard_negated_ = std::exchange(predicate.negated, false);
    guard_ = read(predicate, Type::pred);
  }
  const auto family = families().find(statement.opcode);
  if (family == families().end()) reject("this instruction is not supported");
  family->second(*this);
  if (!modifiers_.empty()) reject("." + std::string(modifiers_[0]) + " is not supported here");
  statement_ = nullptr;
  guard_ = {};
  guard_negated_ = false;
}

void Decoder::resolve_branches() {
  for (const PendingBranch& pending : branches_) {
    std::size_t scope = pending.scope;
    while (!scopes_[scope].labels.contains(pending.label)) {
      if (scope == 0) syntax::reject(pending.ptx_line, "no label " + std::string(pending.label));
      scope = scopes_[scope].parent;
    }
    function_.code[pending.instruction].target = scopes_[scope].labels[pending.label];
  }
}

Function Decoder::run() {
  function_.name = source_.name;
  function_.is_kernel = source_.is_kernel;
  function_.max_threads = source_.max_threads;
  declare_interface();
  for (const auto& [line, content] : source_.body) {
    ptx_line_ = line;
    if (const auto* instruction = std::get_if<syntax::Instruction>(&content)) {
      decode_instruction(*instruction);
    } else if (const auto* declared = std::get_if<syntax::Declaration>(&content)) {
      declare(*declared);
    } else if (const auto* label = std::get_if<syntax::Label>(&content)) {
      if (!scopes_[scope_].labels.emplace(label->name, function_.code.size()).second) {
        reject("the label " + std::string(label->name) + " is defined twice");
      }
    } else if (const auto* targets = std::get_if<syntax::BranchTargets>(&content)) {
      branch_targets_[targets->name] = targets->labels;
    } else if (std::holds_alternative<syntax::OpenScope>(content)) {
      scopes_.emplace_back().parent = scope_;
      scope_ = scopes_.size() - 1;
    } else {
      scope_ = scopes_[scope_].parent;
    }
  }
  emit(source_.is_kernel ? Op::exit : Op::ret, Type::u32);
  resolve_branches();
  return std::move(function_);
}

}  // namespace gangway::runtime::cpu
