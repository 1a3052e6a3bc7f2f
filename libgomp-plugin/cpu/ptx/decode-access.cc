// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// Loads, stores, atomics, fences and the stack.
#include "libgomp-plugin/cpu/ptx/decoder.h"

namespace gangway::runtime::cpu {

Atomic take_atomic_operation(Decoder& decoder) {
  return static_cast<Atomic>(decoder.require_one_of(
      {"add", "min", "max", "and", "or", "xor", "inc", "dec", "exch", "cas"}));
}

namespace {

using Expression = syntax::Expression;

void ignore_scope(Decoder& decoder) { decoder.take_one_of({"cta", "cluster", "gpu", "sys"}); }

Ordering take_ordering(Decoder& decoder, Ordering otherwise) {
  ignore_scope(decoder);
  if (decoder.take("volatile")) return Ordering::relaxed;
  const auto choice =
      decoder.take_one_of({"weak", "nc", "relaxed", "acquire", "release", "acq_rel"});
  return choice ? static_cast<Ordering>(*choice) : otherwise;
}

// What a load, a store and an atomic have in common.
class Access {
 public:
  Access(Decoder& decoder, std::size_t address_index, Ordering ordering)
      : decoder_(decoder),
        address_(decoder.operand(address_index)),
        type_(decoder.take_type()),
        space_(decoder.take_space()),
        ordering_(take_ordering(decoder, ordering)),
        count_(1U << decoder.take_one_of({"", "v2", "v4"}).value_or(0)) {
    decoder.take_one_of({"ca", "cg", "cs", "lu", "cv", "wb", "wt"});
    decoder.ignore_prefixed("L1::");
    decoder.ignore_prefixed("L2::");
    if (type_ == Type::pred) decoder.reject("its type is not supported");
    if (address_.kind != Expression::Kind::address) decoder.reject("an address is missing");
    if (address_.name.empty()) return;
    symbol_ = decoder.find(address_.name);
    if (!symbol_) decoder.reject(std::string(address_.name) + " has not been declared");
    if (symbol_->space == Space::reg) {
      // A function's parameter whose address has been taken is on the stack.
      if (space_ == Space::param && !decoder.in_kernel()) space_ = Space::local;
    } else {
      space_ = symbol_->space;
    }
  }

  [[nodiscard]] Type type() const { return type_; }
  [[nodiscard]] bool names_parameter() const { return symbol_ && symbol_->space == Space::param; }

  [[nodiscard]] std::vector<Expression> values(std::size_t index) const {
    auto all = decoder_.elements(index);
    if (all.size() != count_) decoder_.reject("the vector has the wrong length");
    return all;
  }

  Instruction& emit(Op op) {
    Operand base = decoder_.literal(Type::u64, 0);
    if (symbol_)
      base = symbol_->space == Space::reg ? symbol_->rows[0] : decoder_.address_of(*symbol_, 0);
    if (base.width == 0) decoder_.reject("a predicate is no address");
    if (op != Op::load && (space_ == Space::param || space_ == Space::constant)) {
      decoder_.reject("this space is read-only");
    }
    Instruction& access = decoder_.emit(op, type_, {}, {base});
    access.space = space_ == Space::constant ? Space::global : space_;
    access.ordering = space_ == Space::constant ? Ordering::read_only : ordering_;
    access.count = count_;
    access.offset = static_cast<std::int64_t>(address_.value);
    return access;
  }

  Operand load_parameter(std::size_t element) {
    const std::uint64_t offset = parameter_offset(element);
    if (symbol_->rows.empty()) {
      const Operand value = decoder_.compute(Op::parameter, type_, {});
      decoder_.last().offset = static_cast<std::int64_t>(symbol_->offset + offset);
      return value;
    }
    const Operand word = word_at(offset);
    if (size_of(type_) == word.width) return word;
    const Operand field = decoder_.compute(Op::bfe, integer_type(word.width, is_signed(type_)),
                                           {word, bits(offset % word.width), bits(size_of(type_))});
    return word.width == 8 ? decoder_.convert(Type::u32, Type::u64, field) : field;
  }

  void store_parameter(std::size_t element, Operand value) {
    if (symbol_->rows.empty()) decoder_.reject("a kernel's parameters are read-only");
    const std::uint64_t offset = parameter_offset(element);
    const Operand word = word_at(offset);
    if (size_of(type_) < word.width) {
      if (word.width == 8) value = decoder_.convert(Type::u64, Type::u32, value);
      value = decoder_.compute(Op::bfi, integer_type(word.width),
                               {value, word, bits(offset % word.width), bits(size_of(type_))});
    }
    decoder_.assign(word, value);
  }

 private:
  [[nodiscard]] std::uint64_t parameter_offset(std::size_t element) const {
    const std::uint64_t offset = address_.value + element * size_of(type_);
    if (offset >= symbol_->bytes || offset + size_of(type_) > align_up(symbol_->bytes, 4) ||
        offset % size_of(type_) != 0) {
      decoder_.reject("the access is misaligned or outside " + std::string(address_.name));
    }
    return offset;
  }

  [[nodiscard]] Operand word_at(std::uint64_t offset) const {
    return symbol_->rows[offset / symbol_->rows[0].width];
  }

  Operand bits(std::uint64_t bytes) { return decoder_.literal(Type::u32, 8 * bytes); }

  Decoder& decoder_;
  const Expression& address_;
  Type type_;
  Space space_;
  Ordering ordering_;
  unsigned count_;
  const Symbol* symbol_ = nullptr;
};

void load(Decoder& decoder) {
  Access access(decoder, 1, Ordering::weak);
  const auto destinations = access.values(0);
  std::array<Operand, 4> values;
  if (!access.names_parameter()) {
    Instruction& instruction = access.emit(Op::load);
    for (std::size_t i = 0; i < destinations.size(); ++i) {
      values[i] = instruction.results[i] = decoder.temporary(access.type());
    }
  }
  for (std::size_t i = 0; i < destinations.size(); ++i) {
    decoder.write(destinations[i], access.type(), values[i] ? values[i] : access.load_parameter(i));
  }
}

void store(Decoder& decoder) {
  Access access(decoder, 0, Ordering::weak);
  std::vector<Operand> values;
  for (const Expression& each : access.values(1))
    values.push_back(decoder.read(each, access.type()));
  if (access.names_parameter()) {
    for (std::size_t i = 0; i < values.size(); ++i) access.store_parameter(i, values[i]);
  } else {
    std::copy(values.begin(), values.end(), access.emit(Op::store).sources.begin() + 1);
  }
}

void atomic(Decoder& decoder) {
  const std::size_t first = decoder.opcode() == "atom" ? 1 : 0;
  Access access(decoder, first, Ordering::relaxed);
  const Type type = access.type();
  const Atomic operation = take_atomic_operation(decoder);
  const Operand b = decoder.read(first + 1, type);
  const Operand c = operation == Atomic::cas ? decoder.read(first + 2, type) : b;
  Instruction& instruction = access.emit(Op::atomic);
  instruction.mode = static_cast<std::uint8_t>(operation);
  instruction.sources[1] = b;
  instruction.sources[2] = c;
  if (first == 0) return;
  instruction.results[0] = decoder.temporary(type);
  decoder.write(type, instruction.results[0]);
}

void fence(Decoder& decoder) {
  decoder.take_one_of({"gl", "sc"});
  take_ordering(decoder, Ordering::acquire_release);
  decoder.emit(Op::fence, Type::u32);
}

void prefetch(Decoder& decoder) {
  decoder.take_space();
  decoder.ignore_prefixed("L");
}

void allocate(Decoder& decoder) {
  decoder.require_one_of({"u64"});
  const std::uint64_t alignment = decoder.operand_count() > 2 ? decoder.operand(2).value : 8;
  if (!std::has_single_bit(alignment)) decoder.reject("the alignment is no power of two");
  const Operand address = decoder.compute(Op::allocate, Type::u64, {decoder.read(1, Type::u64)});
  decoder.last().offset = static_cast<std::int64_t>(alignment);
  decoder.write(Type::u64, address);
}

void save_stack(Decoder& decoder) {
  decoder.require_one_of({"u64"});
  decoder.write(Type::u64, Function::stack_top);
}

void restore_stack(Decoder& decoder) {
  decoder.require_one_of({"u64"});
  decoder.assign(Function::stack_top, decoder.read(0, Type::u64));
}

}  // namespace

void add_accesses(Families& families) {
  families.insert({{"ld", load},
                   {"ldu", load},
                   {"st", store},
                   {"atom", atomic},
                   {"red", atomic},
                   {"fence", fence},
                   {"membar", fence},
                   {"prefetch", prefetch},
                   {"prefetchu", prefetch},
                   {"alloca", allocate},
                   {"stacksave", save_stack},
                   {"stackrestore", restore_stack}});
}

}  // namespace gangway::runtime::cpu
