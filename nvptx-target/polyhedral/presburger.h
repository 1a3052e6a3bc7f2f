// SPDX-License-Identifier: GPL-3.0-or-later
// Integer sets and piecewise quasi-affine functions over named variables.  This is the only door to
// isl, where every variable is a parameter: so a relation is a set, and names say what is what.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "nvptx-target/ir/builder.h"

namespace isl {
class set;
class pw_aff;
}  // namespace isl

namespace gangway::polyhedral {

enum class Family : char {
  parameter = 'n',
  counter = 'i',   // numbered by depth, so loops side by side share one
  other = 'j',     // the counters of a second instance
  element = 'e',   // the subscripts of an array
  position = 'c',  // the loops of a schedule
};

struct Name {
  Family family;
  std::size_t number;

  auto operator<=>(const Name&) const = default;
};

// Gives a variable's value as an i64.
using Lookup = std::function<ir::Value*(Name)>;

class Quantity;

class Set {
 public:
  Set();  // everything
  explicit Set(const isl::set& set);
  static Set nothing();

  Set operator&(const Set& other) const;
  Set operator|(const Set& other) const;
  Set operator-(const Set& other) const;
  Set& operator&=(const Set& other) { return *this = *this & other; }
  Set& operator|=(const Set& other) { return *this = *this | other; }

  [[nodiscard]] bool is_empty() const;
  [[nodiscard]] bool is_within(const Set& other) const;
  [[nodiscard]] bool is_plainly_everything() const;
  [[nodiscard]] unsigned pieces() const;
  [[nodiscard]] std::vector<Name> names() const;

  // Projects out the variables of a family with numbers in [first, end).
  [[nodiscard]] Set without(Family family, std::size_t first = 0, std::size_t end = SIZE_MAX) const;
  [[nodiscard]] Set renamed(Family from, Family to) const;
  // A simpler set that is the same inside `context`.
  [[nodiscard]] Set given(const Set& context) const;
  // A superset without divisibility constraints.
  [[nodiscard]] Set relaxed() const;
  // A convex superset.
  [[nodiscard]] Set hull() const;

  // The extremes of one variable as functions of the others; nothing if it is unbounded.
  [[nodiscard]] std::optional<std::pair<Quantity, Quantity>> range(Name name) const;
  // Its extremes over the whole set.
  [[nodiscard]] std::optional<std::int64_t> least(Name name) const;
  [[nodiscard]] std::optional<std::int64_t> greatest(Name name) const;

  // Tests membership, as an i1.
  ir::Value* build(ir::Builder& builder, const Lookup& lookup) const;
  [[nodiscard]] std::string as_c() const;
  // As isl writes the set `tuple`[i0, ...], or its relation to `range`[...] over a second family.
  [[nodiscard]] std::string text(const std::string& tuple, std::size_t counters) const;
  [[nodiscard]] std::string text(const std::string& tuple, std::size_t counters,
                                 const std::string& range, Family family, std::size_t count) const;

 private:
  friend class Quantity;
  std::shared_ptr<const isl::set> set_;
};

class Quantity {
 public:
  Quantity(std::int64_t constant = 0);  // NOLINT(google-explicit-constructor)
  Quantity(Name name);                  // NOLINT(google-explicit-constructor)
  explicit Quantity(const isl::pw_aff& function);

  Quantity operator+(const Quantity& other) const;
  Quantity operator-(const Quantity& other) const;
  Quantity operator*(std::int64_t factor) const;
  [[nodiscard]] Quantity divided_down(std::int64_t divisor) const;
  [[nodiscard]] Quantity divided_toward_zero(std::int64_t divisor) const;
  [[nodiscard]] Quantity min(const Quantity& other) const;
  [[nodiscard]] Quantity max(const Quantity& other) const;
  static Quantity choice(const Set& yes, const Quantity& if_yes, const Set& no,
                         const Quantity& if_no);

  // Each holds only where both sides are defined.
  Set operator<(const Quantity& other) const;
  Set operator<=(const Quantity& other) const;
  [[nodiscard]] Set equals(const Quantity& other) const;

  [[nodiscard]] unsigned pieces() const;
  [[nodiscard]] Quantity given(const Set& context) const;

  // An i64, which means nothing where the function is not defined.
  ir::Value* build(ir::Builder& builder, const Lookup& lookup) const;
  [[nodiscard]] std::string as_c() const;

 private:
  std::shared_ptr<const isl::pw_aff> function_;
};

// Runs `work`, and returns false if isl gave up on it, as it does after so many operations.
bool within_limit(unsigned long operations, const std::function<void()>& work);
// Ends such work in the same way.
[[noreturn]] void give_up();

}  // namespace gangway::polyhedral
