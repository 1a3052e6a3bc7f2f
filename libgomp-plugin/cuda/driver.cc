// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// The driver interface over the CUDA Driver API, in each device's primary context, which the CUDA
// runtime and its libraries use too.
#include "libgomp-plugin/driver.h"

#include <dlfcn.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <map>
#include <mutex>
#include <vector>

#include "libgomp-plugin/cuda/compiler.h"
#include "libgomp-plugin/cuda/context.h"
#include "libgomp-plugin/cuda/early-start.h"
#include "libgomp-plugin/cuda/launch-call.h"
#include "libgomp-plugin/cuda/replays.h"
#include "libgomp-plugin/cuda/signalling.h"
#include "libgomp-plugin/support/messages.h"

namespace gangway::runtime {
namespace cuda {
namespace {

constexpr unsigned oldest_compute_capability = 70;

unsigned attribute(CUdevice device, CUdevice_attribute which) {
  int value = 0;
  CUDA_CALL(cuDeviceGetAttribute, &value, which, device);
  return value;
}

unsigned compute_capability(CUdevice device) {
  return 10 * attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
         attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
}

class CudaKernel final : public Kernel {
 public:
  CudaKernel(const Context& context, CUmodule module, const std::string& name, bool has_twin)
      : context_(context) {
    static std::atomic<std::uint32_t> loaded = 0;
    function_.serial = ++loaded;
    CONTEXT_CALL(cuModuleGetFunction, &function_.handle, module, name.c_str());
    registers_ = attribute_of(function_.handle, CU_FUNC_ATTRIBUTE_NUM_REGS);
    function_.may_start_early =
        attribute_of(function_.handle, CU_FUNC_ATTRIBUTE_PTX_VERSION) >= early_start_capability;
    if (has_twin)
      CONTEXT_CALL(cuModuleGetFunction, &twin_.emplace(function_).handle, module,
                   concat(name, twin_suffix).c_str());
  }

  [[nodiscard]] const Function& function() const { return function_; }
  [[nodiscard]] const std::optional<Function>& signalling_twin() const { return twin_; }
  [[nodiscard]] unsigned registers() const override { return registers_; }

 private:
  const Context& context_;
  Function function_;
  std::optional<Function> twin_;
  unsigned registers_ = 0;
};

class CudaModule final : public Module {
 public:
  CudaModule(const Context& context, std::string_view code)
      : context_(context), has_twin_(code.find(twin_suffix) != code.npos) {
    CONTEXT_CALL(cuModuleLoadData, &handle_, code.data());
  }
  ~CudaModule() override { context_.destroy(api.cuModuleUnload, handle_); }

  Kernel& kernel(const std::string& name) override {
    const std::lock_guard lock(mutex_);
    return kernels_.try_emplace(name, context_, handle_, name, has_twin_).first->second;
  }

  DeviceAddress variable(const std::string& name) override {
    CUdeviceptr address = 0;
    CONTEXT_CALL(cuModuleGetGlobal, &address, nullptr, handle_, name.c_str());
    return address;
  }

 private:
  const Context& context_;
  // A module has one kernel.  Asking for a twin that isn't there is an error to compute-sanitizer.
  const bool has_twin_;
  CUmodule handle_ = nullptr;
  std::mutex mutex_;
  std::map<std::string, CudaKernel> kernels_;
};

class CudaEvent final : public Event {
 public:
  CudaEvent(const Context& context, bool timed) : context_(context) {
    CONTEXT_CALL(cuEventCreate, &handle_, timed ? CU_EVENT_DEFAULT : CU_EVENT_DISABLE_TIMING);
  }
  ~CudaEvent() override { context_.destroy(api.cuEventDestroy, handle_); }

  static CUevent handle(Event& event) { return static_cast<CudaEvent&>(event).handle_; }

  bool done() override {
    context_.activate();
    return check_complete(api.cuEventQuery(handle_), "cuEventQuery");
  }

  void synchronize() override { CONTEXT_CALL(cuEventSynchronize, handle_); }

  double milliseconds_since(Event& start) override {
    float milliseconds = 0;
    CONTEXT_CALL(cuEventElapsedTime, &milliseconds, handle(start), handle_);
    return milliseconds;
  }

 private:
  const Context& context_;
  CUevent handle_ = nullptr;
};

class CudaStream final : public Stream {
 public:
  // Our streams wait for CUDA's default stream, so what a library has begun there, inside
  // `host_data` for instance, is complete before a directive goes on.
  explicit CudaStream(const Context& context) : context_(context), owned_(true) {
    CONTEXT_CALL(cuStreamCreate, &handle_, CU_STREAM_DEFAULT);
  }
  CudaStream(const Context& context, CUstream handle) : context_(context), handle_(handle) {}
  ~CudaStream() override {
    if (flag_ != nullptr) context_.destroy(api.cuMemFreeHost, static_cast<void*>(flag_));
    if (counter_ != 0) context_.destroy(api.cuMemFree, counter_);
    if (owned_) context_.destroy(api.cuStreamDestroy, handle_);
  }

  void launch(Kernel& kernel, const Geometry& geometry,
              std::span<const std::byte> parameters) override {
    LaunchCall{static_cast<CudaKernel&>(kernel).function(), geometry, parameters}.make(context_,
                                                                                       caught_up());
  }

  void launch_before_wait(Kernel& kernel, const Geometry& geometry,
                          std::span<const std::byte> parameters) override {
    replays_.launch({static_cast<CudaKernel&>(kernel).function(), geometry, parameters}, handle_);
  }

  void launch_and_wait(Kernel& kernel, const Geometry& geometry,
                       std::span<const std::byte> parameters) override {
    const std::optional<Function>& twin = static_cast<CudaKernel&>(kernel).signalling_twin();
    if (!twin || geometry.gangs() > most_signalling_blocks ||
        parameters.size() > most_signalling_parameter_bytes)
      return Stream::launch_and_wait(kernel, geometry, parameters);

    if (flag_ == nullptr) prepare_signals();
    const std::array<DeviceAddress, 2> addresses{counter_, as_address(flag_)};
    const auto more = std::as_bytes(std::span(addresses));
    twin_parameters_.assign(parameters.begin(), parameters.end());
    twin_parameters_.insert(twin_parameters_.end(), more.begin(), more.end());
    const std::atomic_ref flag(*flag_);
    flag.store(0, std::memory_order_release);
    LaunchCall{*twin, geometry, twin_parameters_}.make(context_, caught_up());

    // Only the driver can report a fault.
    const auto deadline = std::chrono::steady_clock::now() + longest_signalled_kernel;
    for (unsigned looks = 1; flag.load(std::memory_order_acquire) == 0; ++looks)
      if (looks % 1024 == 0 && std::chrono::steady_clock::now() > deadline) return synchronize();
  }

  void copy_to_device(DeviceAddress to, const void* from, std::size_t bytes) override {
    CONTEXT_CALL(cuMemcpyHtoDAsync, to, from, bytes, caught_up());
  }
  void copy_to_host(void* to, DeviceAddress from, std::size_t bytes) override {
    CONTEXT_CALL(cuMemcpyDtoHAsync, to, from, bytes, caught_up());
  }
  void copy_on_device(DeviceAddress to, DeviceAddress from, std::size_t bytes) override {
    CONTEXT_CALL(cuMemcpyDtoDAsync, to, from, bytes, caught_up());
  }
  void clear(DeviceAddress to, std::size_t bytes) override {
    CONTEXT_CALL(cuMemsetD8Async, to, 0, bytes, caught_up());
  }
  void record(Event& event) override {
    CONTEXT_CALL(cuEventRecord, CudaEvent::handle(event), caught_up());
  }
  void wait(Event& event) override {
    CONTEXT_CALL(cuStreamWaitEvent, caught_up(), CudaEvent::handle(event), 0);
  }
  bool idle() override {
    context_.activate();
    return check_complete(api.cuStreamQuery(caught_up()), "cuStreamQuery");
  }
  void synchronize() override { CONTEXT_CALL(cuStreamSynchronize, caught_up()); }
  void* native_handle() override { return handle_; }

 private:
  // With more blocks, counting them takes as long as the signal saves.
  static constexpr unsigned most_signalling_blocks = 1024;
  // Those of the twin must still fit in 4 KB.
  static constexpr std::size_t most_signalling_parameter_bytes = 4080;
  static constexpr std::chrono::microseconds longest_signalled_kernel{200};

  // The stream, with any launches that were held back now in it.
  CUstream caught_up() {
    replays_.catch_up(handle_);
    return handle_;
  }

  void prepare_signals() {
    CONTEXT_CALL(cuMemAlloc, &counter_, sizeof(std::uint32_t));
    clear(counter_, sizeof(std::uint32_t));
    void* memory = nullptr;
    CONTEXT_CALL(cuMemHostAlloc, &memory, sizeof *flag_, CU_MEMHOSTALLOC_DEVICEMAP);
    flag_ = static_cast<std::uint32_t*>(memory);
  }

  const Context& context_;
  CUstream handle_ = nullptr;
  bool owned_ = false;
  CUdeviceptr counter_ = 0;
  std::uint32_t* flag_ = nullptr;
  std::vector<std::byte> twin_parameters_;
  Replays replays_{context_};
};

class CudaDevice final : public Device, Interop {
 public:
  explicit CudaDevice(CUdevice device) : context_(device) { context_.activate(); }

  std::size_t free_memory() override {
    std::size_t free = 0;
    std::size_t total = 0;
    CONTEXT_CALL(cuMemGetInfo, &free, &total);
    return free;
  }

  DeviceAddress allocate(std::size_t bytes) override {
    CUdeviceptr address = 0;
    context_.activate();
    const CUresult result = api.cuMemAlloc(&address, bytes);
    // That is the answer to a size beyond the address space.
    check(result == CUDA_ERROR_INVALID_VALUE ? CUDA_ERROR_OUT_OF_MEMORY : result, "cuMemAlloc");
    return address;
  }
  void release(DeviceAddress address) override {
    context_.destroy(api.cuMemFree, CUdeviceptr{address});
  }

  void* allocate_pinned(std::size_t bytes) override {
    void* memory = nullptr;
    CONTEXT_CALL(cuMemHostAlloc, &memory, bytes, CU_MEMHOSTALLOC_DEVICEMAP);
    return memory;
  }
  void release_pinned(void* address) override { context_.destroy(api.cuMemFreeHost, address); }

  void reserve_stack(std::size_t bytes) override {
    const std::lock_guard lock(stack_mutex_);
    std::size_t reserved = 0;
    CONTEXT_CALL(cuCtxGetLimit, &reserved, CU_LIMIT_STACK_SIZE);
    if (reserved >= bytes) return;
    const CUresult result = api.cuCtxSetLimit(CU_LIMIT_STACK_SIZE, bytes);
    check(result == CUDA_ERROR_INVALID_VALUE ? CUDA_ERROR_OUT_OF_MEMORY : result,
          concat("cuCtxSetLimit, for a stack of ", format_bytes(bytes), " in each thread"));
  }

  std::string compile(std::string_view ptx) override {
    std::string text = with_signalling_twins(ptx);
    if (compute_capability(*context_.device()) >= early_start_capability)
      text = with_early_start(std::move(text));
    return cuda::compile(context_, text);
  }

  std::unique_ptr<Module> load(std::string_view code) override {
    return std::make_unique<CudaModule>(context_, code);
  }
  std::unique_ptr<Stream> create_stream() override {
    return std::make_unique<CudaStream>(context_);
  }
  std::unique_ptr<Event> create_event(bool timed) override {
    return std::make_unique<CudaEvent>(context_, timed);
  }
  Interop* interop() override { return this; }

 private:
  void activate() override { context_.activate(); }
  void* native_device() override { return context_.device(); }
  void* native_context() override { return context_.handle(); }
  std::unique_ptr<Stream> adopt_stream(void* handle) override {
    return std::make_unique<CudaStream>(context_, static_cast<CUstream>(handle));
  }

  bool is_pinned(const void* address) override {
    CUpointer_attribute which = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
    unsigned type = 0;  // which it stays for memory that CUDA doesn't know
    void* value = &type;
    CONTEXT_CALL(cuPointerGetAttributes, 1, &which, &value, as_address(address));
    return type != 0;
  }

  std::optional<Extent> allocation_at(DeviceAddress address) override {
    CUdeviceptr base = 0;
    std::size_t bytes = 0;
    context_.activate();
    const CUresult result = api.cuMemGetAddressRange(&base, &bytes, address);
    if (result == CUDA_ERROR_NOT_FOUND || result == CUDA_ERROR_INVALID_VALUE) return std::nullopt;
    check(result, "cuMemGetAddressRange");
    return Extent{base, bytes};
  }

  Context context_;
  std::mutex stack_mutex_;
};

class CudaDriver final : public Driver {
 public:
  unsigned device_count() override {
    int count = 0;
    CUDA_CALL(cuDeviceGetCount, &count);
    return count;
  }

  DeviceProperties properties(unsigned ordinal) override {
    const CUdevice device = device_at(ordinal);
    std::array<char, 256> name{};
    CUDA_CALL(cuDeviceGetName, name.data(), name.size(), device);
    int version = 0;
    CUDA_CALL(cuDriverGetVersion, &version);

    DeviceProperties properties;
    properties.name = name.data();
    properties.vendor = "Nvidia";
    properties.driver = concat("CUDA Driver ", version / 1000, ".", version % 1000 / 10);
    properties.multiprocessors = attribute(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    properties.compute_capability = compute_capability(device);
    properties.code_key =
        concat(PACKAGE_STRING " sm_", properties.compute_capability, " ", properties.driver);
    CUDA_CALL(cuDeviceTotalMem, &properties.memory, device);
    return properties;
  }

  std::unique_ptr<Device> open(unsigned ordinal) override {
    const CUdevice device = device_at(ordinal);
    if (const unsigned found = compute_capability(device); found < oldest_compute_capability)
      throw DriverError(DriverError::Cause::too_old,
                        concat("GPU ", ordinal, " is sm_", found, ", and Gangway needs sm_",
                               oldest_compute_capability));
    return std::make_unique<CudaDevice>(device);
  }

 private:
  static CUdevice device_at(unsigned ordinal) {
    CUdevice device = 0;
    CUDA_CALL(cuDeviceGet, &device, static_cast<int>(ordinal));
    return device;
  }
};

[[noreturn]] void throw_unusable(std::string_view reason) {
  throw DriverError(DriverError::Cause::other,
                    concat("the NVIDIA GPU cannot be used (", reason,
                           "); check nvidia-smi, or set OMP_TARGET_OFFLOAD=disabled to run on the "
                           "host"));
}

}  // namespace
}  // namespace cuda

std::unique_ptr<Driver> open_cuda_driver() {
  const bool has_gpu = access("/dev/nvidiactl", F_OK) == 0;
  if (!cuda::load_api()) {
    if (has_gpu) cuda::throw_unusable(dlerror());
    return nullptr;
  }
  const CUresult result = cuda::api.cuInit(0);
  if (result == CUDA_ERROR_NO_DEVICE || (result == CUDA_ERROR_STUB_LIBRARY && !has_gpu))
    return nullptr;
  try {
    cuda::check(result, "cuInit");
  } catch (const DriverError& error) {
    cuda::throw_unusable(error.what());
  }
  return std::make_unique<cuda::CudaDriver>();
}

}  // namespace gangway::runtime
