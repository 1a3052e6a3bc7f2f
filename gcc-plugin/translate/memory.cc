// SPDX-License-Identifier: GPL-3.0-or-later
// GIMPLE's memory references as addresses, loads and stores.
#include "gcc-plugin/translate/context.h"

#include "alias.h"
#include "builtins.h"

namespace gangway::plugin {
namespace {

using ir::Op;
using ir::Type;
using ir::Value;

// A base and a constant, kept apart so that the constant is added last.
struct Place {
  Value* base;
  std::int64_t bytes = 0;
  std::int64_t bits = 0;
};

// An index into an object cannot overflow.  GCC computes it unsigned and may fold a negative
// constant into a huge factor, so the constants are gathered again before that is claimed.
struct Linear {
  tree index;
  std::uint64_t scale = 1;
  std::uint64_t constant = 0;
};

Linear gather_constants(Linear term) {
  while (TREE_CODE(term.index) == SSA_NAME && TYPE_PRECISION(TREE_TYPE(term.index)) == 64 &&
         TYPE_UNSIGNED(TREE_TYPE(term.index))) {
    const auto* definition = dyn_cast<gassign*>(SSA_NAME_DEF_STMT(term.index));
    tree operand = definition ? gimple_assign_rhs2(definition) : NULL_TREE;
    if (!operand || TREE_CODE(operand) != INTEGER_CST) break;
    if (gimple_assign_rhs_code(definition) == MULT_EXPR)
      term.scale *= TREE_INT_CST_LOW(operand);
    else if (gimple_assign_rhs_code(definition) == PLUS_EXPR)
      term.constant += term.scale * TREE_INT_CST_LOW(operand);
    else
      break;
    term.index = gimple_assign_rhs1(definition);
  }
  return term;
}

Value* scaled(Context& context, Value* index, std::uint64_t scale) {
  const auto factor = static_cast<std::int64_t>(scale);
  return scale == 1 ? index : context.builder.binary_constant(Op::mul, index, factor, ir::nsw);
}

void advance(Context& context, Place& place, const Linear& written) {
  const auto [index, scale, constant] = gather_constants(written);
  Value* count = read_integer(context, index, Type::i64);
  std::uint64_t bytes = place.bytes + constant;
  if (count->is_constant())
    bytes += scale * count->immediate;
  else
    place.base = context.builder.offset(place.base, scaled(context, count, scale));
  place.bytes = static_cast<std::int64_t>(bytes);
}

// GIMPLE gives a bound or size that varies as an operand, and a size in units of its alignment.
void advance_to_element(Context& context, Place& place, tree reference) {
  ir::Builder& builder = context.builder;
  tree index = TREE_OPERAND(reference, 1);
  tree lowest = array_ref_low_bound(reference);
  tree element = TREE_TYPE(TREE_TYPE(TREE_OPERAND(reference, 0)));
  tree units = TREE_OPERAND(reference, 3);
  const std::uint64_t stride = units ? TYPE_ALIGN_UNIT(element) : int_size_in_bytes(element);
  if (!units && TREE_CODE(lowest) == INTEGER_CST)
    return advance(context, place, {index, stride, -stride * TREE_INT_CST_LOW(lowest)});
  Value* count = read_integer(context, index, Type::i64);
  if (!integer_zerop(lowest))
    count = builder.binary(Op::sub, count, read_integer(context, lowest, Type::i64), ir::nsw);
  if (units)
    count = builder.binary(Op::mul, count, read_integer(context, units, Type::i64), ir::nsw);
  place.base = builder.offset(place.base, scaled(context, count, stride));
}

void advance_to_field(Context& context, Place& place, tree reference) {
  tree field = TREE_OPERAND(reference, 1);
  if (tree units = TREE_OPERAND(reference, 2))
    advance(context, place, {units, DECL_OFFSET_ALIGN(field) / BITS_PER_UNIT});
  else
    advance(context, place, {DECL_FIELD_OFFSET(field)});
  place.bits += tree_to_shwi(DECL_FIELD_BIT_OFFSET(field));
}

Value* variable_address(Context& context, tree variable) {
  if (VAR_P(variable) && is_global_var(variable)) {
    context.unit.check_access(variable);
    Value* symbol = context.function.symbol(context.unit.require(variable));
    return is_linked(variable) ? context.builder.load(Type::ptr, symbol, ir::invariant) : symbol;
  }
  Value*& home = context.homes[variable];
  if (!home) {
    tree size = DECL_SIZE_UNIT(variable);
    if (!tree_fits_shwi_p(size)) throw Unsupported("a variable of this size has no device storage");
    home = context.builder.stack_slot(std::max<std::int64_t>(tree_to_shwi(size), 1),
                                      DECL_ALIGN_UNIT(variable));
    if (DECL_NAME(variable)) home->text = IDENTIFIER_POINTER(DECL_NAME(variable));
  }
  return home;
}

Value* object_address(Context& context, tree object) {
  switch (TREE_CODE(object)) {
    case VAR_DECL:
    case PARM_DECL:
    case RESULT_DECL: return variable_address(context, object);
    case FUNCTION_DECL:
      // Only libgomp on the host can launch a region.
      if (is_region(object)) return context.builder.constant(Type::ptr, 0);
      [[fallthrough]];
    case CONST_DECL:
    case STRING_CST: return context.function.symbol(context.unit.require_address(object));
    case LABEL_DECL: throw Unsupported("a label has no address on the device");
    default: break;
  }
  if (!is_gimple_val(object))
    throw Unsupported(std::string("Gangway cannot translate ") +
                      get_tree_code_name(TREE_CODE(object)));
  const MemoryAccess slot = temporary(context, TREE_TYPE(object));
  store_operand(context, slot, object);
  return slot.address;
}

Place place_of(Context& context, tree reference) {
  const tree_code code = TREE_CODE(reference);
  if (code == WITH_SIZE_EXPR) return place_of(context, TREE_OPERAND(reference, 0));
  if (code == MEM_REF) {
    tree pointer = TREE_OPERAND(reference, 0);
    Place place = TREE_CODE(pointer) == ADDR_EXPR ? place_of(context, TREE_OPERAND(pointer, 0))
                                                  : Place{read_scalar(context, pointer)};
    place.bytes += int_cst_value(TREE_OPERAND(reference, 1));
    return place;
  }
  if (!handled_component_p(reference)) return {object_address(context, reference)};
  Place place = place_of(context, TREE_OPERAND(reference, 0));
  if (code == COMPONENT_REF) advance_to_field(context, place, reference);
  if (code == ARRAY_REF || code == ARRAY_RANGE_REF) advance_to_element(context, place, reference);
  if (code == BIT_FIELD_REF) place.bits += tree_to_shwi(TREE_OPERAND(reference, 2));
  if (code == IMAGPART_EXPR) place.bytes += int_size_in_bytes(TREE_TYPE(reference));
  place.bytes += place.bits / 8;
  place.bits %= 8;
  return place;
}

// A named variable is told from others by its address, and programs do read one as another type.
ir::AliasClass alias_class(tree reference) {
  tree type = TREE_TYPE(reference);
  if (!flag_strict_aliasing || !is_gimple_reg_type(type) || VECTOR_TYPE_P(type) ||
      !REFERENCE_CLASS_P(reference) || TREE_CODE(get_base_address(reference)) != MEM_REF)
    return ir::AliasClass::any;
  const alias_set_type set = get_alias_set(reference);
  if (set == 0 || set != get_alias_set(type)) return ir::AliasClass::any;
  switch (memory_type(shape_of(type).part)) {
    case Type::i16: return ir::AliasClass::i16;
    case Type::i32: return ir::AliasClass::i32;
    case Type::i64: return ir::AliasClass::i64;
    case Type::f32: return ir::AliasClass::f32;
    case Type::f64: return ir::AliasClass::f64;
    case Type::ptr: return ir::AliasClass::pointer;
    default: return ir::AliasClass::any;
  }
}

// A local copy of a descriptor points to what the original does, so only the region's data counts.
bool is_restrict_field(const Context& context, tree reference) {
  if (context.function.role != ir::Role::region || TREE_CODE(reference) != COMPONENT_REF)
    return false;
  tree type = TREE_TYPE(TREE_OPERAND(reference, 1));
  return POINTER_TYPE_P(type) && TYPE_RESTRICT(type) && !DECL_P(get_base_address(reference));
}

void describe(Value* instruction, const MemoryAccess& access, unsigned offset) {
  const unsigned align = offset == 0 ? access.align : least_bit_hwi(access.align | offset);
  instruction->align = std::min(instruction->align, align);
  instruction->alias = access.alias;
}

// The width of a reference that does not fill whole bytes of its type.
std::optional<unsigned> bit_field_width(tree reference) {
  if (TREE_CODE(reference) == COMPONENT_REF && DECL_BIT_FIELD_TYPE(TREE_OPERAND(reference, 1)) &&
      DECL_BIT_FIELD(TREE_OPERAND(reference, 1)) && INTEGRAL_TYPE_P(TREE_TYPE(reference)))
    return tree_to_uhwi(DECL_SIZE(TREE_OPERAND(reference, 1)));
  if (TREE_CODE(reference) != BIT_FIELD_REF || !INTEGRAL_TYPE_P(TREE_TYPE(reference)))
    return std::nullopt;
  const unsigned width = tree_to_uhwi(TREE_OPERAND(reference, 1));
  const bool is_whole = width == 8 * int_size_in_bytes(TREE_TYPE(reference)) &&
                        tree_to_uhwi(TREE_OPERAND(reference, 2)) % 8 == 0;
  return is_whole ? std::nullopt : std::optional(width);
}

// A bit-field goes byte by byte, which touches no neighbour that another thread may be writing.
class BitField {
 public:
  BitField(Context& context, tree reference, unsigned width)
      : builder_(context.builder),
        place_(place_of(context, reference)),
        width_(static_cast<int>(width)),
        flags_(TREE_THIS_VOLATILE(reference) ? ir::is_volatile : std::uint32_t{0}),
        type_(ir::integer_type(std::max(32U, std::bit_ceil(width)))) {}

  [[nodiscard]] Value* load(bool is_signed) const {
    Value* field = builder_.constant(type_, 0);
    for (int byte = 0; first_bit(byte) < width_; byte++) {
      Value* loaded = builder_.resize(builder_.load(Type::i8, address(byte), flags_), type_, false);
      field = builder_.binary(Op::bit_or, field, shift_left(loaded, first_bit(byte)));
    }
    Value* spare = builder_.i32(ir::bits_of(type_) - width_);
    return builder_.binary(is_signed ? Op::ashr : Op::lshr, builder_.binary(Op::shl, field, spare),
                           spare);
  }

  void store(Value* value, bool is_signed) const {
    Value* field = builder_.resize(value, type_, is_signed);
    for (int byte = 0; first_bit(byte) < width_; byte++) {
      const int first = first_bit(byte);
      const int mask = (0xff << std::max(-first, 0)) & (0xff >> std::max(first + 8 - width_, 0));
      Value* bits = builder_.resize(shift_left(field, -first), Type::i8, false);
      if (mask != 0xff) {
        Value* old = builder_.load(Type::i8, address(byte), flags_);
        bits = builder_.binary(Op::bit_or, builder_.binary_constant(Op::bit_and, bits, mask),
                               builder_.binary_constant(Op::bit_and, old, ~mask));
      }
      builder_.store(address(byte), bits, flags_);
    }
  }

 private:
  // Where a byte begins, counted from the field's lowest bit.
  [[nodiscard]] int first_bit(int byte) const { return 8 * byte - static_cast<int>(place_.bits); }
  [[nodiscard]] Value* address(int byte) const {
    return builder_.offset(place_.base, place_.bytes + byte);
  }
  [[nodiscard]] Value* shift_left(Value* value, int count) const {
    return builder_.binary(count < 0 ? Op::lshr : Op::shl, value, builder_.i32(std::abs(count)));
  }

  ir::Builder& builder_;
  Place place_;
  int width_;
  std::uint32_t flags_;
  Type type_;
};

Value* size_of(Context& context, tree operand) {
  if (TREE_CODE(operand) == WITH_SIZE_EXPR)
    return read_integer(context, TREE_OPERAND(operand, 1), Type::i64);
  // A base class's tail padding may hold members of the derived class.
  tree field = TREE_CODE(operand) == COMPONENT_REF ? TREE_OPERAND(operand, 1) : NULL_TREE;
  tree size = field ? DECL_SIZE_UNIT(field) : NULL_TREE;
  if (!tree_fits_shwi_p(size)) size = TYPE_SIZE_UNIT(TREE_TYPE(operand));
  if (!tree_fits_shwi_p(size)) throw Unsupported("Gangway cannot copy an object of unknown size");
  return context.builder.i64(tree_to_shwi(size));
}

void store_aggregate(Context& context, const MemoryAccess& to, tree source, Value* bytes) {
  Value* zero = context.builder.constant(Type::i8, 0);
  if (TREE_CODE(source) == WITH_SIZE_EXPR) source = TREE_OPERAND(source, 0);
  if (TREE_CODE(source) == CONSTRUCTOR) return fill(context, to, zero, bytes);
  if (TREE_CODE(source) == STRING_CST && bytes->is_constant() &&
      TREE_STRING_LENGTH(source) < bytes->immediate) {
    fill(context, to, zero, bytes);
    bytes = context.builder.i64(TREE_STRING_LENGTH(source));
  }
  copy(context, to, access_to(context, source), bytes);
}

}  // namespace

Value* address_of(Context& context, tree reference) {
  const Place place = place_of(context, reference);
  return context.builder.offset(place.base, place.bytes);
}

Value* byte_offset(Context& context, tree offset) {
  const auto [index, scale, constant] = gather_constants({offset});
  Value* bytes = scaled(context, read_integer(context, index, Type::i64), scale);
  if (constant == 0) return bytes;
  return context.builder.binary_constant(Op::add, bytes, static_cast<std::int64_t>(constant),
                                         ir::nsw);
}

MemoryAccess access_to(Context& context, tree reference) {
  if (TREE_CODE(reference) == WITH_SIZE_EXPR) reference = TREE_OPERAND(reference, 0);
  // The host aligns arrays and literals more than their types ask, and the device does not.
  const unsigned align =
      std::min(get_object_alignment(reference), TYPE_ALIGN(TREE_TYPE(reference)));
  MemoryAccess access{address_of(context, reference), std::max(align / 8, 1U),
                      alias_class(reference)};
  if (TREE_THIS_VOLATILE(reference)) access.flags = ir::is_volatile;
  return access;
}

MemoryAccess temporary(Context& context, tree type) {
  const HOST_WIDE_INT bytes = int_size_in_bytes(type);
  if (bytes < 0) throw Unsupported("Gangway cannot pass a value whose size varies");
  const unsigned align = TYPE_ALIGN_UNIT(type);
  return {context.builder.stack_slot(std::max<std::int64_t>(bytes, 1), align), align};
}

Parts load(Context& context, const MemoryAccess& access, tree type) {
  ir::Builder& builder = context.builder;
  const auto [part, count] = shape_of(type);
  const Type stored = memory_type(part);
  Parts parts;
  for (unsigned i = 0; i < count; i++) {
    const unsigned offset = i * ir::bytes_of(stored);
    Value* value = builder.load(stored, builder.offset(access.address, offset), access.flags);
    describe(value, access, offset);
    parts.push_back(register_type(part) == Type::i1 ? builder.binary_constant(Op::ne, value, 0)
                                                    : value);
  }
  return parts;
}

void store(Context& context, const MemoryAccess& access, tree type, const Parts& value) {
  ir::Builder& builder = context.builder;
  const Type stored = memory_type(shape_of(type).part);
  unsigned offset = 0;
  for (Value* part : value) {
    if (part->type == Type::i1) part = builder.resize(part, stored, false);
    describe(builder.store(builder.offset(access.address, offset), part, access.flags), access,
             offset);
    offset += ir::bytes_of(stored);
  }
}

Parts load_reference(Context& context, tree reference) {
  tree type = TREE_TYPE(reference);
  if (const std::optional<unsigned> width = bit_field_width(reference)) {
    const bool is_signed = !TYPE_UNSIGNED(type);
    Value* field = BitField(context, reference, *width).load(is_signed);
    return {context.builder.resize(field, register_type(type), is_signed)};
  }
  MemoryAccess access = access_to(context, reference);
  if (is_restrict_field(context, reference)) access.flags |= ir::is_restrict;
  return load(context, access, type);
}

void store_reference(Context& context, tree reference, const Parts& value) {
  tree type = TREE_TYPE(reference);
  if (const std::optional<unsigned> width = bit_field_width(reference))
    BitField(context, reference, *width).store(value.front(), !TYPE_UNSIGNED(type));
  else
    store(context, access_to(context, reference), type, value);
}

void store_operand(Context& context, const MemoryAccess& to, tree operand) {
  if (is_gimple_reg_type(TREE_TYPE(operand)))
    store(context, to, TREE_TYPE(operand), read(context, operand));
  else
    store_aggregate(context, to, operand, size_of(context, operand));
}

void assign_aggregate(Context& context, tree target, tree source) {
  Value* bytes = size_of(context, TREE_CODE(source) == WITH_SIZE_EXPR ? source : target);
  store_aggregate(context, access_to(context, target), source, bytes);
}

void assign_from(Context& context, tree target, const MemoryAccess& from) {
  if (is_gimple_reg_type(TREE_TYPE(target)))
    write(context, target, load(context, from, TREE_TYPE(target)));
  else
    copy(context, access_to(context, target), from, size_of(context, target));
}

void copy(Context& context, const MemoryAccess& to, const MemoryAccess& from, Value* bytes) {
  if (bytes->is_constant(0)) return;
  Value* move = context.builder.emit(Op::copy, Type::none, {to.address, from.address, bytes});
  move->align = std::min(to.align, from.align);
}

void fill(Context& context, const MemoryAccess& to, Value* byte, Value* bytes) {
  if (bytes->is_constant(0)) return;
  context.builder.emit(Op::fill, Type::none, {to.address, byte, bytes})->align = to.align;
}

}  // namespace gangway::plugin
