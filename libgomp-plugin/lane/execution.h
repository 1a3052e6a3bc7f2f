// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// One execution of a region's plan on a lane.
#pragma once

#include "libgomp-plugin/lane/lane.h"
#include "libgomp-plugin/program/plan.h"
#include "libgomp-plugin/program/program.h"

namespace gangway::runtime {

class Execution : public PlanTarget {
 public:
  Execution(Lane& lane, Region& region) : lane_(lane), region_(region) {}

  // Returns when the last kernel is in the lane's stream.
  void run(const Arguments& arguments);

 protected:
  Word load(const Extent& from) override;
  void launch(const Launch& launch) override { start(launch, Lane::Await::no); }
  void start(const Launch& launch, Lane::Await await);

 private:
  const DeviceProperties& properties() override { return lane_.resources().properties; }
  Word default_size(unsigned axis) override;
  void adjusted(unsigned axis, Word asked, Word given) override;
  DeviceAddress scratch(std::size_t area, std::size_t bytes) override {
    return lane_.scratch(area, bytes);
  }
  DeviceAddress counter() override { return lane_.counter(counters_++); }

  Lane& lane_;
  Region& region_;
  std::size_t counters_ = 0;
};

}  // namespace gangway::runtime
