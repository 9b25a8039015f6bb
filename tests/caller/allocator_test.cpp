#include <cmath>
#include <map>

#include "tests/caller/jobs.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"

namespace gcn::test {
namespace {

/// Hands out a plain device's memory, full of NaN, and keeps count.
class CountingAllocator final : public Allocator {
 public:
  explicit CountingAllocator(Device plain) : plain_(std::move(plain)) {}

  void* allocate(std::size_t bytes, Stream /*stream*/) override {
    if (calls++ == failing_call) {
      if (throws) throw std::runtime_error("the pool is empty");
      return nullptr;
    }
    constexpr std::size_t kAlignment = 256;
    std::size_t room = bytes + 2 * kAlignment;
    const auto floats = static_cast<std::int64_t>(room / sizeof(float));
    const DeviceMatrix storage(plain_, {1, floats, std::vector<float>(floats, NAN)});
    void* address = storage.data();
    address = static_cast<std::byte*>(std::align(kAlignment, bytes, address, room)) + misalignment;
    lent_.emplace(std::pair(address, bytes), storage);
    held += static_cast<std::int64_t>(bytes);
    return address;
  }

  void release(void* address, std::size_t bytes, Stream /*stream*/) noexcept override {
    EXPECT_EQ(lent_.erase({address, bytes}), 1);
    held -= static_cast<std::int64_t>(bytes);
  }

  int calls = 0;
  std::int64_t held = 0;
  int failing_call = -1;
  bool throws = false;
  int misalignment = 0;

 private:
  Device plain_;
  std::map<std::pair<void*, std::size_t>, DeviceMatrix> lent_;
};

class AllocatorOn : public OnDevice {
 protected:
  Device borrowing(std::int64_t memory_limit = 0) {
    allocator = std::make_shared<CountingAllocator>(device());
    return device_with([&](DeviceOptions& options) {
      options.allocator = allocator;
      options.memory_limit = memory_limit;
    });
  }

  std::shared_ptr<CountingAllocator> allocator;
};

TEST_P(AllocatorOn, ChangesNoResultAndGetsEverythingBack) {
  EXPECT_THAT(use_everything(borrowing()), repeats(use_everything(device())));
  EXPECT_GT(allocator->calls, 0);
  EXPECT_EQ(allocator->held, 0);
}

TEST_P(AllocatorOn, GivesATrainerAllItsMemoryBeforeTraining) {
  Trainer trainer(random_problem(), quick_options(2), borrowing());
  EXPECT_GE(allocator->held, trainer.summary().device_bytes);
  const int calls = allocator->calls;
  trainer.fit();
  // The baseline's libraries take more when they first see a product.
  EXPECT_TRUE(is_baseline() || allocator->calls == calls);
}

TEST_P(AllocatorOn, LivesAsLongAsItsMemory) {
  std::optional<DeviceMatrix> matrix(std::in_place, borrowing(), Matrix{1, 2, {3, 4}});
  const std::weak_ptr<Allocator> watched = std::exchange(allocator, nullptr);
  EXPECT_FALSE(watched.expired());
  EXPECT_THAT(matrix->to_host().values, testing::ElementsAre(3, 4));
  matrix.reset();
  EXPECT_TRUE(watched.expired());
}

TEST_P(AllocatorOn, MayRunOutAtAnyCall) {
  if (is_baseline()) GTEST_SKIP() << "the baseline does without an algorithm that finds no room";
  const Dataset data = random_problem();
  const Device device = borrowing();
  Trainer(data, quick_options(1), device);  // NOLINT(bugprone-unused-raii)
  for (int call = allocator->calls - 1; call >= 0; --call) {
    allocator->calls = 0;
    allocator->failing_call = call;
    allocator->throws = call % 2 == 0;
    GCN_EXPECT_ERROR(Trainer(data, quick_options(1), device), OutOfMemory,
                     allocator->throws ? "the pool is empty" : "the allocator has no room");
    ASSERT_EQ(allocator->held, 0) << call;
  }
}

TEST_P(AllocatorOn, IsStillHeldToTheMemoryLimit) {
  GCN_EXPECT_ERROR(Trainer(random_problem(), quick_options(1), borrowing(1000)), OutOfMemory,
                   "the job needs");
}

TEST_P(AllocatorOn, IsRefusedIfItsMemoryIsMisaligned) {
  const Device device = borrowing();
  allocator->misalignment = 4;
  GCN_EXPECT_ERROR(DeviceMatrix(device, Matrix::zeros(1, 1)), InputError, "aligned to 256");
  EXPECT_EQ(allocator->held, 0);
}

GCN_ON_DEVICES(AllocatorOn, all_devices());

}  // namespace
}  // namespace gcn::test
