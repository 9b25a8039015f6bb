#include <algorithm>
#include <cmath>

#include "gcn/operations.hpp"
#include "tests/oracle/oracle.hpp"
#include "tests/support/bf16_devices.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/embedded.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/problems.hpp"

namespace gcn::test {
namespace {

using oracle::relative_error;
using oracle::Table;

/// A layer, and random matrices for all of its arguments.
template <NodeValue Value = float>
struct Trial {
  Trial(const Device& device, const Graph& graph, const FusedLayerOptions& options,
        bool unaligned = false)
      : layer(graph, options, device),
        x(device, random_matrix(graph.nodes, options.inputs, 1), unaligned),
        y(device, random_matrix(graph.nodes, options.outputs, 4), unaligned),
        dy(device, random_matrix(graph.nodes, options.outputs, 5), unaligned),
        dx(device, random_matrix(graph.nodes, options.inputs, 6), unaligned),
        weight(device, random_matrix(options.inputs, options.outputs, 2), unaligned),
        bias(device, random_matrix(1, options.outputs, 3), unaligned),
        dweight(device, random_matrix(options.inputs, options.outputs, 7), unaligned),
        dbias(device, random_matrix(1, options.outputs, 8), unaligned),
        saved(device,
              Matrix::zeros(1, static_cast<std::int64_t>(layer.saved_bytes() / sizeof(float)))) {}

  Matrix forward(bool training, std::uint64_t seed = 9) const {
    layer.forward(
        {x.in(), weight.in(), bias.data(), y.out(), training ? saved.data() : nullptr, seed});
    return y.read();
  }
  void backward(bool to_input) const {
    layer.backward({x.in(), weight.in(), dy.in(), saved.data(), 9,
                    to_input ? dx.out() : Rows<Value>{}, dweight.out(), dbias.data()});
  }

  BasicFusedLayer<Value> layer;
  Embedded<Value> x, y, dy, dx;
  Embedded<> weight, bias, dweight, dbias;
  DeviceMatrix saved;
};

template <NodeValue Value = float>
void expect_oracle(const Device& device, const Graph& graph, const FusedLayerOptions& options,
                   bool unaligned = false,
                   double tolerance = std::same_as<Value, Bf16> ? 6e-3 : 1e-5) {
  SCOPED_TRACE(testing::Message() << options.inputs << " to " << options.outputs);
  const Trial<Value> trial(device, graph, options, unaligned);
  const oracle::Weights adjacency = oracle::adjacency(graph, options.graph);
  const Table weight(trial.weight.read());
  const Table aggregated = oracle::aggregate(adjacency, Table(trial.x.read()));
  const Table linear =
      oracle::plus_row(oracle::product(aggregated, weight),
                       options.bias ? Table(trial.bias.read()).values : std::vector<double>());
  Table activated = linear;
  for (double& value : activated.values) {
    if (options.activation == Activation::kRelu) value = std::max(value, 0.0);
  }
  EXPECT_LT(relative_error(trial.forward(false).values, activated.values), tolerance);

  // The zeros of the output are the mask; the next test checks how many there are.
  const Matrix y = trial.forward(true);
  Table mask(y);
  for (double& value : mask.values) value = value == 0 ? 0 : 1 / (1.0 - options.dropout);
  EXPECT_LT(relative_error(y.values, oracle::times(activated, mask).values), tolerance);

  const Table slopes = oracle::times(Table(trial.dy.read()), mask);
  for (const bool to_input : {false, true}) {
    trial.backward(to_input);
    EXPECT_LT(relative_error(trial.dweight.read().values,
                             oracle::product(oracle::transposed(aggregated), slopes).values),
              tolerance);
    if (options.bias) {
      EXPECT_LT(relative_error(trial.dbias.read().values, oracle::column_sums(slopes)), tolerance);
    }
  }
  const Table dx =
      oracle::aggregate(adjacency, oracle::product(slopes, oracle::transposed(weight)), true);
  EXPECT_LT(relative_error(trial.dx.read().values, dx.values), tolerance);
}

using FusedLayerOn = OnDevice;

TEST_P(FusedLayerOn, MatchesTheOracleAtNarrowWidths) {
  const Graph graph = random_graph({.nodes = 90, .edges = 300, .hub = 70, .weighted = true});
  for (const auto& [inputs, outputs] :
       {std::pair{1, 1}, {3, 7}, {16, 7}, {12, 20}, {33, 33}, {64, 40}}) {
    expect_oracle(
        device(), graph,
        {.inputs = inputs, .outputs = outputs, .dropout = 0.5F, .graph = {.directed = true}});
  }
}

TEST_P(FusedLayerOn, MatchesTheOracleAtWideWidths) {
  const Graph graph = random_graph({.nodes = is_emulated() ? 34 : 300, .edges = 60});
  for (const auto& [inputs, outputs] :
       {std::pair{100, 128}, {200, 256}, {1433, 5}, {7, 300}, {260, 264}}) {
    expect_oracle(device(), graph, {.inputs = inputs, .outputs = outputs, .dropout = 0.25F});
  }
}

TEST_P(FusedLayerOn, MatchesTheOracleWithAnyPartsLeftOut) {
  const Graph graph = random_graph({.nodes = 40, .edges = 60});
  for (int parts = 0; parts < 16; ++parts) {
    expect_oracle(
        device(), graph,
        {8, (parts & 1) != 0 ? 4 : 12, (parts & 2) != 0 ? Activation::kRelu : Activation::kIdentity,
         (parts & 4) != 0, (parts & 8) != 0 ? 0.5F : 0});
  }
}

TEST_P(FusedLayerOn, TakesUnalignedViews) {
  expect_oracle(device(), random_graph({}), {.inputs = 8, .outputs = 16}, true);
  expect_oracle(device(), random_graph({}), {.inputs = 70, .outputs = 6}, true);
}

TEST_P(FusedLayerOn, TakesEmptyGraphs) {
  expect_oracle(device(), {}, {.inputs = 3, .outputs = 5});
  expect_oracle(device(), {5},
                {.inputs = 5, .outputs = 3, .graph = {.self_loops = SelfLoops::kNone}});
}

TEST_P(FusedLayerOn, HidesItsReorderingAndSlicingOfLargeGraphs) {
  const int nodes = nodes_past_the_cache(32);
  const Graph graph = random_graph({.nodes = nodes, .edges = 5 * nodes, .communities = nodes / 40});
  expect_oracle(device(), graph, {.inputs = 32, .outputs = 36, .dropout = 0.5F});
  expect_oracle(device(), graph, {.inputs = 36, .outputs = 32, .dropout = 0.5F});
  expect_oracle(device(), random_graph({.nodes = 100, .edges = 3000}),
                {.inputs = 128, .outputs = 128});
}

TEST_P(FusedLayerOn, StaysWithinTf32sErrorWhenAllowedIt) {
  const Device rounding =
      device_with([](DeviceOptions& options) { options.precision = Precision::kTf32; });
  expect_oracle(rounding, random_graph({}), {.inputs = 48, .outputs = 72}, false, 1e-3);
}

TEST_P(FusedLayerOn, DropsTheStatedShareAndTheSameElementsAsTheCpu) {
  const Graph graph = random_graph({.nodes = 500});
  const FusedLayerOptions options{4, 40, Activation::kIdentity, true, 0.3F};
  const auto dropped = [&](const Device& on, std::uint64_t seed) {
    std::vector<bool> zeros;
    for (const float value : Trial(on, graph, options).forward(true, seed).values)
      zeros.push_back(value == 0);
    return zeros;
  };
  const std::vector<bool> zeros = dropped(device(), 1);
  EXPECT_NEAR(std::ranges::count(zeros, true), 0.3 * 20'000, 250);
  EXPECT_EQ(zeros, dropped(Device({.kind = DeviceKind::kCpu}), 1));
  EXPECT_NE(zeros, dropped(device(), 1 + (1ULL << 32)));
}

TEST_P(FusedLayerOn, NamesWhatIsWrong) {
  const Graph graph = random_graph({});
  GCN_EXPECT_ERROR(FusedLayer(graph, {.inputs = 4}, device()), InputError, "width of weight is 0");
  GCN_EXPECT_ERROR(FusedLayer(graph, {.inputs = 4, .outputs = 4, .dropout = 1}, device()),
                   InputError, "dropout is 1");
  const Trial trial(device(), graph, {.inputs = 4, .outputs = 4});
  GCN_EXPECT_ERROR(trial.layer.forward({trial.x.in(), trial.weight.in(), nullptr, trial.y.out()}),
                   InputError, "bias is null");
  GCN_EXPECT_ERROR(trial.layer.backward({}), InputError, "saved is null");
}

GCN_ON_DEVICES(FusedLayerOn, operation_devices());

using Bf16FusedLayerOn = OnDevice;

TEST_P(Bf16FusedLayerOn, MatchesTheOracleAtAnyWidthAndAlignment) {
  const Graph graph = random_graph({.nodes = is_emulated() ? 34 : 300, .edges = 90, .hub = 30});
  for (const bool unaligned : {false, true}) {
    for (const auto& [inputs, outputs] :
         {std::pair{3, 7}, {16, 8}, {8, 24}, {12, 4}, {68, 75}, {136, 144}, {1433, 8}}) {
      expect_oracle<Bf16>(
          device(), graph,
          {.inputs = inputs, .outputs = outputs, .dropout = 0.5F, .graph = {.directed = true}},
          unaligned);
    }
  }
  expect_oracle<Bf16>(device(), graph, {70, 67, Activation::kIdentity});
  expect_oracle<Bf16>(device(), {}, {.inputs = 3, .outputs = 5});
}

TEST_P(Bf16FusedLayerOn, MatchesTheOracleInTheKernelsForManyRows) {
  const Device streaming = device_with([](DeviceOptions& options) {
    options.tuning = {.fused_columns = 64, .streamed_rows = 1, .large_gradient_rows = 1};
  });
  const Graph graph = random_graph({.nodes = 45, .edges = 90});
  for (const auto& [inputs, outputs] : {std::pair{72, 136}, {144, 136}, {140, 132}})
    expect_oracle<Bf16>(streaming, graph, {.inputs = inputs, .outputs = outputs});
  expect_oracle<Bf16>(streaming, graph, {.inputs = 144, .outputs = 136}, true);
}

TEST_P(Bf16FusedLayerOn, KeepsHalfAsManyBytesForTheBackwardPass) {
  const FusedLayerOptions options{32, 32, Activation::kIdentity};
  EXPECT_EQ(2 * Bf16FusedLayer({64}, options, device()).saved_bytes(),
            FusedLayer({64}, options, device()).saved_bytes());
}

GCN_ON_DEVICES(Bf16FusedLayerOn, bf16_operation_devices());

}  // namespace
}  // namespace gcn::test
