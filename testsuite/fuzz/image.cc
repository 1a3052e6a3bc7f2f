// SPDX-License-Identifier: GPL-3.0-or-later
// The parts of an image that the reader accepts must encode as they came, and name nothing that
// is not there.
#include "nvptx-target/image/image.h"

#include <stdexcept>

#include "testsuite/fuzz/target.h"

using namespace gangway;

void try_input(std::string_view input) {
  image::Image image;
  try {
    const image::Reader reader(input);
    image.data = reader.data();
    for (std::size_t i = 0; i < reader.region_count(); i++)
      image.regions.push_back(reader.region(i));
  } catch (const std::runtime_error&) {
    return;
  }
  CHECK(input.starts_with(image::encode(image)));
  for (const image::Region& region : image.regions) {
    std::vector<char> registers(region.plan.registers);
    for (const image::PlanStep& step : region.plan.steps) {
      for (const std::uint32_t operand : step.operands) registers.at(operand) = 1;
      if (step.op != image::PlanOp::launch) continue;
      for (const image::Tunable& tunable : region.kernels.at(step.immediate).tunables)
        registers.at(step.operands.at(std::size_t{6} + tunable.parameter)) = 1;
    }
  }
}
