// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/launch/shadow.h"

#include <algorithm>
#include <cstring>
#include <optional>
#include <utility>

#include "libgomp-plugin/support/libgomp.h"

namespace gangway::runtime {
namespace {

Extent hull(const Extent& a, const Extent& b) {
  if (a.bytes == 0) return b;
  const DeviceAddress begin = std::min(a.address, b.address);
  return {begin, std::max(a.end(), b.end()) - begin};
}

}  // namespace

bool Shadow::has_room_for_data(const Extent& table) const {
  return before_launch_ && !libgomp::holds_only_table(block_.bytes, table.bytes);
}

std::byte* Shadow::find(const Extent& extent) {
  for (const Piece& piece : pieces_)
    if (piece.extent.contains(extent))
      return &bytes_[piece.offset + (extent.address - piece.extent.address)];
  return nullptr;
}

bool Shadow::holds_part_of(const Extent& extent) const {
  return std::ranges::any_of(pieces_,
                             [&](const Piece& piece) { return piece.extent.overlaps(extent); });
}

void Shadow::append(const Extent& extent, const void* from) {
  if (!pieces_.empty() && pieces_.back().extent.end() == extent.address)
    pieces_.back().extent.bytes += extent.bytes;
  else
    pieces_.push_back({extent, bytes_.size()});
  const auto* bytes = static_cast<const std::byte*>(from);
  bytes_.insert(bytes_.end(), bytes, bytes + extent.bytes);
}

void Shadow::clear() {
  pieces_.clear();
  bytes_.clear();
  sent_ = false;
}

bool Shadow::take(const Transfer& upload) {
  const Extent& extent = upload.device;
  if (sent_) return false;
  if (std::byte* held = find(extent)) {
    std::memcpy(held, upload.host, extent.bytes);
    return true;
  }
  if (bytes_.size() + extent.bytes > largest_quick_upload || holds_part_of(extent)) return false;
  append(extent, upload.host);
  return true;
}

Transfer Shadow::upload_of(const Piece& piece) {
  return {Direction::to_device, piece.extent, &bytes_[piece.offset]};
}

void Shadow::send() {
  if (std::exchange(sent_, true)) return;
  for (const Piece& piece : pieces_) lane_.start_copy(upload_of(piece), site_);
}

template <class Predicate>
void Shadows::settle_if(Predicate needed) {
  if (open_count_ == 0) return;
  std::vector<Stream*> streams;
  {
    const std::lock_guard lock(mutex_);
    for (Shadow* shadow : open_) {
      if (shadow->pieces_.empty() || !needed(*shadow)) continue;
      shadow->send();
      streams.push_back(&shadow->lane_.stream());
    }
  }
  for (Stream* stream : streams) stream->synchronize();
}

void Shadows::open(Shadow& shadow, const Extent& block, const Site* site) {
  // The last launch's block lives on if another thread has mapped one of its variables too.
  settle_if([&](const Shadow& other) { return &other == &shadow; });
  const std::lock_guard lock(mutex_);
  shadow.clear();
  shadow.block_ = block;
  shadow.site_ = site;
  shadow.before_launch_ = true;
  shadow.not_held_ = {};
  if (std::ranges::count(open_, &shadow) == 0) open_.push_back(&shadow);
  open_count_.store(open_.size(), std::memory_order_release);
}

bool Shadows::forget(DeviceAddress address) {
  if (open_count_ == 0) return false;
  const std::lock_guard lock(mutex_);
  const std::size_t found = std::erase_if(open_, [address](Shadow* shadow) {
    if (shadow->block_.address != address) return false;
    shadow->clear();
    shadow->block_ = {};
    return true;
  });
  open_count_.store(open_.size(), std::memory_order_release);
  return found != 0;
}

bool Shadows::hold(Shadow& shadow, const Transfer& upload, bool source_is_ready) {
  const Extent& extent = upload.device;
  if (!shadow.before_launch_) return false;
  const std::lock_guard lock(mutex_);
  if (!shadow.block_.contains(extent)) return false;
  if (source_is_ready && !shadow.not_held_.overlaps(extent) && shadow.take(upload)) return true;
  shadow.not_held_ = hull(shadow.not_held_, extent);
  return false;
}

bool Shadows::hold_after_launch(Shadow& shadow, const Transfer& upload) {
  const std::lock_guard lock(mutex_);
  return shadow.block_.contains(upload.device) && shadow.take(upload);
}

bool Shadows::read(Shadow& shadow, const Transfer& download) {
  const std::lock_guard lock(mutex_);
  // Once they are sent, anyone may have changed them on the device.
  const std::byte* held = shadow.sent_ ? nullptr : shadow.find(download.device);
  if (held != nullptr) deliver(download, held);
  return held != nullptr;
}

bool Shadows::read_over(Shadow& shadow, const Transfer& download,
                        const std::function<void(const Transfer&)>& fetch) {
  const Extent& wanted = download.device;
  std::unique_lock lock(mutex_);
  if (shadow.sent_ || wanted.bytes > largest_quick_upload || !shadow.holds_part_of(wanted))
    return false;
  std::vector<std::optional<std::byte>> held(wanted.bytes);
  for (const auto& [extent, offset] : shadow.pieces_)
    for (DeviceAddress at = std::max(extent.address, wanted.address);
         at < std::min(extent.end(), wanted.end()); ++at)
      held[at - wanted.address] = shadow.bytes_[offset + (at - extent.address)];
  lock.unlock();
  std::vector<std::byte> bytes(wanted.bytes);
  fetch({Direction::to_host, wanted, bytes.data()});
  for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = held[i].value_or(bytes[i]);
  deliver(download, bytes.data());
  return true;
}

void Shadows::settle(const Extent& extent) {
  settle_if([&](const Shadow& shadow) { return shadow.holds_part_of(extent); });
}

void Shadows::settle(const Shadow& own, std::span<const Word> slots) {
  if (own.before_launch_ && open_count_ == 1) return;
  settle_if([&](const Shadow& shadow) {
    if (&shadow == &own && own.before_launch_) return false;
    return std::ranges::any_of(slots, [&](Word slot) { return shadow.block_.contains(slot); });
  });
}

bool Shadows::send(Shadow& shadow, std::size_t unneeded) {
  if (!shadow.before_launch_) return false;
  const std::lock_guard lock(mutex_);
  if (shadow.bytes_.size() > unneeded) shadow.send();
  return shadow.sent_;
}

bool Shadows::send(Shadow& shadow, std::size_t unneeded,
                   const std::function<void(const Transfer&)>& upload) {
  if (!shadow.before_launch_) return false;
  std::unique_lock lock(mutex_);
  if (shadow.sent_ || shadow.bytes_.size() <= unneeded) return shadow.sent_;
  // `upload` may wait for a queue's thread, which may be freeing memory and so need the lock.
  Shadow taken = shadow;
  shadow.clear();
  lock.unlock();
  for (const Shadow::Piece& piece : taken.pieces_) upload(taken.upload_of(piece));
  return false;
}

void Shadows::end_launch(Shadow& shadow, std::span<const Transfer> results) {
  if (!std::exchange(shadow.before_launch_, false)) return;
  const std::lock_guard lock(mutex_);
  shadow.clear();
  for (const Transfer& result : results) shadow.append(result.device, result.host);
}

}  // namespace gangway::runtime
