// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// An encoded image is 64-bit words (the format version, the number of parts, the offset at which
// each part ends) and then the parts: the data segment, and each region.
#include "nvptx-target/image/image.h"

#include <cereal/archives/binary.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>
#include <charconv>
#include <cstring>
#include <sstream>
#include <stdexcept>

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
void serialize(Archive& archive, Region& region) {
  archive(region.name, region.function, region.file, region.line, region.slots, region.results,
          region.variables, region.is_self_contained, region.kernels, region.plan);
}

template <class Archive>
void serialize(Archive& archive, Variable& variable) {
  archive(variable.name, variable.offset, variable.bytes);
}

template <class Archive>
void serialize(Archive& archive, DataSegment& data) {
  archive(data.bytes, data.initial, data.relocations, data.variables);
}

namespace {

using Word = std::uint64_t;
enum HeaderWord : std::size_t { version_word, part_count_word, first_end_word };

[[noreturn]] void damaged() { throw std::runtime_error("the program's device image is damaged"); }

Word word(std::string_view bytes, std::size_t index) {
  if (index >= bytes.size() / sizeof(Word)) damaged();
  Word value = 0;
  std::memcpy(&value, bytes.data() + index * sizeof(Word), sizeof value);
  return value;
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
  try {
    std::istringstream stream{std::string(body.substr(begin, end - begin))};
    cereal::BinaryInputArchive{stream}(part);
  } catch (const std::exception&) {
    damaged();
  }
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
