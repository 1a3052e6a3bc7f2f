// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/program/static-data.h"

#include <cxxabi.h>

#include <algorithm>
#include <cstring>
#include <set>
#include <span>

#include "libgomp-plugin/support/messages.h"
#include "nvptx-target/image/counterparts.h"

namespace gangway::runtime {
namespace {

// Without what C++ and gfortran add to it.
std::string users_name(const std::string& symbol) {
  constexpr std::string_view module_mark = "_MOD_";
  if (const std::size_t at = symbol.find(module_mark);
      symbol.starts_with("__") && at != std::string::npos)
    return symbol.substr(at + module_mark.size());
  const std::unique_ptr<char, decltype(&std::free)> demangled(
      symbol.starts_with("_Z") ? abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr)
                               : nullptr,
      std::free);
  return demangled ? demangled.get() : symbol;
}

// For the checker: the variables, and then all else but the first byte of each one's padding.
std::vector<NamedExtent> objects_in(const image::DataSegment& segment, DeviceAddress base) {
  std::vector<NamedExtent> objects;
  std::set<std::uint64_t> ends{segment.bytes};
  for (const image::Variable& variable : segment.variables) {
    objects.push_back({{base + variable.offset, variable.bytes},
                       concat("'", users_name(variable.name), "' (", variable.bytes,
                              " bytes, declared on the device)")});
    ends.insert(variable.offset + variable.bytes);
  }
  std::uint64_t start = 0;
  for (const std::uint64_t end : ends) {
    objects.push_back({{base + start, end - start}, "the device's static data"});
    start = end + 1;
  }
  return objects;
}

void fill_in_counterparts(image::DataSegment& segment, const std::uintptr_t* host_addresses) {
  std::vector<GangwayCounterpart> entries(segment.counterpart_count);
  const std::span bytes = std::as_writable_bytes(std::span(entries));
  auto* const place = reinterpret_cast<std::byte*>(&segment.initial[segment.counterparts]);
  std::copy_n(place, bytes.size(), bytes.begin());
  for (GangwayCounterpart& entry : entries) {
    if (*host_addresses == 0) entry.bytes = 0;
    entry.host += *host_addresses++;
  }
  std::ranges::sort(entries, {}, &GangwayCounterpart::host);
  std::ranges::copy(bytes, place);
}

}  // namespace

StaticData::StaticData(Resources& resources, image::DataSegment description,
                       const std::uintptr_t* host_addresses, VariableHomes& homes) {
  if (description.bytes == 0) return;
  segment_ = std::make_shared<DeviceBuffer>(resources.pool, description.bytes);
  for (const image::Variable& variable : description.variables) {
    const std::uintptr_t host = host_addresses[variables_.size()];
    std::shared_ptr<const VariableHome> home = homes[host].lock();
    if (!home || host == 0)
      homes[host] = home = std::make_shared<VariableHome>(
          segment_, Extent{address() + variable.offset, variable.bytes});
    if (home->extent.bytes < variable.bytes)
      throw std::runtime_error(concat("'", variable.name, "' has ", home->extent.bytes,
                                      " bytes in one library and ", variable.bytes,
                                      " in another; declare it alike in both"));
    variables_.push_back(std::move(home));
  }
  relocate(description);
  fill_in_counterparts(description, host_addresses + variables_.size());
  if (settings().check) resources.device->lay_out(address(), objects_in(description, address()));

  Stream& stream = *resources.setup_stream;
  const std::string& initial = description.initial;
  if (!initial.empty()) stream.copy_to_device(address(), initial.data(), initial.size());
  if (initial.size() < description.bytes)
    stream.clear(address() + initial.size(), description.bytes - initial.size());
  stream.synchronize();
}

// Padding follows each variable, so a pointer to one's end is not at the start of another.
void StaticData::relocate(image::DataSegment& description) const {
  std::map<std::uint64_t, Extent, std::greater<>> elsewhere;  // by offset in this segment
  for (std::size_t index = 0; index < variables_.size(); ++index)
    if (variables_[index]->segment != segment_)
      elsewhere[description.variables[index].offset] = {variable(index).address,
                                                        description.variables[index].bytes};
  std::string& initial = description.initial;
  for (const std::uint64_t offset : description.relocations) {
    DeviceAddress word = 0;
    initial.resize(std::max(initial.size(), offset + sizeof word));
    std::memcpy(&word, &initial[offset], sizeof word);
    const auto moved = elsewhere.lower_bound(word);
    word += moved != elsewhere.end() && word - moved->first <= moved->second.bytes
                ? moved->second.address - moved->first
                : address();
    std::memcpy(&initial[offset], &word, sizeof word);
  }
}

}  // namespace gangway::runtime
