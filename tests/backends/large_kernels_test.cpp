// The GPU's kernels for large problems. A Tuning brings them down to sizes that the oracle can do.
#include "gcn/operations.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/oracle_check.hpp"

namespace gcn::test {
namespace {

using ::testing::HasSubstr;

template <class Matcher>
auto described_as(const Matcher& matcher) {
  return ::testing::Field(&StageProfile::description, matcher);
}

class LargeKernelsOn : public OnDevice {
 protected:
  static Device tuned(const Tuning& tuning, Precision precision = Precision::kFp32) {
    return device_with([&](DeviceOptions& options) {
      options.tuning = tuning;
      options.precision = precision;
    });
  }

  /// Also checks that the step has a stage whose description holds `stage`.
  static void expect_step(const Device& device, const Dataset& data, const Options& options,
                          std::string_view stage) {
    constexpr std::array kTolerances = {1e-5, 2e-3, 3e-2};
    EXPECT_THAT(Trainer::estimate(data, options, device).stages,
                ::testing::Contains(described_as(HasSubstr(stage))));
    expect_first_step(device, data, options,
                      kTolerances.at(static_cast<std::size_t>(device.options().precision)));
  }
};

/// ReLU's gradient jumps where rounding changes a sign, which would hide a small error.
Options smooth(std::vector<std::int64_t> hidden, Activation activation = Activation::kIdentity) {
  Options options = with_hidden(std::move(hidden), 0);
  options.model.activation = activation;
  return options;
}

Dataset dense_problem(const GraphShape& graph, int features, int classes = 3) {
  return random_problem(
      {graph, FeatureForm::kDense, features, classes, TargetKind::kClass, graph.nodes - 25});
}

/// Enough communities to keep the device busy, and a row that a whole block shares.
GraphShape communities() {
  const int nodes = is_emulated() ? 160 : 4000;
  return {.nodes = nodes,
          .edges = 8 * nodes,
          .hub = std::min(nodes - 2, 400),
          .communities = nodes / 40};
}

/// With no cache to count on, the planner looks for communities in any graph.
Tuning with_windows_of(int rows) {
  return {.cache_percent = 0, .window_rows = rows, .window_entries = 1, .window_items = 1};
}

constexpr Tuning kStreams{.fused_columns = 64, .streamed_rows = 1, .large_gradient_rows = 1};

TEST_P(LargeKernelsOn, StreamProductsInEveryPrecision) {
  const Dataset data = dense_problem({.nodes = 45, .edges = 90}, 70, 5);
  expect_step(tuned(kStreams), data, with_hidden({132, 140}, 0), "stream 132 x 140, epilogue");
  for (const Precision precision : {Precision::kTf32, Precision::kBf16})
    expect_step(tuned(kStreams, precision), data, smooth({132, 140}), "stream 140 x 132");
}

TEST_P(LargeKernelsOn, StreamMoreRowsThanAllWarpsHold) {
  const int nodes = is_emulated() ? 900 : 40'000;
  expect_step(tuned(kStreams), dense_problem({.nodes = nodes, .edges = nodes}, 9),
              smooth({6}, Activation::kTanh), "stream 9 x 6");
}

TEST_P(LargeKernelsOn, StreamPastWeightsThatTakeTurnsOnChip) {
  expect_step(tuned(kStreams), dense_problem({.nodes = 40, .edges = 40}, 1000), smooth({8}),
              "stream 1000 x 8");
}

TEST_P(LargeKernelsOn, GatherThroughOneWindowOrSeveral) {
  GraphShape graph = communities();
  expect_step(tuned(with_windows_of(100)), dense_problem(graph, 4, 26), smooth({80, 80}),
              "gather 26 in windows");
  graph.weighted = true;
  Tuning item_by_item = with_windows_of(15);
  item_by_item.window_cache = 0;
  expect_step(tuned(item_by_item), dense_problem(graph, 4), smooth({80, 80}, Activation::kTanh),
              "gather 80 in windows");
}

TEST_P(LargeKernelsOn, GatherBf16ThroughWindows) {
  for (const bool weighted : {false, true}) {
    GraphShape graph = communities();
    graph.weighted = weighted;
    expect_step(tuned(with_windows_of(24), Precision::kBf16), dense_problem(graph, 4),
                smooth({100, 100}), "gather 100 in windows");
  }
}

TEST_P(LargeKernelsOn, GatherACallersRowsThroughWindows) {
  const Device device = tuned(with_windows_of(24));
  const Graph graph = random_graph(communities());
  const GraphOptions directed{.directed = true};
  const oracle::Weights adjacency = oracle::adjacency(graph, directed);
  for (const int width : {64, 67}) {
    const Spmm spmm(graph, width, {directed}, device);
    const DeviceMatrix x(device, random_matrix(graph.nodes, width, 1));
    const DeviceMatrix y(device, random_matrix(graph.nodes, width, 2));
    for (const bool backward : {false, true}) {
      backward ? spmm.backward({x.data()}, {y.data()}) : spmm.forward({x.data()}, {y.data()});
      const oracle::Table expected =
          oracle::aggregate(adjacency, oracle::Table(x.to_host()), backward);
      EXPECT_LT(oracle::relative_error(y.to_host().values, expected.values), 1e-5);
    }
  }
}

TEST_P(LargeKernelsOn, GiveTheSameBitsEveryTime) {
  Tuning tuning = with_windows_of(15);
  tuning.streamed_rows = 1;
  const Dataset data = dense_problem(communities(), 4);
  Options options = with_hidden({20, 20}, 0);
  options.run.epochs = 8;
  Trainer trainer(data, options, tuned(tuning));
  EXPECT_TRUE(first_checkpoint(trainer) == first_checkpoint(trainer));
}

TEST_P(LargeKernelsOn, LeaveAGraphWithoutCommunitiesToTiles) {
  const Dataset data = dense_problem({.nodes = 4000, .edges = 40'000}, 4);
  const Summary plan = Trainer::estimate(data, smooth({80, 80}), tuned(with_windows_of(100)));
  EXPECT_THAT(plan.stages, ::testing::Each(described_as(::testing::Not(HasSubstr("windows")))));
}

/// The emulated sm_75 has no tf32, and runs the same code for windows.
std::vector<NamedDevice> graph_schedules() {
  std::vector<NamedDevice> devices = all_devices();
  std::erase_if(devices, [](const NamedDevice& device) {
    return device.options.schedule != Schedule::kGraph || device.options.index > 0;
  });
  return devices;
}

GCN_ON_DEVICES(LargeKernelsOn, graph_schedules());

}  // namespace
}  // namespace gcn::test
