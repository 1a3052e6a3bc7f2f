// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// libcuda, opened at run time so that programs also start where there is no NVIDIA driver.
#pragma once

#include <cuda.h>

#include <string_view>

// CUDA 12.8 points this name at a function that older drivers lack.
#undef cuEventElapsedTime
extern "C" CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end);

namespace gangway::runtime::cuda {

struct Api {
#define CUDA_FUNCTION(name) decltype(&::name) name = nullptr;
#include "libgomp-plugin/cuda/api.def"
#undef CUDA_FUNCTION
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
