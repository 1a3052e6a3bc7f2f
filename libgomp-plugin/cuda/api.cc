// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/cuda/api.h"

#include <dlfcn.h>

#include "libgomp-plugin/driver.h"
#include "libgomp-plugin/support/messages.h"

namespace gangway::runtime::cuda {
namespace {

using Cause = DriverError::Cause;

template <class Function>
void find(void* library, const char* name, Function& function) {
  function = reinterpret_cast<Function>(dlsym(library, name));
  if (function == nullptr)
    throw DriverError(Cause::too_old, concat("libcuda has no ", name, "; CUDA 11.0 or later does"));
}

Cause cause_of(CUresult result) {
  switch (result) {
    case CUDA_ERROR_OUT_OF_MEMORY: return Cause::out_of_memory;
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC: return Cause::bad_access;
    case CUDA_ERROR_HARDWARE_STACK_ERROR: return Cause::stack_overflow;
    case CUDA_ERROR_LAUNCH_FAILED:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_ASSERT: return Cause::trap;
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
    case CUDA_ERROR_NO_BINARY_FOR_GPU: return Cause::too_old;
    case CUDA_ERROR_DEINITIALIZED: return Cause::shut_down;
    default: return Cause::other;
  }
}

}  // namespace

Api api;

bool load_api() {
  void* library = dlopen("libcuda.so.1", RTLD_LAZY);
  if (library == nullptr) return false;
#define CUDA_TEXT(name) #name
#define CUDA_FUNCTION(name) find(library, CUDA_TEXT(name), api.name);
#include "libgomp-plugin/cuda/api.def"
#undef CUDA_FUNCTION
#undef CUDA_TEXT
  api.cuLaunchKernelEx =
      reinterpret_cast<decltype(api.cuLaunchKernelEx)>(dlsym(library, "cuLaunchKernelEx"));
  return true;
}

void throw_error(CUresult result, std::string_view call, std::string_view log) {
  const char* text = nullptr;
  api.cuGetErrorString(result, &text);
  const std::string reason = text != nullptr ? text : concat("error ", static_cast<int>(result));
  throw DriverError(cause_of(result), concat(call, ": ", reason, log.empty() ? "" : ": ", log));
}

}  // namespace gangway::runtime::cuda
