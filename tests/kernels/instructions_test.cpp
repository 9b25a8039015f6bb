// Holds the instruction wrappers and their emulated twins to one behaviour.
#include <algorithm>
#include <bit>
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

  void expect_product(Probe probe, int depth) {
    std::iota(out_.values.begin(), out_.values.end(), 7.0F);
    const std::vector<float> out = run(probe);
    for (int i = 0; i < 128; ++i) {
      float expected = out_.values[i];
      for (int k = 0; k < depth; ++k)
        expected += in_.values[i / 8 * depth + k] * in_.values[16 * depth + 8 * k + i % 8];
      ASSERT_EQ(out[i], expected) << "at " << i;
    }
  }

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
  expect_product(Probe::kMultiply, 8);
}

TEST_F(Instructions, Bf16MultiplyHasTheStatedFragmentLayout) {
  if (!has_tf32()) GTEST_SKIP() << "this GPU has no bf16 products";
  // Whole numbers up to 256 are exact in bf16.
  for (float& value : in_.values) value = std::fmod(value * 7, 257.0F);
  expect_product(Probe::kMultiplyBf16, 16);
}

TEST_F(Instructions, PackRoundsToNearestEvenWithTheFirstInTheLowHalf) {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  const std::vector<std::pair<float, float>> roundings = {
      {1 + 0x1p-8F, 1},
      {1 + 0x3p-8F, 1 + 0x1p-6F},
      {-1 - 0x1.01p-8F, -1 - 0x1p-7F},
      {1 + 0x1p-9F, 1},
      {std::numeric_limits<float>::max(), kInfinity},
      {-kInfinity, -kInfinity},
      {0x1p-130F, 0x1p-130F}};
  const std::size_t count = roundings.size();
  // An odd count puts each case in both halves.
  for (std::size_t i = 0; i < 2 * count; ++i) in_.values[i] = roundings[i % count].first;
  in_.values[2 * count] = std::bit_cast<float>(0x7f800001U);
  in_.values[2 * count + 1] = std::bit_cast<float>(0xffffffffU);
  const std::vector<float> out = run(Probe::kPack);
  for (std::size_t i = 0; i < 2 * count; ++i)
    EXPECT_EQ(out[i], roundings[i % count].second) << "at " << i;
  EXPECT_TRUE(std::isnan(out[2 * count]));
  EXPECT_TRUE(std::isnan(out[2 * count + 1]));
}

TEST_F(Instructions, ShufflePicksALaneOfTheOwnGroupAndWrapsAround) {
  const std::vector<float> out = run(Probe::kPickLane);
  for (int i = 0; i < 256; ++i) {
    ASSERT_EQ(out[i], i - i % 32 + (3 * i + 1) % 32);
    ASSERT_EQ(out[256 + i], i - i % 8 + (3 * i + 1) % 8);
  }
}

TEST_F(Instructions, WarpSyncShowsEachLaneTheOthersWrites) {
  const std::vector<float> out = run(Probe::kWarpSync);
  for (int i = 0; i < 256; ++i) ASSERT_EQ(out[i], i ^ 31);
}

TEST_F(Instructions, SmallDivisionIsExactAtItsLimits) {
  constexpr int kLimit = 1 << 20;
  std::vector<int> divisors(60);
  std::iota(divisors.begin(), divisors.end(), 1);
  for (int power = 64; power < kLimit; power *= 2)
    divisors.insert(divisors.end(), {power - 1, power, power + 1});
  divisors.insert(divisors.end(), {kLimit - 1, kLimit});
  // An approximate quotient goes wrong first on either side of the largest multiple.
  std::vector<int> pairs;
  for (const int divisor : divisors) {
    const int multiple = kLimit - kLimit % divisor;
    for (const int value : {0, multiple - 1, multiple, kLimit})
      pairs.insert(pairs.end(), {value, divisor});
  }
  ASSERT_LE(pairs.size(), kProbeFloats);
  std::ranges::copy(pairs, in_.values.begin());
  const std::vector<float> out = run(Probe::kDivide);
  for (std::size_t i = 0; i < pairs.size(); i += 2) {
    ASSERT_EQ(static_cast<int>(out[i / 2]), pairs[i] / pairs[i + 1])
        << pairs[i] << " / " << pairs[i + 1];
  }
}

TEST_F(Instructions, CopyGroupsArriveInOrderAndAnEmptyOneCounts) {
  const std::vector<float> out = run(Probe::kCopyGroups);
  for (int i = 0; i < 3 * 256; ++i) ASSERT_EQ(out[i], i);
}

TEST_F(Instructions, AtLeastZeroKeepsNan) {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  std::ranges::copy(std::vector{-2.0F, 3.0F, -kInfinity, kInfinity, NAN}, in_.values.begin());
  std::vector<float> out = run(Probe::kClamp);
  out.resize(5);
  EXPECT_THAT(out, ::testing::ElementsAre(0, 3, 0, kInfinity, ::testing::IsNan()));
}

TEST_F(Instructions, StrideIsUnsignedAndReachesPast32Bits) {
  const std::vector<float> out = run(Probe::kStride);
  for (int i = 0; i < 256; ++i) ASSERT_EQ(out[i], 2 * i);
}

TEST_F(Instructions, TeamBarrierShowsEachBlockTheOthersWrites) {
  const std::vector<float> out = run(Probe::kBarrier);
  for (int i = 0; i < 512; ++i) ASSERT_EQ(out[i], i % 256 + i / 256 + kBarrierSwaps);
}

}  // namespace
}  // namespace gcn::test
