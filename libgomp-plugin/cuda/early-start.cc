// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/cuda/early-start.h"

#include <string_view>

#include "libgomp-plugin/cuda/ptx-text.h"

namespace gangway::runtime::cuda {
namespace {

// The loop never repeats.  It keeps ptxas from moving a read-only load ahead of the wait.
constexpr std::string_view prologue = R"(	{
	.reg .pred %early_again;
	.reg .b32 %early_blocks;
$early_wait:
	griddepcontrol.wait;
	mov.u32 %early_blocks, %nctaid.x;
	setp.eq.u32 %early_again, %early_blocks, 0;
	@%early_again bra $early_wait;
	}
)";

// Makes the value after a directive's name at least `least`, which has as many digits.
void raise(std::string& ptx, std::string_view directive, std::string_view least) {
  const std::size_t found = ptx.find(directive);
  if (found == ptx.npos) return;
  const std::size_t at = found + directive.size();
  if (ptx.compare(at, least.size(), least) < 0) ptx.replace(at, least.size(), least);
}

}  // namespace

std::string with_early_start(std::string ptx) {
  // Inline assembly may use these forms without `.sync`, which PTX dropped after version 6.3.
  if (ptx.starts_with(".version 6.3") &&
      has_any(ptx, {"shfl.up", "shfl.down", "shfl.bfly", "shfl.idx", "vote.all", "vote.any",
                    "vote.uni", "vote.ballot"}))
    return ptx;
  raise(ptx, ".version ", "7.8");
  raise(ptx, ".target sm_", "90");
  constexpr std::string_view body_start = "\n{\n";
  for (std::size_t at = 0; (at = ptx.find(body_start, ptx.find(entry_start, at))) != ptx.npos;)
    ptx.insert(at += body_start.size(), prologue);
  return ptx;
}

}  // namespace gangway::runtime::cuda
