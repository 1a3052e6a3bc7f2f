// SPDX-License-Identifier: GPL-3.0-or-later
// Writes a schedule out, as IR or for people.
#pragma once

#include "nvptx-target/polyhedral/guard.h"
#include "nvptx-target/polyhedral/schedule.h"

namespace gangway::polyhedral {

struct GeneratedLoops {
  std::vector<ir::Value*> all;
  // Those that can be made independent once promote-slots has given them their phis.
  std::vector<ir::Value*> reductions;
  // The loops inside statements, each with the loop of the nest that it is a copy of.
  std::vector<std::pair<const ir::Value*, ir::Value*>> copied;
};

// `snapshot_bytes` has an interval for each of the schedule's snapshots.
GeneratedLoops generate(const Model& model, const Statements& statements, const Schedule& schedule,
                        const std::vector<Guard::Interval>& snapshot_bytes, ir::Builder& builder);

// for (index = start; `trips` times; index++), with no signed overflow.  Returns the `loop`.
ir::Value* emit_loop(ir::Builder& builder, ir::Value* start, ir::Value* trips,
                     const std::function<void(ir::Value* index)>& body);

// For a remark.
std::string summary(const Schedule& schedule);
std::string statements_text(const Statements& statements);
std::string schedule_text(const Schedule& schedule);
std::string code_text(const Schedule& schedule);

}  // namespace gangway::polyhedral
