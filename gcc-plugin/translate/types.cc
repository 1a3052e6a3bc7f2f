// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/translate/types.h"

namespace gangway::plugin {
namespace {

// GCC turns a short memcpy into a move of an integer as wide as the host's vectors.
bool is_wide_integer(tree type) { return INTEGRAL_TYPE_P(type) && int_size_in_bytes(type) > 16; }

std::optional<ir::Type> float_type(tree type) {
  if (!SCALAR_FLOAT_TYPE_P(type)) return std::nullopt;
  const real_format* format = REAL_MODE_FORMAT(TYPE_MODE(type));
  if (format == &ieee_half_format) return ir::Type::f16;
  if (format == &ieee_single_format) return ir::Type::f32;
  if (format == &ieee_double_format) return ir::Type::f64;
  return std::nullopt;
}

}  // namespace

Shape shape_of(tree type) {
  if (TREE_CODE(type) == COMPLEX_TYPE) return {TREE_TYPE(type), 2};
  if (VECTOR_TYPE_P(type))
    return {TREE_TYPE(type), static_cast<unsigned>(TYPE_VECTOR_SUBPARTS(type).to_constant())};
  if (is_wide_integer(type))
    return {uint64_type_node, static_cast<unsigned>(int_size_in_bytes(type) / 8)};
  return {type, 1};
}

bool is_scalar(tree type) {
  return is_gimple_reg_type(type) && !VOID_TYPE_P(type) && shape_of(type).part == type;
}

bool is_opaque_float(tree type) { return SCALAR_FLOAT_TYPE_P(type) && !float_type(type); }

void require_arithmetic(tree type) {
  if (!is_opaque_float(type)) return;
  const char* name = DECIMAL_FLOAT_TYPE_P(type)   ? "decimal floating-point"
                     : TYPE_PRECISION(type) == 80 ? "x87 long double"
                                                  : "quadruple-precision";
  throw Unsupported(std::string("the device has no ") + name + " arithmetic");
}

ir::Type memory_type(tree type) {
  if (POINTER_TYPE_P(type) || TREE_CODE(type) == NULLPTR_TYPE) return ir::Type::ptr;
  return float_type(type).value_or(ir::integer_type(8 * int_size_in_bytes(type)));
}

ir::Type register_type(tree type) {
  const bool is_bit = INTEGRAL_TYPE_P(type) && TYPE_PRECISION(type) == 1 && TYPE_UNSIGNED(type);
  return is_bit ? ir::Type::i1 : memory_type(type);
}

ir::Type passed_type(tree type) {
  const ir::Type stored = memory_type(type);
  return ir::is_integer(stored) && ir::bits_of(stored) < 32 ? ir::Type::i32 : stored;
}

}  // namespace gangway::plugin
