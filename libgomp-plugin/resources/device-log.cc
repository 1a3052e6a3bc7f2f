// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/resources/device-log.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdio>
#include <span>
#include <utility>
#include <vector>

#include "libgomp-plugin/support/messages.h"
#include "nvptx-target/image/services-block.h"

namespace gangway::runtime {
namespace {

using Word = std::uint64_t;

// Reads a record, which a stray store may have damaged, without ever leaving it.
class RecordReader {
 public:
  explicit RecordReader(std::span<const Word> words) : rest_(words) {}

  Word word() {
    if (rest_.empty()) return 0;
    return std::exchange(rest_, rest_.subspan(1)).front();
  }

  std::string text() {
    const Word claimed = word();
    std::string text(reinterpret_cast<const char*>(rest_.data()),
                     std::min(claimed, rest_.size_bytes()));
    rest_ = rest_.subspan((text.size() + sizeof(Word) - 1) / sizeof(Word));
    return text;
  }

 private:
  std::span<const Word> rest_;
};

template <class Value>
std::string convert(const std::string& format, std::span<const int> stars, Value value) {
  const auto print = [&](char* to, std::size_t room) {
    if (stars.empty()) return std::snprintf(to, room, format.c_str(), value);
    if (stars.size() == 1) return std::snprintf(to, room, format.c_str(), stars[0], value);
    return std::snprintf(to, room, format.c_str(), stars[0], stars[1], value);
  };
  std::string text(std::max(0, print(nullptr, 0)), '\0');
  print(text.data(), text.size() + 1);
  return text;
}

std::string expand(const std::string& format, const GangwayConversion& conversion,
                   RecordReader& record) {
  std::array<int, 2> storage{};
  const std::span stars = std::span(storage).first(conversion.stars);
  for (int& star : stars) star = static_cast<int>(record.word());
  switch (conversion.argument) {
    case gangway_argument_int: return convert(format, stars, static_cast<int>(record.word()));
    case gangway_argument_long: return convert(format, stars, record.word());
    case gangway_argument_double:
      return convert(format, stars, std::bit_cast<double>(record.word()));
    case gangway_argument_string: return convert(format, stars, record.text().c_str());
    case gangway_argument_unused: record.word(); return format;
    case gangway_argument_none: break;
  }
  return format == "%%" ? "%" : format;
}

std::string formatted_text(RecordReader& record) {
  const std::string format = record.text();
  std::string text;
  for (const char* at = format.c_str(); *at != 0;) {
    if (*at != '%') {
      text += *at++;
      continue;
    }
    const GangwayConversion conversion = gangway_read_conversion(at);
    text += expand(std::string(at, conversion.end), conversion, record);
    at = conversion.end;
  }
  return text;
}

unsigned kind_of(Word header) { return header & 0xff; }

}  // namespace

DeviceLog::DeviceLog(Device& device)
    : memory_(allocate_pinned(device, sizeof(GangwayLog))),
      log_(*new (memory_.get()) GangwayLog{}) {
  // The first call takes the dynamic loader's lock, which a library's constructor that prints would
  // keep from the watcher.
  flush_fortran_output();
  const std::lock_guard lock(mutex_);
  helpers_.start(1, [this] { watch(); });
}

DeviceAddress DeviceLog::address() const { return as_address(&log_); }

// The length of the complete record at `position`, or 0 if there is none.
std::size_t DeviceLog::record_words(Word position) const {
  const Word header = std::atomic_ref(log_.words[position % gangway_log_words]).load();
  const Word words = static_cast<std::uint32_t>(header) >> 8;
  const bool valid = header == gangway_record_header(position, words, kind_of(header));
  return valid && words <= gangway_log_words ? words : 0;
}

void DeviceLog::consume(Word position, std::size_t words) {
  std::vector<Word> copy(words);
  for (Word& word : copy)
    word = std::atomic_ref(log_.words[position++ % gangway_log_words]).exchange(0);

  RecordReader record(copy);
  const unsigned kind = kind_of(record.word());
  const auto number = static_cast<int>(record.word());
  const std::string text = kind == gangway_record_write ? record.text() : formatted_text(record);
  if (kind == gangway_record_stop || kind == gangway_record_fail) {
    ending_ = Ending{kind == gangway_record_fail, number, text};
  } else if (number == fileno(stderr)) {
    std::fflush(stdout);
    std::fwrite(text.data(), 1, text.size(), stderr);
  } else {
    std::fwrite(text.data(), 1, text.size(), stdout);
  }
}

bool DeviceLog::print() {
  const std::atomic_ref position(log_.read_position);
  // If another thread is at a record, this one must still wait for it to be printed.
  const std::lock_guard lock(mutex_);
  if (record_words(position) == 0) return false;
  flush_fortran_output();
  while (const std::size_t words = record_words(position)) {
    consume(position, words);
    position += words;
  }
  std::fflush(stdout);
  return true;
}

std::optional<Ending> DeviceLog::salvage() {
  const std::lock_guard lock(mutex_);
  flush_fortran_output();
  const Word first = log_.read_position;
  for (Word position = first; position < first + gangway_log_words; ++position)
    if (const std::size_t words = record_words(position)) consume(position, words);
  return ending_;
}

void DeviceLog::watch() {
  constexpr std::chrono::microseconds busiest{100};
  constexpr std::chrono::microseconds idlest{20'000};
  for (auto interval = busiest;;) {
    interval = print() ? busiest : std::min(2 * interval, idlest);
    std::unique_lock lock(mutex_);
    if (stop_requested_.wait_for(lock, interval, [this] { return helpers_.should_stop(); })) return;
  }
}

}  // namespace gangway::runtime
