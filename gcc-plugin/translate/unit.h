// SPDX-License-Identifier: GPL-3.0-or-later
// The IR module of a translation unit: the symbols asked for, and all that they refer to.
#pragma once

#include "gcc-plugin/clone/bodies.h"
#include "gcc-plugin/object-sections.h"

namespace gangway::plugin {

// The device's side of a `link` variable is a pointer, which libgomp sets when the program maps the
// variable.  Every unit that uses the pointer defines it.
bool is_linked(tree variable);

class Unit {
 public:
  // The symbol for a function, a static variable or a constant.  The module will define it if this
  // unit can.
  std::string require(tree object);
  // The same, where the address is kept and not just called.
  std::string require_address(tree object);
  // The same, for an initializer.
  std::string require_initial_address(tree object);
  // Raises Unsupported if the device's variable would be a copy that the host never sees.
  void check_access(tree variable) const;

  ir::Module finish();
  // The host's variables and functions that are tied to the finished module's.
  [[nodiscard]] const std::vector<HostEntry>& static_data() const { return static_data_; }

 private:
  std::string define_constant(tree value);
  void define_variable(tree decl);
  // Lets device code follow the host's pointers to it.  `name` is the device's.
  void define_counterpart(tree decl, const std::string& name);
  void define_function(cgraph_node& node);
  void define_region(cgraph_node& node, ir::Function& function);
  void define_initializer(cgraph_node& node, ir::Function& function);
  ir::Function& translate(cgraph_node& node, const std::string& name, Expansion expansion);
  [[nodiscard]] bool exists_on_device(tree variable) const;

  ir::Module module_;
  DeviceBodies bodies_;
  std::vector<HostEntry> static_data_;
  std::set<std::string> required_;
  std::deque<tree> pending_;
  // Equal literals share a global, found by their bytes and alignment.
  std::map<std::pair<std::string, unsigned>, std::string> literals_;
  unsigned constant_count_ = 0;
};

}  // namespace gangway::plugin
