#include <gmock/gmock.h>

#include <cmath>

#include "gcn/operations.hpp"
#include "host/backend/backend.hpp"
#include "tests/oracle/oracle.hpp"
#include "tests/support/bf16_devices.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/embedded.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/problems.hpp"

namespace gcn::test {
namespace {

using ::testing::FloatNear;
using ::testing::Pointwise;

const Graph kPath{3, {0, 1}, {1, 2}};
const std::vector<float> kPathInput = {1, 2, 4};
const std::vector<float> kPathOutput = {1.316497F, 2.707908F, 2.816497F};

Matrix filled(std::int64_t rows, std::int64_t columns, float value) {
  return {rows, columns, std::vector<float>(rows * columns, value)};
}

class SpmmOn : public OnDevice {
 protected:
  std::vector<float> multiply(const Spmm& spmm, const Matrix& input, bool backward = false) const {
    const DeviceMatrix x(device(), input);
    const DeviceMatrix y(device(), filled(input.rows, input.columns, NAN));
    backward ? spmm.backward({x.data()}, {y.data()}) : spmm.forward({x.data()}, {y.data()});
    return y.to_host().values;
  }

  void expect_column(const Graph& graph, const GraphOptions& options, const std::vector<float>& x,
                     const std::vector<float>& expected, bool backward = false) const {
    EXPECT_THAT(multiply(Spmm(graph, 1, {options}, device()), {graph.nodes, 1, x}, backward),
                Pointwise(FloatNear(2e-6F), expected));
  }

  void expect_oracle(const Graph& graph, const GraphOptions& options, int width) const {
    SCOPED_TRACE(testing::Message() << graph.nodes << " nodes, width " << width);
    const Spmm spmm(graph, width, {options}, device());
    const Matrix x = random_matrix(graph.nodes, width, width);
    const oracle::Weights weights = oracle::adjacency(graph, options);
    EXPECT_EQ(spmm.entries(), weights.size());
    for (const bool backward : {false, true}) {
      EXPECT_LT(
          oracle::relative_error(multiply(spmm, x, backward),
                                 oracle::aggregate(weights, oracle::Table(x), backward).values),
          1e-5);
    }
  }
};

TEST_P(SpmmOn, NormalisesAPath) {
  expect_column(kPath, {}, kPathInput, kPathOutput);
  expect_column(kPath, {.norm = Norm::kRow}, kPathInput, {1.5F, 2.333333F, 3});
  expect_column({3, {1, 0}, {0, 2}}, {}, {2, 1, 4}, {2.707908F, 1.316497F, 2.816497F});
}

TEST_P(SpmmOn, CountsARepeatedOrMirroredEdgeOnce) {
  expect_column({3, {0, 0, 1}, {1, 1, 2}}, {}, kPathInput, kPathOutput);
  expect_column({3, {0, 1, 1}, {1, 0, 2}}, {}, kPathInput, kPathOutput);
}

TEST_P(SpmmOn, AddsOrFillsLoops) {
  expect_column({2, {0, 0}, {0, 1}}, {}, {1, 3}, {1.891412F, 1.908248F});
  expect_column({2, {0, 0}, {0, 1}}, {.self_loops = SelfLoops::kFill}, {1, 3}, {2, 2});
}

TEST_P(SpmmOn, SendsDirectedMessagesFromSourceToTarget) {
  const Graph graph{3, {0, 0, 1}, {1, 2, 2}};
  expect_column(graph, {.directed = true}, kPathInput, {1, 1.707107F, 2.727180F});
  expect_column(graph, {.directed = true}, {1, 1, 1}, {2.284457F, 0.908248F, 0.333333F}, true);
}

TEST_P(SpmmOn, UsesWeights) {
  expect_column({2, {0}, {1}, {3}}, {}, {1, 5}, {4, 2});
  expect_column({2, {0}, {1}, {-2}}, {Norm::kNone, SelfLoops::kNone}, {1, 3}, {-6, -2});
}

TEST_P(SpmmOn, GivesAnIsolatedNodeItselfOrZero) {
  expect_column({3, {0}, {1}}, {}, kPathInput, {1.5F, 1.5F, 4});
  expect_column({3, {0}, {1}}, {.self_loops = SelfLoops::kNone}, kPathInput, {2, 1, 0});
}

TEST_P(SpmmOn, TakesStridedAndUnalignedViewsAndWritesNothingElse) {
  for (const int width : {1, 3, 7, 8, 33, 1433}) {
    const Spmm spmm(kPath, width, {}, device());
    for (const int offset : {0, 1}) {
      const int stride = width + 4;
      Matrix input = filled(3, stride, NAN);
      for (int row = 0; row < 3; ++row)
        std::fill_n(&input.row(row)[offset], width, kPathInput[row]);
      const DeviceMatrix x(device(), input);
      const DeviceMatrix y(device(), filled(3, stride, -1));
      spmm.forward({x.data() + offset, stride}, {y.data() + offset, stride});

      Matrix expected = filled(3, stride, -1);
      for (int row = 0; row < 3; ++row)
        std::fill_n(&expected.row(row)[offset], width, kPathOutput[row]);
      ASSERT_THAT(y.to_host().values, Pointwise(FloatNear(2e-6F), expected.values)) << width;
    }
  }
}

TEST_P(SpmmOn, MatchesTheOracleAtEveryWidth) {
  for (const int width : {1, 2, 5, 16, 40, 47, 64, 100, 128, 129, 256, 300, 1433}) {
    expect_oracle(random_graph({.nodes = 70, .edges = 300, .hub = 60}, width), {}, width);
  }
}

TEST_P(SpmmOn, MatchesTheOracleForEveryMeaningOfAGraph) {
  int seed = 0;
  for (const Norm norm : {Norm::kSymmetric, Norm::kRow, Norm::kNone}) {
    for (const SelfLoops loops : {SelfLoops::kAdd, SelfLoops::kFill, SelfLoops::kNone}) {
      for (int flags = 0; flags < 8; ++flags) {
        expect_oracle(
            random_graph({.nodes = 20, .edges = 45, .weighted = (flags & 1) != 0}, ++seed),
            {norm, loops, (flags & 2) != 0, (flags & 4) != 0 ? Repeats::kSum : Repeats::kOnce}, 4);
      }
    }
  }
}

TEST_P(SpmmOn, TakesEmptyGraphs) {
  expect_oracle({}, {}, 4);
  expect_oracle({130}, {}, 5);
  expect_oracle({130}, {.self_loops = SelfLoops::kNone}, 5);
}

TEST_P(SpmmOn, SumsHubsInPieces) {
  const int leaves = is_emulated() ? 20'000 : 100'000;
  expect_oracle(random_graph({.nodes = leaves + 2, .edges = 0, .hub = leaves}), {}, 8);
  expect_oracle(random_graph({.nodes = 1500, .edges = 100, .hub = 1400}), {.directed = true}, 132);
}

TEST_P(SpmmOn, HidesItsReorderingAndSlicingOfLargeGraphs) {
  const int nodes = nodes_past_the_cache(132);
  for (const int communities : {1, nodes / 40}) {
    expect_oracle(random_graph({.nodes = nodes, .edges = 12 * nodes, .communities = communities}),
                  {.directed = true}, 132);
  }
}

TEST_P(SpmmOn, ReachesElementsPastTwoToThe31) {
  constexpr std::size_t kBytes = (4 * kMaxStride + 4) * sizeof(float);
  Memory& memory = device().backend().memory();
  Block block;
  if (device().is_gpu() && !is_emulated()) {
    if (is_baseline() || memory.free_bytes() < 2 * std::int64_t{kBytes})
      GTEST_SKIP() << "needs 16 GiB";
    block = memory.allocate(kBytes);
  } else {
    block = sparse_block(kBytes);
  }
  auto* far = static_cast<float*>(block.get());
  const Spmm swap_ends({5, {0}, {4}}, 4, {{Norm::kNone, SelfLoops::kNone}}, device());
  Matrix expected = random_matrix(5, 4, 1);
  const DeviceMatrix near(device(), expected);
  swap_ends.forward({near.data()}, {far, kMaxStride});
  swap_ends.forward({far, kMaxStride}, {near.data()});
  std::fill_n(expected.row(1).begin(), 12, 0.0F);
  EXPECT_EQ(near.to_host().values, expected.values);
}

TEST_P(SpmmOn, TakesMoreThan65535Tiles) {
  if (is_emulated()) GTEST_SKIP() << "too many threads to emulate";
  constexpr int kNodes = 4'300'000;
  const Matrix x = random_matrix(kNodes, 1, 1);
  EXPECT_TRUE(multiply(Spmm({kNodes}, 1, {}, device()), x) == x.values);
}

TEST_P(SpmmOn, GivesTheSameBitsEveryTime) {
  if (is_baseline()) GTEST_SKIP() << "cuSPARSE does not promise that";
  const Graph star = random_graph({.nodes = 3002, .edges = 0, .hub = 3000});
  Matrix x = Matrix::zeros(star.nodes, 1);
  for (int node = 2; node < star.nodes; ++node)
    x.values[node] = std::array{1e8F, 1.0F, -1e8F}[node % 3];
  const Spmm spmm(star, 1, {{Norm::kNone, SelfLoops::kNone}}, device());
  const std::vector<float> first = multiply(spmm, x);
  for (int run = 1; run < (is_emulated() ? 6 : 100); ++run) ASSERT_EQ(multiply(spmm, x), first);
}

TEST_P(SpmmOn, NamesWhatIsWrong) {
  const auto plan = [&](const Graph& graph, int width = 1) {
    return Spmm(graph, width, {}, device());
  };
  GCN_EXPECT_ERROR(plan({3, {0}, {-1}}), InputError, "node -1");
  GCN_EXPECT_ERROR(plan({3, {0}, {3}}), InputError, "node 3");
  GCN_EXPECT_ERROR(plan({2, {0}, {1}, {-2}}), InputError, "edge from 0 to 1 has weight -2");
  GCN_EXPECT_ERROR(plan({2, {0}, {1}, {NAN}}), InputError, "weight nan");
  GCN_EXPECT_ERROR(plan({2, {0, 0}, {1, 1}, {3e38F, 3e38F}}), InputError, "add up to");
  GCN_EXPECT_ERROR(plan({2, {0}, {}}), InputError, "0 edge targets for 1");
  GCN_EXPECT_ERROR(plan({kMaxNodes + 1}), InputError, "the limit is");
  GCN_EXPECT_ERROR(plan(kPath, 0), InputError, "width");

  const DeviceMatrix x(device(), Matrix::zeros(3, 4));
  GCN_EXPECT_ERROR(plan(kPath, 4).forward({x.data()}, {}), InputError, "the output is null");
  GCN_EXPECT_ERROR(plan(kPath, 4).forward({x.data(), 3}, {x.data()}), InputError,
                   "stride of the input is 3");
}

TEST_P(SpmmOn, TakesBf16UnlessItIsTheBaseline) {
  if (is_baseline()) {
    GCN_EXPECT_ERROR(Bf16Spmm(kPath, 1, {}, device()), InputError, "not of bf16");
    return;
  }
  const Bf16Spmm spmm(kPath, 1, {}, device());
  const Embedded<Bf16> x(device(), {3, 1, kPathInput});
  const Embedded<Bf16> y(device(), filled(3, 1, NAN));
  spmm.forward(x.in(), y.out());
  EXPECT_EQ(y.read().values, (std::vector{1.3203125F, 2.703125F, 2.8125F}));
  const auto* odd = reinterpret_cast<const Bf16*>(reinterpret_cast<std::byte*>(x.data()) + 1);
  GCN_EXPECT_ERROR(spmm.forward({odd}, y.out()), InputError, "not aligned for bf16");
}

GCN_ON_DEVICES(SpmmOn, operation_devices());

class Bf16SpmmOn : public OnDevice {
 protected:
  /// One rounding to bf16 is at most this much of a value.
  static constexpr double kRounding = 0x1p-8;

  static void expect_oracle(const Device& device, const Graph& graph, int width,
                            bool unaligned = false) {
    SCOPED_TRACE(testing::Message() << graph.nodes << " nodes, width " << width);
    const GraphOptions directed{.directed = true};
    const Bf16Spmm spmm(graph, width, {directed}, device);
    const Embedded<Bf16> x(device, random_matrix(graph.nodes, width, 1), unaligned);
    const Embedded<Bf16> y(device, filled(graph.nodes, width, NAN), unaligned);
    const oracle::Weights weights = oracle::adjacency(graph, directed);
    for (const bool backward : {false, true}) {
      backward ? spmm.backward(x.in(), y.out()) : spmm.forward(x.in(), y.out());
      const oracle::Table expected = oracle::aggregate(weights, oracle::Table(x.read()), backward);
      EXPECT_LT(oracle::relative_error(y.read().values, expected.values), kRounding);
    }
  }
};

TEST_P(Bf16SpmmOn, MatchesTheOracleAtAnyWidthAndAlignment) {
  const Graph graph = random_graph({.nodes = 70, .edges = 200, .hub = 60, .weighted = true});
  for (const int width : {1, 4, 7, 8, 100, 136, 301}) expect_oracle(device(), graph, width);
  expect_oracle(device(), graph, 16, true);
  expect_oracle(device(), {}, 8);
}

TEST_P(Bf16SpmmOn, SumsAHubInFp32) {
  // A sum that was kept in bf16 would stop growing at 256.
  constexpr int kLeaves = 2048;
  const Graph star = random_graph({.nodes = kLeaves + 2, .edges = 0, .hub = kLeaves});
  for (const int width : {72, 75}) {
    const Embedded<Bf16> x(device(), filled(star.nodes, width, 1));
    const Embedded<Bf16> y(device(), filled(star.nodes, width, NAN));
    Bf16Spmm(star, width, {{Norm::kNone, SelfLoops::kNone}}, device()).forward(x.in(), y.out());
    const Matrix sums = y.read();
    EXPECT_EQ(std::ranges::count(sums.row(1), kLeaves), width);
  }
}

TEST_P(Bf16SpmmOn, MatchesTheOracleOnAReorderedGraphAndThroughWindows) {
  const Device windowed = device_with(
      [](DeviceOptions& options) { options.tuning = {.window_rows = 24, .window_entries = 1}; });
  const int nodes = nodes_past_the_cache(36);
  const Graph graph =
      random_graph({.nodes = nodes, .edges = 8 * nodes, .hub = 300, .communities = nodes / 40});
  for (const int width : {72, 76}) expect_oracle(windowed, graph, width);
}

TEST_P(Bf16SpmmOn, TakesValuesPerCallAndGivesTheirGradientInFp32) {
  const Graph graph{3, {0, 2, 0}, {1, 1, 2}};
  const DeviceMatrix values(device(), {3, 1, {2, 0.5F, -1}});
  for (const int width : {3, 8}) {
    Matrix rows = filled(3, width, 255);
    std::ranges::fill(rows.row(2), 4.0F);
    const Bf16Spmm spmm(graph, width, {.values = EdgeValues::kPerCall}, device());
    const Embedded<Bf16> x(device(), rows);
    const Embedded<Bf16> y(device(), filled(3, width, NAN));
    spmm.forward(values.data(), x.in(), y.out());
    Matrix expected = filled(3, width, 0);
    std::ranges::fill(expected.row(1), 512.0F);
    std::ranges::fill(expected.row(2), -255.0F);
    EXPECT_EQ(y.read(), expected);

    const DeviceMatrix dvalues(device(), filled(3, 1, NAN));
    spmm.values_gradient(x.in(), y.in(), dvalues.data());
    EXPECT_THAT(dvalues.to_host().values,
                ::testing::ElementsAre(512 * 255 * width, 512 * 4 * width, -255 * 255 * width));
  }
}

GCN_ON_DEVICES(Bf16SpmmOn, bf16_operation_devices());

}  // namespace
}  // namespace gcn::test
