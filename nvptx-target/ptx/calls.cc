// SPDX-License-Identifier: GPL-3.0-or-later
// Calls, spliced libdevice bodies and inline assembly.
#include <algorithm>
#include <charconv>

#include "nvptx-target/cost-model.h"
#include "nvptx-target/ir/diagnostic.h"
#include "nvptx-target/ptx/writer.h"

namespace gangway::ptx {
namespace {

using namespace ir;

Type passed_as(Type type) { return bits_of(type) < 32 ? Type::i32 : type; }

bool splice(Writer& out, const Value& call) {
  const Libdevice& library = out.module.unit.program.libdevice;
  const std::string& name = call.operand(0)->text;
  const std::size_t lines = library.lines(name);
  const bool is_long =
      lines > cost::max_spliced_body_lines || out.module.spliced_lines > cost::max_spliced_lines;
  if (is_long && call.type != Type::tuple) return false;
  std::vector<std::string> arguments;
  for (std::size_t i = 1; i < call.operands().size(); i++)
    arguments.push_back(out.in_register(call.operand(i)));
  std::map<std::size_t, std::string> results;
  if (call.type == Type::tuple)
    for (const Value* part : call.users())
      results[part->immediate * bytes_of(part->type)] = out.result(*part);
  else if (call.type != Type::none)
    results[0] = out.result(call);
  const auto body = library.splice(name, arguments, results);
  if (!body) return false;
  out.text(*body);
  out.module.spliced_lines += lines;
  return true;
}

void write_plain_call(Writer& out, const Value& call, const std::string& callee) {
  out.text("\t{\n");
  std::string arguments;
  for (std::size_t i = 1; i < call.operands().size(); i++) {
    const std::string name = "argument" + std::to_string(i);
    out.line(parameter_declaration(call.operand(i)->type, name));
    store_parameter(out, call.operand(i), name);
    arguments += (i > 1 ? ", " : "") + name;
  }
  if (call.type == Type::none) {
    out.line("call", {callee, "(" + arguments + ")"});
  } else {
    out.line(parameter_declaration(call.type, "returned"));
    out.line("call", {"(returned)", callee, "(" + arguments + ")"});
    load_parameter(out, call, "returned");
  }
  out.text("\t}\n");
}

void write_assembly(Writer& out, const Value& statement) {
  std::vector<std::string> operands;
  for (const Value* extract : statement.users()) {
    operands.resize(std::max<std::size_t>(operands.size(), extract->immediate + 1));
    operands[extract->immediate] = out.result(*extract);
  }
  for (const Value* operand : statement.operands()) operands.push_back(out.operand(operand));

  std::string text = "\t";
  const char* const end = statement.text.data() + statement.text.size();
  for (const char* at = statement.text.data(); at != end;) {
    std::size_t number = 0;
    const auto [after, error] = std::from_chars(at + 1, end, number);
    if (*at == '%' && error == std::errc()) {
      if (number >= operands.size())
        throw CompileError(statement.location,
                           "this asm has no operand %" + std::to_string(number));
      text += operands[number];
      at = after;
    } else {
      text += *at;
      at += at[0] == '%' && at[1] == '%' ? 2 : 1;
    }
  }
  out.text(text + "\n");
}

}  // namespace

std::string parameter_declaration(Type type, const std::string& name) {
  return ".param .b" + std::to_string(bits_of(passed_as(type))) + " " + name;
}

void load_parameter(Writer& out, const Value& value, const std::string& name) {
  const bool is_direct = suffix(value.type) == suffix(passed_as(value.type));
  const std::string word = is_direct ? out.result(value) : out.fresh(Type::i32);
  out.line("ld.param" + suffix(passed_as(value.type), 'u'), {word, "[" + name + "]"});
  if (value.type == Type::i1) out.line("setp.ne.u32", {out.result(value), word, "0"});
  if (value.type == Type::f16) out.line("cvt.u16.u32", {out.result(value), word});
}

void store_parameter(Writer& out, const Value* value, const std::string& name) {
  const std::string given = out.in_register(value);
  const std::string word =
      suffix(value->type) == suffix(passed_as(value->type)) ? given : out.fresh(Type::i32);
  if (value->type == Type::i1) out.line("selp.u32", {word, "1", "0", given});
  if (value->type == Type::f16) out.line("cvt.u32.u16", {word, given});
  out.line("st.param" + suffix(passed_as(value->type)), {"[" + name + "]", word});
}

bool write_call(Writer& out, const Value& value) {
  if (value.op == Op::assembly) {
    write_assembly(out, value);
  } else if (value.op != Op::call) {
    return false;
  } else if (const Function* callee = out.module.unit.module.callee(value)) {
    write_plain_call(out, value, out.module.identifier(callee->name));
  } else {
    out.module.uses_libdevice = true;
    if (!splice(out, value))
      write_plain_call(out, value, Libdevice::symbol(value.operand(0)->text));
  }
  return true;
}

}  // namespace gangway::ptx
