// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// libcuda, opened at run time so that programs also start where there is no NVIDIA driver.
#pragma once

#include <cuda.h>

#include <string_view>

// cuda.h points these names at later versions, which older drivers lack.
#undef cuEventElapsedTime
#undef cuGraphAddKernelNode
#undef cuGraphInstantiate
#define cuGraphInstantiate cuGraphInstantiate_v2
extern "C" {
CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end);
CUresult cuGraphAddKernelNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies,
                              size_t count, const CUDA_KERNEL_NODE_PARAMS_v1* kernel);
CUresult cuGraphInstantiate(CUgraphExec* executable, CUgraph graph, CUgraphNode* failing_node,
                            char* log, size_t log_bytes);
}

namespace gangway::runtime::cuda {

struct Api {
#define CUDA_FUNCTION(name) decltype(&::name) name = nullptr;
#include "libgomp-plugin/cuda/api.def"
#undef CUDA_FUNCTION
  // Since CUDA 11.8, as is the first GPU that it is used for.
  decltype(&::cuLaunchKernelEx) cuLaunchKernelEx = nullptr;
};

extern Api api;

// Fills in `api`.  False if there is no libcuda.
bool load_api();

// Throws the DriverError for a result other than success.
[[noreturn]] void throw_error(CUresult result, std::string_view call, std::string_view log = {});

inline void check(CUresult result, std::string_view call) {
  if (result != CUDA_SUCCESS) throw_error(result, call);
}

// For the queries: whether the work is complete.
inline bool check_complete(CUresult result, std::string_view call) {
  if (result == CUDA_ERROR_NOT_READY) return false;
  check(result, call);
  return true;
}

}  // namespace gangway::runtime::cuda

#define CUDA_CALL(name, ...) \
  ::gangway::runtime::cuda::check(::gangway::runtime::cuda::api.name(__VA_ARGS__), #name)
