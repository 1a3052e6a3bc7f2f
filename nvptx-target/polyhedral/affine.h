// SPDX-License-Identifier: GPL-3.0-or-later
// Reads the IR's integers as mathematical ones, and keeps a list of what that assumes.
#pragma once

#include <set>

#include "nvptx-target/analysis/loops.h"
#include "nvptx-target/analysis/polynomial.h"
#include "nvptx-target/polyhedral/presburger.h"

namespace gangway::polyhedral {

// The iterations in which something runs.  If it is not exact, it holds others too.
struct Domain {
  Set points;
  bool is_exact = true;
};

// Bounds, in terms of the parameters, on a sum of invariant factors times varying quantities.
struct Box {
  struct Side {
    analysis::Polynomial factor;
    Quantity least;
    Quantity greatest;
  };
  Set where;  // elsewhere the sum is never computed
  std::vector<Side> sides;
};
// For `points` in which element variable d is what factor d multiplies; nothing if it is unbounded.
std::optional<Box> box_around(const Set& points, const std::vector<analysis::Polynomial>& factors);
Set elements_in(const Box& box);

// An assumption that the guard checks.
struct Requirement {
  Box values;
  std::int64_t least;
  std::int64_t greatest;
};

// An i64 parameter must be smaller than this, so that sums of a few cannot overflow.
inline constexpr std::int64_t parameter_limit = std::int64_t{1} << 50;

// For the values of one nest.  Each answer holds in the points that the question names.
class AffineReader {
 public:
  AffineReader(const analysis::Loop& nest, const analysis::Loops& loops)
      : nest_(nest), loops_(loops) {}

  [[nodiscard]] const std::vector<ir::Value*>& parameters() const { return parameters_; }
  [[nodiscard]] const std::vector<Requirement>& requirements() const { return requirements_; }
  [[nodiscard]] bool varies(const ir::Value* value) const;

  // Makes counter `depth` that of a loop's dimension, and returns the iterations inside.  With a
  // step of one the counter is the index, with minus one its negative, and otherwise a count.
  Domain enter(const ir::Value& loop, std::size_t dimension, std::size_t depth,
               const Domain& outside);
  [[nodiscard]] bool is_count(const ir::Value& loop, std::size_t dimension) const {
    return counters_.at({&loop, dimension}).is_count;
  }
  // The part of a domain in which an i1 has this value.
  Domain where(ir::Value* condition, bool value, const Domain& domain);

  // Nothing unless each term has at most one varying atom, and that is quasi-affine.
  std::optional<analysis::Polynomial> offset_of(ir::Value* pointer, const Set& points);
  // For terms of such an offset that have one atom or none.
  std::optional<Quantity> quantity_of(const analysis::Polynomial& sum, const Set& points);
  // Holds the offsets of all the bytes of an access, whose address may also depend on remainders
  // and masks such as `(i + 1) % n`.
  std::optional<Box> reach_of(const ir::Value& access, Set points);

 private:
  struct Number {
    Quantity quantity;
    double magnitude = 0;   // a bound on the absolute value
    bool may_wrap = false;  // it is right only modulo the size of its type
  };
  struct Counter {
    std::size_t depth;
    bool is_count;
    std::optional<Number> index;
    ir::Value* count = nullptr;  // an atom for the counter, in no block
  };
  struct Sum {
    analysis::Polynomial polynomial;
    bool may_wrap = false;
  };
  enum class Reading { as_signed, as_unsigned };

  std::optional<Number> read(ir::Value* value, const Set& points, Reading reading);
  std::optional<Number> modular(ir::Value* value, const Set& points);
  std::optional<Number> expand(ir::Value* value, const Set& points);
  std::optional<Number> expand_division(ir::Value* value, const Set& points);
  std::optional<Number> expand_choice(ir::Value* value, const Set& points);
  Number parameter(ir::Value* value);
  std::optional<Set> comparison(const ir::Value& value, const Set& points);
  Domain restrict_to(ir::Value* condition, bool value, const Domain& domain);

  std::optional<Sum> sum_of(ir::Value* value, const Set& points);
  std::optional<Sum> expand_sum(ir::Value* value, const Set& points);
  std::optional<Sum> widened(ir::Value* value, const Set& points, Reading reading);
  bool require(const Quantity& quantity, const Set& points, std::int64_t least,
               std::int64_t greatest);
  bool require(const analysis::Polynomial& sum, const Set& points, std::int64_t least,
               std::int64_t greatest);
  void free_remainders(ir::Value* value, Set& points, std::set<const ir::Value*>& seen);
  std::optional<Set> remainders_of(const ir::Value& value, const Quantity& result,
                                   const Set& points);
  // Runs `step`, and forgets what it required if it gives nothing.
  template <class Step>
  auto attempt(const Step& step);

  const analysis::Loop& nest_;
  const analysis::Loops& loops_;
  std::vector<ir::Value*> parameters_;
  std::vector<Requirement> requirements_;
  std::map<std::pair<const ir::Value*, std::size_t>, Counter> counters_;
  std::map<const ir::Value*, std::size_t> count_depths_;
  unsigned budget_ = 0;  // how many more values the current question may visit
};

}  // namespace gangway::polyhedral
