// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// The functions that libgomp looks up in a plugin.  One set serves versions 1 to 3 of the
// interface, which differ only in parameters at the end and in where OpenACC's arguments are.
//
// A failure ends the program here, with one message.  Only a bad argument of an API routine goes
// back to libgomp, which knows whether the routine can return an error.
#include <algorithm>
#include <span>
#include <stdexcept>
#include <utility>

#include "libgomp-plugin/entry/directive.h"
#include "libgomp-plugin/entry/initializers.h"
#include "libgomp-plugin/entry/pointers.h"
#include "libgomp-plugin/entry/process.h"
#include "libgomp-plugin/entry/repeated-items.h"
#include "libgomp-plugin/lane/acc-events.h"
#include "libgomp-plugin/lane/failure.h"
#include "libgomp-plugin/support/libgomp.h"
#include "libgomp-plugin/support/messages.h"

namespace gangway::runtime {
namespace {

unsigned ordinal_of(Queue* queue) { return queue->lane().resources().ordinal; }

// What libgomp keeps for an OpenACC thread is its device's Resources.  Null means that the thread
// has no device, so one that CUDA cannot see stands for itself.
void* current_native(void* (Interop::*handle)()) {
  auto* resources = static_cast<Resources*>(libgomp::GOMP_PLUGIN_acc_thread());
  Interop* interop = resources == nullptr ? nullptr : resources->device->interop();
  return interop == nullptr ? resources : (interop->*handle)();
}

const char* what_is_wrong(Accelerator& device, const Transfer& transfer) {
  const auto allocation = device.allocation_at(transfer.device.address);
  if (!allocation) return "invalid device address";
  if (transfer.host == nullptr) return "invalid host address";
  if (as_address(transfer.host) == transfer.device.address) return "invalid host or device address";
  return allocation->contains(transfer.device) ? nullptr : "invalid size";
}

bool copy(int ordinal, Direction direction, const void* device_memory, const void* host,
          std::size_t bytes, Queue* queue) {
  if (bytes == 0) return true;
  const Transfer transfer{direction,
                          {as_address(device_memory), bytes},
                          static_cast<std::byte*>(const_cast<void*>(host))};
  return on_device(ordinal, [&](Accelerator& device) {
    if (const char* problem = what_is_wrong(device, transfer)) {
      libgomp::GOMP_PLUGIN_error("%s", problem);
      return false;
    }
    const bool upload = direction == Direction::to_device;
    if (upload && directive.layout != nullptr) directive.layout->note_upload(transfer.device, host);
    acc_events::data(upload ? acc_ev_enqueue_upload_start : acc_ev_enqueue_download_start,
                     transfer.device, host);
    if (queue == nullptr && directive.has_launched)
      device.launcher().copy_after_launch(transfer, directive.shown_site());
    else if (queue == nullptr)
      device.launcher().copy(transfer, directive.shown_site());
    else
      device.launcher().copy(transfer, directive.shown_site(), *queue, directive.captures);
    acc_events::data(upload ? acc_ev_enqueue_upload_end : acc_ev_enqueue_download_end,
                     transfer.device, host);
    return true;
  });
}

bool download(int ordinal, void* to, const void* from, std::size_t bytes, Queue* queue) {
  auto* const host = static_cast<std::byte*>(to);
  const auto fetch = [&](std::span<std::byte> part) {
    return copy(ordinal, Direction::to_host,
                static_cast<const std::byte*>(from) + (part.data() - host), part.data(),
                part.size(), queue);
  };
  const std::vector<std::span<std::byte>> parts = wanted_parts({host, bytes});
  return parts.empty() ? fetch({host, bytes}) : std::ranges::all_of(parts, fetch);
}

// A directive cannot go on without the memory, while acc_malloc and its like return null.
DeviceAddress allocate(Accelerator& device, std::size_t bytes) {
  try {
    return device.queues().allocate(bytes);
  } catch (const DriverError& error) {
    if (error.cause() != DriverError::Cause::out_of_memory) throw;
    if (directive.file == nullptr) return 0;
    if (static_cast<std::ptrdiff_t>(bytes) < 0)
      throw std::runtime_error(
          "an item has a negative size: a section's length is negative, or a Fortran array runs "
          "backwards in memory and needs the `contiguous` attribute");
    const Resources& resources = device.resources();
    throw DriverError(error.cause(),
                      concat(format_bytes(bytes), " are needed, and ",
                             format_bytes(resources.device->free_memory()), " of ",
                             format_bytes(resources.properties.memory), " are free"));
  }
}

LaunchRequest openmp_request(Region& region, void* table, void* const* words) {
  namespace word = libgomp::launch_word;
  directive.end_mapping();
  LaunchRequest request{region,
                        {},
                        {},
                        {as_address(table), region.description().slots * sizeof(Word)},
                        directive.shapes};
  while (words != nullptr && *words != nullptr) {
    const auto id = reinterpret_cast<std::intptr_t>(*words++);
    const std::intptr_t value = (id & word::value_follows) != 0
                                    ? reinterpret_cast<std::intptr_t>(*words++)
                                    : id >> word::value_shift;
    if ((id & word::device_mask) != 0 || value <= 0) continue;
    if ((id & word::setting_mask) == word::num_teams) request.requested[0] = value;
    if ((id & word::setting_mask) == word::thread_limit) request.requested[1] = value;
  }
  return request;
}

LaunchRequest openacc_request(Region& region, std::size_t count, void* const* host_addresses,
                              void* const* device_addresses, const unsigned* sizes) {
  directive.end_mapping();
  LaunchRequest request{region, {}, {}, {}, directive.shapes};
  for (std::size_t axis = 0; axis < request.requested.size(); ++axis)
    request.requested.at(axis) = std::max(0, static_cast<int>(sizes[axis]));
  if (libgomp::openacc_arguments_are_on_device()) {
    request.table = {as_address(device_addresses), count * sizeof(Word)};
  } else {
    request.device_addresses = {device_addresses, count};
    request.host_addresses = {host_addresses, count};
  }
  return request;
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

unsigned GOMP_OFFLOAD_version() {
  note_that_libgomp_uses_plugin();
  return libgomp::version();
}
const char* GOMP_OFFLOAD_get_name() { return "nvptx"; }
int GOMP_OFFLOAD_get_type() { return libgomp::nvidia_ptx_type; }
unsigned GOMP_OFFLOAD_get_caps() {
  return libgomp::openmp_capability | libgomp::openacc_capability;
}

// -1 tells libgomp that there are devices, but none that does what the program requires.
int GOMP_OFFLOAD_get_num_devices(unsigned requirements) {
  constexpr unsigned met = libgomp::requires_unified_address | libgomp::requires_nothing;
  const auto count = static_cast<int>(Process::instance().device_count());
  return count != 0 && libgomp::version() >= 2 && (requirements & ~met) != 0 ? -1 : count;
}

bool GOMP_OFFLOAD_init_device(int ordinal) {
  try {
    Process::instance().open(ordinal);
  } catch (const std::exception& error) {
    report_failure(error, directive.site());
  }
  return true;
}

bool GOMP_OFFLOAD_fini_device(int ordinal) {
  Process& process = Process::instance();
  if (process.is_leaving(ordinal)) return true;
  on_device(ordinal, [](Accelerator& device) { device.wait_for_all(); });
  process.close(ordinal);
  return true;
}

int GOMP_OFFLOAD_load_image(int ordinal, unsigned version, const image::Registration* registration,
                            libgomp::AddressPair** table) {
  if ((version & 0xffff) != image::device_version)
    fatal(
        "this program or one of its libraries holds device code from another compiler, such as "
        "GCC's own offloading; compile and link it again with Gangway");
  return on_device(ordinal, [&](Accelerator& device) {
    const std::vector<Extent>& entries = load_and_initialize(device, *registration).table();
    *table = static_cast<libgomp::AddressPair*>(
        libgomp::GOMP_PLUGIN_malloc((entries.size() + 1) * sizeof **table));
    std::ranges::transform(entries, *table, [](const Extent& entry) {
      return libgomp::AddressPair{entry.address, entry.end()};
    });
    return static_cast<int>(entries.size());
  });
}

bool GOMP_OFFLOAD_unload_image(int ordinal, unsigned /*version*/,
                               const image::Registration* registration) {
  if (!Process::instance().is_leaving(ordinal))
    on_device(ordinal, [&](Accelerator& device) { device.unload(*registration); });
  return true;
}

void* GOMP_OFFLOAD_alloc(int ordinal, std::size_t bytes) {
  return on_device(ordinal, [&](Accelerator& device) -> void* {
    const Extent block{bytes == 0 ? 0 : allocate(device, bytes), bytes};
    if (block.address == 0) return nullptr;
    if (std::exchange(directive.launches, false))
      device.launcher().prepare_launch(block, directive.shown_site());
    if (directive.layout != nullptr) directive.layout->note_block(ordinal, block);
    acc_events::data(acc_ev_alloc, block);
    return as_pointer(block.address);
  });
}

bool GOMP_OFFLOAD_free(int ordinal, void* memory) {
  directive.launches = false;
  return on_device(ordinal, [&](Accelerator& device) {
    if (!device.release(as_address(memory))) {
      libgomp::GOMP_PLUGIN_error("invalid device address");
      return false;
    }
    constexpr auto unknown_size = static_cast<std::size_t>(-1);
    acc_events::data(acc_ev_free, {as_address(memory), unknown_size});
    return true;
  });
}

bool GOMP_OFFLOAD_host2dev(int ordinal, void* to, const void* from, std::size_t bytes) {
  pointers::note_upload();
  return copy(ordinal, Direction::to_device, to, from, bytes, nullptr);
}

bool GOMP_OFFLOAD_dev2host(int ordinal, void* to, const void* from, std::size_t bytes) {
  return download(ordinal, to, from, bytes, nullptr);
}

bool GOMP_OFFLOAD_dev2dev(int ordinal, void* to, const void* from, std::size_t bytes) {
  if (bytes == 0) return true;
  on_device(ordinal, [&](Accelerator& device) {
    device.copy_on_device({as_address(to), bytes}, as_address(from));
  });
  return true;
}

// This announces the launches of regions with `depend`.  libgomp asks it just before it maps the
// data of an OpenMP region, but also just before it unmaps that of a finished task.
bool GOMP_OFFLOAD_can_run(Region* region) {
  if (region->announces_launches) directive.launches = true;
  return true;
}

void GOMP_OFFLOAD_run(int ordinal, Region* region, void* table, void** words) {
  const auto run = [&](Accelerator& device) {
    run_synchronously(device, openmp_request(*region, table, words));
  };
  on_device(ordinal, run, region);
}

void GOMP_OFFLOAD_async_run(int ordinal, Region* region, void* table, void** words, void* task) {
  const auto run = [&](Accelerator& device) {
    const LaunchRequest request = openmp_request(*region, table, words);
    // A block that holds mapped data may outlive its task.  Any other is sure to be freed.
    const auto block = device.resources().pool.find(request.table.address);
    if (!block || !libgomp::holds_only_table(block->extent.bytes, request.table.bytes))
      region->announces_launches = false;
    device.launcher().run(request, device.tasks(),
                          [task] { libgomp::GOMP_PLUGIN_target_task_completion(task); });
  };
  on_device(ordinal, run, region);
}

void GOMP_OFFLOAD_openacc_exec(Region* region, std::size_t count, void** host_addresses,
                               void** device_addresses, unsigned* sizes, void* /*mappings*/) {
  const auto run = [&](Accelerator& device) {
    run_synchronously(device,
                      openacc_request(*region, count, host_addresses, device_addresses, sizes));
  };
  on_device(region->device_ordinal(), run, region);
}

void GOMP_OFFLOAD_openacc_async_exec(Region* region, std::size_t count, void** host_addresses,
                                     void** device_addresses, unsigned* sizes, void* /*mappings*/,
                                     Queue* queue) {
  const auto run = [&](Accelerator& device) {
    device.launcher().run(openacc_request(*region, count, host_addresses, device_addresses, sizes),
                          *queue);
  };
  on_device(ordinal_of(queue), run, region);
}

bool GOMP_OFFLOAD_openacc_async_host2dev(int ordinal, void* to, const void* from, std::size_t bytes,
                                         Queue* queue) {
  return copy(ordinal, Direction::to_device, to, from, bytes, queue);
}

bool GOMP_OFFLOAD_openacc_async_dev2host(int ordinal, void* to, const void* from, std::size_t bytes,
                                         Queue* queue) {
  return download(ordinal, to, from, bytes, queue);
}

Queue* GOMP_OFFLOAD_openacc_async_construct(int ordinal) {
  return on_device(ordinal, [](Accelerator& device) { return &device.queues().create(); });
}

bool GOMP_OFFLOAD_openacc_async_destruct(Queue* queue) {
  if (!Process::instance().is_leaving(ordinal_of(queue)))
    on_device(ordinal_of(queue), [&](Accelerator& device) { device.queues().destroy(*queue); });
  return true;
}

int GOMP_OFFLOAD_openacc_async_test(Queue* queue) {
  return on_device(ordinal_of(queue), [&](Accelerator&) { return queue->idle() ? 1 : 0; });
}

bool GOMP_OFFLOAD_openacc_async_synchronize(Queue* queue) {
  on_device(ordinal_of(queue), [&](Accelerator& device) { device.queues().wait(*queue); });
  return true;
}

bool GOMP_OFFLOAD_openacc_async_serialize(Queue* first, Queue* second) {
  on_device(ordinal_of(second), [&](Accelerator&) { second->wait_for(*first); });
  return true;
}

void GOMP_OFFLOAD_openacc_async_queue_callback(Queue* queue, void (*function)(void*), void* data) {
  on_device(ordinal_of(queue),
            [&](Accelerator& device) { device.queues().call_back(*queue, function, data); });
}

void* GOMP_OFFLOAD_openacc_create_thread_data(int ordinal) {
  note_that_openacc_has_started();
  return on_device(ordinal, [](Accelerator& device) {
    if (Interop* interop = device.resources().device->interop()) interop->activate();
    return &device.resources();
  });
}

void GOMP_OFFLOAD_openacc_destroy_thread_data(void* /*data*/) {}

libgomp::PropertyValue GOMP_OFFLOAD_openacc_get_property(int ordinal, libgomp::Property property) {
  using libgomp::Property;
  if (static_cast<unsigned>(ordinal) >= Process::instance().device_count()) return {.number = 0};
  return on_device(ordinal, [&](Accelerator& device) -> libgomp::PropertyValue {
    Resources& resources = device.resources();
    switch (property) {
      case Property::memory: return {.number = resources.properties.memory};
      case Property::free_memory:
        return {.number = std::min(resources.properties.memory, resources.device->free_memory() +
                                                                    resources.pool.unused_bytes())};
      case Property::name: return {.text = resources.properties.name.c_str()};
      case Property::vendor: return {.text = resources.properties.vendor.c_str()};
      case Property::driver: return {.text = resources.properties.driver.c_str()};
    }
    return {.number = 0};
  });
}

void* GOMP_OFFLOAD_openacc_cuda_get_current_device() {
  return current_native(&Interop::native_device);
}

void* GOMP_OFFLOAD_openacc_cuda_get_current_context() {
  return current_native(&Interop::native_context);
}

void* GOMP_OFFLOAD_openacc_cuda_get_stream(Queue* queue) { return queue->share_stream(); }

int GOMP_OFFLOAD_openacc_cuda_set_stream(Queue* queue, void* stream) {
  return on_device(ordinal_of(queue), [&](Accelerator& device) {
    Interop* interop = device.resources().device->interop();
    if (interop == nullptr) return 0;
    queue->adopt_stream(interop->adopt_stream(stream));
    return 1;
  });
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace gangway::runtime
