// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/polyhedral/presburger.h"

#include <gmp.h>
#include <isl/cpp.h>

#include <cstdlib>
#include <map>
#include <sstream>
#include <utility>

#include "nvptx-target/ir/diagnostic.h"
#include "nvptx-target/polyhedral/tuning.h"

namespace gangway::polyhedral {
namespace {

using ir::Op;
using ir::Value;

isl::ctx context();

// isl counts an operation on a matrix as one, however large its cuts have made that.  The numbers
// that it allocates, usually one for each operation, do grow; unlike time, they never vary.
std::uint64_t numbers_left = UINT64_MAX;
unsigned interruptions = 0;

void count_number() {
  if (--numbers_left == 0) isl_ctx_abort(context().get());
}

void* allocate_number(std::size_t bytes) {
  count_number();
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

// Accesses share their domains, and nests their shapes, so most questions have been asked before.
// Sets and functions are told apart by their addresses, which equal questions then share too.
template <class Operation, class... Operands>
auto remembered(Operation operation, const Operands&... operands) {
  static_assert(std::is_empty_v<Operation>, "only the operands may decide the answer");
  isl_ctx* const state = context().get();
  using Answer = decltype(operation(operands...));
  static std::map<std::tuple<Operands...>, Answer, std::less<>> answers;
  // An answer from an interrupted computation may be wrong.
  static unsigned known_interruptions = 0;
  if (std::exchange(known_interruptions, interruptions) != interruptions ||
      answers.size() >= cost::max_remembered_answers)
    answers.clear();
  count_number();
  if (isl_ctx_aborted(state)) give_up();
  if (const auto known = answers.find(std::tie(operands...)); known != answers.end())
    return Answer(known->second);
  return Answer(answers.emplace(std::tuple(operands...), operation(operands...)).first->second);
}

using SetHandle = const std::shared_ptr<const isl::set>&;
using FunctionHandle = const std::shared_ptr<const isl::pw_aff>&;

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

isl::ast_expr expression_of(SetHandle set) {
  return remembered(
      [](SetHandle a) {
        return isl::ast_build::from_context(isl::set::universe(a->space())).expr_from(*a);
      },
      set);
}

isl::ast_expr expression_of(FunctionHandle function) {
  return remembered(
      [](FunctionHandle a) {
        const isl::pw_aff defined = a->domain().is_empty() ? everything().pw_aff_on_domain(0) : *a;
        return isl::ast_build::from_context(isl::set::universe(defined.domain().space()))
            .expr_from(defined);
      },
      function);
}

std::vector<Name> names_in(const isl::set& set) {
  std::vector<Name> result;
  for (int i = 0; i < isl_set_dim(set.get(), isl_dim_param); i++)
    result.push_back(name_from(isl_set_get_dim_name(set.get(), isl_dim_param, i)));
  return result;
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

Set::Set() : Set(remembered([] { return Set(everything()); })) {}
Set::Set(const isl::set& set) : set_(std::make_shared<isl::set>(set)) {}
Set Set::nothing() {
  return remembered([] { return Set(isl::set::empty(isl::space::unit(context()))); });
}

Set Set::operator&(const Set& other) const {
  const auto intersect = [](SetHandle a, SetHandle b) {
    const isl::set both = a->intersect(*b);
    return Set(both.n_basic_set() > 1 ? both.coalesce() : both);
  };
  return remembered(intersect, set_, other.set_);
}
Set Set::operator|(const Set& other) const {
  return remembered([](SetHandle a, SetHandle b) { return Set(a->unite(*b).coalesce()); }, set_,
                    other.set_);
}
Set Set::operator-(const Set& other) const {
  return remembered([](SetHandle a, SetHandle b) { return Set(a->subtract(*b).coalesce()); }, set_,
                    other.set_);
}

bool Set::is_empty() const {
  return remembered([](SetHandle a) { return a->is_empty(); }, set_);
}
bool Set::is_within(const Set& other) const {
  return remembered([](SetHandle a, SetHandle b) { return a->is_subset(*b); }, set_, other.set_);
}
bool Set::is_plainly_everything() const {
  return isl_set_plain_is_universe(set_->get()) == isl_bool_true;
}
unsigned Set::pieces() const { return set_->n_basic_set(); }
std::vector<Name> Set::names() const { return names_in(*set_); }

Set Set::without(Family family, std::size_t first, std::size_t end) const {
  const auto project = [](SetHandle a, Family family, std::size_t first, std::size_t end) {
    isl::set result = *a;
    for (const Name name : names_in(*a))
      if (name.family == family && name.number >= first && name.number < end)
        result = result.project_out_param(id_of(name));
    return Set(isl::manage(isl_set_drop_unused_params(result.coalesce().release())));
  };
  return remembered(project, set_, family, first, end);
}

Set Set::renamed(Family from, Family to) const {
  const auto rename = [](SetHandle a, Family from, Family to) {
    isl_set* result = a->copy();
    for (unsigned place = 0; const Name name : names_in(*a)) {
      if (name.family == from)
        result =
            isl_set_set_dim_id(result, isl_dim_param, place, id_of({to, name.number}).release());
      place++;
    }
    return Set(isl::manage(result));
  };
  return remembered(rename, set_, from, to);
}

Set Set::given(const Set& context) const {
  return remembered([](SetHandle a, SetHandle b) { return Set(a->gist(*b).coalesce()); }, set_,
                    context.set_);
}

Set Set::relaxed() const {
  return remembered(
      [](SetHandle a) { return Set(isl::manage(isl_set_remove_divs(a->copy())).coalesce()); },
      set_);
}
Set Set::hull() const {
  return remembered([](SetHandle a) { return Set(isl::manage(isl_set_simple_hull(a->copy()))); },
                    relaxed().set_);
}

std::optional<std::pair<Quantity, Quantity>> Set::range(Name name) const {
  const auto extremes = [](SetHandle a, Name name) -> std::optional<std::pair<Quantity, Quantity>> {
    const isl::set line = along(*a, name);
    if (isl_set_is_bounded(line.get()) != isl_bool_true) return std::nullopt;
    return std::pair(Quantity(line.min_multi_pw_aff().at(0).coalesce()),
                     Quantity(line.max_multi_pw_aff().at(0).coalesce()));
  };
  return remembered(extremes, set_, name);
}

std::optional<std::int64_t> Set::least(Name name) const {
  return remembered([](SetHandle a, Name name) { return finite(along(*a, name).dim_min_val(0)); },
                    set_, name);
}

std::optional<std::int64_t> Set::greatest(Name name) const {
  return remembered([](SetHandle a, Name name) { return finite(along(*a, name).dim_max_val(0)); },
                    set_, name);
}

Value* Set::build(ir::Builder& builder, const Lookup& lookup) const {
  return Translator(builder, lookup).truth(expression_of(set_));
}

std::string Set::as_c() const { return expression_of(set_).to_C_str(); }

std::string Set::text(const std::string& tuple, std::size_t counters) const {
  return printed(set_->unbind_params(tuple_of(tuple, Family::counter, 0, counters)));
}

std::string Set::text(const std::string& tuple, std::size_t counters, const std::string& range,
                      Family family, std::size_t count) const {
  return printed(set_->unbind_params(tuple_of(range, family, 0, count))
                     .unbind_params_insert_domain(tuple_of(tuple, Family::counter, 0, counters)));
}

Quantity::Quantity(std::int64_t constant)
    : Quantity(remembered([](std::int64_t n) { return Quantity(everything().pw_aff_on_domain(n)); },
                          constant)) {}
Quantity::Quantity(Name name)
    : Quantity(remembered(
          [](Name name) {
            return Quantity(isl::pw_aff::param_on_domain(everything(), id_of(name)));
          },
          name)) {}
Quantity::Quantity(const isl::pw_aff& function)
    : function_(std::make_shared<isl::pw_aff>(function)) {}

Quantity Quantity::operator+(const Quantity& other) const {
  return remembered([](FunctionHandle a, FunctionHandle b) { return Quantity(a->add(*b)); },
                    function_, other.function_);
}
Quantity Quantity::operator-(const Quantity& other) const {
  return remembered([](FunctionHandle a, FunctionHandle b) { return Quantity(a->sub(*b)); },
                    function_, other.function_);
}
Quantity Quantity::operator*(std::int64_t factor) const {
  return remembered([](FunctionHandle a, std::int64_t n) { return Quantity(a->scale(n)); },
                    function_, factor);
}
Quantity Quantity::divided_down(std::int64_t divisor) const {
  return remembered(
      [](FunctionHandle a, std::int64_t n) { return Quantity(a->scale_down(n).floor()); },
      function_, divisor);
}
Quantity Quantity::divided_toward_zero(std::int64_t divisor) const {
  return choice(Quantity(0) <= *this, divided_down(divisor), *this < 0,
                (*this * -1).divided_down(divisor) * -1);
}
Quantity Quantity::min(const Quantity& other) const {
  return remembered([](FunctionHandle a, FunctionHandle b) { return Quantity(a->min(*b)); },
                    function_, other.function_);
}
Quantity Quantity::max(const Quantity& other) const {
  return remembered([](FunctionHandle a, FunctionHandle b) { return Quantity(a->max(*b)); },
                    function_, other.function_);
}

Quantity Quantity::choice(const Set& yes, const Quantity& if_yes, const Set& no,
                          const Quantity& if_no) {
  const auto join = [](SetHandle yes, FunctionHandle a, SetHandle no, FunctionHandle b) {
    return Quantity(a->intersect_params(*yes).union_add(b->intersect_params(*no)).coalesce());
  };
  return remembered(join, yes.set_, if_yes.function_, no.set_, if_no.function_);
}

Set Quantity::operator<(const Quantity& other) const {
  return remembered([](FunctionHandle a, FunctionHandle b) { return Set(a->lt_set(*b)); },
                    function_, other.function_);
}
Set Quantity::operator<=(const Quantity& other) const {
  return remembered([](FunctionHandle a, FunctionHandle b) { return Set(a->le_set(*b)); },
                    function_, other.function_);
}
Set Quantity::equals(const Quantity& other) const {
  return remembered([](FunctionHandle a, FunctionHandle b) { return Set(a->eq_set(*b)); },
                    function_, other.function_);
}

unsigned Quantity::pieces() const { return function_->n_piece(); }

Quantity Quantity::given(const Set& context) const {
  return remembered(
      [](FunctionHandle a, SetHandle b) { return Quantity(a->gist_params(*b).coalesce()); },
      function_, context.set_);
}

Value* Quantity::build(ir::Builder& builder, const Lookup& lookup) const {
  return Translator(builder, lookup).number(expression_of(function_));
}

std::string Quantity::as_c() const { return expression_of(function_).to_C_str(); }

void give_up() { throw isl::exception("too much work"); }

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
  if (!finished) interruptions++;
  numbers_left = UINT64_MAX;
  isl_ctx_resume(state);
  isl_ctx_reset_error(state);
  isl_ctx_set_max_operations(state, 0);
  return finished;
}

}  // namespace gangway::polyhedral
