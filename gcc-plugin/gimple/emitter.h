// SPDX-License-Identifier: GPL-3.0-or-later
// Building GIMPLE from expressions and markers.
#pragma once

#include "gcc-plugin/gimple/statements.h"
#include "gcc-plugin/markers.h"

namespace gangway::plugin {

// Declares in `scope` every temporary that is made during its lifetime.  GCC's own lowering of
// directives takes a variable that no bind in a construct declares for one from outside.
class Temporaries {
 public:
  explicit Temporaries(gbind* scope);
  Temporaries(const Temporaries&) = delete;
  Temporaries& operator=(const Temporaries&) = delete;
  ~Temporaries();

 private:
  gbind* scope_;
  unsigned first_;
};

// A growing sequence of statements at one source location.  It needs Temporaries around it.
class Emitter {
 public:
  explicit Emitter(location_t location) : location_(location) {}

  void add(gimple* statement);
  void append(gimple_seq sequence);
  // Runs a GENERIC expression for its effects; null is nothing.
  void run(tree expression);
  void assign(tree place, tree expression);
  // What the expression is here: a constant, or a temporary that nothing else assigns.
  tree value(tree expression);
  // Leaves TREE_ADDRESSABLE alone, since GIMPLE elsewhere relies on it.
  tree address(tree place);
  tree call(tree function, const std::vector<tree>& arguments);
  tree marker(Marker marker, tree type, const std::vector<tree>& arguments);
  // Memory from the `storage` marker: a pointer to an object of this type, or to so many bytes.
  tree storage_for(tree type, tree named_after);
  tree storage(tree bytes, tree named_after, unsigned align = alignof(std::max_align_t));

  // Frees the storage of varying size that `emit` asks for.
  void with_own_stack(const std::function<void()>& emit);

  [[nodiscard]] tree new_label() const { return create_artificial_label(location_); }
  void label(tree label) { add(gimple_build_label(label)); }
  ggoto* jump(tree label);
  void branch(tree condition, tree if_true, tree if_false);
  void when(tree condition, const std::function<void()>& emit);
  // for (i = 0; i < end; i += step) emit (i), in sizetype
  void count_up_to(tree end, tree step, const std::function<void(tree)>& emit);
  // if (on_device ()) device else host
  void guard(gimple_seq device, gimple_seq host);

  // Hands the statements over, and starts again.
  gimple_seq take() { return std::exchange(sequence_, nullptr); }

 private:
  location_t location_;
  gimple_seq sequence_ = nullptr;
};

// Calls `emit` for each data directive and region, outermost first, to say what runs before it.
void emit_before_directives(gimple_seq* statements,
                            const std::function<void(Emitter&, gomp_target*)>& emit);

template <typename Number>
tree int_constant(Number number) {
  return build_int_cst(integer_type_node, static_cast<int>(number));
}
tree long_constant(std::int64_t number);
// An operation or comparison on two integers or pointers, each taken as a `long`.
tree in_long(tree_code code, tree left, tree right);
tree compare(tree_code code, tree left, tree right);
// These two evaluate `second` only if they have to.
tree both(tree first, tree second);
tree either(tree first, tree second);
tree null_unless(tree condition, tree pointer);
// The unsigned integer type that is as large in memory as a scalar type.
tree bits_type(tree type);
// Between a scalar type and an unsigned integer that is at least as large.
tree to_bits(tree value);
tree from_bits(tree type, tree bits);
// A call of a function of libgomp's or of Gangway's, which takes just the arguments' types.
tree library_call(const char* name, tree result, std::vector<tree> arguments);
// A call that stops a Fortran program.
tree fortran_error(location_t location, const std::string& message);

}  // namespace gangway::plugin
