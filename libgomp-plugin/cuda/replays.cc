// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/cuda/replays.h"

#include <memory>

namespace gangway::runtime::cuda {
namespace {

// Kernels that outlast the driver's call have by then given the device enough to do meanwhile.
constexpr unsigned launches_before_holding = 8;
constexpr std::size_t batch_size = 8;
// More threads than this take longer than the driver's call.
constexpr std::uint64_t most_threads = 1 << 19;
// A graph costs as much to launch as two kernels, and as much to make as three replays save.
constexpr std::size_t smallest_graph = 3;
constexpr unsigned sightings_before_graph = 4;
constexpr std::size_t most_known = 256;

}  // namespace

void Replays::launch(const LaunchCall& call, CUstream stream) {
  const std::lock_guard lock(mutex_);
  const Geometry& geometry = call.geometry;
  const bool is_small =
      geometry.gangs() * geometry.workers() * geometry.vector_length() <= most_threads;
  if (streak_ == launches_before_holding && is_small) {
    hold(call);
    if (batch_.size() == batch_size) release(stream);
    return;
  }
  release(stream);
  call.make(context_, stream);
  if (streak_ < launches_before_holding) ++streak_;
}

void Replays::catch_up(CUstream stream) {
  if (streak_ == 0) return;
  const std::lock_guard lock(mutex_);
  release(stream);
  streak_ = 0;
}

void Replays::hold(const LaunchCall& call) {
  const auto append = [this](std::span<const std::byte> bytes) {
    text_.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  };
  append(std::as_bytes(std::span(&call.function.serial, 1)));
  append(std::as_bytes(std::span(&call.geometry, 1)));
  batch_.push_back({call.function, call.geometry, text_.size(), call.parameters.size()});
  append(call.parameters);
}

LaunchCall Replays::call_of(const Held& held) const {
  return {held.function, held.geometry,
          std::as_bytes(std::span(text_)).subspan(held.start, held.bytes)};
}

void Replays::release(CUstream stream) {
  if (CUgraphExec graph = graph_of_batch())
    CONTEXT_CALL(cuGraphLaunch, graph, stream);
  else
    for (const Held& held : batch_) call_of(held).make(context_, stream);
  batch_.clear();
  text_.clear();
}

// Null if the batch has not earned one.
CUgraphExec Replays::graph_of_batch() {
  if (batch_.size() < smallest_graph) return nullptr;
  if (known_.size() == most_known) forget();
  Known& known = known_[text_];
  if (known.graph == nullptr && ++known.sightings == sightings_before_graph)
    known.graph = make_graph();
  return known.graph;
}

CUgraphExec Replays::make_graph() const {
  CUgraph graph = nullptr;
  CONTEXT_CALL(cuGraphCreate, &graph, 0);
  const std::unique_ptr<CUgraph_st, decltype(api.cuGraphDestroy)> owner(graph, api.cuGraphDestroy);
  CUgraphNode last = nullptr;
  for (const Held& held : batch_) last = call_of(held).add_to(graph, last);
  CUgraphExec executable = nullptr;
  CUDA_CALL(cuGraphInstantiate, &executable, graph, nullptr, nullptr, 0);
  return executable;
}

// The driver lets a graph that is still running finish first.
void Replays::forget() {
  for (const auto& [text, known] : known_)
    if (known.graph != nullptr) context_.destroy(api.cuGraphExecDestroy, known.graph);
  known_.clear();
}

}  // namespace gangway::runtime::cuda
