// SPDX-License-Identifier: GPL-3.0-or-later
// A libcuda that runs on the CPU device, so that the runtime's CUDA layer is tested with no GPU.
//
// MOCK_CUDA_LOG=1                prints the name of each call
// MOCK_CUDA_FAIL='NAME N [CODE]' makes the Nth call of a function fail, and every later one
// MOCK_CUDA_SM=61                gives the compute capability
// MOCK_CUDA_REGISTERS=99         gives each kernel's registers
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>
#include <mutex>
#include <sstream>

#include "libgomp-plugin/cuda/api.h"
#include "libgomp-plugin/cuda/signalling.h"
#include "libgomp-plugin/support/platform.h"

using namespace gangway::runtime;

namespace {

constexpr std::size_t memory_bytes = std::size_t{256} << 20;

struct Mock {
  Mock() {
    gangway_open_cpu_driver(1, &driver);
    if (const char* failure = std::getenv("MOCK_CUDA_FAIL"))
      std::istringstream(failure) >> failing_function >> calls_until_failure >> failure_code;
  }

  std::unique_ptr<Driver> driver;
  std::unique_ptr<Device> device;
  std::string failing_function;
  int calls_until_failure = 0;
  int failure_code = CUDA_ERROR_UNKNOWN;
  std::mutex mutex;
  std::map<DeviceAddress, std::size_t> allocations;
  std::size_t allocated = 0;
  std::size_t stack_bytes = 1024;
};

Mock& mock() {
  static Mock& instance = *new Mock;
  return instance;
}

Device& device() { return *mock().device; }

thread_local CUcontext current_context = nullptr;

struct MockFunction {
  Kernel& kernel;
  bool signals;
};

struct MockModule {
  CUfunction function(const std::string& name) {
    return reinterpret_cast<CUfunction>(
        &functions.emplace_back(code->kernel(name), name.ends_with(cuda::twin_suffix)));
  }

  std::unique_ptr<Module> code;
  std::deque<MockFunction> functions{};
};

Stream& object(CUstream handle) { return *reinterpret_cast<Stream*>(handle); }
Event& object(CUevent handle) { return *reinterpret_cast<Event*>(handle); }
MockModule& object(CUmodule handle) { return *reinterpret_cast<MockModule*>(handle); }
MockFunction& object(CUfunction handle) { return *reinterpret_cast<MockFunction*>(handle); }
std::string& object(CUlinkState handle) { return *reinterpret_cast<std::string*>(handle); }

template <class Handle, class Object>
void hand_out(Handle* handle, std::unique_ptr<Object> owned) {
  *handle = reinterpret_cast<Handle>(owned.release());
}

enum class Needs { nothing, context };

// `work` may throw a CUresult.
template <class Work>
CUresult call(std::string name, Needs needs, Work work) {
  if (name.ends_with("_v2")) name.resize(name.size() - 3);
  if (std::getenv("MOCK_CUDA_LOG") != nullptr) std::fprintf(stderr, "%s\n", name.c_str());
  if (name == mock().failing_function) {
    const std::lock_guard lock(mock().mutex);
    if (--mock().calls_until_failure <= 0) return static_cast<CUresult>(mock().failure_code);
  }
  if (needs == Needs::context && current_context == nullptr) return CUDA_ERROR_INVALID_CONTEXT;
  try {
    work();
  } catch (const CUresult& result) {
    return result;
  } catch (const DriverError&) {
    return CUDA_ERROR_LAUNCH_FAILED;
  }
  return CUDA_SUCCESS;
}

int capability() {
  const char* chosen = std::getenv("MOCK_CUDA_SM");
  return chosen != nullptr ? std::atoi(chosen) : 90;
}

int attribute_value(CUdevice_attribute attribute) {
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return capability() / 10;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return capability() % 10;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return 1;
    default: throw CUDA_ERROR_INVALID_VALUE;
  }
}

int attribute_value(CUfunction_attribute attribute) {
  const char* chosen = std::getenv("MOCK_CUDA_REGISTERS");
  switch (attribute) {
    case CU_FUNC_ATTRIBUTE_PTX_VERSION: return capability();
    case CU_FUNC_ATTRIBUTE_NUM_REGS: return chosen != nullptr ? std::atoi(chosen) : 32;
    case CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES: return 0;
    default: throw CUDA_ERROR_INVALID_VALUE;
  }
}

DeviceAddress allocate(std::size_t bytes) {
  const std::lock_guard lock(mock().mutex);
  if (bytes > memory_bytes - mock().allocated) throw CUDA_ERROR_OUT_OF_MEMORY;
  const DeviceAddress address = device().allocate(bytes);
  mock().allocated += mock().allocations[address] = bytes;
  return address;
}

void release(DeviceAddress address) {
  const std::lock_guard lock(mock().mutex);
  mock().allocated -= mock().allocations.extract(address).mapped();
  device().release(address);
}

// A code image has to carry its own length.
std::string compile(const char* ptx) {
  // Like the real compiler, this one is set up at its first use, and cannot survive its teardown.
  static std::atomic<bool> torn_down = false;
  [[maybe_unused]] static const int registered = std::atexit([] { torn_down = true; });
  if (torn_down) std::abort();
  const std::string code = device().compile(ptx);
  return std::to_string(code.size()) + " " + code;
}

std::unique_ptr<MockModule> load(const void* image) {
  char* end = nullptr;
  const std::size_t bytes = std::strtoul(static_cast<const char*>(image), &end, 10);
  return std::make_unique<MockModule>(device().load({end + 1, bytes}));
}

struct Launch {
  Launch(CUfunction function, const Geometry& geometry, void** extra)
      : function(&object(function)), geometry(geometry) {
    if (extra == nullptr) return;
    const auto* start = static_cast<std::byte*>(extra[1]);
    parameters.assign(start, start + *static_cast<std::size_t*>(extra[3]));
  }

  // The CPU device puts work off, which shows a missing wait, but a signalling twin is only polled.
  void run(CUstream stream) const {
    object(stream).launch(function->kernel, geometry, parameters);
    if (function->signals) object(stream).synchronize();
  }

  MockFunction* function;
  Geometry geometry;
  std::vector<std::byte> parameters;
};

template <class Description>
Geometry geometry_of(const Description& how) {
  return {{how.gridDimX, how.gridDimY, how.gridDimZ},
          {how.blockDimX, how.blockDimY, how.blockDimZ},
          how.sharedMemBytes};
}

// A graph is a chain, and a node's handle is its number from 1.
using Graph = std::vector<Launch>;
Graph& object(CUgraph handle) { return *reinterpret_cast<Graph*>(handle); }
Graph& object(CUgraphExec handle) { return *reinterpret_cast<Graph*>(handle); }

CUgraphNode add_node(Graph& graph, std::span<const CUgraphNode> dependencies, Launch launch) {
  if ((dependencies.empty() ? 0 : as_address(dependencies.front())) != graph.size())
    throw CUDA_ERROR_INVALID_VALUE;
  graph.push_back(std::move(launch));
  return static_cast<CUgraphNode>(as_pointer(graph.size()));
}

}  // namespace

#define ANYWHERE(...)                                            \
  {                                                              \
    return call(__func__, Needs::nothing, [&] { __VA_ARGS__; }); \
  }
#define IN_CONTEXT(...)                                          \
  {                                                              \
    return call(__func__, Needs::context, [&] { __VA_ARGS__; }); \
  }

// These two stay out of the log, and cannot fail.
CUresult cuGetErrorString(CUresult, const char** text) {
  *text = "mock failure";
  return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext* context) {
  *context = current_context;
  return CUDA_SUCCESS;
}

// clang-format off
CUresult cuInit(unsigned) ANYWHERE()
// The version is part of the key of the runtime's code cache, which must follow the CPU device's.
CUresult cuDriverGetVersion(int* version)
  ANYWHERE(*version = std::hash<std::string>{}(mock().driver->properties(0).code_key) % INT32_MAX)
CUresult cuDeviceGetCount(int* count) ANYWHERE(*count = 1)
CUresult cuDeviceGet(CUdevice* handle, int ordinal) ANYWHERE(*handle = ordinal)
CUresult cuDeviceGetName(char* name, int bytes, CUdevice) ANYWHERE(std::snprintf(name, bytes, "Mock"))
CUresult cuDeviceTotalMem(size_t* bytes, CUdevice) ANYWHERE(*bytes = memory_bytes)
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice)
  ANYWHERE(*value = attribute_value(attribute))
CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice)
  ANYWHERE(mock().device = mock().driver->open(0); *context = reinterpret_cast<CUcontext>(&device()))
CUresult cuDevicePrimaryCtxRelease(CUdevice) ANYWHERE(mock().device.reset())
CUresult cuCtxSetCurrent(CUcontext context) ANYWHERE(current_context = context)
CUresult cuCtxGetLimit(size_t* value, CUlimit) IN_CONTEXT(*value = mock().stack_bytes)
CUresult cuCtxSetLimit(CUlimit, size_t value)
  IN_CONTEXT(device().reserve_stack(mock().stack_bytes = value))

CUresult cuMemGetInfo(size_t* free, size_t* total)
  IN_CONTEXT(*total = memory_bytes; *free = memory_bytes - mock().allocated)
CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) IN_CONTEXT(*address = allocate(bytes))
CUresult cuMemFree(CUdeviceptr address) IN_CONTEXT(release(address))
CUresult cuMemHostAlloc(void** memory, size_t bytes, unsigned)
  IN_CONTEXT(*memory = device().allocate_pinned(bytes))
CUresult cuMemFreeHost(void* memory) IN_CONTEXT(device().release_pinned(memory))
CUresult cuMemGetAddressRange(CUdeviceptr*, size_t*, CUdeviceptr)
  IN_CONTEXT(throw CUDA_ERROR_NOT_FOUND)
CUresult cuPointerGetAttributes(unsigned, CUpointer_attribute*, void**, CUdeviceptr) IN_CONTEXT()

CUresult cuLinkCreate(unsigned, CUjit_option*, void**, CUlinkState* state)
  IN_CONTEXT(hand_out(state, std::make_unique<std::string>()))
CUresult cuLinkAddData(CUlinkState state, CUjitInputType, void* ptx, size_t, const char*, unsigned,
                       CUjit_option*, void**)
  IN_CONTEXT(object(state) = compile(static_cast<char*>(ptx)))
CUresult cuLinkComplete(CUlinkState state, void** code, size_t* bytes)
  IN_CONTEXT(*code = object(state).data(); *bytes = object(state).size())
CUresult cuLinkDestroy(CUlinkState state) IN_CONTEXT(delete &object(state))
CUresult cuModuleLoadData(CUmodule* module, const void* image)
  IN_CONTEXT(hand_out(module, load(image)))
CUresult cuModuleUnload(CUmodule module) IN_CONTEXT(delete &object(module))
CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name)
  IN_CONTEXT(*function = object(module).function(name))
CUresult cuModuleGetGlobal(CUdeviceptr* address, size_t*, CUmodule module, const char* name)
  IN_CONTEXT(*address = object(module).code->variable(name))
CUresult cuFuncGetAttribute(int* value, CUfunction_attribute which, CUfunction)
  IN_CONTEXT(*value = attribute_value(which))

CUresult cuEventCreate(CUevent* event, unsigned flags)
  IN_CONTEXT(hand_out(event, device().create_event(flags == CU_EVENT_DEFAULT)))
CUresult cuEventDestroy(CUevent event) IN_CONTEXT(delete &object(event))
CUresult cuEventRecord(CUevent event, CUstream stream)
  IN_CONTEXT(object(stream).record(object(event)))
CUresult cuEventQuery(CUevent event) IN_CONTEXT(if (!object(event).done()) throw CUDA_ERROR_NOT_READY)
CUresult cuEventSynchronize(CUevent event) IN_CONTEXT(object(event).synchronize())
CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end)
  IN_CONTEXT(*milliseconds = object(end).milliseconds_since(object(start)))

CUresult cuStreamCreate(CUstream* stream, unsigned)
  IN_CONTEXT(hand_out(stream, device().create_stream()))
CUresult cuStreamDestroy(CUstream stream) IN_CONTEXT(delete &object(stream))
CUresult cuStreamQuery(CUstream stream)
  IN_CONTEXT(if (!object(stream).idle()) throw CUDA_ERROR_NOT_READY)
CUresult cuStreamSynchronize(CUstream stream) IN_CONTEXT(object(stream).synchronize())
CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned)
  IN_CONTEXT(object(stream).wait(object(event)))
CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t bytes, CUstream stream)
  IN_CONTEXT(object(stream).copy_to_device(to, from, bytes))
CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t bytes, CUstream stream)
  IN_CONTEXT(object(stream).copy_to_host(to, from, bytes))
CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream)
  IN_CONTEXT(object(stream).copy_on_device(to, from, bytes))
CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char, size_t bytes, CUstream stream)
  IN_CONTEXT(object(stream).clear(to, bytes))
CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void**, void** extra)
  IN_CONTEXT(Launch(function, {{grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes},
                    extra).run(stream))
CUresult cuLaunchKernelEx(const CUlaunchConfig* how, CUfunction function, void**, void** extra)
  IN_CONTEXT(Launch(function, geometry_of(*how), extra).run(how->hStream))

CUresult cuGraphCreate(CUgraph* graph, unsigned)
  IN_CONTEXT(hand_out(graph, std::make_unique<Graph>()))
CUresult cuGraphDestroy(CUgraph graph) IN_CONTEXT(delete &object(graph))
CUresult cuGraphAddKernelNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
                              size_t count, const CUDA_KERNEL_NODE_PARAMS_v1* how)
  IN_CONTEXT(*node = add_node(object(graph), {after, count},
                              {how->func, geometry_of(*how), how->extra}))
CUresult cuGraphInstantiate(CUgraphExec* executable, CUgraph graph, CUgraphNode*, char*, size_t)
  IN_CONTEXT(hand_out(executable, std::make_unique<Graph>(object(graph))))
CUresult cuGraphExecDestroy(CUgraphExec executable) IN_CONTEXT(delete &object(executable))
CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream)
  IN_CONTEXT(for (const Launch& launch : object(executable)) launch.run(stream))
    // clang-format on
