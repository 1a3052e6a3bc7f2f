// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// Only the driver's linker hands out machine code, and under it ptxas takes as many registers as it
// can use, however few threads then fit.  Most kernels are faster with room for half of a
// multiprocessor's threads, unless that makes them spill much.
#include "libgomp-plugin/cuda/compiler.h"

#include <array>
#include <memory>

#include "libgomp-plugin/cuda/ptx-text.h"
#include "libgomp-plugin/driver.h"
#include "libgomp-plugin/support/messages.h"

namespace gangway::runtime::cuda {
namespace {

constexpr unsigned multiprocessor_registers = 64 << 10;
constexpr unsigned wanted_threads = 1024;
constexpr unsigned warp_size = 32;
// A kernel that is this close to the limit spills values that its loops seldom need.
constexpr unsigned few_registers = 96;
constexpr unsigned harmless_spill_bytes = 48;

std::string link(const std::string& ptx) {
  std::array<char, 4096> log{};
  std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  std::array<void*, 2> values{log.data(), as_pointer(log.size() - 1)};
  CUlinkState state = nullptr;
  CUDA_CALL(cuLinkCreate, options.size(), options.data(), values.data(), &state);
  const std::unique_ptr<CUlinkState_st, decltype(api.cuLinkDestroy)> owner(state,
                                                                           api.cuLinkDestroy);
  CUresult result = api.cuLinkAddData(state, CU_JIT_INPUT_PTX, const_cast<char*>(ptx.c_str()),
                                      ptx.size() + 1, "region", 0, nullptr, nullptr);
  if (result != CUDA_SUCCESS) throw_error(result, "cuLinkAddData", log.data());
  void* code = nullptr;
  std::size_t bytes = 0;
  result = api.cuLinkComplete(state, &code, &bytes);
  if (result != CUDA_SUCCESS) throw_error(result, "cuLinkComplete", log.data());
  return {static_cast<const char*>(code), bytes};
}

struct Usage {
  unsigned registers;
  unsigned stack_bytes;
};

Usage usage_of(const std::string& code, const std::string& kernel) {
  CUmodule module = nullptr;
  CUDA_CALL(cuModuleLoadData, &module, code.data());
  const std::unique_ptr<CUmod_st, decltype(api.cuModuleUnload)> owner(module, api.cuModuleUnload);
  CUfunction function = nullptr;
  CUDA_CALL(cuModuleGetFunction, &function, module, kernel.c_str());
  return {attribute_of(function, CU_FUNC_ATTRIBUTE_NUM_REGS),
          attribute_of(function, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)};
}

constexpr std::string_view block_size = "\n.maxntid ";

// How many blocks the limit would leave room for.  0 if Gangway's emitter has made its own choice,
// or if the choice can't matter.
unsigned wanted_blocks(const std::string& ptx) {
  const std::size_t at = ptx.find(block_size);
  if (at == ptx.npos || has_any(ptx, {".minnctapersm"})) return 0;
  const unsigned long threads = std::strtoul(&ptx[at + block_size.size()], nullptr, 10);
  return threads < warp_size || threads > wanted_threads / 2 ? 0 : wanted_threads / threads;
}

// For the kernel and its twin.
std::string with_room_for(unsigned blocks, std::string ptx) {
  const std::string limit = concat("\n.minnctapersm ", blocks);
  for (std::size_t at = 0; (at = ptx.find(block_size, at)) != ptx.npos;)
    ptx.insert(at = ptx.find('\n', at + 1), limit);
  return ptx;
}

}  // namespace

unsigned attribute_of(CUfunction function, CUfunction_attribute which) {
  int value = 0;
  CUDA_CALL(cuFuncGetAttribute, &value, which, function);
  return value;
}

std::string compile(const Context& context, const std::string& ptx) {
  context.activate();
  std::string code = link(ptx);
  const unsigned blocks = wanted_blocks(ptx);
  if (blocks == 0) return code;
  const std::size_t name = ptx.find(entry_start) + entry_start.size();
  const std::string kernel = ptx.substr(name, ptx.find('(', name) - name);
  const Usage usage = usage_of(code, kernel);
  if (usage.registers * wanted_threads <= multiprocessor_registers) return code;
  std::string leaner = link(with_room_for(blocks, ptx));
  const unsigned allowance = usage.registers <= few_registers ? harmless_spill_bytes : 0;
  return usage_of(leaner, kernel).stack_bytes <= usage.stack_bytes + allowance ? leaner : code;
}

}  // namespace gangway::runtime::cuda
