// SPDX-License-Identifier: GPL-3.0-or-later
// Recognises reductions, and turns loops from sequential to independent and back.
#pragma once

#include <functional>
#include <optional>

#include "nvptx-target/analysis/loops.h"

namespace gangway::polyhedral {

// Whether floating-point operations without the flag `fast` may be regrouped.
enum class Regrouping { forbidden, allowed };

// The operation by which `end` joins `start` with values that do not depend on it, provided that no
// other instruction for which `counts` holds sees a partial result.
std::optional<ir::Op> combiner_between(ir::Value* start, ir::Value* end,
                                       const std::function<bool(const ir::Value*)>& counts,
                                       Regrouping regrouping);

// The first phi of a counted loop that is no reduction, or null.
const ir::Value* find_recurrence(const analysis::Loop& loop, const analysis::Loops& loops,
                                 Regrouping regrouping);
// A phi of the loop's header, and then all in the loop that depends on it.
std::vector<ir::Value*> partial_results(ir::Value* phi, const analysis::Loop& loop,
                                        const analysis::Loops& loops);

// The loop must have no recurrence.  In a nest, the outer loops must come first.  Adds its
// floating-point maxima and minima to `extremes`, for make_extremes_exact.
void make_independent(const analysis::Loop& loop, const analysis::Loops& loops,
                      std::vector<ir::Value*>& extremes);

// Whether a `reduce` starts from nothing and goes only into `combine`s that follow its loop
// directly, so that any number of gangs can share the loop.
bool is_combined_at_once(const ir::Value& reduce, const analysis::Loops& loops);

}  // namespace gangway::polyhedral
