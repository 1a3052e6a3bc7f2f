// SPDX-License-Identifier: GPL-3.0-or-later
// The module, its functions and their control flow.
#include "nvptx-target/ptx/emitter.h"

#include <algorithm>
#include <cstdio>

#include "nvptx-target/analysis/call-graph.h"
#include "nvptx-target/analysis/dominators.h"
#include "nvptx-target/cost-model.h"
#include "nvptx-target/ir/diagnostic.h"
#include "nvptx-target/ptx/writer.h"

namespace gangway::ptx {
namespace {

using namespace ir;

// Before PTX 8.1, a kernel has 4 KiB of parameters.
constexpr std::size_t max_old_parameters = 512;
constexpr std::size_t max_parameters = 4095;
constexpr unsigned version_with_large_parameters = 81;

// Ours needs 6.3 for `nanosleep` and the like.
unsigned first_version_for(unsigned capability) {
  return capability >= 90 ? 78 : capability >= 80 ? 70 : 63;
}

std::string label(const Block* block) { return "$B" + std::to_string(block->id); }

std::string parameter_name(const Value& parameter) {
  return "parameter" + std::to_string(parameter.immediate);
}

bool has_dynamic_frame(const Function& function) {
  return std::ranges::any_of(function.instructions(),
                             [](const Value* value) { return value->op == Op::dynamic_alloca; });
}

class FunctionEmitter {
 public:
  FunctionEmitter(ModuleState& module, const Function& function)
      : out_(module), function_(function), has_dynamic_frame_(has_dynamic_frame(function)) {}

  std::string run() {
    out_.locate(function_.location);
    for (const Value* parameter : function_.parameters)
      if (!parameter->users().empty()) load_parameter(out_, *parameter, parameter_name(*parameter));
    const std::vector<Block*> order = analysis::reverse_postorder(function_);
    for (std::size_t i = 0; i < order.size(); i++) {
      next_block_ = i + 1 < order.size() ? order[i + 1] : nullptr;
      if (i > 0) out_.text(label(order[i]) + ":\n");
      for (const Value* value : *order[i]) write(*value);
    }
    return out_.finish();
  }

 private:
  // Each phi has a second register, which its predecessors write; ptxas removes the copies.
  const std::string& inbox(const Value& phi) {
    std::string& name = inboxes_[&phi];
    return name.empty() ? name = out_.fresh(phi.type) : name;
  }

  void leave(const Block* block) {
    for (const Block* successor : block->successors())
      for (const Value* phi : successor->phis())
        if (const Value* input = phi->incoming(block); input->op != Op::undefined)
          out_.move(phi->type, inbox(*phi), out_.operand(input));
  }

  void jump(const Block* to) {
    if (to != next_block_) out_.line("bra.uni", {label(to)});
  }

  void write(const Value& value) {
    out_.locate(value.location);
    if (value.is(OpInfo::terminator)) leave(value.block());
    if ((value.op == Op::stack_save || value.op == Op::stack_restore) && !has_dynamic_frame_)
      return;
    switch (value.op) {
      case Op::phi: return out_.move(value.type, out_.result(value), inbox(value));
      case Op::extract: return;
      case Op::jump: return jump(value.blocks[0]);
      case Op::branch: {
        const bool falls_into_true = value.blocks[0] == next_block_;
        out_.line((falls_into_true ? "@!" : "@") + out_.operand(value.operand(0)) + " bra",
                  {label(value.blocks[falls_into_true])});
        return jump(value.blocks[!falls_into_true]);
      }
      case Op::ret:
        if (function_.result != Type::none) store_parameter(out_, value.operand(0), "result");
        return out_.line("ret");
      case Op::unreachable:
        // ptxas takes `trap` to fall through.
        out_.line("trap");
        return out_.line("exit");
      default:
        if (!write_arithmetic(out_, value) && !write_memory(out_, value) &&
            !write_call(out_, value))
          throw InternalError("'" + std::string(info(value.op).text) +
                              "' reached the PTX emitter, in @" + function_.name);
    }
  }

  Writer out_;
  const Function& function_;
  bool has_dynamic_frame_;
  const Block* next_block_ = nullptr;
  std::unordered_map<const Value*, std::string> inboxes_;
};

// Profilers show a kernel's name, so it tells the user's function and line.
const std::string& kernel_name(ModuleState& module, const Function& kernel) {
  const std::string& source = kernel.source_name.empty() ? kernel.name : kernel.source_name;
  return module.identifier(kernel.name, source + "_line" + std::to_string(kernel.location.line));
}

std::string heading(ModuleState& module, const Function& function, unsigned min_blocks = 0) {
  const bool is_kernel = function.role == Role::kernel;
  std::string parameters;
  for (const Value* parameter : function.parameters)
    parameters +=
        (parameters.empty() ? "\n\t" : ",\n\t") +
        parameter_declaration(is_kernel ? Type::i64 : parameter->type, parameter_name(*parameter));
  if (!is_kernel)
    return ".func " +
           (function.result == Type::none
                ? ""
                : "(" + parameter_declaration(function.result, "result") + ") ") +
           module.identifier(function.name) + "(" + parameters + ")";
  if (function.parameters.size() > max_parameters)
    throw CompileError(function.location, "this region uses more than " +
                                              std::to_string(max_parameters) + " variables");
  if (function.parameters.size() > max_old_parameters)
    module.version = std::max(module.version, version_with_large_parameters);
  return ".visible .entry " + kernel_name(module, function) + "(" + parameters + ")\n.maxntid " +
         std::to_string(function.axes.max_threads) + ", 1, 1" +
         (min_blocks ? "\n.minnctapersm " + std::to_string(min_blocks) : "");
}

std::string quoted(const std::string& text) {
  std::string out = "\"";
  for (const unsigned char c : text) {
    std::array<char, 8> piece{};
    std::snprintf(piece.data(), piece.size(),
                  c >= ' ' && c < 127 && c != '"' && c != '\\' ? "%c" : "\\%03o", c);
    out += piece.data();
  }
  return out + '"';
}

// ptxas sizes the stack itself, unless there is recursion or alloca.
std::uint64_t stack_bytes(const Module& module, Function& kernel) {
  const analysis::CallGraph graph(module, {&kernel});
  std::uint64_t bytes = cost::unbounded_stack_bytes;
  bool is_unbounded = false;
  for (const Function* function : graph.bottom_up()) {
    const bool is_recursive = graph.is_recursive(function);
    is_unbounded |= is_recursive || has_dynamic_frame(*function);
    for (const Value* value : function->instructions())
      if (value->op == Op::alloca)
        bytes += value->immediate * (is_recursive ? cost::assumed_recursion_depth : 1);
  }
  return is_unbounded ? bytes : 0;
}

}  // namespace

image::Kernel emit(const Unit& unit) {
  ModuleState module(unit);
  image::Kernel kernel;
  kernel.name = kernel_name(module, *unit.root);
  kernel.stack_bytes = stack_bytes(unit.module, *unit.root);
  std::string declarations;
  for (const auto& [name, global] : unit.module.globals)
    declarations += ".shared .align " + std::to_string(global.align) + " .b8 " +
                    module.identifier(name) + "[" +
                    std::to_string(std::max<std::uint64_t>(global.bytes, 1)) + "];\n";
  // The driver reports no size for such a stack, so the runtime could not tell what its own limit
  // on registers had spilled.
  const unsigned min_blocks = std::max(unit.root->min_blocks, kernel.stack_bytes != 0 ? 1U : 0U);
  std::string bodies;
  for (const Function* function : unit.functions()) {
    if (function != unit.root) declarations += heading(module, *function) + ";\n";
    bodies += "\n" + heading(module, *function, min_blocks) + "\n";
    bodies += FunctionEmitter(module, *function).run();
  }

  const unsigned target = unit.root->min_capability;
  const unsigned version = std::max(module.version, first_version_for(target));
  // Our own passes unroll, with more knowledge than ptxas has.
  kernel.ptx = ".version " + std::to_string(version / 10) + "." + std::to_string(version % 10) +
               "\n.target sm_" + std::to_string(target) +
               "\n.address_size 64\n.pragma \"nounroll\";\n";
  for (const std::string* file : module.files)
    kernel.ptx += ".file " + std::to_string(module.file_number(file)) + " " + quoted(*file) + "\n";
  if (bodies.find(image::environment_symbol) != std::string::npos)
    kernel.ptx += ".visible .const .align 8 .u64 " + std::string(image::environment_symbol) + "[" +
                  std::to_string(module.environment_words) + "];\n";
  if (module.uses_libdevice) kernel.ptx += unit.program.libdevice.definitions_for(bodies);
  kernel.ptx += declarations + bodies;
  return kernel;
}

}  // namespace gangway::ptx
