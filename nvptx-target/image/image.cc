// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// An encoded image is 64-bit words (the format version, the number of parts, the offset at which
// each part ends) and then the parts: the data segment, and each region.
#include "nvptx-target/image/image.h"

#include <algorithm>
#include <cereal/archives/binary.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>
#include <charconv>
#include <cstring>
#include <sstream>
#include <stdexcept>

#include "nvptx-target/image/counterparts.h"

namespace {

[[noreturn]] void damaged() { throw std::runtime_error("the program's device image is damaged"); }

struct PartArchive : cereal::BinaryInputArchive {
  PartArchive(std::istream& stream, std::size_t bytes) : BinaryInputArchive(stream), bytes(bytes) {}
  std::size_t bytes;
};

}  // namespace

namespace cereal {

// By itself cereal would allocate whatever a damaged length asks for.
// NOLINTNEXTLINE(misc-use-internal-linkage): found by its arguments' namespace
void serialize(BinaryInputArchive& archive, SizeTag<size_type&>& length) {
  archive(length.size);
  if (length.size > static_cast<PartArchive&>(archive).bytes) damaged();
}

}  // namespace cereal

namespace gangway::image {

template <class Archive>
void serialize(Archive& archive, PlanStep& step) {
  archive(step.op, step.result, step.immediate, step.operands);
}

template <class Archive>
void serialize(Archive& archive, Plan& plan) {
  archive(plan.registers, plan.steps);
}

template <class Archive>
void serialize(Archive& archive, Tunable& tunable) {
  archive(tunable.parameter, tunable.kind, tunable.bits);
}

template <class Archive>
void serialize(Archive& archive, Kernel& kernel) {
  archive(kernel.name, kernel.stack_bytes, kernel.ptx, kernel.ir, kernel.tunables);
}

template <class Archive>
void serialize(Archive& archive, ResultSlot& result) {
  archive(result.slot, result.bytes);
}

template <class Archive>
void serialize(Archive& archive, PointerField& field) {
  archive(field.slot, field.offset);
}

template <class Archive>
void serialize(Archive& archive, Reach& reach) {
  archive(reach.is_known, reach.fields, reach.may_write_pointers);
}

template <class Archive>
void serialize(Archive& archive, Region& region) {
  archive(region.name, region.function, region.file, region.line, region.slots, region.results,
          region.variables, region.reach, region.has_local_atomics, region.kernels, region.plan);
}

template <class Archive>
void serialize(Archive& archive, Variable& variable) {
  archive(variable.name, variable.offset, variable.bytes);
}

template <class Archive>
void serialize(Archive& archive, DataSegment& data) {
  archive(data.bytes, data.initial, data.relocations, data.variables, data.counterparts,
          data.counterpart_count);
}

namespace {

using Word = std::uint64_t;
enum HeaderWord : std::size_t { version_word, part_count_word, first_end_word };

Word word(std::string_view bytes, std::size_t index) {
  if (index >= bytes.size() / sizeof(Word)) damaged();
  Word value = 0;
  std::memcpy(&value, bytes.data() + index * sizeof(Word), sizeof value);
  return value;
}

// The runtime trusts every index and offset that these accept.  `bytes` is the part's length.
bool is_sound(const DataSegment& data, std::size_t /*bytes*/) {
  const auto holds = [&](std::uint64_t offset, std::uint64_t bytes) {
    return offset <= data.bytes && bytes <= data.bytes - offset;
  };
  const auto is_initialised = [size = data.initial.size()](std::uint64_t offset,
                                                           std::uint64_t bytes = sizeof(Word)) {
    return size >= bytes && offset <= size - bytes;
  };
  return holds(0, data.initial.size()) && std::ranges::all_of(data.relocations, is_initialised) &&
         is_initialised(data.counterparts, data.counterpart_count * sizeof(GangwayCounterpart)) &&
         std::ranges::all_of(data.variables,
                             [&](const Variable& each) { return holds(each.offset, each.bytes); });
}

bool is_sound(const PlanStep& step, const Region& region) {
  constexpr std::size_t axes = 3;
  const auto is_register = [&](std::uint32_t index) { return index < region.plan.registers; };
  if (!is_register(step.result) || !std::ranges::all_of(step.operands, is_register)) return false;
  const auto n = static_cast<std::uint64_t>(step.immediate);
  const auto is_passed = [&](const Tunable& tunable) {
    return 2 * axes + tunable.parameter < step.operands.size();
  };
  switch (step.op) {
    case PlanOp::slot: return n < region.slots;
    case PlanOp::requested:
    case PlanOp::default_size:
    case PlanOp::adjusted: return n < axes;
    case PlanOp::scratch:
    case PlanOp::jump:
    case PlanOp::branch: return n <= region.plan.steps.size();
    case PlanOp::launch:
      return n < region.kernels.size() && step.operands.size() >= 2 * axes &&
             std::ranges::all_of(region.kernels[n].tunables, is_passed);
    case PlanOp::upload:
    case PlanOp::download: return step.operands.size() == 4;
    default: return true;
  }
}

bool is_sound(const Region& region, std::size_t bytes) {
  const auto has_slot = [&](const auto& user) { return user.slot < region.slots; };
  return region.plan.registers <= bytes && std::ranges::all_of(region.results, has_slot) &&
         std::ranges::all_of(region.reach.fields, has_slot) &&
         std::ranges::all_of(region.plan.steps,
                             [&](const PlanStep& step) { return is_sound(step, region); });
}

template <class Part>
Part decode_part(std::string_view bytes, std::size_t index) {
  const Word parts = word(bytes, part_count_word);
  if (index >= parts) damaged();
  const std::string_view body = bytes.substr((first_end_word + parts) * sizeof(Word));
  const Word begin = index == 0 ? 0 : word(bytes, first_end_word + index - 1);
  const Word end = word(bytes, first_end_word + index);
  if (begin > end || end > body.size()) damaged();

  Part part;
  std::istringstream stream{std::string(body.substr(begin, end - begin))};
  try {
    PartArchive{stream, end - begin}(part);
  } catch (const cereal::Exception&) {
    damaged();
  }
  if (stream.peek() != EOF || !is_sound(part, end - begin)) damaged();
  return part;
}

}  // namespace

std::size_t environment_words(std::string_view ptx) {
  const std::string declaration = std::string(environment_symbol) + "[";
  std::size_t words = 0;
  if (const std::size_t at = ptx.find(declaration); at != ptx.npos)
    std::from_chars(ptx.data() + at + declaration.size(), ptx.data() + ptx.size(), words);
  return words;
}

std::string encode(const Image& image) {
  std::vector<Word> header{format_version, 1 + image.regions.size()};
  std::ostringstream body;
  const auto add = [&](const auto& part) {
    cereal::BinaryOutputArchive{body}(part);
    header.push_back(body.tellp());
  };
  add(image.data);
  for (const Region& region : image.regions) add(region);
  return std::string(reinterpret_cast<const char*>(header.data()), header.size() * sizeof(Word)) +
         body.str();
}

Reader::Reader(std::string_view bytes) : bytes_(bytes) {
  if (const Word version = word(bytes, version_word); version != format_version)
    throw std::runtime_error("the program's device image has format " + std::to_string(version) +
                             ", and this Gangway reads format " + std::to_string(format_version) +
                             "; link the program again");
  const Word parts = word(bytes, part_count_word);
  if (parts == 0 || parts > bytes.size() / sizeof(Word) - first_end_word) damaged();
}

std::size_t Reader::region_count() const { return word(bytes_, part_count_word) - 1; }

Region Reader::region(std::size_t index) const { return decode_part<Region>(bytes_, 1 + index); }

DataSegment Reader::data() const { return decode_part<DataSegment>(bytes_, 0); }

}  // namespace gangway::image
