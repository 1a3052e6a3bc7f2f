// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/cuda/signalling.h"

#include <algorithm>

#include "libgomp-plugin/cuda/ptx-text.h"
#include "libgomp-plugin/support/messages.h"

namespace gangway::runtime::cuda {
namespace {

// A longer kernel gains little, and its twin would take long to compile.
constexpr std::size_t longest_twin = std::size_t{48} << 10;

// The fence orders the whole block's stores, through the barrier, before its count.
constexpr std::string_view epilogue = R"($signal:
	{
	.reg .pred %signal_skip;
	.reg .b32 %signal_a, %signal_b, %signal_c;
	.reg .b64 %signal_address;
	barrier.sync 0;
	mov.u32 %signal_a, %tid.x;
	mov.u32 %signal_b, %tid.y;
	mov.u32 %signal_c, %tid.z;
	or.b32 %signal_a, %signal_a, %signal_b;
	or.b32 %signal_a, %signal_a, %signal_c;
	setp.ne.u32 %signal_skip, %signal_a, 0;
	@%signal_skip ret;
	fence.acq_rel.gpu;
	mov.u32 %signal_a, %nctaid.x;
	mov.u32 %signal_b, %nctaid.y;
	mov.u32 %signal_c, %nctaid.z;
	mul.lo.u32 %signal_a, %signal_a, %signal_b;
	mad.lo.s32 %signal_a, %signal_a, %signal_c, -1;
	ld.param.u64 %signal_address, [signal_counter];
	atom.global.inc.u32 %signal_b, [%signal_address], %signal_a;
	setp.ne.u32 %signal_skip, %signal_a, %signal_b;
	@%signal_skip ret;
	ld.param.u64 %signal_address, [signal_flag];
	st.volatile.global.u32 [%signal_address], 1;
	ret;
	}
}
)";

// The text before the brace that closes the first one; empty if there is none.
std::string_view up_to_end_of_body(std::string_view text) {
  int depth = 0;
  for (std::size_t at = 0; at < std::min(text.size(), longest_twin); ++at) {
    if (text[at] == '{') ++depth;
    if (text[at] == '}' && --depth == 0) return text.substr(0, at);
  }
  return {};
}

// `kernel` runs from the name to the end of the body.
std::string twin_of(std::string_view kernel) {
  const std::size_t open = kernel.find('(');
  const std::size_t close = kernel.find(')');
  if (close == kernel.npos || open > close) return {};
  const std::string_view parameters = kernel.substr(open, close - open);
  std::string twin = concat(entry_start, kernel.substr(0, open), twin_suffix, parameters,
                            has_any(parameters, {".param"}) ? "," : "",
                            "\n\t.param .b64 signal_counter,\n\t.param .b64 signal_flag");
  constexpr std::string_view ret = "\tret;";
  std::string_view rest = kernel.substr(close);
  for (std::size_t at = 0; (at = rest.find(ret)) != rest.npos; rest.remove_prefix(at + ret.size()))
    twin += concat(rest.substr(0, at), "\tbra $signal;");
  return concat(twin, rest, epilogue);
}

}  // namespace

std::string with_signalling_twins(std::string_view ptx) {
  std::string module(ptx);
  // Threads that are done would join the barriers of the others, and hold up their shuffles.
  if (has_any(ptx, {"bar.", "barrier.", ".sync"})) return module;
  // A loaded module tells only whether it has some twin, so it must have just one kernel.
  const std::size_t entry = ptx.find(entry_start);
  if (entry == ptx.npos || entry != ptx.rfind(entry_start)) return module;
  const std::string_view kernel = up_to_end_of_body(ptx.substr(entry + entry_start.size()));
  // Inline assembly may hide braces in comments, or leave in a way that isn't redirected.
  if (!kernel.empty() && !has_any(kernel, {"/", " ret;", "exit;"})) module += twin_of(kernel);
  return module;
}

}  // namespace gangway::runtime::cuda
