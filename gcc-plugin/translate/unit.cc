// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/translate/unit.h"

#include "gcc-plugin/clone/host-pointers.h"
#include "gcc-plugin/front-end/initializers.h"
#include "gcc-plugin/translate/context.h"
#include "gcc-plugin/translate/initializer.h"
#include "nvptx-target/ir/counterpart-call.h"

// clang-format off
#include "alloc-pool.h"
#include "symbol-summary.h"
#include "symtab-thunks.h"
// clang-format on

namespace gangway::plugin {
namespace {

bool is_shared(tree variable) {
  const char* section = DECL_SECTION_NAME(variable);
  return section && std::string_view(section) == ".gangway.shared";
}

bool is_mapped(tree variable) {
  if (is_linked(variable)) return DECL_SIZE_UNIT(variable) != NULL_TREE;
  return has_attribute(variable, "omp declare target") && !DECL_EXTERNAL(variable) &&
         !is_shared(variable);
}

ir::Linkage linkage_of(tree decl) {
  if (!TREE_PUBLIC(decl)) return ir::Linkage::internal;
  const bool may_repeat = DECL_WEAK(decl) || DECL_COMDAT(decl) || DECL_EXTERNAL(decl) ||
                          DECL_COMMON(decl) || is_linked(decl);
  return may_repeat ? ir::Linkage::weak : ir::Linkage::external;
}

// The function in which the user wrote the code of an outlined one.
cgraph_node& written_function(cgraph_node& node) {
  if (!node.parallelized_function && !is_region(node.decl)) return node;
  ipa_ref* use = nullptr;
  for (unsigned i = 0; node.iterate_referring(i, use); i++)
    if (auto* user = dyn_cast<cgraph_node*>(use->referring)) return written_function(*user);
  return node;
}

// GOMP_target_ext and GOACC_parallel_keyed both take the region and then this count.
unsigned slot_count(cgraph_node& region) {
  constexpr unsigned count_argument = 2;
  ipa_ref* use = nullptr;
  for (unsigned i = 0; region.iterate_referring(i, use); i++)
    if (use->stmt && is_gimple_call(use->stmt))
      return tree_to_uhwi(gimple_call_arg(use->stmt, count_argument));
  return 0;
}

// Whether the function may run an OpenMP construct or routine that its own body does not show.
bool calls_unknown_code(tree body) {
  return std::ranges::any_of(calls_in(DECL_STRUCT_FUNCTION(body)), [](gcall* call) {
    if (gimple_call_internal_p(call) || marker_of(call)) return false;
    tree callee = gimple_call_fndecl(call);
    return !callee || !fndecl_built_in_p(callee) || symbol_name(callee).starts_with("GOMP_");
  });
}

void call_and_return(ir::Builder& builder, const std::string& callee, const Parts& arguments) {
  const ir::Type type = builder.function().result;
  ir::Value* result = builder.call(callee, type, arguments);
  builder.emit(ir::Op::ret, ir::Type::none, type == ir::Type::none ? Parts{} : Parts{result});
}

// A thunk adjusts `this` and passes its arguments on.  GCC gives one with a covariant result a
// body.
void translate_thunk(cgraph_node& node, const std::string& target, ir::Function& function) {
  declare_signature(node.callees->callee->decl, function);
  ir::Builder builder(function.add_block());
  builder.location = function.location;
  Parts arguments = function.parameters;
  ir::Value*& self = arguments[returns_in_memory(TREE_TYPE(node.decl)) ? 1 : 0];
  const thunk_info& thunk = *thunk_info::get(&node);
  self = builder.offset(self, thunk.fixed_offset);
  if (thunk.virtual_offset_p) {
    ir::Value* table = ir::find_counterpart(builder, builder.load(ir::Type::ptr, self));
    ir::Value* slot = builder.offset(table, thunk.virtual_value);
    self = builder.offset(self, builder.load(ir::Type::i64, slot));
  }
  call_and_return(builder, target, arguments);
}

// Whether it is one of libm's functions that take and give only floats, or only doubles.
bool is_math_function(tree object) {
  if (TREE_CODE(object) != FUNCTION_DECL || !fndecl_built_in_p(object, BUILT_IN_NORMAL) ||
      definition_of(object))
    return false;
  tree result = TREE_TYPE(TREE_TYPE(object));
  for (tree list = TYPE_ARG_TYPES(TREE_TYPE(object)); list != void_list_node;
       list = TREE_CHAIN(list))
    if (!list || TREE_VALUE(list) != result) return false;
  return SCALAR_FLOAT_TYPE_P(result) && !is_opaque_float(result);
}

// Names a function that only calls `callee`, to stand for its address.  `declare` gives it its
// signature, and returns what it passes on.
std::string define_forwarder(ir::Module& module, const std::string& callee,
                             const std::function<Parts(ir::Function&)>& declare) {
  std::string name = callee + ".address";
  if (module.function(name)) return name;
  ir::Function& function = module.add_function(name, ir::Type::none);
  function.source_name = callee;
  const Parts arguments = declare(function);
  ir::Builder builder(function.add_block());
  call_and_return(builder, callee, arguments);
  return name;
}

// The math library is PTX, and only a function of the IR can be called through a pointer.
std::string define_math_forwarder(ir::Module& module, tree decl) {
  const ir::Type type = register_type(TREE_TYPE(TREE_TYPE(decl)));
  return define_forwarder(module, symbol_name(decl), [&](ir::Function& function) {
    function.linkage = ir::Linkage::weak;
    function.result = type;
    while (std::ssize(function.parameters) < type_num_arguments(TREE_TYPE(decl)))
      function.add_parameter(type);
    return function.parameters;
  });
}

void refuse(tree decl, ir::Function& function) {
  declare_signature(decl, function);
  ir::Builder builder(function.add_block());
  builder.location = function.location;
  builder.emit(ir::Op::unsupported, ir::Type::none)->text =
      "the device cannot jump to a label's address, or out of a nested function";
  builder.emit(ir::Op::unreachable, ir::Type::none);
}

}  // namespace

// In OpenACC only regions may use such a variable, and they are passed its address.
bool is_linked(tree variable) {
  return flag_openmp && has_attribute(variable, "omp declare target link");
}

std::string Unit::require(tree object) {
  if (!VAR_OR_FUNCTION_DECL_P(object))
    return define_constant(TREE_CODE(object) == CONST_DECL ? DECL_INITIAL(object) : object);
  std::string name = symbol_name(object);
  if (required_.insert(name).second) pending_.push_back(object);
  return name;
}

std::string Unit::require_address(tree object) {
  std::string name = require(object);
  if (is_math_function(object)) name = define_math_forwarder(module_, object);
  if (TREE_CODE(object) == FUNCTION_DECL && is_pointed_to_on_host(object))
    define_counterpart(object, name);
  return name;
}

// At -O0 every nested function takes a static chain.  One that an initializer names has no use for
// it, and its callers pass none.
std::string Unit::require_initial_address(tree object) {
  if (TREE_CODE(object) != FUNCTION_DECL) return require_address(object);
  // A module with no directive gives the device its types, but not their procedures.
  if (lang_GNU_Fortran() && !g->have_offload && !DECL_ARTIFICIAL(object))
    return symbol_name(object);
  if (!DECL_STATIC_CHAIN(object)) return require_address(object);
  return define_forwarder(module_, require(object), [&](ir::Function& function) {
    function.linkage = ir::Linkage::internal;
    declare_signature(object, function);
    Parts arguments = function.parameters;
    arguments.back() = function.undefined(ir::Type::ptr);
    function.parameters.pop_back();
    return arguments;
  });
}

bool Unit::exists_on_device(tree variable) const {
  if (is_mapped(variable) || is_shared(variable) || is_constant_data(variable)) return true;
  tree owner = decl_function_context(variable);
  const cgraph_node* node = owner ? cgraph_node::get(owner) : nullptr;
  return node && bodies_.has_copy(*node);
}

void Unit::check_access(tree variable) const {
  const std::string name = std::string("'") + lang_hooks.decl_printable_name(variable, 1) + "'";
  if (DECL_THREAD_LOCAL_P(variable))
    throw Unsupported("the thread-local variable " + name + " is used in device code");
  if (!DECL_EXTERNAL(variable) && !exists_on_device(variable))
    throw Unsupported("the variable " + name +
                      " is used in device code, but is in no 'declare target' or 'acc declare' "
                      "directive");
}

ir::Module Unit::finish() {
  for (; !pending_.empty(); pending_.pop_front()) {
    tree decl = pending_.front();
    symtab_node* node = symtab_node::get(decl);
    if (node && node->ifunc_resolver) continue;
    if (node && node->alias && node->analyzed) {
      const std::string target = require(node->ultimate_alias_target()->decl);
      if (target != symbol_name(decl))
        module_.aliases[symbol_name(decl)] = {target, linkage_of(decl)};
      else
        pending_.push_back(node->ultimate_alias_target()->decl);
    } else if (VAR_P(decl)) {
      define_variable(decl);
    } else if (cgraph_node* definition = definition_of(decl)) {
      define_function(*definition);
    }
  }
  return std::move(module_);
}

std::string Unit::define_constant(tree value) {
  ir::Global global;
  global.linkage = ir::Linkage::internal;
  global.read_only = true;
  global.bytes = int_size_in_bytes(TREE_TYPE(value));
  if (TREE_CODE(value) == STRING_CST)
    global.bytes = std::max<HOST_WIDE_INT>(global.bytes, TREE_STRING_LENGTH(value));
  global.align = TYPE_ALIGN_UNIT(TREE_TYPE(value));
  initialize(global, value, *this);
  global.name = "constant." + std::to_string(constant_count_++);
  if (global.relocations.empty()) {
    std::string bytes = global.initial;
    bytes.resize(global.bytes);
    const auto [known, is_new] = literals_.try_emplace({bytes, global.align}, global.name);
    if (!is_new) return known->second;
  }
  return module_.globals.emplace(global.name, global).first->first;
}

void Unit::define_variable(tree decl) {
  tree initial = DECL_INITIAL(decl) == error_mark_node ? NULL_TREE : DECL_INITIAL(decl);
  const bool can_be_repeated = is_mapped(decl) || (TREE_READONLY(decl) && initial);
  if (DECL_EXTERNAL(decl) ? !can_be_repeated : !exists_on_device(decl)) return;

  ir::Global global;
  global.name = symbol_name(decl);
  global.linkage = linkage_of(decl);
  // An empty variable may have its neighbour's address.
  if (is_mapped(decl) && !integer_zerop(DECL_SIZE_UNIT(decl))) {
    global.host_key = host_key(decl);
    static_data_.push_back({decl, global.host_key});
  }
  if (is_linked(decl)) {
    global.bytes = global.align = ir::bytes_of(ir::Type::ptr);
  } else {
    global.bytes = tree_to_uhwi(DECL_SIZE_UNIT(decl));
    global.align = DECL_ALIGN_UNIT(decl);
    global.read_only =
        TREE_READONLY(decl) && !TREE_THIS_VOLATILE(decl) && (initial || !is_mapped(decl));
    if (is_shared(decl))
      global.space = ir::Space::shared;
    else if (initial)
      initialize(global, initial, *this);
  }
  module_.globals.emplace(global.name, global);
  if (is_type_table(decl)) define_counterpart(decl, global.name);
}

void Unit::define_counterpart(tree decl, const std::string& name) {
  ir::Global global;
  global.name = name + ".counterpart";
  global.linkage = TREE_PUBLIC(decl) ? ir::Linkage::weak : ir::Linkage::internal;
  global.bytes = ir::bytes_of(ir::Type::ptr);
  global.relocations = {{0, name, 0}};
  global.host_key = host_key(decl) + ".counterpart";
  global.counterpart = true;
  if (module_.globals.emplace(global.name, global).second)
    static_data_.push_back({decl, global.host_key});
}

ir::Function& Unit::translate(cgraph_node& node, const std::string& name, Expansion expansion) {
  ir::Function& function = module_.add_function(name, ir::Type::none);
  function.linkage = linkage_of(node.decl);
  function.source_name = lang_hooks.decl_printable_name(written_function(node).decl, 1);
  function.location = location_of(DECL_SOURCE_LOCATION(node.decl));
  if (node.thunk) {
    translate_thunk(node, require(node.callees->callee->decl), function);
  } else if (tree body = bodies_.body(node, expansion)) {
    translate_body(body, function, *this);
  } else {
    refuse(node.decl, function);
  }
  return function;
}

void Unit::define_function(cgraph_node& node) {
  ir::Function& function = translate(node, symbol_name(node.decl), Expansion::lowered);
  if (is_region(node.decl)) return define_region(node, function);
  if (is_device_initializer(node.decl)) return define_initializer(node, function);
  function.no_inline = has_attribute(node.decl, "noinline");
  function.outlined = node.parallelized_function;
  function.routine_levels = routine_levels(node.decl);
}

void Unit::define_region(cgraph_node& node, ir::Function& function) {
  function.host_key = host_key(node.decl);
  function.slots = function.initializer ? 0 : slot_count(node);
  if (function.role != ir::Role::region) {  // it had no `region` marker
    function.role = ir::Role::region;
    function.construct = ir::Construct::target_general;
  } else if (function.construct == ir::Construct::target &&
             calls_unknown_code(bodies_.body(node))) {
    function.general_body = translate(node, function.name + ".general", Expansion::by_gcc).name;
  }
}

void Unit::define_initializer(cgraph_node& node, ir::Function& function) {
  function.add_parameter(ir::Type::ptr);
  function.initializer = true;
  define_region(node, function);
  static_data_.push_back({node.decl, function.host_key});
}

}  // namespace gangway::plugin
