// SPDX-License-Identifier: GPL-3.0-or-later
// barriers FILE.cl FILE.ptx: times the same kernels in OpenCL and on the CPU device.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <CL/opencl.hpp>
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <iterator>

#include "libgomp-plugin/support/platform.h"

namespace {

using namespace gangway::runtime;

constexpr unsigned group_size = 256;

std::string read_file(const char* path) {
  std::ifstream file(path);
  return {std::istreambuf_iterator<char>(file), {}};
}

// Both compile during the first runs.
template <class Run>
double best_milliseconds(Run run) {
  double best = 1e9;
  for (int i = 0; i < 12; i++) {
    const auto start = std::chrono::steady_clock::now();
    run();
    const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
    best = std::min(best, taken.count());
  }
  return best;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  cl::Program program(read_file(argv[1]), true);
  std::unique_ptr<Driver> driver;
  gangway_open_cpu_driver(1, &driver);
  const auto device = driver->open(0);
  const auto module = device->load(device->compile(read_file(argv[2])));
  const auto stream = device->create_stream();

  std::printf("%-13s%12s%12s%12s\n", "barriers", "PoCL", "CPU device", "ratio");
  for (const auto& [name, side] : {std::pair("product", 512UL), {"transpose", 2000}, {"tree_sum", 2000}, {"scan", 2000}}) {
    std::vector<float> in(side * side), theirs(in.size()), ours(in.size());
    for (std::size_t i = 0; i < in.size(); i++) in[i] = static_cast<float>(i % 13);
    const std::size_t bytes = in.size() * sizeof(float);

    cl::Buffer from(in.begin(), in.end(), true), to(theirs.begin(), theirs.end(), false);
    cl::KernelFunctor<cl::Buffer, cl::Buffer, cl_long> kernel(program, name);
    const double their_time = best_milliseconds([&, side = side] {
      kernel(cl::EnqueueArgs(cl::NDRange(in.size()), cl::NDRange(group_size)), from, to, side).wait();
    });
    cl::copy(to, theirs.begin(), theirs.end());

    const std::array arguments{device->allocate(bytes), device->allocate(bytes), side};
    stream->copy_to_device(arguments[0], in.data(), bytes);
    stream->clear(arguments[1], bytes);
    const Geometry geometry{{static_cast<unsigned>(in.size() / group_size), 1, 1}, {group_size, 1, 1}};
    const double our_time = best_milliseconds([&, name = name] {
      stream->launch_and_wait(module->kernel(name), geometry, std::as_bytes(std::span(arguments)));
    });
    stream->copy_to_host(ours.data(), arguments[1], bytes);

    std::printf("%-13s%12.3g%12.3g%12.2f\n", name, their_time, our_time, our_time / their_time);
    if (ours != theirs) return std::fprintf(stderr, "%s: the results differ\n", name), 1;
  }
}
