// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// An open device, and what all the work on it shares.
#pragma once

#include <atomic>
#include <memory>

#include "libgomp-plugin/driver.h"
#include "libgomp-plugin/resources/atomic-turns.h"
#include "libgomp-plugin/resources/memory-pool.h"
#include "libgomp-plugin/resources/services.h"
#include "libgomp-plugin/resources/specialiser.h"
#include "libgomp-plugin/resources/staging.h"
#include "libgomp-plugin/support/code-cache.h"
#include "libgomp-plugin/support/settings.h"

namespace gangway::runtime {

struct Resources {
  // The pool leaves most of the device to CUDA libraries and other processes, which cannot ask it
  // to give memory back.
  Resources(Driver& driver, unsigned number, const std::filesystem::path& support_folder)
      : ordinal(number),
        properties(driver.properties(number)),
        device(driver.open(number)),
        setup_stream(device->create_stream()),
        pool(*device, settings().pool_bytes.value_or(properties.memory / 8), settings().check),
        staging(*device),
        services(*device, pool, number, driver.device_count()),
        code_cache(settings().cache_folder, settings().cache_bytes),
        specialiser(*device, code_cache, properties.code_key, support_folder) {}

  [[nodiscard]] bool is_pinned(const void* host) const {
    Interop* interop = device->interop();
    return interop != nullptr && interop->is_pinned(host);
  }

  const unsigned ordinal;
  const DeviceProperties properties;
  const std::unique_ptr<Device> device;
  // For setting up what all lanes use, whatever they are busy with.
  const std::unique_ptr<Stream> setup_stream;
  MemoryPool pool;
  Staging staging;
  Services services;
  CodeCache code_cache;
  Specialiser specialiser;
  AtomicTurns atomic_turns{*device};
  std::atomic<unsigned> lanes_created = 0;
};

}  // namespace gangway::runtime
