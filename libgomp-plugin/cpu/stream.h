// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// Streams, events, and the kernels that they launch.
#pragma once

#include <memory>

#include "libgomp-plugin/cpu/machine.h"

namespace gangway::runtime::cpu {

class CpuKernel final : public Kernel {
 public:
  CpuKernel(std::shared_ptr<LoadedModule> module, const Function& function)
      : module_(std::move(module)), function_(function) {}

  // Registers are memory here, and limit nothing.
  [[nodiscard]] unsigned registers() const override { return 0; }

  [[nodiscard]] const std::shared_ptr<LoadedModule>& module() const { return module_; }
  [[nodiscard]] const Function& function() const { return function_; }

 private:
  std::shared_ptr<LoadedModule> module_;
  const Function& function_;
};

std::unique_ptr<Stream> create_stream(std::shared_ptr<Machine> machine);
std::unique_ptr<Event> create_event(std::shared_ptr<Machine> machine);

}  // namespace gangway::runtime::cpu
