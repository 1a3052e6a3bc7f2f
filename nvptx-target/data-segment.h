// SPDX-License-Identifier: GPL-3.0-or-later
// Lays out the program's variables in the one allocation that all of its regions share.
#pragma once

#include "nvptx-target/ir/builder.h"
#include "nvptx-target/unit.h"

namespace gangway {

// Only what a region or libgomp can reach gets a place.
class DataSegment {
 public:
  explicit DataSegment(const ir::Module& program);

  // Replaces the addresses of variables by words of the environment or offsets from the segment's,
  // and those of functions by their numbers.
  void place_symbols(Unit& unit);
  // Adds the variables that libgomp maps, and their keys.
  image::DataSegment finish(std::vector<std::string>& variable_keys);

 private:
  ir::Value* address_of(const ir::Global& global, Unit& unit, ir::Builder& builder);
  std::uint64_t offset_of(const ir::Global& global);
  [[nodiscard]] std::int64_t number_of(const std::string& name) const;
  void write_contents(const ir::Global& global);

  const ir::Module& program_;
  image::DataSegment segment_;
  // Variables with contents come first, so that the zeros of the others need not be stored.
  std::uint64_t next_initialised_ = 0;
  std::uint64_t next_zeroed_ = 0;
  std::map<std::string, std::uint64_t> offsets_;
  std::vector<const ir::Global*> mapped_;  // by libgomp, in the order of their names
  std::vector<const ir::Global*> unwritten_;
};

}  // namespace gangway
