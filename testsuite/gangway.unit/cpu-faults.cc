// SPDX-License-Identifier: GPL-3.0-or-later
// What goes wrong on the CPU device is an error with a cause and a place; and its streams, events
// and memory keep the driver interface's promises.
#include <cfenv>
#include <chrono>
#include <thread>

#include "inputs/device-test.h"

namespace gangway::runtime {
namespace {

using Cause = DriverError::Cause;

// The body starts on line 20.  It has the address of 1024 bytes in %p, and its thread in %t.
std::string module_with(std::string_view body) {
  return R"(.version 7.8
.target sm_80
.address_size 64
.file 1 "caf\303\251 \"1\".c"
.shared .align 4 .b8 cells[128];
.func endless() {
  .local .b8 room[64];
  call endless;
  ret;
}
.visible .entry test(.param .u64 memory) {
  .local .align 4 .b8 own[8];
  .reg .b64 %p, %a;
  .reg .b32 %t, %r;
  .reg .pred %q;
  ld.param.u64 %p, [memory];
  mov.u32 %t, %tid.x;
  setp.lt.u32 %q, %t, 40;
  .loc 1 7 0
)" + std::string(body) +
         "\n}\n";
}

const Geometry blocks_of_64{{3, 1, 1}, {64, 1, 1}};

template <class Action>
void fails(Cause cause, std::string_view text, Action action) {
  try {
    action();
  } catch (const DriverError& error) {
    const bool as_expected =
        error.cause() == cause && std::string_view(error.what()).find(text) != std::string::npos;
    if (!as_expected) fprintf(stderr, "wanted \"%s\", got \"%s\"\n", text.data(), error.what());
    CHECK(as_expected);
    return;
  }
  fprintf(stderr, "no error where \"%s\" was wanted\n", text.data());
  CHECK(false);
}

void test_faults(Driver& driver) {
  const auto faults = [&](std::string_view body, Cause cause, std::string_view text) {
    const auto device = driver.open(0);
    const auto module = load_ptx(*device, module_with(body));
    const auto stream = device->create_stream();
    launch(*stream, module->kernel("test"), blocks_of_64, device->allocate(1024));
    fails(cause, text, [&] { stream->synchronize(); });
    fails(cause, text, [&] { device->create_stream()->idle(); });
  };
  faults("@!%q st.u32 [0], %t;", Cause::bad_access,
         "café \"1\".c:7: gang 0, worker 0, lane 40: a write of 4 bytes at 0x0 is outside device");
  faults("ld.global.u32 %r, [%p+0x10000000];", Cause::bad_access, "outside device memory");
  faults("ld.global.v2.u32 {%r, %t}, [%p+4];", Cause::bad_access, "misaligned");
  faults("mul.wide.u32 %a, %t, 4; add.u64 %a, %a, %p; st.u32 [%a+2], %t;", Cause::bad_access,
         "misaligned");
  faults("atom.shared.add.u32 %r, [cells+4096], 1;", Cause::bad_access, "shared memory");
  faults("st.local.u32 [own+4096], 1;", Cause::bad_access, "the thread's stack");
  faults("cvta.shared.u64 %a, cells; ld.global.u32 %r, [%a];", Cause::bad_access, "device memory");
  faults("@!%q trap; again: ld.volatile.u32 %r, [%p]; bra again;", Cause::trap, "lane 40: trap");
  faults("call endless;", Cause::stack_overflow, "the call of endless");
  faults("alloca.u64 %a, 100000;", Cause::stack_overflow, "100000 bytes");
  faults("barrier.sync 1, 96;", Cause::other, "can never complete: 2 warps have reached barrier 1");
  faults("shr.u32 %r, %t, 5; barrier.sync %r, 64;", Cause::other, "the others wait at another");
  faults("selp.u32 %r, 1, 2, %q; barrier.sync %r, 64;", Cause::other, "at different barriers");
  faults("@%q bar.warp.sync -1; barrier.sync 0;", Cause::other, "can never complete");
  faults("barrier.sync 1, 40;", Cause::other, "no barrier 1 for 40 threads");
}

void test_bad_modules(Device& device) {
  const auto refuses = [&](std::string_view body, std::string_view text) {
    fails(Cause::other, text, [&] { load_ptx(device, module_with(body)); });
  };
  refuses("tex.1d.v4.s32.s32 {%r}, [%p];",
          "line 20 of the PTX: tex.1d.v4.s32.s32: this instruction");
  refuses("add.fast.u32 %r, %t, 1;", ".fast is not supported");
  refuses("add.u32 %r, %t;", "too few operands");
  refuses("add.u64 %a, %t, 1;", "%t is too narrow");
  refuses("mov.u32 %s, 1;", "no declared register");
  refuses("{ inner: } bra inner;", "no label inner");
  refuses("call endless, (%r);", "does not match");
  refuses("call missing;", "missing has not been defined");
  refuses("sqrt.u32 %r, %t;", "does not exist for its type");
  refuses(".param .b8 wide[4000000000];", "a smaller array");
  refuses(".local .b64 wraps[0x2000000000000001];", "a smaller array");
  refuses(".local .align 0x100000000 .b8 far;", "alignment is too large");
  refuses(".global .b8 big[1000000000]; .global .b8 last = 1;", "variables are too large");
  refuses("mov.u32 %r, 0x;", "well-formed number");
  const std::string whole = module_with("ret;");
  for (std::size_t length = whole.find(".entry"); length + 2 < whole.size(); ++length) {
    if (whole[length - 1] != ' ')
      fails(Cause::other, "line", [&] { load_ptx(device, whole.substr(0, length)); });
  }
}

void test_streams(Device& device) {
  const auto module = load_ptx(device, module_with(R"(
    wait: ld.volatile.u32 %r, [%p]; setp.eq.u32 %q, %r, 0; @%q bra wait;
    div.rn.f32 %r, 0f3f800000, 0f40400000; st.u32 [%p+4], %r;)"));
  Kernel& kernel = module->kernel("test");
  auto* words = static_cast<volatile std::uint32_t*>(device.allocate_pinned(12));
  const auto address = reinterpret_cast<DeviceAddress>(words);
  for (int i = 0; i < 3; ++i) words[i] = 0;
  const auto first = device.create_stream();
  const auto second = device.create_stream();
  const auto finished = device.create_event(false);

  // The kernel waits for the host, and the copy for the kernel; nobody waits for either.
  launch(*first, kernel, blocks_of_64, address);
  first->record(*finished);
  second->wait(*finished);
  second->copy_on_device(address + 8, address + 4, 4);
  std::this_thread::sleep_for(std::chrono::milliseconds(10));
  CHECK(!finished->done() && !second->idle() && words[2] == 0);
  words[0] = 1;
  while (words[2] == 0) std::this_thread::yield();
  constexpr std::uint32_t nearest_to_a_third = 0x3eaaaaab;
  CHECK(words[2] == nearest_to_a_third && finished->done());

  std::feclearexcept(FE_ALL_EXCEPT);
  std::fesetround(FE_DOWNWARD);
  first->launch_and_wait(kernel, blocks_of_64, std::as_bytes(std::span(&address, 1)));
  CHECK(words[1] == nearest_to_a_third && std::fegetround() == FE_DOWNWARD);
  CHECK(std::fetestexcept(FE_INEXACT) == 0);
  std::fesetround(FE_TONEAREST);

  fails(Cause::other, "at most 1024 threads", [&] {
    launch(*first, kernel, {{1, 1, 1}, {64, 32, 1}}, address);
  });
  fails(Cause::other, "zero or too large", [&] {
    launch(*first, kernel, {{0, 1, 1}, {1, 1, 1}}, address);
  });
  fails(Cause::other, "8 bytes of parameters", [&] { launch(*first, kernel, blocks_of_64); });
  fails(Cause::bad_access, "a copy of 4 bytes", [&] { first->copy_on_device(address, 16, 4); });
}

void test_memory(Device& device) {
  const std::size_t third = device.free_memory() / 3 / 256 * 256;
  const std::array thirds{device.allocate(third), device.allocate(third), device.allocate(third)};
  fails(Cause::out_of_memory, "no room", [&] { device.allocate(third); });
  fails(Cause::out_of_memory, "no room", [&] { device.allocate(SIZE_MAX); });
  for (const int i : {0, 2, 1}) device.release(thirds[i]);
  CHECK(device.allocate(3 * third) == thirds[0]);
}

}  // namespace
}  // namespace gangway::runtime

int main() {
  using namespace gangway::runtime;
  CHECK(succeeds_with({{"GANGWAY_CPU_CODE", "interpreted"}}, [] {
    const auto driver = cpu_driver();
    test_faults(*driver);
    test_bad_modules(*driver->open(0));
    test_streams(*driver->open(0));
    test_memory(*driver->open(0));
  }));
  if (!__builtin_cpu_supports("avx2")) return 0;
  CHECK(succeeds_with({{"GANGWAY_CPU_CODE", "avx2"}}, [] { test_faults(*cpu_driver()); }));
}
