// SPDX-License-Identifier: GPL-3.0-or-later
// Damaged images and PTX are refused, or passed over; testsuite/fuzz searches for more.
#include <fstream>
#include <functional>
#include <stdexcept>

#include "libgomp-plugin/cuda/signalling.h"
#include "nvptx-target/image/image.h"
#include "nvptx-target/ptx/libdevice.h"
#include "testsuite/lib/check.h"

namespace gangway {
namespace {

using image::Image;
using image::PlanOp;

Image sound_image() {
  Image image{{8, std::string(8, '\0'), {0}, {{"variable", 0, 8}}}, {{}}};
  image.regions[0].kernels.emplace_back().tunables = {{}};
  image.regions[0].plan = {1, {{PlanOp::launch, 0, 0, std::vector<std::uint32_t>(7)}}};
  return image;
}

bool is_refused(const std::string& bytes) try {
  const image::Reader reader(bytes);
  return reader.data().bytes != 8 || reader.region(0).kernels.size() != 1;
} catch (const std::runtime_error& error) {
  return std::string_view(error.what()).ends_with("is damaged");
}

void test_images() {
  const auto refuses = [](const std::function<void(Image&, image::PlanStep&)>& damage) {
    Image image = sound_image();
    damage(image, image.regions[0].plan.steps[0]);
    return is_refused(image::encode(image));
  };
  CHECK(!refuses([](auto&, auto&) {}));
  CHECK(refuses([](auto& image, auto&) { image.data.relocations[0] = 1; }));
  CHECK(refuses([](auto& image, auto&) { image.data.variables[0].offset = -1; }));
  CHECK(refuses([](auto& image, auto&) { image.regions[0].plan.registers = -1; }));
  CHECK(refuses([](auto&, auto& step) { step.operands[3] = 1; }));
  CHECK(refuses([](auto&, auto& step) { step.operands.pop_back(); }));
  CHECK(refuses([](auto&, auto& step) { step.immediate = 1; }));
  CHECK(refuses([](auto&, auto& step) { step = {PlanOp::jump, 0, -1, {}}; }));

  // The length of the name becomes 2^40 and more.
  std::string bytes = image::encode(sound_image());
  bytes[bytes.find("variable") - 3] = 1;
  CHECK(is_refused(bytes));
}

void test_ptx() {
  const std::string unclosed = "\n.visible .entry k( {\n\tret;\n}\n";
  CHECK(runtime::cuda::with_signalling_twins(unclosed) == unclosed);

  std::ofstream("libdevice.ptx") << ".global\n.func gangway_f(\n{\n[gangway_f_param_x\n}\n"
                                    ".func gangway_g(\n{\n[func_retval0+x\n}\n";
  const ptx::Libdevice library("libdevice.ptx");
  CHECK(!library.splice("f", {"%a"}, {}) && !library.splice("g", {}, {{0, "%r"}}));
}

}  // namespace
}  // namespace gangway

int main() {
  gangway::test_images();
  gangway::test_ptx();
}
