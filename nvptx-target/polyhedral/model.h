// SPDX-License-Identifier: GPL-3.0-or-later
// The polyhedral model of one loop nest: in which iterations each access runs, and which elements
// it touches.  What it cannot tell, it overstates.  All of it holds only if the guard passes.
#pragma once

#include "nvptx-target/analysis/aliasing.h"
#include "nvptx-target/polyhedral/affine.h"

namespace gangway::polyhedral {

struct Array;

struct Access {
  ir::Value* instruction;
  const analysis::Loop* loop;  // the innermost around it
  std::size_t depth;           // how many counters it has
  std::size_t place;           // in the nest's text
  Domain domain;
  ir::Value* base;
  std::optional<analysis::Polynomial> offset;  // in bytes; nothing if it is not affine
  Array* array = nullptr;
  Set elements = {};  // relates counters to subscripts, if there is an offset

  [[nodiscard]] bool writes() const { return instruction->op != ir::Op::load; }
};

// Element e is at base + origin + the sum of strides[d] * e[d].  An access may cover several
// neighbours in the last dimension, whose stride is a constant.
struct Array {
  std::string name;
  ir::Value* base;
  analysis::Polynomial origin = {};
  std::vector<analysis::Polynomial> strides = {};
  std::vector<Access*> accesses = {};
  std::vector<Box> boxes = {};  // around the elements of the affine accesses
  bool is_bounded = true;       // the boxes hold every access
  bool is_written = false;
  std::vector<Box> reach = {};  // failing that, these may hold the bytes that are read
};

class Model {
 public:
  // The nest is a counted loop.  For use under within_limit.
  Model(const analysis::Loop& nest, const analysis::Loops& loops);
  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;

  const analysis::Loop& nest;
  const analysis::Loops& loops;
  AffineReader reader;
  std::deque<Access> accesses;  // in the order of their places
  std::deque<Array> arrays;
  // Calls and the like, whose effect on memory is unknown.
  std::vector<const ir::Value*> opaque;

  // How many counters there are inside a loop; none for the loops around the nest.
  [[nodiscard]] std::size_t depth_in(const analysis::Loop* loop) const;
  [[nodiscard]] const Domain& domain_in(const analysis::Loop& loop) const {
    return bodies_.at(&loop);
  }
  // How many counters two loops, or accesses in them, share.
  [[nodiscard]] std::size_t common_depth(const analysis::Loop* a, const analysis::Loop* b) const;
  // Whether they are different objects even without the guard.
  bool are_apart(const Array& a, const Array& b);

  [[nodiscard]] std::string text() const;

 private:
  Domain domain_of(const ir::Block* block);
  Domain domain_of_edge(const ir::Block* from, const ir::Block* to);
  void add(ir::Value* instruction, const Domain& domain);
  void find_reach(Array& array);

  analysis::Aliasing aliasing_;
  std::map<const analysis::Loop*, Domain> bodies_;
  std::unordered_map<const ir::Block*, Domain> domains_;
  std::map<std::pair<const Array*, const Array*>, bool> apart_;
};

// Sorts the model's accesses into arrays, and recovers their subscripts.
void find_arrays(Model& model);

// Makes the accesses of an array go to another base.
void move_accesses(const Array& array, ir::Value* base);

}  // namespace gangway::polyhedral
