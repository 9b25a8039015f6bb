// Faults that host code could make on a GPU, planted to show that the emulator catches them.
#include <future>

#include "kernels/instruction/instructions.cuh"
#include "tests/caller/jobs.hpp"
#include "tests/support/errors.hpp"

namespace gcn::test {
namespace {

class Strictness : public ::testing::Test {
 protected:
  Strictness() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }

  static void launch_and_wait(void (*kernel)(float*), float* values) {
    kernels::launch({1, sizeof(float)}, kernel, values);
    cuda::runtime::synchronize(nullptr);
  }

  const Device device = Device({.kind = DeviceKind::kCuda});
  const DeviceMatrix on_device = DeviceMatrix(device, Matrix{1, 1, {1}});
  float on_host = 1;
};

void load_kernel(float* values) { kernels::load_global(values); }

void copy_kernel(float* values) {
  kernels::copy_async(reinterpret_cast<float*>(kernels::shared_memory()), values);
  kernels::wait_for_copies();
}

TEST_F(Strictness, HostCodeCannotTouchDeviceMemory) {
  volatile float* element = on_device.data();
  EXPECT_DEATH(on_host = *element, "");
  EXPECT_DEATH(*element = 2, "");
  EXPECT_EQ(on_device.to_host().values[0], 1);
}

TEST_F(Strictness, KernelsCannotReadHostMemory) {
  for (const auto kernel : {load_kernel, copy_kernel}) {
    launch_and_wait(kernel, on_device.data());
    EXPECT_DEATH(launch_and_wait(kernel, &on_host), "not in its memory");
  }
}

TEST_F(Strictness, ACopyMustGoTheWayThatItSays) {
  EXPECT_DEATH(cuda::runtime::upload(&on_host, on_device.data(), sizeof(float), nullptr),
               "not in its memory");
  EXPECT_DEATH(cuda::runtime::download(on_device.data(), on_device.data(), sizeof(float), nullptr),
               "host side");
}

TEST_F(Strictness, TheDefaultStreamRunsNothingUntilItIsWaitedFor) {
  simt::LazyStream other;
  const auto read_on = [&](Stream stream) {
    cuda::runtime::download(&on_host, on_device.data(), sizeof(float), stream);
    return on_host;
  };
  cuda::runtime::zero(on_device.data(), sizeof(float), nullptr);
  EXPECT_EQ(read_on(other.get()), 1);
  EXPECT_EQ(read_on(nullptr), 0);
}

TEST_F(Strictness, ACaptureAllowsNoWaitOnItsStreamFromAnyThread) {
  const auto wait_here = [](Stream stream) { cuda::runtime::synchronize(stream); };
  EXPECT_DEATH(cuda::runtime::capture(wait_here), "blocking call");
  const auto wait_elsewhere = [&](Stream stream) {
    std::async(std::launch::async, [&] { device.synchronize(stream); }).get();
  };
  EXPECT_DEATH(cuda::runtime::capture(wait_elsewhere), "another thread's capture");
}

TEST_F(Strictness, TheVendorLibrariesDoNotRepeatTheirBits) {
  const Device baseline({.kind = DeviceKind::kCuda, .schedule = Schedule::kBaseline});
  const Spmm spmm(random_graph({}), 4, {}, baseline);
  const DeviceMatrix x(baseline, random_matrix(100, 4, 1));
  const DeviceMatrix y(baseline, Matrix::zeros(100, 4));
  spmm.forward({x.data()}, {y.data()});
  const Matrix first = y.to_host();
  spmm.forward({x.data()}, {y.data()});
  EXPECT_NE(y.to_host().values, first.values);
  EXPECT_THAT(y.to_host().values, testing::Pointwise(testing::FloatNear(1e-6F), first.values));
}

}  // namespace
}  // namespace gcn::test
