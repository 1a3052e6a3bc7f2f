// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// A device's primary context.
#pragma once

#include "libgomp-plugin/cuda/api.h"

namespace gangway::runtime::cuda {

// Each call needs its context to be current, and leaves it so, as cudaSetDevice would.
class Context {
 public:
  explicit Context(CUdevice device) : device_(device) {
    CUDA_CALL(cuDevicePrimaryCtxRetain, &handle_, device);
    was_current_ = is_current();
  }
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context() {
    if (!was_current_ && is_current()) api.cuCtxSetCurrent(nullptr);
    api.cuDevicePrimaryCtxRelease(device_);
  }

  void activate() const {
    if (!is_current()) CUDA_CALL(cuCtxSetCurrent, handle_);
  }

  // Gives a handle back.  That fails only after a fault, which has its own report.
  template <class Handle>
  void destroy(CUresult (*function)(Handle), Handle handle) const noexcept {
    if (is_current() || api.cuCtxSetCurrent(handle_) == CUDA_SUCCESS) function(handle);
  }

  CUdevice* device() { return &device_; }
  [[nodiscard]] CUcontext handle() const { return handle_; }

 private:
  [[nodiscard]] bool is_current() const {
    CUcontext current = nullptr;
    api.cuCtxGetCurrent(&current);
    return current == handle_;
  }

  CUdevice device_;
  CUcontext handle_ = nullptr;
  bool was_current_ = false;
};

}  // namespace gangway::runtime::cuda

// For a class with a member `context_`.
#define CONTEXT_CALL(name, ...) (context_.activate(), check(api.name(__VA_ARGS__), #name))
