// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/cpu/stream.h"

#include <chrono>

#include "libgomp-plugin/cpu/queue.h"

namespace gangway::runtime::cpu {
namespace {

using Clock = std::chrono::steady_clock;

// sm_80's limits.
constexpr std::array<unsigned, 3> max_grid{0x7fff'ffff, 0xffff, 0xffff};
constexpr std::array<unsigned, 3> max_block{1024, 1024, 64};

// As with CUDA, a larger upload of ordinary memory waits for the stream.
constexpr std::size_t most_staged_bytes = std::size_t{64} << 10;

// A point in a stream.  A queue that is gone has finished its work.
struct Mark {
  std::weak_ptr<Queue> queue;
  Queue::Ticket ticket = 0;
  std::shared_ptr<Clock::time_point> time;

  void wait() const {
    if (const auto alive = queue.lock()) alive->finish(ticket);
  }
};

class CpuEvent final : public Event {
 public:
  explicit CpuEvent(std::shared_ptr<Machine> machine) : machine_(std::move(machine)) {}

  bool done() override {
    const Mark latest = mark();
    const auto queue = latest.queue.lock();
    const bool finished = !queue || queue->has_finished(latest.ticket);
    machine_->raise_fault();
    return finished;
  }

  void synchronize() override {
    mark().wait();
    machine_->raise_fault();
  }

  double milliseconds_since(Event& start) override {
    const auto from = static_cast<CpuEvent&>(start).mark().time;
    const auto to = mark().time;
    if (!from || !to) throw DriverError(DriverError::Cause::other, "an event was never recorded");
    return std::chrono::duration<double, std::milli>(*to - *from).count();
  }

  Mark mark() {
    const std::lock_guard lock(mutex_);
    return mark_;
  }

  void set_mark(Mark mark) {
    const std::lock_guard lock(mutex_);
    mark_ = std::move(mark);
  }

 private:
  std::shared_ptr<Machine> machine_;
  std::mutex mutex_;
  Mark mark_;
};

void check_launch(const Function& kernel, const Geometry& geometry, std::size_t parameter_bytes) {
  const auto refuse = [&](const std::string& reason) {
    throw DriverError(DriverError::Cause::other,
                      "the CPU device cannot launch " + kernel.name + ": " + reason);
  };
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (geometry.grid[axis] - 1 >= max_grid[axis] || geometry.block[axis] - 1 >= max_block[axis]) {
      refuse("a size of its grid or block is zero or too large");
    }
  }
  if (geometry.block[0] * geometry.block[1] * geometry.block[2] > kernel.max_threads) {
    refuse("its block may have at most " + std::to_string(kernel.max_threads) + " threads");
  }
  if (parameter_bytes < kernel.parameter_bytes) {
    refuse("it needs " + std::to_string(kernel.parameter_bytes) + " bytes of parameters");
  }
}

class CpuStream final : public Stream {
 public:
  explicit CpuStream(std::shared_ptr<Machine> machine) : machine_(std::move(machine)) {}
  ~CpuStream() override { queue_->finish(queue_->last()); }

  void launch(Kernel& kernel, const Geometry& geometry,
              std::span<const std::byte> parameters) override {
    queue_->push(
        [this, keep = static_cast<CpuKernel&>(kernel).module(),
         launch = describe(kernel, geometry, parameters)]() mutable { machine_->run(launch); });
  }

  void launch_and_wait(Kernel& kernel, const Geometry& geometry,
                       std::span<const std::byte> parameters) override {
    Launch launch = describe(kernel, geometry, parameters);
    queue_->run_now([&] { machine_->run(launch); });
    machine_->raise_fault();
  }

  void copy_to_device(DeviceAddress to, const void* from, std::size_t bytes) override {
    require_memory(to, bytes);
    if (is_pinned(from)) {
      push_copy(host_pointer(to), from, bytes);
    } else if (bytes > most_staged_bytes || queue_->has_finished(queue_->last())) {
      queue_->run_now([&] { machine_->copy(host_pointer(to), from, bytes); });
    } else {
      const auto* source = static_cast<const std::byte*>(from);
      queue_->push([this, to, staged = std::vector(source, source + bytes)] {
        machine_->copy(host_pointer(to), staged.data(), staged.size());
      });
    }
  }

  void copy_to_host(void* to, DeviceAddress from, std::size_t bytes) override {
    require_memory(from, bytes);
    if (is_pinned(to)) return push_copy(to, host_pointer(from), bytes);
    queue_->run_now([&] { machine_->copy(to, host_pointer(from), bytes); });
    machine_->raise_fault();
  }

  void copy_on_device(DeviceAddress to, DeviceAddress from, std::size_t bytes) override {
    require_memory(to, bytes);
    require_memory(from, bytes);
    push_copy(host_pointer(to), host_pointer(from), bytes);
  }

  void clear(DeviceAddress to, std::size_t bytes) override {
    require_memory(to, bytes);
    queue_->push([this, to, bytes] { machine_->clear(to, bytes); });
  }

  void record(Event& event) override {
    const auto time = std::make_shared<Clock::time_point>();
    const Queue::Ticket ticket = queue_->push([time] { *time = Clock::now(); });
    static_cast<CpuEvent&>(event).set_mark({queue_, ticket, time});
  }

  void wait(Event& event) override {
    queue_->push([mark = static_cast<CpuEvent&>(event).mark()] { mark.wait(); });
  }

  bool idle() override {
    const bool finished = queue_->has_finished(queue_->last());
    machine_->raise_fault();
    return finished;
  }

  void synchronize() override {
    queue_->finish(queue_->last());
    machine_->raise_fault();
  }

  void* native_handle() override { return nullptr; }

 private:
  Launch describe(Kernel& kernel, const Geometry& geometry, std::span<const std::byte> parameters) {
    const auto& ours = static_cast<CpuKernel&>(kernel);
    const Function& function = ours.function();
    check_launch(function, geometry, parameters.size());
    return {*ours.module(),
            function,
            machine_->arena(),
            geometry,
            {parameters.begin(), parameters.end()},
            ours.module()->stack_bytes(function, machine_->reserved_stack())};
  }

  bool is_pinned(const void* host) { return machine_->arena().holds(as_address(host), 1); }

  void require_memory(DeviceAddress address, std::size_t bytes) {
    if (bytes == 0 || machine_->arena().holds(address, bytes)) return;
    throw DriverError(DriverError::Cause::bad_access, "a copy of " + std::to_string(bytes) +
                                                          " bytes at " + hexadecimal(address) +
                                                          " is outside the CPU device's memory");
  }

  void push_copy(void* to, const void* from, std::size_t bytes) {
    queue_->push([this, to, from, bytes] { machine_->copy(to, from, bytes); });
  }

  std::shared_ptr<Machine> machine_;
  std::shared_ptr<Queue> queue_ = std::make_shared<Queue>();
};

}  // namespace

std::unique_ptr<Stream> create_stream(std::shared_ptr<Machine> machine) {
  return std::make_unique<CpuStream>(std::move(machine));
}

std::unique_ptr<Event> create_event(std::shared_ptr<Machine> machine) {
  return std::make_unique<CpuEvent>(std::move(machine));
}

}  // namespace gangway::runtime::cpu
