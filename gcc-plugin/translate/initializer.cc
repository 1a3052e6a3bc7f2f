// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/translate/initializer.h"

#include "gcc-plugin/translate/types.h"

#include "tree-dfa.h"

namespace gangway::plugin {
namespace {

class Encoder {
 public:
  Encoder(ir::Global& global, Unit& unit) : global_(global), unit_(unit) {}

  void encode(tree value, std::uint64_t at) {
    if (initializer_zerop(value)) return;
    switch (TREE_CODE(value)) {
      case CONSTRUCTOR:
        return RECORD_OR_UNION_TYPE_P(TREE_TYPE(value)) ? encode_fields(value, at)
                                                        : encode_elements(value, at);
      case STRING_CST: return encode_string(value, at);
      case COMPOUND_LITERAL_EXPR:
        return encode(DECL_INITIAL(COMPOUND_LITERAL_EXPR_DECL(value)), at);
      case VIEW_CONVERT_EXPR:
      case NON_LVALUE_EXPR: return encode(TREE_OPERAND(value, 0), at);
      case INTEGER_CST:
      case REAL_CST:
      case COMPLEX_CST:
      case VECTOR_CST: return encode_number(value, at);
      default: return encode_address(value, at, 0);
    }
  }

 private:
  std::span<char> bytes(std::uint64_t at, std::uint64_t count) {
    if (global_.initial.size() < at + count) global_.initial.resize(at + count);
    return std::span(global_.initial).subspan(at, count);
  }

  void encode_number(tree value, std::uint64_t at) {
    const std::span<char> place = bytes(at, int_size_in_bytes(TREE_TYPE(value)));
    native_encode_expr(value, reinterpret_cast<unsigned char*>(place.data()), place.size());
  }

  // An array of characters may be too short for the literal's final null.
  void encode_string(tree value, std::uint64_t at) {
    const HOST_WIDE_INT room = int_size_in_bytes(TREE_TYPE(value));
    HOST_WIDE_INT length = TREE_STRING_LENGTH(value);
    if (room >= 0) length = std::min(length, room);
    std::copy_n(TREE_STRING_POINTER(value), length, bytes(at, length).begin());
  }

  void encode_bit_field(tree field, tree value, std::uint64_t at) {
    const std::uint64_t first = 8 * at + int_bit_position(field);
    for (std::uint64_t bit = 0; bit < tree_to_uhwi(DECL_SIZE(field)); bit++) {
      if (bit >= TYPE_PRECISION(TREE_TYPE(value))) break;
      char& byte = bytes((first + bit) / 8, 1).front();
      byte = static_cast<char>(byte | wi::extract_uhwi(wi::to_wide(value), bit, 1)
                                          << (first + bit) % 8);
    }
  }

  void encode_fields(tree record, std::uint64_t at) {
    tree field = TYPE_FIELDS(TREE_TYPE(record));
    for (const constructor_elt& member : CONSTRUCTOR_ELTS(record)) {
      if (member.index) field = member.index;
      if (DECL_BIT_FIELD(field) && TREE_CODE(member.value) == INTEGER_CST)
        encode_bit_field(field, member.value, at);
      else
        encode(member.value, at + int_byte_position(field));
      field = DECL_CHAIN(field);
    }
  }

  void encode_elements(tree array, std::uint64_t at) {
    tree type = TREE_TYPE(array);
    tree domain = TREE_CODE(type) == ARRAY_TYPE ? TYPE_DOMAIN(type) : NULL_TREE;
    tree lowest = domain && TYPE_MIN_VALUE(domain) ? TYPE_MIN_VALUE(domain) : size_zero_node;
    const auto position = [&](tree index) {
      return TREE_INT_CST_LOW(index) - TREE_INT_CST_LOW(lowest);
    };
    const std::uint64_t stride = int_size_in_bytes(TREE_TYPE(type));
    std::uint64_t next = 0;
    for (const auto& [index, value] : CONSTRUCTOR_ELTS(array)) {
      const bool is_range = index && TREE_CODE(index) == RANGE_EXPR;
      if (index) next = position(is_range ? TREE_OPERAND(index, 0) : index);
      const std::uint64_t end = (is_range ? position(TREE_OPERAND(index, 1)) : next) + 1;
      if (initializer_zerop(value)) next = end;
      for (; next < end; next++) encode(value, at + next * stride);
    }
  }

  void encode_address(tree value, std::uint64_t at, std::int64_t addend) {
    switch (TREE_CODE(value)) {
    CASE_CONVERT:
      return encode_address(TREE_OPERAND(value, 0), at, addend);
      case POINTER_PLUS_EXPR:
      case PLUS_EXPR:
        return encode_address(TREE_OPERAND(value, 0), at,
                              addend + int_cst_value(TREE_OPERAND(value, 1)));
      case INTEGER_CST:
        return encode_number(build_int_cst(ptr_type_node, addend + int_cst_value(value)), at);
      case ADDR_EXPR: return encode_address_of(TREE_OPERAND(value, 0), at, addend);
      default: return refuse();
    }
  }

  void encode_address_of(tree reference, std::uint64_t at, std::int64_t addend) {
    poly_int64 offset;
    tree object = get_addr_base_and_unit_offset(reference, &offset);
    if (!object) return refuse();
    addend += offset.to_constant();
    if (TREE_CODE(object) == MEM_REF) addend += int_cst_value(TREE_OPERAND(object, 1));
    if (TREE_CODE(object) == MEM_REF || INDIRECT_REF_P(object))
      return encode_address(TREE_OPERAND(object, 0), at, addend);
    if (TREE_CODE(object) == COMPOUND_LITERAL_EXPR) object = COMPOUND_LITERAL_EXPR_DECL(object);
    if (TREE_CODE(object) == LABEL_DECL || (VAR_P(object) && is_linked(object))) return refuse();
    global_.relocations.push_back({at, unit_.require_initial_address(object), addend});
  }

  void refuse() const {
    sorry("the initializer of %qs cannot be evaluated for the device", global_.name.c_str());
  }

  ir::Global& global_;
  Unit& unit_;
};

}  // namespace

void initialize(ir::Global& global, tree value, Unit& unit) {
  Encoder(global, unit).encode(value, 0);
  global.initial.erase(global.initial.find_last_not_of('\0') + 1);
}

}  // namespace gangway::plugin
