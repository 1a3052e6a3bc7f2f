// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/polyhedral/presburger.h"

#include <gmp.h>
#include <isl/cpp.h>

#include <cstdlib>
#include <sstream>

#include "nvptx-target/ir/diagnostic.h"

namespace gangway::polyhedral {
namespace {

using ir::Op;
using ir::Value;

isl::ctx context();

// isl counts an operation on a matrix as one, however large its cuts have made that.  The numbers
// that it allocates, usually one for each operation, do grow; unlike time, they never vary.
std::uint64_t numbers_left = UINT64_MAX;

void* allocate_number(std::size_t bytes) {
  if (--numbers_left == 0) isl_ctx_abort(context().get());
  return std::malloc(bytes);  // NOLINT(cppcoreguidelines-no-malloc): GMP frees it
}

isl::ctx context() {
  static const std::unique_ptr<isl_ctx, decltype(&isl_ctx_free)> owner = [] {
    mp_set_memory_functions(allocate_number, nullptr, nullptr);
    isl_ctx* made = isl_ctx_alloc();
    isl_options_set_on_error(made, ISL_ON_ERROR_CONTINUE);
    return decltype(owner)(made, isl_ctx_free);
  }();
  return owner.get();
}

isl::id id_of(Name name) {
  const std::string text = static_cast<char>(name.family) + std::to_string(name.number);
  return isl::manage(isl_id_alloc(context().get(), text.c_str(), nullptr));
}

Name name_from(const std::string& text) {
  return {static_cast<Family>(text.front()), std::stoul(text.substr(1))};
}

isl::set everything() { return isl::set::universe(isl::space::unit(context())); }

isl::multi_id tuple_of(const std::string& name, Family family, std::size_t first,
                       std::size_t count) {
  isl::id_list ids(context(), static_cast<int>(count));
  for (std::size_t i = 0; i < count; i++) ids = ids.add(id_of({family, first + i}));
  const isl::id label = isl::manage(isl_id_alloc(context().get(), name.c_str(), nullptr));
  return isl::multi_id(isl::space::unit(context()).add_named_tuple(label, count), ids);
}

// The set with one variable as its only dimension.
isl::set along(const isl::set& set, Name name) {
  return set.unbind_params(tuple_of("x", name.family, name.number, 1));
}

std::optional<std::int64_t> finite(const isl::val& value) {
  if (!value.is_int() || value.abs().gt(INT64_MAX)) return std::nullopt;
  return value.num_si();
}

template <class Object>
std::string printed(const Object& object) {
  std::ostringstream out;
  out << object;
  return out.str();
}

isl::ast_expr expression_of(const isl::set& set) {
  return isl::ast_build::from_context(isl::set::universe(set.space())).expr_from(set);
}

isl::ast_expr expression_of(const isl::pw_aff& function) {
  if (function.domain().is_empty()) return expression_of(everything().pw_aff_on_domain(0));
  return isl::ast_build::from_context(isl::set::universe(function.domain().space()))
      .expr_from(function);
}

// Turns an expression of isl's AST into instructions.
class Translator {
 public:
  Translator(ir::Builder& builder, const Lookup& lookup) : builder_(builder), lookup_(lookup) {}

  Value* truth(const isl::ast_expr& expression) {
    Value* value = translate(expression);
    return value->type == ir::Type::i1 ? value : builder_.binary_constant(Op::ne, value, 0);
  }

  Value* number(const isl::ast_expr& expression) {
    return builder_.resize(translate(expression), ir::Type::i64, false);
  }

 private:
  Value* translate(const isl::ast_expr& expression) {
    if (expression.isa<isl::ast_expr_int>())
      return builder_.i64(expression.as<isl::ast_expr_int>().val().num_si());
    if (expression.isa<isl::ast_expr_id>())
      return lookup_(name_from(expression.as<isl::ast_expr_id>().id().name()));
    const auto operation = expression.as<isl::ast_expr_op>();
    const auto fold = [&](Op op, Value* (Translator::*operand)(const isl::ast_expr&)) {
      Value* result = (this->*operand)(operation.arg(0));
      for (int i = 1; i < static_cast<int>(operation.n_arg()); i++)
        result = builder_.binary(op, result, (this->*operand)(operation.arg(i)));
      return result;
    };
    const auto numbers = [&](Op op) { return fold(op, &Translator::number); };
    switch (isl_ast_expr_op_get_type(operation.get())) {
      case isl_ast_expr_op_and:
      case isl_ast_expr_op_and_then: return fold(Op::bit_and, &Translator::truth);
      case isl_ast_expr_op_or:
      case isl_ast_expr_op_or_else: return fold(Op::bit_or, &Translator::truth);
      case isl_ast_expr_op_max: return numbers(Op::smax);
      case isl_ast_expr_op_min: return numbers(Op::smin);
      case isl_ast_expr_op_add: return numbers(Op::add);
      case isl_ast_expr_op_sub: return numbers(Op::sub);
      case isl_ast_expr_op_mul: return numbers(Op::mul);
      case isl_ast_expr_op_div: return numbers(Op::sdiv);
      case isl_ast_expr_op_pdiv_q: return numbers(Op::udiv);
      case isl_ast_expr_op_pdiv_r: return numbers(Op::urem);
      case isl_ast_expr_op_zdiv_r: return numbers(Op::srem);
      case isl_ast_expr_op_eq: return numbers(Op::eq);
      case isl_ast_expr_op_le: return numbers(Op::sle);
      case isl_ast_expr_op_lt: return numbers(Op::slt);
      case isl_ast_expr_op_ge: return builder_.logical_not(numbers(Op::slt));
      case isl_ast_expr_op_gt: return builder_.logical_not(numbers(Op::sle));
      case isl_ast_expr_op_minus:
        return builder_.binary(Op::sub, builder_.i64(0), number(operation.arg(0)));
      case isl_ast_expr_op_fdiv_q: return floor_quotient(operation);
      case isl_ast_expr_op_cond:
      case isl_ast_expr_op_select: {
        Value* condition = truth(operation.arg(0));
        Value* if_true = number(operation.arg(1));
        return builder_.select(condition, if_true, number(operation.arg(2)));
      }
      default: throw InternalError("isl's expression " + expression.to_C_str() + " is no number");
    }
  }

  Value* floor_quotient(const isl::ast_expr_op& operation) {
    Value* dividend = number(operation.arg(0));
    Value* divisor = number(operation.arg(1));
    Value* rounded_up =
        builder_.binary_constant(Op::slt, builder_.binary(Op::srem, dividend, divisor), 0);
    Value* quotient = builder_.binary(Op::sdiv, dividend, divisor);
    return builder_.binary(Op::sub, quotient, builder_.resize(rounded_up, ir::Type::i64, false));
  }

  ir::Builder& builder_;
  const Lookup& lookup_;
};

}  // namespace

Set::Set() : Set(everything()) {}
Set::Set(const isl::set& set) : set_(std::make_shared<isl::set>(set)) {}
Set Set::nothing() { return Set(isl::set::empty(isl::space::unit(context()))); }

Set Set::operator&(const Set& other) const {
  const isl::set both = set_->intersect(*other.set_);
  return Set(both.n_basic_set() > 1 ? both.coalesce() : both);
}
Set Set::operator|(const Set& other) const { return Set(set_->unite(*other.set_).coalesce()); }
Set Set::operator-(const Set& other) const { return Set(set_->subtract(*other.set_).coalesce()); }

bool Set::is_empty() const { return set_->is_empty(); }
bool Set::is_within(const Set& other) const { return set_->is_subset(*other.set_); }
bool Set::is_plainly_everything() const {
  return isl_set_plain_is_universe(set_->get()) == isl_bool_true;
}
unsigned Set::pieces() const { return set_->n_basic_set(); }

std::vector<Name> Set::names() const {
  std::vector<Name> result;
  for (int i = 0; i < isl_set_dim(set_->get(), isl_dim_param); i++)
    result.push_back(name_from(isl_set_get_dim_name(set_->get(), isl_dim_param, i)));
  return result;
}

Set Set::without(Family family, std::size_t first, std::size_t end) const {
  isl::set result = *set_;
  for (const Name name : names())
    if (name.family == family && name.number >= first && name.number < end)
      result = result.project_out_param(id_of(name));
  return Set(isl::manage(isl_set_drop_unused_params(result.coalesce().release())));
}

Set Set::renamed(Family from, Family to) const {
  isl_set* result = set_->copy();
  for (unsigned place = 0; const Name name : names()) {
    if (name.family == from)
      result = isl_set_set_dim_id(result, isl_dim_param, place, id_of({to, name.number}).release());
    place++;
  }
  return Set(isl::manage(result));
}

Set Set::given(const Set& context) const { return Set(set_->gist(*context.set_).coalesce()); }

Set Set::relaxed() const { return Set(isl::manage(isl_set_remove_divs(set_->copy())).coalesce()); }
Set Set::hull() const { return Set(isl::manage(isl_set_simple_hull(relaxed().set_->copy()))); }

std::optional<std::pair<Quantity, Quantity>> Set::range(Name name) const {
  const isl::set line = along(*set_, name);
  if (isl_set_is_bounded(line.get()) != isl_bool_true) return std::nullopt;
  return std::pair(Quantity(line.min_multi_pw_aff().at(0).coalesce()),
                   Quantity(line.max_multi_pw_aff().at(0).coalesce()));
}

std::optional<std::int64_t> Set::least(Name name) const {
  return finite(along(*set_, name).dim_min_val(0));
}

std::optional<std::int64_t> Set::greatest(Name name) const {
  return finite(along(*set_, name).dim_max_val(0));
}

Value* Set::build(ir::Builder& builder, const Lookup& lookup) const {
  return Translator(builder, lookup).truth(expression_of(*set_));
}

std::string Set::as_c() const { return expression_of(*set_).to_C_str(); }

std::string Set::text(const std::string& tuple, std::size_t counters) const {
  return printed(set_->unbind_params(tuple_of(tuple, Family::counter, 0, counters)));
}

std::string Set::text(const std::string& tuple, std::size_t counters, const std::string& range,
                      Family family, std::size_t count) const {
  return printed(set_->unbind_params(tuple_of(range, family, 0, count))
                     .unbind_params_insert_domain(tuple_of(tuple, Family::counter, 0, counters)));
}

Quantity::Quantity(std::int64_t constant) : Quantity(everything().pw_aff_on_domain(constant)) {}
Quantity::Quantity(Name name) : Quantity(isl::pw_aff::param_on_domain(everything(), id_of(name))) {}
Quantity::Quantity(const isl::pw_aff& function)
    : function_(std::make_shared<isl::pw_aff>(function)) {}

Quantity Quantity::operator+(const Quantity& other) const {
  return Quantity(function_->add(*other.function_));
}
Quantity Quantity::operator-(const Quantity& other) const {
  return Quantity(function_->sub(*other.function_));
}
Quantity Quantity::operator*(std::int64_t factor) const {
  return Quantity(function_->scale(factor));
}
Quantity Quantity::divided_down(std::int64_t divisor) const {
  return Quantity(function_->scale_down(divisor).floor());
}
Quantity Quantity::divided_toward_zero(std::int64_t divisor) const {
  return choice(Quantity(0) <= *this, divided_down(divisor), *this < 0,
                (*this * -1).divided_down(divisor) * -1);
}
Quantity Quantity::min(const Quantity& other) const {
  return Quantity(function_->min(*other.function_));
}
Quantity Quantity::max(const Quantity& other) const {
  return Quantity(function_->max(*other.function_));
}

Quantity Quantity::choice(const Set& yes, const Quantity& if_yes, const Set& no,
                          const Quantity& if_no) {
  return Quantity(if_yes.function_->intersect_params(*yes.set_)
                      .union_add(if_no.function_->intersect_params(*no.set_))
                      .coalesce());
}

Set Quantity::operator<(const Quantity& other) const {
  return Set(function_->lt_set(*other.function_));
}
Set Quantity::operator<=(const Quantity& other) const {
  return Set(function_->le_set(*other.function_));
}
Set Quantity::equals(const Quantity& other) const {
  return Set(function_->eq_set(*other.function_));
}

unsigned Quantity::pieces() const { return function_->n_piece(); }

Quantity Quantity::given(const Set& context) const {
  return Quantity(function_->gist_params(*context.set_).coalesce());
}

Value* Quantity::build(ir::Builder& builder, const Lookup& lookup) const {
  return Translator(builder, lookup).number(expression_of(*function_));
}

std::string Quantity::as_c() const { return expression_of(*function_).to_C_str(); }

bool within_limit(unsigned long operations, const std::function<void()>& work) {
  isl_ctx* state = context().get();
  isl_ctx_reset_operations(state);
  isl_ctx_set_max_operations(state, operations);
  numbers_left = operations;
  bool finished = true;
  try {
    work();
  } catch (const isl::exception&) {
    finished = false;
  }
  // A C function reports the limit only here.
  finished &= isl_ctx_last_error(state) == isl_error_none;
  numbers_left = UINT64_MAX;
  isl_ctx_resume(state);
  isl_ctx_reset_error(state);
  isl_ctx_set_max_operations(state, 0);
  return finished;
}

}  // namespace gangway::polyhedral
