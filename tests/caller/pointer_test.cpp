// A pointer that a GPU cannot use is refused before a kernel meets it.
#include "gcn/operations.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"

namespace gcn::test {
namespace {

using PointersOn = OnDevice;

TEST_P(PointersOn, MustBeInTheGpusMemory) {
  if (!device().is_gpu()) GTEST_SKIP() << "the CPU can use any memory";
  const Graph edge{2, {0}, {1}};
  const DeviceMatrix x(device(), Matrix{2, 1, {1, 3}});
  const DeviceMatrix y(device(), Matrix::zeros(2, 1));
  std::vector<float> on_host(1024);

  const Spmm spmm(edge, 1, {}, device());
  GCN_EXPECT_ERROR(spmm.forward({on_host.data()}, {y.data()}), InputError,
                   "the input is not in the GPU's memory");
  GCN_EXPECT_ERROR(spmm.backward({x.data()}, {on_host.data()}), InputError, "the output is not");
  const FusedLayer layer(edge, {.inputs = 1, .outputs = 1}, device());
  GCN_EXPECT_ERROR(layer.forward({{x.data()}, {x.data()}, on_host.data(), {y.data()}}), InputError,
                   "bias is not");
  GCN_EXPECT_ERROR(layer.forward({{x.data()}, {x.data()}, x.data(), {y.data()}, on_host.data()}),
                   InputError, "saved is not in");

  // The device is still usable.
  spmm.forward({x.data()}, {y.data()});
  EXPECT_THAT(y.to_host().values, testing::Each(testing::FloatNear(2, 1e-6F)));
}

GCN_ON_DEVICES(PointersOn, operation_devices());

}  // namespace
}  // namespace gcn::test
