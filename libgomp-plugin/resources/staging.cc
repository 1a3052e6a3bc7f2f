// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/resources/staging.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <exception>

#include "libgomp-plugin/support/settings.h"

namespace gangway::runtime {
namespace {

// Smaller pieces cost more in driver calls; larger ones no longer stay in the CPU's cache.
constexpr std::size_t smallest_piece = std::size_t{128} << 10;
constexpr std::size_t largest_piece = std::size_t{1} << 20;
// About this many threads saturate a PCIe 5 link.
constexpr unsigned most_threads = 8;

unsigned thread_count() {
  return settings().transfer_threads.value_or(std::min(usable_cpus(), most_threads));
}

}  // namespace

struct Staging::Job {
  Stream& stream;
  const Transfer& transfer;
  std::size_t piece_bytes;
  std::atomic<std::size_t> next_offset = 0;
  std::atomic<unsigned> helpers = 0;
  std::exception_ptr error = nullptr;

  [[nodiscard]] bool has_work() const { return next_offset < transfer.device.bytes; }

  // The next piece that no thread has taken; an empty one at the end.
  Transfer take_piece() {
    const std::size_t offset = std::min(next_offset.fetch_add(piece_bytes), transfer.device.bytes);
    const std::size_t bytes = std::min(piece_bytes, transfer.device.bytes - offset);
    return {transfer.direction, {transfer.device.address + offset, bytes}, transfer.host + offset};
  }

  void upload(BufferPair& buffers) {
    std::size_t turn = 0;
    for (Transfer piece; (piece = take_piece()).device.bytes != 0; ++turn) {
      Buffer& buffer = buffers.at(turn % 2);
      if (turn >= 2) buffer.copied->synchronize();
      std::memcpy(buffer.memory.get(), piece.host, piece.device.bytes);
      stream.copy_to_device(piece.device.address, buffer.memory.get(), piece.device.bytes);
      stream.record(*buffer.copied);
    }
    if (turn != 0) buffers.at((turn - 1) % 2).copied->synchronize();
  }

  void download(BufferPair& buffers) {
    Transfer arriving;
    for (std::size_t turn = 0; turn == 0 || arriving.device.bytes != 0; ++turn) {
      const Transfer piece = take_piece();
      if (piece.device.bytes != 0) {
        Buffer& buffer = buffers.at(turn % 2);
        stream.copy_to_host(buffer.memory.get(), piece.device.address, piece.device.bytes);
        stream.record(*buffer.copied);
      }
      if (arriving.device.bytes != 0) {
        Buffer& buffer = buffers.at((turn - 1) % 2);
        buffer.copied->synchronize();
        deliver(arriving, buffer.memory.get());
      }
      arriving = piece;
    }
  }
};

void Staging::copy(Stream& stream, const Transfer& transfer) {
  const std::size_t bytes = transfer.device.bytes;
  const std::size_t piece = std::bit_floor(bytes / (std::size_t{4} * thread_count()));
  Job job{stream, transfer, std::clamp(piece, smallest_piece, largest_piece)};
  if (bytes < smallest_shared_copy)
    take_part(job);
  else
    share(job);
  if (job.error) std::rethrow_exception(job.error);
}

void Staging::share(Job& job) {
  // Helpers that waited here for a long kernel would be missed by the other streams.
  job.stream.synchronize();
  {
    const std::lock_guard lock(mutex_);
    helpers_.start(thread_count() - 1, [this] { help(); });
    jobs_.push_back(&job);
    ++jobs_posted_;
  }
  job_posted_.notify_all();
  take_part(job);
  {
    const std::lock_guard lock(mutex_);
    std::erase(jobs_, &job);
  }
  while (job.helpers != 0) std::this_thread::yield();
}

Staging::BufferPair Staging::take_buffers() {
  BufferPair buffers;
  if (const std::lock_guard lock(mutex_); !spare_buffers_.empty()) {
    buffers = std::move(spare_buffers_.back());
    spare_buffers_.pop_back();
    return buffers;
  }
  for (Buffer& buffer : buffers)
    buffer = {allocate_pinned(device_, largest_piece), device_.create_event(false)};
  return buffers;
}

void Staging::take_part(Job& job) {
  try {
    BufferPair buffers = take_buffers();
    if (job.transfer.direction == Direction::to_device)
      job.upload(buffers);
    else
      job.download(buffers);
    const std::lock_guard lock(mutex_);
    spare_buffers_.push_back(std::move(buffers));
  } catch (const std::exception&) {
    const std::lock_guard lock(mutex_);
    job.error = std::current_exception();
  }
}

void Staging::help() {
  std::unique_lock lock(mutex_);
  while (!helpers_.should_stop()) {
    Job* neediest = nullptr;
    for (Job* job : jobs_)
      if (job->has_work() && !job->error && (!neediest || job->helpers < neediest->helpers))
        neediest = job;

    if (neediest != nullptr) {
      ++neediest->helpers;
      lock.unlock();
      take_part(*neediest);
      --neediest->helpers;
      lock.lock();
    } else {
      const auto posted = [this, seen = jobs_posted_.load()] { return jobs_posted_ != seen; };
      lock.unlock();
      spin_briefly(posted);
      lock.lock();
      job_posted_.wait(lock, [&] { return helpers_.should_stop() || posted(); });
    }
  }
}

}  // namespace gangway::runtime
