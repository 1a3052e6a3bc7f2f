// SPDX-License-Identifier: GPL-3.0-or-later
// Integers and addresses as polynomials, so that `a[(i + 1) * n + j]` and `a[i * n + j]` can be
// compared however they were computed.
#pragma once

#include <optional>
#include <unordered_map>

#include "nvptx-target/ir/builder.h"

namespace gangway::analysis {

// A sum of products of atoms, modulo 2^64.  An atom is an integer value, read as signed.
class Polynomial {
 public:
  using Monomial = std::vector<ir::Value*>;  // sorted by id; empty for the constant term
  struct ById {
    bool operator()(const Monomial& a, const Monomial& b) const;
  };
  using Terms = std::map<Monomial, std::int64_t, ById>;

  Polynomial() = default;
  explicit Polynomial(std::int64_t constant) { add({}, constant); }
  static Polynomial atom(ir::Value* value);

  [[nodiscard]] const Terms& terms() const { return terms_; }
  void add(const Monomial& monomial, std::int64_t coefficient);
  Polynomial operator+(const Polynomial& other) const;
  Polynomial operator-(const Polynomial& other) const;
  Polynomial operator*(const Polynomial& other) const;
  bool operator==(const Polynomial&) const = default;
  bool operator<(const Polynomial& other) const;

  [[nodiscard]] std::int64_t constant_term() const;
  [[nodiscard]] Polynomial without_constant() const;
  [[nodiscard]] std::optional<std::int64_t> as_constant() const;
  // What multiplies `atom`, which is how much the value grows as that grows by one.
  [[nodiscard]] Polynomial coefficient_of(const ir::Value* atom) const;
  [[nodiscard]] std::vector<ir::Value*> atoms() const;

  // Computes it as an i64.
  ir::Value* build(ir::Builder& builder) const;

 private:
  Terms terms_;
};

struct Address {
  ir::Value* base = nullptr;  // a pointer that is no `offset`
  Polynomial offset;
};

// Remembers its answers, which hold until an instruction that it has seen changes.
class Polynomials {
 public:
  enum class Wrapping {
    exact,    // arithmetic that may wrap in fewer than 64 bits is an atom
    ignored,  // for estimates only
  };
  explicit Polynomials(Wrapping wrapping = Wrapping::exact) : wrapping_(wrapping) {}

  const Polynomial& of(ir::Value* integer);
  Address address(ir::Value* pointer);

 private:
  std::optional<Polynomial> expand(ir::Value* value);

  Wrapping wrapping_;
  std::unordered_map<const ir::Value*, Polynomial> known_;
};

}  // namespace gangway::analysis
