// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/cuda/launch-call.h"

namespace gangway::runtime::cuda {
namespace {

// The driver's list of options that passes parameters as one block.
class ParameterOptions {
 public:
  explicit ParameterOptions(std::span<const std::byte> parameters)
      : bytes_(parameters.size()),
        list_{CU_LAUNCH_PARAM_BUFFER_POINTER, const_cast<std::byte*>(parameters.data()),
              CU_LAUNCH_PARAM_BUFFER_SIZE, &bytes_, CU_LAUNCH_PARAM_END} {}
  ParameterOptions(const ParameterOptions&) = delete;
  ParameterOptions& operator=(const ParameterOptions&) = delete;

  void** list() { return bytes_ == 0 ? nullptr : list_.data(); }

 private:
  std::size_t bytes_;
  std::array<void*, 5> list_;
};

}  // namespace

void LaunchCall::make(const Context& context, CUstream stream) const {
  const auto& [grid, block, shared_bytes] = geometry;
  ParameterOptions options(parameters);
  context.activate();
  if (!function.may_start_early)
    return CUDA_CALL(cuLaunchKernel, function.handle, grid[0], grid[1], grid[2], block[0], block[1],
                     block[2], shared_bytes, stream, nullptr, options.list());
  CUlaunchAttribute early{};
  early.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
  early.value.programmaticStreamSerializationAllowed = 1;
  const CUlaunchConfig configuration{grid[0],  grid[1],      grid[2], block[0], block[1],
                                     block[2], shared_bytes, stream,  &early,   1};
  CUDA_CALL(cuLaunchKernelEx, &configuration, function.handle, nullptr, options.list());
}

CUgraphNode LaunchCall::add_to(CUgraph graph, CUgraphNode last) const {
  const auto& [grid, block, shared_bytes] = geometry;
  ParameterOptions options(parameters);
  const CUDA_KERNEL_NODE_PARAMS_v1 description{
      function.handle, grid[0],  grid[1],      grid[2], block[0],
      block[1],        block[2], shared_bytes, nullptr, options.list()};
  CUgraphNode node = nullptr;
  CUDA_CALL(cuGraphAddKernelNode, &node, graph, last == nullptr ? nullptr : &last,
            last == nullptr ? 0 : 1, &description);
  return node;
}

}  // namespace gangway::runtime::cuda
