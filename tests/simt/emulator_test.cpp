// The emulator is only worth having if it catches faults, so these kernels have them planted.
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <vector>

#include "gcn/error.hpp"
#include "kernels/block/team.cuh"
#include "kernels/instruction/instructions.cuh"
#include "tests/support/errors.hpp"

namespace gcn::kernels {
namespace {

constexpr int kRowBytes = kThreads * sizeof(float);

class Emulator : public ::testing::Test {
 protected:
  Emulator() {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    cuda::runtime::select(simt::kHopper);
  }
  ~Emulator() override { simt::fix_order({}); }

  /// In how many of the three orders the kernel reverses 0, 1, 2, ... rightly.
  static int orders_that_reverse(void (*kernel)(float*)) {
    int right = 0;
    for (const auto order :
         {simt::Order::kForward, simt::Order::kReverse, simt::Order::kShuffled}) {
      simt::fix_order(order);
      std::vector<float> values(kThreads);
      std::iota(values.begin(), values.end(), 0.0F);
      const std::vector<float> reversed(values.rbegin(), values.rend());
      launch({1, kRowBytes}, kernel, values.data());
      right += values == reversed ? 1 : 0;
    }
    return right;
  }

  static void run(void (*kernel)(float*), const LaunchConfig& config = {1, kRowBytes}) {
    std::vector<float> values(kThreads);
    launch(config, kernel, values.data());
  }

  simt::DirectLaunches direct_launches;
};

float* shared_floats() { return reinterpret_cast<float*>(shared_memory()); }

template <bool kWaits, bool kSyncs>
void reverse_kernel(float* values) {
  copy_async(&shared_floats()[thread_index()], &values[thread_index()]);
  if (kWaits) wait_for_copies();
  if (kSyncs) sync_block();
  const float mirrored = shared_floats()[kThreads - 1 - thread_index()];
  wait_for_copies();
  sync_block();
  values[thread_index()] = mirrored;
}

/// Reads shared memory twice, with no barrier between the first read and the second write.
void reuse_kernel(float* values) {
  shared_floats()[thread_index()] = values[thread_index()];
  sync_block();
  values[thread_index()] = shared_floats()[kThreads - 1 - thread_index()];
  shared_floats()[thread_index()] = 0;
}

void meet_kernel(float* values) {
  const Team team(reinterpret_cast<std::uint32_t*>(values), 2);
  team.arrive();
  team.wait_for(2);
}

TEST_F(Emulator, RunsARightKernelInEveryOrder) {
  EXPECT_EQ(orders_that_reverse(reverse_kernel<true, true>), 3);
}

TEST_F(Emulator, CatchesAMissingBarrierBeforeARead) {
  EXPECT_EQ(orders_that_reverse(reverse_kernel<true, false>), 0);
}

TEST_F(Emulator, CatchesAMissingBarrierBeforeAnOverwrite) {
  EXPECT_EQ(orders_that_reverse(reuse_kernel), 0);
}

TEST_F(Emulator, CatchesAMissingWaitForCopies) {
  EXPECT_EQ(orders_that_reverse(reverse_kernel<false, true>), 0);
}

TEST_F(Emulator, CatchesOverrunsOfGlobalAndSharedMemory) {
#ifndef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "needs the sanitize preset";
#endif
  const auto past_global = +[](float* values) { values[thread_index() + 1] = 1; };
  const auto past_shared = +[](float*) { shared_floats()[thread_index() + 1] = 1; };
  const std::size_t bytes = kRowBytes;
  const Block global = cuda::runtime::allocate({&bytes, 1}, {}).front();
  EXPECT_DEATH(launch({1, 0}, past_global, static_cast<float*>(global.get())), "use-after-poison");
  EXPECT_DEATH(run(past_shared), "heap-buffer-overflow");
}

TEST_F(Emulator, CatchesAMisalignedQuad) {
  EXPECT_DEATH(run([](float* values) { load_global(reinterpret_cast<const Quad*>(values + 1)); }),
               "misaligned");
}

TEST_F(Emulator, CatchesADivergentShuffle) {
  const auto kernel = +[](float*) {
    if (thread_index() % 2 == 0) shuffle_xor(1, 1);
  };
  EXPECT_DEATH(run(kernel), "diverged");
}

TEST_F(Emulator, CatchesABarrierThatSomeThreadsSkip) {
  const auto kernel = +[](float*) {
    if (thread_index() < kWarpLanes) sync_block();
  };
  EXPECT_DEATH(run(kernel), "wait at a barrier");
}

TEST_F(Emulator, CatchesAGridBarrierWithoutACooperativeLaunch) {
  EXPECT_DEATH(run(meet_kernel, {2, 0}), "deadlock");
}

TEST_F(Emulator, HoldsLaunchesToTheDevicesLimits) {
  GCN_EXPECT_ERROR(run(meet_kernel, {1, 49 << 10}), DeviceError, "shared memory");
  GCN_EXPECT_ERROR(load_kernel(meet_kernel, 228 << 10), DeviceError, "shared memory");
  GCN_EXPECT_ERROR(run(meet_kernel, {0, 0}), DeviceError, "grid");
  EXPECT_FALSE(launch({1000, 0, nullptr, true}, meet_kernel, static_cast<float*>(nullptr)));
}

}  // namespace
}  // namespace gcn::kernels
