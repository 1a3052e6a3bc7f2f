// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// Time steps on a small grid make the same launches again and again, and the driver's call takes
// longer than each kernel.  So a stream holds such launches back in batches, and replays a batch
// that it has often seen as a graph, in one call.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "libgomp-plugin/cuda/launch-call.h"

namespace gangway::runtime::cuda {

// One thread at a time launches; any may catch up.
class Replays {
 public:
  explicit Replays(const Context& context) : context_(context) {}
  Replays(const Replays&) = delete;
  Replays& operator=(const Replays&) = delete;
  ~Replays() { forget(); }

  // The launch may stay here until `catch_up`.
  void launch(const LaunchCall& call, CUstream stream);
  void catch_up(CUstream stream);

 private:
  struct Held {
    Function function;
    Geometry geometry;
    std::size_t start;  // of its parameters, in the batch's text
    std::size_t bytes;
  };
  struct Known {
    unsigned sightings = 0;
    CUgraphExec graph = nullptr;
  };

  void hold(const LaunchCall& call);
  [[nodiscard]] LaunchCall call_of(const Held& held) const;
  void release(CUstream stream);
  CUgraphExec graph_of_batch();
  [[nodiscard]] CUgraphExec make_graph() const;
  void forget();

  const Context& context_;
  std::atomic<unsigned> streak_ = 0;  // launches since the last catching up, up to a limit
  std::mutex mutex_;
  std::vector<Held> batch_;
  std::string text_;                    // all that tells the batch from another
  std::map<std::string, Known> known_;  // comparing a batch with a few is quicker than hashing it
};

}  // namespace gangway::runtime::cuda
