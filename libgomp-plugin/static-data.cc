// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/static-data.h"

#include <algorithm>
#include <cstring>

#include "libgomp-plugin/messages.h"

namespace gangway::runtime {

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
