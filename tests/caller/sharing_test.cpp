#include <gmock/gmock.h>

#include <future>
#include <latch>

#include "tests/caller/jobs.hpp"
#include "tests/support/devices.hpp"

namespace gcn::test {
namespace {

class ThreadsOn : public OnDevice {
 protected:
  /// Runs `work` alone, then on several threads at once, and expects the same from each.
  static void expect_same_together(const std::function<std::vector<float>()>& work) {
    constexpr int kThreads = 4;
    const std::vector<float> alone = work();
    std::latch start(kThreads);
    std::array<std::future<std::vector<float>>, kThreads> together;
    for (auto& result : together) {
      result = std::async(std::launch::async, [&] {
        start.arrive_and_wait();
        return work();
      });
    }
    for (auto& result : together) EXPECT_THAT(result.get(), repeats(alone));
  }
};

TEST_P(ThreadsOn, ShareADeviceAndADataset) {
  const Dataset data = random_problem({.graph = {.nodes = 40, .edges = 80}});
  expect_same_together([&] { return use_everything(device(), data); });
}

TEST_P(ThreadsOn, ShareAModel) {
  const Dataset data = random_problem();
  const Model model = Trainer(data, quick_options(1), device()).fit().model;
  expect_same_together([&] { return predict(model, data, device()).values; });
  expect_same_together([&] { return embed(model, data, 0, device()).values; });
}

TEST_P(ThreadsOn, TakeTurnsWithATrainer) {
  Trainer trainer(random_problem(), quick_options(1), device());
  std::mutex turn;
  expect_same_together([&] {
    const std::scoped_lock lock(turn);
    return trainer.fit().model.layers[0].weight.values;
  });
}

GCN_ON_DEVICES(ThreadsOn, all_devices());

}  // namespace
}  // namespace gcn::test
