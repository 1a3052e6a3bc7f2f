// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// For the checker: where libgomp puts each object that a directive maps.
//
// libgomp packs them into one block, where an index that leaves one array lands in the next.  It
// does honour each entry's alignment, so larger ones leave gaps, which the device is then told of.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "libgomp-plugin/driver.h"
#include "libgomp-plugin/support/site.h"
#include "nvptx-target/image/registration.h"

namespace gangway::runtime {

class Layout {
 public:
  // Each thread has one, for the directive that it is carrying out.
  static Layout& begin(const image::MapTables& tables, const Site* site);

  // What libgomp should get in place of the directive's own kinds.
  [[nodiscard]] const std::uint16_t* kinds() const { return kinds_.data(); }

  void note_block(unsigned ordinal, const Extent& block);
  void note_upload(const Extent& to, const void* from) { uploads_.push_back({to, from}); }

  // Once libgomp has mapped everything, and holds no lock.
  void tell_device() const;

 private:
  struct Entry {
    void* host = nullptr;
    std::size_t bytes = 0;
    std::uint16_t kind = 0;
    std::string name;
  };
  struct Upload {
    Extent to;
    const void* from = nullptr;
  };

  void spread_out();
  [[nodiscard]] NamedExtent object(const std::string& name, const Extent& extent) const;
  [[nodiscard]] std::optional<std::vector<NamedExtent>> find_objects() const;

  const Site* site_ = nullptr;
  std::vector<Entry> entries_;
  std::vector<std::uint16_t> kinds_;
  unsigned ordinal_ = 0;
  std::vector<Extent> blocks_;
  std::vector<Upload> uploads_;
};

}  // namespace gangway::runtime
