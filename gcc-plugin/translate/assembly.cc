// SPDX-License-Identifier: GPL-3.0-or-later
// Inline PTX.  Every operand is a register of its own type, or a constant.
#include "gcc-plugin/gcc-versions.h"
#include "gcc-plugin/translate/context.h"

namespace gangway::plugin {
namespace {

using ir::Op;
using ir::Type;
using ir::Value;

std::string_view constraint_of(tree operand) {
  return TREE_STRING_POINTER(TREE_VALUE(TREE_PURPOSE(operand)));
}

Type operand_type(tree operand) {
  tree type = TREE_TYPE(TREE_VALUE(operand));
  if (!is_scalar(type) || constraint_of(operand).ends_with("m"))
    throw Unsupported("an operand of inline PTX must be a scalar in a register");
  if (constraint_of(operand).find_first_of("abcqtuvxyADQS") != std::string_view::npos)
    throw Unsupported("this asm is for x86, and the device's must be PTX");
  return register_type(type);
}

std::string template_text(gasm* statement) {
  const std::string_view written = gimple_asm_string(statement);
  const bool is_basic = is_basic_asm(statement);
  std::string text;
  for (std::size_t i = 0; i < written.size(); i++) {
    if (written[i] != '%') {
      text += written[i];
    } else if (is_basic) {
      text += "%%";
    } else {
      const char escaped = ++i < written.size() ? written[i] : ' ';
      if (escaped == '%' || ISDIGIT(escaped))
        text += {'%', escaped};
      else if (escaped == '{' || escaped == '}' || escaped == '|')
        text += escaped;
      else if (escaped != '.')  // GCC's nvptx port writes an instruction's predicate as `%.`
        throw Unsupported(std::string("inline PTX has no '%") + escaped + "'");
    }
  }
  return text;
}

// An input that shares an output's register is moved there first.
std::string move_text(Type type, std::string_view output, unsigned input) {
  const std::string suffix =
      type == Type::i1 ? "pred" : "b" + std::to_string(std::max(16U, ir::bits_of(type)));
  return "mov." + suffix + " %" + std::string(output) + ", %" + std::to_string(input) + "; ";
}

// An empty statement only hides values and memory from the optimiser, with operands of any kind.
void translate_empty(Context& context, gasm* statement) {
  Parts addresses;
  for (unsigned i = 0; i < gimple_asm_ninputs(statement); i++) {
    tree input = gimple_asm_input_op(statement, i);
    tree value = TREE_VALUE(input);
    if (ISDIGIT(constraint_of(input).front())) {
      tree output = gimple_asm_output_op(statement, std::stoi(std::string(constraint_of(input))));
      tree type = TREE_TYPE(TREE_VALUE(output));
      if (is_scalar(type) && is_scalar(TREE_TYPE(value)))
        write(context, TREE_VALUE(output),
              {context.builder.reinterpret(read_scalar(context, value), register_type(type))});
      else if (is_gimple_reg_type(type) && types_compatible_p(type, TREE_TYPE(value)))
        write(context, TREE_VALUE(output), read(context, value));
    } else if (!is_gimple_val(value)) {
      addresses.push_back(address_of(context, value));
    } else if (POINTER_TYPE_P(TREE_TYPE(value))) {
      addresses.push_back(read_scalar(context, value));
    }
  }
  context.builder.emit(Op::assembly, Type::none, addresses);
}

}  // namespace

void translate_assembly(Context& context, gasm* statement) {
  if (*gimple_asm_string(statement) == '\0') return translate_empty(context, statement);
  if (gimple_asm_nlabels(statement) != 0) throw Unsupported("the device has no 'asm goto'");
  const unsigned outputs = gimple_asm_noutputs(statement);
  std::string text;
  Parts inputs;
  for (unsigned i = 0; i < gimple_asm_ninputs(statement); i++) {
    tree input = gimple_asm_input_op(statement, i);
    const Type type = operand_type(input);
    if (ISDIGIT(constraint_of(input).front()))
      text += move_text(type, constraint_of(input), outputs + i);
    inputs.push_back(read_scalar(context, TREE_VALUE(input)));
  }
  text += template_text(statement);

  Value* code = context.builder.emit(Op::assembly, outputs > 0 ? Type::tuple : Type::none, inputs);
  code->text = text;
  if (!gimple_asm_volatile_p(statement) && !gimple_asm_clobbers_memory_p(statement))
    code->flags = ir::no_memory;
  Parts results;
  for (unsigned i = 0; i < outputs; i++)
    results.push_back(context.builder.emit(
        Op::extract, operand_type(gimple_asm_output_op(statement, i)), {code}, i));
  for (unsigned i = 0; i < outputs; i++)
    write(context, TREE_VALUE(gimple_asm_output_op(statement, i)), {results[i]});
}

}  // namespace gangway::plugin
