// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// One launch, as the driver takes it.
#pragma once

#include <span>

#include "libgomp-plugin/cuda/context.h"
#include "libgomp-plugin/driver.h"

namespace gangway::runtime::cuda {

struct Function {
  CUfunction handle = nullptr;
  std::uint32_t serial = 0;  // the driver may use a handle again once its module is unloaded
  bool may_start_early = false;
};

struct LaunchCall {
  Function function;
  Geometry geometry;
  std::span<const std::byte> parameters;

  void make(const Context& context, CUstream stream) const;
  // As a node that follows `last`, which is null for the first.
  CUgraphNode add_to(CUgraph graph, CUgraphNode last) const;
};

}  // namespace gangway::runtime::cuda
