// SPDX-License-Identifier: GPL-3.0-or-later
// PTX, as the CPU device reads it and as the CUDA layer adds to it.
#include "libgomp-plugin/cpu/ptx/program.h"
#include "libgomp-plugin/cuda/early-start.h"
#include "libgomp-plugin/cuda/signalling.h"
#include "libgomp-plugin/driver.h"
#include "testsuite/fuzz/target.h"

using namespace gangway::runtime;

void try_input(std::string_view input) {
  CHECK(cuda::with_signalling_twins(input).starts_with(input));
  CHECK(cuda::with_early_start(std::string(input)).size() >= input.size());
  try {
    cpu::decode(input);
  } catch (const DriverError&) {
    return;
  }
}
