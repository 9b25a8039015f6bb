// Holds the instruction wrappers and their emulated twins to one behaviour.
#include <cmath>
#include <limits>
#include <numeric>

#include "tests/kernels/probes.hpp"
#include "tests/support/devices.hpp"

namespace gcn::test {
namespace {

class Instructions : public ::testing::Test {
 protected:
  void SetUp() override {
    GCN_OPEN_OR_SKIP(device_, DeviceOptions{.kind = DeviceKind::kCuda});
    std::iota(in_.values.begin(), in_.values.end(), 0.0F);
  }

  std::vector<float> run(Probe probe) {
    const DeviceMatrix in(*device_, in_);
    const DeviceMatrix out(*device_, out_);
    EXPECT_TRUE(run_probe(probe, in.data(), out.data()));
    return out.to_host().values;
  }
  bool has_tf32() { return run(Probe::kRound)[256] == 1; }

  std::optional<Device> device_;
  Matrix in_ = Matrix::zeros(1, kProbeFloats);
  Matrix out_ = Matrix::zeros(1, kProbeFloats);
};

TEST_F(Instructions, ShuffleSwapsLanesByMask) {
  const std::vector<float> out = run(Probe::kShuffle);
  for (int i = 0; i < 256; ++i) ASSERT_EQ(out[i], i ^ 5);
}

TEST_F(Instructions, CopiesOfEachSizeArriveByTheWait) {
  const std::vector<float> out = run(Probe::kCopies);
  for (int i = 0; i < 3 * 256; ++i) ASSERT_EQ(out[i], i ^ 255);
}

TEST_F(Instructions, Tf32RoundsToNearestAndKeepsNan) {
  if (!has_tf32()) GTEST_SKIP() << "this GPU has no tf32";
  in_.values[0] = 1 + 0x3p-12F;
  in_.values[1] = -1 - 0x3p-12F;
  in_.values[2] = 1 + 0x1p-12F;
  in_.values[3] = std::numeric_limits<float>::quiet_NaN();
  const std::vector<float> out = run(Probe::kRound);
  EXPECT_EQ(out[0], 1 + 0x1p-10F);
  EXPECT_EQ(out[1], -1 - 0x1p-10F);
  EXPECT_EQ(out[2], 1);
  EXPECT_TRUE(std::isnan(out[3]));
}

TEST_F(Instructions, MultiplyHasTheStatedFragmentLayout) {
  if (!has_tf32()) GTEST_SKIP() << "this GPU has no tf32";
  std::iota(out_.values.begin(), out_.values.end(), 7.0F);
  const std::vector<float> out = run(Probe::kMultiply);
  for (int i = 0; i < 128; ++i) {
    float expected = out_.values[i];
    for (int k = 0; k < 8; ++k)
      expected += in_.values[i / 8 * 8 + k] * in_.values[128 + 8 * k + i % 8];
    ASSERT_EQ(out[i], expected) << "at " << i;
  }
}

TEST_F(Instructions, TeamBarrierShowsEachBlockTheOthersWrites) {
  const std::vector<float> out = run(Probe::kBarrier);
  for (int i = 0; i < 512; ++i) ASSERT_EQ(out[i], i % 256 + i / 256 + kBarrierSwaps);
}

}  // namespace
}  // namespace gcn::test
