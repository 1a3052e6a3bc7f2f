// SPDX-License-Identifier: GPL-3.0-or-later
// GCC's headers, in the order that they need.  They redefine names of the C library, so every
// standard header that the plugin uses has to be included here, ahead of them.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <deque>
#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <memory_resource>
#include <optional>
#include <set>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "nvptx-target/ir/ir.h"

// clang-format off
#include "gcc-plugin.h"
#include "backend.h"
#include "target.h"
#include "tree.h"
#include "gimple.h"
#include "cfghooks.h"
#include "tree-pass.h"
#include "context.h"
#include "ssa.h"
#include "cgraph.h"
#include "diagnostic-core.h"
#include "fold-const.h"
#include "stor-layout.h"
#include "stringpool.h"
#include "attribs.h"
#include "langhooks.h"
#include "internal-fn.h"
#include "gimplify.h"
#include "gimple-iterator.h"
#include "gimple-fold.h"
#include "gimple-walk.h"
#include "tree-cfg.h"
#include "tree-inline.h"
#include "gomp-constants.h"
#include "omp-general.h"
#include "omp-offload.h"
// clang-format on
