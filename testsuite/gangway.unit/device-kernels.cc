// SPDX-License-Identifier: GPL-3.0-or-later
// Runs PTX that nvcc makes, so that the CPU device is held to NVIDIA's meaning of it.  Where there
// is a GPU, the same checks run there too, which tests the checks.
#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <sstream>

#include "inputs/device-test.h"
#include "inputs/kernel-test.h"
#include "inputs/math-functions.h"

namespace gangway::runtime {
namespace {

std::string ptx_from(const std::string& name) {
  const std::string command =
      "\"$NVCC\" -arch=sm_80 -lineinfo -ptx -w \"$TESTSUITE/gangway.unit/inputs/" + name + ".cu\"";
  if (!std::filesystem::exists(name + ".ptx")) CHECK(std::system(command.c_str()) == 0);
  std::ifstream file(name + ".ptx");
  return {std::istreambuf_iterator<char>(file), {}};
}

class Runner {
 public:
  explicit Runner(Driver& driver) : name_(driver.properties(0).name), device_(driver.open(0)) {
    device_->reserve_stack(4096);
  }

  [[nodiscard]] bool passed() const { return passed_; }

  void run_self_checking(const std::string& file) {
    const std::string ptx = ptx_from(file);
    const auto module = load_ptx(*device_, ptx);
    const std::string_view marker = ".entry ";
    CHECK(ptx.find(marker) != std::string::npos);
    for (std::size_t at = 0; (at = ptx.find(marker, at)) != std::string::npos;) {
      at += marker.size();
      run_kernel(*module, ptx.substr(at, ptx.find('(', at) - at));
    }
  }

  void run_math() {
    const auto module = load_ptx(*device_, ptx_from("math"));
#define BOTH(name, value, ...)                                                 \
  compare<float>(module->kernel(#name "_f32"), #name "f", value, __VA_ARGS__); \
  compare<double>(module->kernel(#name "_f64"), #name, value, __VA_ARGS__);
#define OF_ONE(name, ...) \
  BOTH(                   \
      name, [](long double a, long double) { return name##l(a); }, __VA_ARGS__)
#define OF_TWO(name, ...) BOTH(name, name##l, __VA_ARGS__)
    MATH_FUNCTIONS(OF_ONE)
    MATH_FUNCTIONS_OF_TWO(OF_TWO)
  }

 private:
  void fail(const std::string& test, const std::string& problem) {
    fprintf(stderr, "%s: %s: %s\n", name_.c_str(), test.c_str(), problem.c_str());
    passed_ = false;
  }

  void run_kernel(Module& module, const std::string& name) {
    std::string sizes = name.substr(name.find_first_of("0123456789"));
    std::ranges::replace(sizes, '_', ' ');
    Geometry geometry;
    std::istringstream(sizes) >> geometry.grid[0] >> geometry.block[0] >> geometry.block[1];
    const DeviceAddress scratch = device_->allocate(sizeof(Scratch));
    stream_->clear(scratch, sizeof(Scratch));
    launch(*stream_, module.kernel(name), geometry, scratch);
    Scratch result{};
    stream_->copy_to_host(&result, scratch, sizeof result);
    device_->release(scratch);
    if (result.failed_line != 0)
      fail(name, "line " + std::to_string(result.failed_line) + " failed");
    if (result.finished_threads != geometry.grid[0] * geometry.block[0] * geometry.block[1]) {
      fail(name, "not every thread ran once");
    }
  }

  template <class T>
  void compare(Kernel& kernel, const std::string& name,
               long double (*exact)(long double, long double), double low, double high, int ulps) {
    using Limits = std::numeric_limits<T>;
    std::vector<T> in{0, -T{0}, 1, Limits::infinity(), Limits::quiet_NaN(), Limits::denorm_min()};
    for (int i = 0; i < 500; ++i)
      in.push_back(low + (high - low) * std::fmod(i * std::numbers::phi, 1));
    const std::size_t n = in.size();
    const DeviceAddress data = device_->allocate(2 * n * sizeof(T));
    stream_->copy_to_device(data, in.data(), n * sizeof(T));
    launch(*stream_, kernel, {{4, 1, 1}, {128, 1, 1}}, data, data + n * sizeof(T), n);
    std::vector<T> out(n);
    stream_->copy_to_host(out.data(), data + n * sizeof(T), n * sizeof(T));
    device_->release(data);
    for (std::size_t i = 0; i < n; ++i) {
      const T wanted = exact(in[i], in[n - 1 - i]);
      const T ulp = std::nextafter(std::fabs(wanted), Limits::infinity()) - std::fabs(wanted);
      if (out[i] == wanted || std::fabs(out[i] - wanted) <= ulps * ulp ||
          (std::isnan(out[i]) && std::isnan(wanted))) {
        continue;
      }
      return fail(name, "wrong for " + std::to_string(in[i]));
    }
  }

  std::string name_;
  std::unique_ptr<Device> device_;
  std::unique_ptr<Stream> stream_ = device_->create_stream();
  bool passed_ = true;
};

bool passes(Driver& driver) {
  Runner runner(driver);
  runner.run_self_checking("synchronization");
  runner.run_self_checking("instructions");
  runner.run_math();
  return runner.passed();
}

}  // namespace
}  // namespace gangway::runtime

int main() {
  using namespace gangway::runtime;
  bool passed = true;
  const auto on_cpu = [&](const char* code) {
    passed &= succeeds_with({{"GANGWAY_CPU_CODE", code}}, [] { CHECK(passes(*cpu_driver())); });
  };
  on_cpu("interpreted");
  if (__builtin_cpu_supports("avx2")) on_cpu("avx2");
  if (__builtin_cpu_supports("avx512vl")) on_cpu("avx512");
  if (const auto gpu = open_cuda_driver(); gpu && gpu->properties(0).compute_capability >= 80) {
    passed &= passes(*gpu);
  }
  return passed ? 0 : 1;
}
