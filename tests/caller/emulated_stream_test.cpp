// The emulator's lazy stream leaves work undone until it is waited for, so a missing wait shows.
#include "tests/caller/jobs.hpp"
#include "tests/simt/emulator.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"

namespace gcn::test {
namespace {

/// Takes a GPU's memory at the start, as a caching allocator has after a while. It lends each byte
/// once.
class Hoard final : public Allocator {
 public:
  Hoard(std::size_t bytes, Stream stream)
      : room_(bytes),
        stream_(stream),
        store_(cuda::runtime::allocate({&bytes, 1}, stream).front()),
        next_(store_.get()) {}

  void* allocate(std::size_t bytes, Stream stream) override {
    EXPECT_EQ(stream, stream_);
    if (std::align(256, bytes, next_, room_) == nullptr) return nullptr;
    room_ -= bytes;
    return std::exchange(next_, static_cast<std::byte*>(next_) + bytes);
  }
  void release(void* /*address*/, std::size_t /*bytes*/, Stream stream) noexcept override {
    EXPECT_EQ(stream, stream_);
  }

 private:
  std::size_t room_;
  Stream stream_;
  Block store_;
  void* next_;
};

class StreamOn : public OnDevice {
 protected:
  Device streaming() {
    return device_with([&](DeviceOptions& options) { options.stream = stream.get(); });
  }

  simt::LazyStream stream;
};

TEST_P(StreamOn, TakesAllTheWork) {
  // Enough edges for the sm_90 to prepare the graph itself.
  const Dataset data = random_problem({.graph = {.edges = 500}});
  const std::vector<float> expected = use_everything(device(), data);
  const std::int64_t before = simt::default_stream_calls();
  EXPECT_THAT(use_everything(streaming(), data), repeats(expected));
  EXPECT_EQ(simt::default_stream_calls(), before);
}

TEST_P(StreamOn, GivesWayToAnOperationsOwn) {
  const Device device = streaming();
  simt::LazyStream other;
  const LayerJob layer(device);
  layer.enqueue(other.get());
  EXPECT_TRUE(layer.results() == LayerJob::untouched());
  device.synchronize(other.get());
  EXPECT_FALSE(layer.results() == LayerJob::untouched());

  const std::int64_t before = simt::default_stream_calls();
  layer.enqueue(nullptr);
  EXPECT_GT(simt::default_stream_calls(), before);
}

TEST_P(StreamOn, ReplaysTheCallersGraphOfOperations) {
  const Device device = streaming();
  const LayerJob direct(device);
  direct.enqueue();
  const LayerJob captured(device);
  // The baseline prepares each product in its first call.
  if (is_baseline()) captured.enqueue();
  const auto replay = cuda::runtime::capture([&](Stream into) { captured.enqueue(into); });
  EXPECT_TRUE(is_baseline() || captured.results() == LayerJob::untouched());
  replay(stream.get());
  EXPECT_THAT(captured.results().values, repeats(direct.results().values));
}

TEST_P(StreamOn, NamesItsWorkForAProfiler) {
  const Dataset data = random_problem();
  simt::take_ranges();
  Trainer trainer(data, quick_options(1), device());
  EXPECT_THAT(simt::take_ranges(), testing::IsSupersetOf({"plan", "place"}));
  const Model model = trainer.fit().model;
  EXPECT_THAT(simt::take_ranges(), testing::Contains("train"));
  predict(model, data, device());
  EXPECT_THAT(simt::take_ranges(), testing::Contains("predict"));
  const LayerJob layer(device());
  simt::take_ranges();
  layer.enqueue();
  EXPECT_THAT(simt::take_ranges(), testing::ElementsAre("operation", "operation"));
}

GCN_ON_DEVICES(StreamOn, all_devices());

TEST(CallersStream, CannotBeOnePerThread) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  auto* const stream = reinterpret_cast<Stream>(cuda::runtime::kPerThreadStream);
  GCN_EXPECT_ERROR(Device({.kind = DeviceKind::kCuda, .stream = stream}), InputError,
                   "cudaStreamPerThread");
}

TEST(CallersAllocator, ServesAJobWhenItHoldsAllOfTheGpu) {
  simt::LazyStream stream;
  DeviceOptions options{.kind = DeviceKind::kCuda, .index = simt::kTinyMemory};
  const Device plain(options);
  options.stream = stream.get();
  options.allocator = std::make_shared<Hoard>(cuda::runtime::free_bytes(), stream.get());

  // With no memory free, any that did not come from the allocator would be refused.
  ASSERT_EQ(cuda::runtime::free_bytes(), 0);
  EXPECT_THROW(use_everything(plain), OutOfMemory);
  const Device device(options);
  const std::vector<float> results = use_everything(device);
  GCN_EXPECT_ERROR(Trainer(random_problem(), {.model = {.hidden = {4096}}}, device), OutOfMemory,
                   "the allocator has no room");
  EXPECT_EQ(results, use_everything(Device({.kind = DeviceKind::kCuda, .index = simt::kHopper})));
}

}  // namespace
}  // namespace gcn::test
