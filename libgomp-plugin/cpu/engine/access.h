// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// Facts about loads, stores and atomics that the engine, the checker and native code share.
#pragma once

#include <string>

#include "libgomp-plugin/cpu/engine/context.h"

namespace gangway::runtime::cpu {

inline unsigned access_bytes(const Instruction& instruction) {
  return size_of(instruction.type) * instruction.count;
}

// The space that an access reaches at a generic address.
inline Space space_of(const Instruction& instruction, std::uint64_t address) {
  if (instruction.space != Space::generic) return instruction.space;
  if (address - shared_window < window_bytes) return Space::shared;
  return address - local_window < window_bytes ? Space::local : Space::global;
}

// The generic addresses of a warp's access.
class WarpAddresses {
 public:
  WarpAddresses(const Context& context, const Instruction& instruction)
      : bases_(context.row(instruction.sources[0])),
        wide_(instruction.sources[0].width == 8),
        window_(window_of(instruction.space)),
        offset_(instruction.offset) {}

  std::uint64_t operator[](unsigned lane) const {
    if (wide_) return window_ + get<std::uint64_t>(bases_, lane) + offset_;
    return window_ + static_cast<std::uint32_t>(get<std::uint32_t>(bases_, lane) + offset_);
  }

 private:
  Row bases_;
  bool wide_;
  std::uint64_t window_;
  std::uint64_t offset_;
};

// "a read of 4 bytes"
std::string describe_access(const Instruction& instruction);

// What an atomic stores.  The values are zero-extended.
std::uint64_t combine(Atomic operation, Type type, std::uint64_t old, std::uint64_t b,
                      std::uint64_t c = 0);

}  // namespace gangway::runtime::cpu
