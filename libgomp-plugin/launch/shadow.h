// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// A host copy of the block that libgomp allocates for one launch.
//
// libgomp puts a region's arguments, and its small mapped variables, in a new block of device
// memory.  The arguments become kernel parameters and a reduction's variable can live in pinned
// memory, so most launches never need that block.  Its uploads are therefore held back, and sent
// only if something turns out to need them.  So are those after a synchronous launch, with which
// libgomp detaches the pointers of structures that it is about to copy back and free.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <span>
#include <vector>

#include "libgomp-plugin/lane/lane.h"
#include "libgomp-plugin/support/brief-lock.h"

namespace gangway::runtime {

// Each host thread has one, which only Shadows touches.
class Shadow {
 public:
  explicit Shadow(Lane& lane) : lane_(lane) {}

  // Whether the block of its thread's launch may hold more than `table`.
  [[nodiscard]] bool has_room_for_data(const Extent& table) const;

 private:
  friend class Shadows;
  struct Piece {
    Extent extent;
    std::size_t offset = 0;  // in bytes_
  };

  std::byte* find(const Extent& extent);
  [[nodiscard]] bool holds_part_of(const Extent& extent) const;
  void append(const Extent& extent, const void* from);
  void clear();
  bool take(const Transfer& upload);
  Transfer upload_of(const Piece& piece);
  void send();

  Lane& lane_;
  Extent block_;
  const Site* site_ = nullptr;
  bool before_launch_ = false;  // only its own thread uses this
  Extent not_held_;             // covers every upload to the block that went straight to the device
  std::vector<Piece> pieces_;   // which don't overlap
  std::vector<std::byte> bytes_;
  bool sent_ = false;  // the pieces are on their way, in the stream of lane_
};

// The shadows of one device.  Another thread can find a variable present while its upload is still
// held back, so every use of device memory has to ask here first.
class Shadows {
 public:
  // `block` was allocated for the launch that the shadow's thread is about to make.
  void open(Shadow& shadow, const Extent& block, const Site* site);
  // The block at this address is freed.  Says whether it was a launch's.
  bool forget(DeviceAddress address);

  // Takes an upload if it can be held back.  If not, the caller must settle it and do it.
  bool hold(Shadow& shadow, const Transfer& upload, bool source_is_ready);
  // The same for one that the directive of a synchronous launch makes afterwards.
  bool hold_after_launch(Shadow& shadow, const Transfer& upload);
  // Does a download if the shadow has the bytes.
  bool read(Shadow& shadow, const Transfer& download);
  // Does a small download of which the shadow has some bytes; `fetch` gets the device's.
  bool read_over(Shadow& shadow, const Transfer& download,
                 const std::function<void(const Transfer&)>& fetch);
  // Makes the device's memory at `extent` current.
  void settle(const Extent& extent);
  // The same for every block that a slot points into, but for that of the caller's own launch.
  void settle(const Shadow& own, std::span<const Word> slots);

  // Sends the pieces on the shadow's lane, unless they hold only the `unneeded` bytes that the
  // caller has read.  Says whether they are on their way there.
  bool send(Shadow& shadow, std::size_t unneeded);
  // The same, but hands them to `upload`.
  bool send(Shadow& shadow, std::size_t unneeded,
            const std::function<void(const Transfer&)>& upload);
  // The launch is complete or queued, and left `results` in host memory.
  void end_launch(Shadow& shadow, std::span<const Transfer> results);

 private:
  template <class Predicate>
  void settle_if(Predicate needed);

  BriefLock mutex_;
  std::vector<Shadow*> open_;
  // The usual launch finds from this that it has nothing to settle, without taking the lock.
  std::atomic<std::size_t> open_count_ = 0;
};

}  // namespace gangway::runtime
