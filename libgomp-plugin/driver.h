// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// The one interface between the runtime and a device.  cuda/ implements it over the CUDA Driver
// API and cpu/ runs PTX itself; pools, queues, caches and plans stand above it and serve both.
// Any thread may call any function, and each failure is a DriverError.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace gangway::runtime {

using DeviceAddress = std::uint64_t;

inline DeviceAddress as_address(const void* pointer) {
  return std::bit_cast<DeviceAddress>(pointer);
}
inline void* as_pointer(DeviceAddress address) { return std::bit_cast<void*>(address); }

struct Extent {
  DeviceAddress address = 0;
  std::size_t bytes = 0;

  [[nodiscard]] DeviceAddress end() const { return address + bytes; }
  [[nodiscard]] bool contains(DeviceAddress other) const { return other - address < bytes; }
  [[nodiscard]] bool contains(const Extent& other) const {
    return contains(other.address) && other.bytes <= end() - other.address;
  }
  [[nodiscard]] bool overlaps(const Extent& other) const {
    return address < other.end() && other.address < end();
  }
};

struct NamedExtent {
  Extent extent;
  std::string name;  // as a finding should put it
};

class DriverError : public std::runtime_error {
 public:
  enum class Cause {
    out_of_memory,
    bad_access,      // a kernel used an illegal or misaligned address
    stack_overflow,  // a kernel ran out of stack
    trap,            // a kernel ran `trap`
    too_old,         // the driver or the device cannot run our PTX
    shut_down,       // the process is exiting, and the driver has already gone
    other,
  };

  // `message` names the call that failed.
  DriverError(Cause cause, const std::string& message) : runtime_error(message), cause_(cause) {}
  [[nodiscard]] Cause cause() const { return cause_; }

 private:
  Cause cause_;
};

struct DeviceProperties {
  std::string name;
  std::string vendor;
  std::string driver;
  // Two devices with equal keys can load each other's compiled code.
  std::string code_key;
  std::size_t memory = 0;
  unsigned multiprocessors = 0;
  // Its copies of ordinary host memory are as fast as any, and leave equal bytes unwritten.
  bool copies_directly = false;
  unsigned compute_capability = 0;  // 90 for sm_90
};

struct Geometry {
  std::array<unsigned, 3> grid{1, 1, 1};
  std::array<unsigned, 3> block{1, 1, 1};
  unsigned dynamic_shared_bytes = 0;

  [[nodiscard]] std::uint64_t gangs() const { return std::uint64_t{grid[0]} * grid[1] * grid[2]; }
  [[nodiscard]] unsigned workers() const { return block[1] * block[2]; }
  [[nodiscard]] unsigned vector_length() const { return block[0]; }
};

class Kernel {
 public:
  virtual ~Kernel() = default;
  [[nodiscard]] virtual unsigned registers() const = 0;
};

class Module {
 public:
  virtual ~Module() = default;
  // The kernel lives as long as its module.
  virtual Kernel& kernel(const std::string& name) = 0;
  // The address of a .global or .const variable, for copies.
  virtual DeviceAddress variable(const std::string& name) = 0;
};

class Event {
 public:
  virtual ~Event() = default;
  virtual bool done() = 0;
  virtual void synchronize() = 0;
  // Both events were created as timed, and have completed.
  virtual double milliseconds_since(Event& start) = 0;
};

// Work runs in order, after the call that queued it returns.  A copy reads and writes pinned host
// memory in stream order; other host memory has been read or written when the call returns.
class Stream {
 public:
  virtual ~Stream() = default;
  // `parameters` is the kernel's parameter space: each parameter at its natural alignment.
  virtual void launch(Kernel& kernel, const Geometry& geometry,
                      std::span<const std::byte> parameters) = 0;
  // The kernel need not start until the stream is given other work, or is waited for.
  virtual void launch_before_wait(Kernel& kernel, const Geometry& geometry,
                                  std::span<const std::byte> parameters) {
    launch(kernel, geometry, parameters);
  }
  // The quickest way to launch a kernel that writes no host memory, and wait for it.  Only one
  // thread at a time may call this.
  virtual void launch_and_wait(Kernel& kernel, const Geometry& geometry,
                               std::span<const std::byte> parameters) {
    launch(kernel, geometry, parameters);
    synchronize();
  }
  virtual void copy_to_device(DeviceAddress to, const void* from, std::size_t bytes) = 0;
  virtual void copy_to_host(void* to, DeviceAddress from, std::size_t bytes) = 0;
  virtual void copy_on_device(DeviceAddress to, DeviceAddress from, std::size_t bytes) = 0;
  virtual void clear(DeviceAddress to, std::size_t bytes) = 0;
  // An event may be recorded again; a wait is for its latest record at the time of the call.
  virtual void record(Event& event) = 0;
  virtual void wait(Event& event) = 0;
  // These two report a fault of earlier work.
  virtual bool idle() = 0;
  virtual void synchronize() = 0;
  // The CUstream, or null on a device that has none.
  virtual void* native_handle() = 0;
};

// How a device lives beside CUDA code in the same program.
class Interop {
 public:
  virtual ~Interop() = default;
  // Makes the device's context the calling thread's current one.
  virtual void activate() = 0;
  virtual void* native_device() = 0;
  virtual void* native_context() = 0;
  // A view of the program's own stream, which the program still owns.
  virtual std::unique_ptr<Stream> adopt_stream(void* handle) = 0;
  // Whether anyone has pinned this host memory.
  virtual bool is_pinned(const void* address) = 0;
  // The allocation that holds `address`, whoever made it.
  virtual std::optional<Extent> allocation_at(DeviceAddress address) = 0;
};

class Device {
 public:
  virtual ~Device() = default;
  virtual std::size_t free_memory() = 0;
  // Aligned to 256 bytes.
  virtual DeviceAddress allocate(std::size_t bytes) = 0;
  virtual void release(DeviceAddress address) = 0;
  // Host memory that kernels can also reach, at the same address.
  virtual void* allocate_pinned(std::size_t bytes) = 0;
  virtual void release_pinned(void* address) = 0;
  // For a device that checks accesses: an allocation holds nothing but what these have in it.
  virtual void lay_out(DeviceAddress /*allocation*/, std::span<const NamedExtent> /*objects*/) {}
  // Makes sure that each thread has this much stack.
  virtual void reserve_stack(std::size_t bytes) = 0;

  // PTX to machine code, which may be stored and loaded by another process.
  virtual std::string compile(std::string_view ptx) = 0;
  virtual std::unique_ptr<Module> load(std::string_view code) = 0;

  virtual std::unique_ptr<Stream> create_stream() = 0;
  virtual std::unique_ptr<Event> create_event(bool timed) = 0;

  // Null for a device that CUDA cannot see.
  virtual Interop* interop() { return nullptr; }
};

// What a GPU's memory system makes of the accesses of warps.
struct Traffic {
  std::uint64_t global_requests = 0;
  std::uint64_t transactions = 0;        // of 32 bytes
  std::uint64_t least_transactions = 0;  // that could carry the same data
  std::uint64_t shared_requests = 0;
  std::uint64_t bank_conflicts = 0;
};

struct LineTraffic {
  std::string file;
  unsigned line = 0;
  Traffic traffic;
};

class Driver {
 public:
  virtual ~Driver() = default;
  // Neither of these two creates a context.
  virtual unsigned device_count() = 0;
  virtual DeviceProperties properties(unsigned ordinal) = 0;
  virtual std::unique_ptr<Device> open(unsigned ordinal) = 0;
  // For the profile, where the device can count it: the totals so far.
  virtual std::vector<LineTraffic> traffic() { return {}; }
};

// Null where there is no NVIDIA driver or no GPU; an error where one is there but unusable.
std::unique_ptr<Driver> open_cuda_driver();
std::unique_ptr<Driver> open_cpu_driver(unsigned device_count);

}  // namespace gangway::runtime
