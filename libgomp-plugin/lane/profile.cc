// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/lane/profile.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <nlohmann/json.hpp>
#include <utility>
#include <vector>

#include "libgomp-plugin/support/messages.h"
#include "libgomp-plugin/support/settings.h"

namespace gangway::runtime {
namespace {

// A file's name need not be UTF-8, which JSON must be.
template <class Value>
std::string json_text(const Value& value) {
  return nlohmann::json(value).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string with_process_id(std::string path) {
  if (const std::size_t at = path.find("%p"); at != std::string::npos)
    path.replace(at, 2, std::to_string(getpid()));
  return path;
}

}  // namespace

std::string describe(const Geometry& geometry) {
  return concat("gangs=", geometry.gangs(), " workers=", geometry.workers(),
                " vector_length=", geometry.vector_length());
}

Profile* Profile::instance() {
  static Profile* const profile =
      settings().profile_table || !settings().profile_file.empty() ? new Profile : nullptr;
  return profile;
}

Profile::Profile() : path_(with_process_id(settings().profile_file)) {
  if (path_.empty()) return;
  file_ = open(path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (file_ < 0)
    fatal(concat("GANGWAY_PROFILE: cannot write '", path_, "': ", std::strerror(errno)));
  unwritten_events_ = R"({"traceEvents":[)";
}

void Profile::add_launch(const Span& span, const std::string& function, const Geometry& geometry,
                         unsigned registers) {
  const std::lock_guard lock(mutex_);
  Row& row = rows_[span.site];
  row.function = function;
  ++row.launches;
  row.kernel_time += span.length;
  if (span.length >= row.longest_launch) {
    row.longest_launch = span.length;
    row.geometry = geometry;
    row.registers = registers;
  }
  if (file_ < 0) return;
  add_event(
      span, "kernel", concat(function, " ", Site::name(span.site)),
      concat(R"("gangs":)", geometry.gangs(), R"(,"workers":)", geometry.workers(),
             R"(,"vector_length":)", geometry.vector_length(), R"(,"registers":)", registers));
}

void Profile::add_transfer(const Span& span, Direction direction, std::size_t bytes) {
  const bool upload = direction == Direction::to_device;
  const std::lock_guard lock(mutex_);
  Row& row = rows_[span.site];
  row.copy_time += span.length;
  (upload ? row.bytes_to_device : row.bytes_to_host) += bytes;
  if (file_ < 0) return;
  add_event(span, "transfer", concat(upload ? "upload " : "download ", Site::name(span.site)),
            concat(R"("bytes":)", bytes));
}

// Each device is shown as a process, and each of its lanes as a thread.
void Profile::add_event(const Span& span, const char* category, const std::string& name,
                        const std::string& arguments) {
  const unsigned process = span.device + 1;
  if (named_devices_.insert(span.device).second)
    unwritten_events_ +=
        concat(named_devices_.size() == 1 ? "\n" : ",\n", R"({"ph":"M","name":"process_name")",
               R"(,"pid":)", process, R"(,"args":{"name":"device )", span.device, R"("}})");
  unwritten_events_ +=
      concat(",\n", R"({"ph":"X","cat":")", category, R"(","name":)", json_text(name), R"(,"pid":)",
             process, R"(,"tid":)", span.lane, R"(,"ts":)",
             json_text(Microseconds(span.start - origin_).count()), R"(,"dur":)",
             json_text(span.length.count()), R"(,"args":{)", arguments, "}}");
  constexpr std::size_t batch_bytes = std::size_t{64} << 10;
  if (unwritten_events_.size() > batch_bytes) write_events();
}

void Profile::write_events() {
  for (std::string_view rest = unwritten_events_; !rest.empty() && file_ >= 0;) {
    if (const ssize_t written = write(file_, rest.data(), rest.size()); written >= 0) {
      rest.remove_prefix(written);
    } else if (errno != EINTR) {
      say(concat("warning: the profile '", path_, "' is cut short: ", std::strerror(errno)));
      close(std::exchange(file_, -1));
    }
  }
  unwritten_events_.clear();
}

void Profile::print_table() const {
  std::vector<std::pair<const Site*, Row>> rows(rows_.begin(), rows_.end());
  std::ranges::sort(rows, std::greater{}, [](const auto& entry) {
    return entry.second.kernel_time + entry.second.copy_time;
  });
  say("profile");
  std::fprintf(stderr, "%9s %11s %9s %7s %6s %9s %10s %10s %10s  %s\n", "launches", "kernel ms",
               "gangs", "workers", "vector", "registers", "copy ms", "to device", "to host",
               "directive");
  for (const auto& [site, row] : rows) {
    const auto if_launched = [launched = row.launches != 0](std::uint64_t value) {
      return launched ? std::to_string(value) : "-";
    };
    std::fprintf(stderr, "%9lu %11.3f %9s %7s %6s %9s %10.3f %10s %10s  %s%s\n", row.launches,
                 row.kernel_time.count() / 1e3, if_launched(row.geometry.gangs()).c_str(),
                 if_launched(row.geometry.workers()).c_str(),
                 if_launched(row.geometry.vector_length()).c_str(),
                 if_launched(row.registers).c_str(), row.copy_time.count() / 1e3,
                 format_bytes(row.bytes_to_device).c_str(), format_bytes(row.bytes_to_host).c_str(),
                 Site::name(site).c_str(),
                 row.function.empty() ? "" : concat(" (", row.function, ")").c_str());
  }
}

// The lines that waste most come first.
void Profile::report_traffic() {
  std::vector<LineTraffic> lines =
      driver_ == nullptr ? std::vector<LineTraffic>{} : driver_->traffic();
  if (lines.empty()) return;
  std::ranges::stable_sort(lines, std::greater{}, [](const LineTraffic& line) {
    return line.traffic.transactions - line.traffic.least_transactions +
           line.traffic.bank_conflicts;
  });
  nlohmann::json entries;
  for (const auto& [file, line, traffic] : lines)
    entries.push_back({{"file", file},
                       {"line", line},
                       {"global_requests", traffic.global_requests},
                       {"transactions", traffic.transactions},
                       {"least_transactions", traffic.least_transactions},
                       {"shared_requests", traffic.shared_requests},
                       {"bank_conflicts", traffic.bank_conflicts}});
  unwritten_events_ += concat(R"(,"memoryTraffic":)", json_text(entries));
  if (!settings().profile_table) return;

  say("memory traffic, for each request of a warp");
  std::fprintf(stderr, "%15s %12s %7s %15s %14s  %s\n", "global requests", "transactions", "least",
               "shared requests", "bank conflicts", "line");
  const auto each = [](std::uint64_t count, std::uint64_t requests) {
    return static_cast<double>(count) / static_cast<double>(std::max<std::uint64_t>(requests, 1));
  };
  for (const auto& [file, line, traffic] : lines)
    std::fprintf(stderr, "%15lu %12.1f %7.1f %15lu %14.1f  %s:%u\n", traffic.global_requests,
                 each(traffic.transactions, traffic.global_requests),
                 each(traffic.least_transactions, traffic.global_requests), traffic.shared_requests,
                 each(traffic.bank_conflicts, traffic.shared_requests), file.c_str(), line);
}

void Profile::finish() {
  const std::lock_guard lock(mutex_);
  if (std::exchange(finished_, true)) return;
  if (settings().profile_table) print_table();
  unwritten_events_ += "\n]";
  report_traffic();
  unwritten_events_ += "}\n";
  write_events();
  if (file_ >= 0) close(std::exchange(file_, -1));
}

}  // namespace gangway::runtime
