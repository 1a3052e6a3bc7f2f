// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// What the files of the decoder share.
#pragma once

#include <functional>
#include <initializer_list>
#include <map>
#include <optional>
#include <unordered_map>
#include <utility>

#include "libgomp-plugin/cpu/ptx/program.h"
#include "libgomp-plugin/cpu/ptx/syntax.h"

namespace gangway::runtime::cpu {

struct Symbol {
  Space space = Space::reg;
  Type type = Type::u32;
  std::uint64_t offset = 0;  // in its space
  std::uint64_t bytes = 0;
  std::uint32_t range = 0;
  // A register's row, or the words of a parameter that is passed in a call.
  std::vector<Operand> rows;
};

using Symbols = std::unordered_map<std::string_view, Symbol>;

// The bits of a number as a value of `type`.
std::uint64_t literal_bits(const syntax::Expression& number, Type type);

// The module-wide part of a program under construction.
class ModuleDecoder {
 public:
  explicit ModuleDecoder(const syntax::Module& source) : source_(source) {}
  Program run();

  Operand literal(std::uint8_t width, std::uint64_t value);
  Operand data_address(std::uint64_t offset);
  std::uint32_t place(std::uint32_t file, std::uint32_t line);
  // Of a .global, .const or .shared variable, wherever it is declared.
  [[nodiscard]] const Symbol& symbol(const syntax::Declaration& declared) const;
  [[nodiscard]] const Symbols& symbols() const { return symbols_; }
  [[nodiscard]] std::optional<std::uint32_t> function_index(std::string_view name) const;
  [[nodiscard]] const syntax::Module& source() const { return source_; }

 private:
  void lay_out_variables();
  void initialize(const syntax::Declaration& declared);
  void check_calls() const;

  const syntax::Module& source_;
  Program program_;
  Symbols symbols_;
  std::unordered_map<const syntax::Declaration*, Symbol> variables_;
  std::unordered_map<std::string_view, std::uint32_t> functions_;
  std::map<std::pair<std::uint8_t, std::uint64_t>, Operand> literals_;
  std::map<std::uint64_t, Operand> data_addresses_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> places_;
};

// Turns one function's statements into instructions.  Each family of PTX instructions is a free
// function that reads the current statement and emits through this class.
class Decoder {
 public:
  using Expression = syntax::Expression;
  using Sources = std::initializer_list<Operand>;

  Decoder(ModuleDecoder& module, const syntax::Function& source)
      : module_(module), source_(source) {}
  Function run();

  // The current statement.  A modifier that nothing takes is an error.
  [[noreturn]] void reject(const std::string& problem) const;
  [[nodiscard]] std::string_view opcode() const { return statement_->opcode; }
  [[nodiscard]] std::size_t operand_count() const { return statement_->operands.size(); }
  [[nodiscard]] const Expression& operand(std::size_t index) const;
  // The elements of a list, or else the operand alone.
  [[nodiscard]] std::vector<Expression> elements(std::size_t index) const;
  bool take(std::string_view modifier);
  // The position in `choices` of the modifier that the statement has.
  std::optional<unsigned> take_one_of(std::initializer_list<std::string_view> choices);
  unsigned require_one_of(std::initializer_list<std::string_view> choices);
  void ignore_prefixed(std::string_view prefix);
  Type take_type();
  Space take_space();

  // Null for a name that has not been declared.
  const Symbol* find(std::string_view name);
  Operand read(const Expression& expression, Type type);
  Operand read(std::size_t index, Type type) { return read(operand(index), type); }
  // A variable's address in its own space.
  Operand address_of(const Symbol& symbol, std::uint64_t offset);
  Operand literal(Type type, std::uint64_t bits);
  Operand real(Type type, double value);
  Operand temporary(Type type);
  // The row that holds the carry flag, as 0 or 1.
  Operand carry_flag();

  // The instruction runs under the statement's guard.  The reference lasts until the next emit.
  Instruction& emit(Op op, Type type, Operand result = {}, Sources sources = {});
  Instruction& last() { return function_.code.back(); }
  Operand compute(Op op, Type type, Sources sources);
  Operand convert(Type to, Type from, Operand value);
  Operand compare(Type type, unsigned relation, Operand a, Operand b);
  // Stores a value of `type` in a register that is at least as wide.
  void write(const Expression& expression, Type type, Operand value);
  void write(Type type, Operand value) { write(operand(0), type, value); }
  void assign(Operand row, Operand value);

  void branch(std::string_view label);
  [[nodiscard]] const std::vector<std::string_view>& branch_targets(std::string_view name) const;
  void add_call(Call call);
  [[nodiscard]] const ModuleDecoder& module() const { return module_; }
  [[nodiscard]] bool in_kernel() const { return source_.is_kernel; }

 private:
  struct Scope {
    std::size_t parent = 0;
    Symbols symbols;
    Symbols ranges;
    std::unordered_map<std::string_view, std::uint32_t> labels;
  };
  struct PendingBranch {
    std::size_t instruction = 0;
    std::size_t scope = 0;
    std::string_view label;
    std::uint32_t ptx_line = 0;
  };

  Operand new_row(Operand::Kind kind, std::uint8_t width);
  Symbol& declare(const syntax::Declaration& declared);
  std::uint64_t reserve_local(std::string_view name, std::uint64_t bytes, std::uint32_t alignment);
  void declare_interface();
  void move_to_stack(Symbol& parameter, const syntax::Declaration& declared);
  const Symbol* find_in(Scope& scope, std::string_view name);
  Operand read_special(const Expression& expression);
  Operand resize(Operand value, Type type);
  void decode_instruction(const syntax::Instruction& statement);
  void resolve_branches();

  ModuleDecoder& module_;
  const syntax::Function& source_;
  Function function_;
  std::vector<Scope> scopes_{1};
  std::size_t scope_ = 0;
  std::vector<PendingBranch> branches_;
  std::unordered_map<std::string_view, std::vector<std::string_view>> branch_targets_;
  Operand carry_flag_;
  std::array<std::vector<Operand>, 3> temporaries_;  // by width
  std::array<std::size_t, 3> temporaries_used_{};

  const syntax::Instruction* statement_ = nullptr;
  std::vector<std::string_view> modifiers_;
  std::size_t first_of_statement_ = 0;
  std::uint32_t ptx_line_ = 0;
  std::uint32_t place_ = 0;
  Operand guard_;
  bool guard_negated_ = false;
};

Operand add_constant(Program& program, Operand::Kind kind, std::uint8_t width, std::uint64_t value);
void remove_instructions(Function& function,
                         const std::function<bool(const Instruction&)>& unwanted);
void coalesce_moves(Function& function);
// Replaces each register that has one value throughout a launch by a constant.
void hoist_uniforms(Program& program, Function& function);

using Family = void (*)(Decoder&);
using Families = std::unordered_map<std::string_view, Family>;

void add_arithmetic(Families& families);
void add_conversions(Families& families);
void add_accesses(Families& families);
void add_control(Families& families);

// `value`, flushed to zero if it is a subnormal f32 and `flush` is set.
Operand flushed(Decoder& decoder, bool flush, Type type, Operand value);
// `value`, clamped to [0, 1] if the statement says .sat.
Operand saturated(Decoder& decoder, Type type, Operand value);
Rounding take_rounding(Decoder& decoder);
Atomic take_atomic_operation(Decoder& decoder);

}  // namespace gangway::runtime::cpu
