// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// The CPU device behind the driver interface.
#include <unistd.h>

#include <map>

#include "libgomp-plugin/cpu/engine/traffic.h"
#include "libgomp-plugin/cpu/stream.h"

namespace gangway::runtime {
namespace cpu {
namespace {

constexpr unsigned compute_capability = 80;

std::size_t physical_memory() { return sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE); }

class CpuModule final : public Module {
 public:
  CpuModule(std::shared_ptr<Machine> machine, std::string_view ptx)
      : machine_(std::move(machine)),
        module_(std::make_shared<LoadedModule>(ptx)),
        data_(machine_->allocate(module_->program().data_bytes)) {
    machine_->clear(data_, module_->program().data_bytes);
    module_->place_data(data_);
    for (const Function& function : module_->program().functions) {
      if (function.is_kernel) kernels_.try_emplace(function.name, module_, function);
    }
  }

  ~CpuModule() override { machine_->release(data_); }

  Kernel& kernel(const std::string& name) override {
    const auto found = kernels_.find(name);
    if (found != kernels_.end()) return found->second;
    throw DriverError(DriverError::Cause::other, "the module has no kernel " + name);
  }

  DeviceAddress variable(const std::string& name) override {
    for (const Variable& variable : module_->program().variables) {
      if (variable.name == name) return data_ + variable.offset;
    }
    throw DriverError(DriverError::Cause::other, "the module has no variable " + name);
  }

 private:
  std::shared_ptr<Machine> machine_;
  std::shared_ptr<LoadedModule> module_;
  DeviceAddress data_;
  std::map<std::string, CpuKernel> kernels_;
};

class CpuDevice final : public Device {
 public:
  std::size_t free_memory() override { return machine_->arena().free_bytes(); }
  DeviceAddress allocate(std::size_t bytes) override { return machine_->allocate(bytes); }
  void release(DeviceAddress address) override { machine_->release(address); }
  void* allocate_pinned(std::size_t bytes) override {
    return host_pointer(machine_->allocate(bytes, true));
  }
  void release_pinned(void* address) override { release(as_address(address)); }
  void lay_out(DeviceAddress allocation, std::span<const NamedExtent> objects) override {
    machine_->lay_out(allocation, objects);
  }
  void reserve_stack(std::size_t bytes) override { machine_->reserve_stack(bytes); }

  // A module starts out interpreted, straight from its PTX.
  std::string compile(std::string_view ptx) override { return std::string(ptx); }
  std::unique_ptr<Module> load(std::string_view code) override {
    return std::make_unique<CpuModule>(machine_, code);
  }

  std::unique_ptr<Stream> create_stream() override { return cpu::create_stream(machine_); }
  std::unique_ptr<Event> create_event(bool /*timed*/) override {
    return cpu::create_event(machine_);
  }

 private:
  std::shared_ptr<Machine> machine_ = std::make_shared<Machine>(physical_memory());
};

class CpuDriver final : public Driver {
 public:
  explicit CpuDriver(unsigned device_count) : device_count_(device_count) {}

  unsigned device_count() override { return device_count_; }

  DeviceProperties properties(unsigned /*ordinal*/) override {
    DeviceProperties properties;
    properties.name = "Gangway CPU device";
    properties.vendor = "Gangway";
    properties.driver = "Gangway " PACKAGE_VERSION;
    properties.code_key = "cpu-ptx";
    properties.memory = physical_memory();
    properties.multiprocessors = usable_cpus();
    properties.copies_directly = true;
    properties.compute_capability = compute_capability;
    return properties;
  }

  std::vector<LineTraffic> traffic() override { return traffic_totals(); }

  std::unique_ptr<Device> open(unsigned /*ordinal*/) override {
    return std::make_unique<CpuDevice>();
  }

 private:
  unsigned device_count_;
};

}  // namespace
}  // namespace cpu

std::unique_ptr<Driver> open_cpu_driver(unsigned device_count) {
  return std::make_unique<cpu::CpuDriver>(device_count);
}

}  // namespace gangway::runtime
